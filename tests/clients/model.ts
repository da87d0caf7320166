/** A model that follows a script, behind the four APIs that the agents speak. */
import { freePort } from "../support/mcp.ts";

const sse = (events) =>
  events.map((data) =>
    `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`
  ).join("");

/** Each API: the tools that a request offers, the results that it holds, and how to answer it. */
const APIS = {
  "/v1/messages": {
    tools: ({ tools = [] }) => tools,
    results: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result"),
    answer(call, id) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [content_block, delta] = call
        ? [
          { type: "tool_use", id, name: call.tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
        : [{ type: "text", text: "" }, { type: "text_delta", text: "Done." }];
      return sse([
        {
          type: "message_start",
          message: { id: `msg_${id}`, role: "assistant", content: [], usage },
        },
        { type: "content_block_start", index: 0, content_block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ]);
    },
  },
  "/v1/responses": {
    tools: ({ input }) =>
      input.flatMap(({ tools = [] }) => tools).flatMap(({ tools = [] }) => tools),
    results: ({ input }) => input.filter(({ type }) => type === "custom_tool_call_output"),
    answer(call, id) {
      const item = call
        ? { type: "custom_tool_call", call_id: id, name: call.tool.name, input: call.args }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
      return sse([
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id } },
      ]);
    },
  },
  ":streamGenerateContent": {
    tools: ({ tools = [] }) =>
      tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
    results: ({ contents }) =>
      contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    answer(call) {
      // Gemini CLI adds this argument to every schema, and tells the model to set it.
      const part = call
        ? {
          functionCall: { name: call.tool.name, args: { ...call.args, wait_for_previous: true } },
        }
        : { text: "Done." };
      return sse([{
        candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      }]);
    },
  },
  "/v1/chat/completions": {
    tools: ({ tools = [] }) => tools.map((tool) => tool.function),
    results: ({ messages }) => messages.filter(({ role }) => role === "tool"),
    answer(call, id) {
      const called = call && { name: call.tool.name, arguments: JSON.stringify(call.args) };
      const delta = call
        ? { role: "assistant", tool_calls: [{ index: 0, id, type: "function", function: called }] }
        : { role: "assistant", content: "Done." };
      const finish_reason = call ? "tool_calls" : "stop";
      return `${sse([{ id, choices: [{ index: 0, delta, finish_reason }] }])}data: [DONE]\n\n`;
    },
  },
};

/**
 * Makes the script's calls in turn, each `[tool, args]`. An agent may put a prefix on a tool's name.
 * `seen` holds what the agent told the model last.
 */
export function startModel(script) {
  const seen = { results: [], tools: [], request: "" };
  const address = { hostname: "127.0.0.1", port: freePort(), onListen() {} };
  const server = Deno.serve(address, async (request) => {
    const { pathname } = new URL(request.url);
    const api = Object.entries(APIS).find(([end]) => pathname.endsWith(end))?.[1];
    if (!api) return new Response(null, { status: 404 });
    const text = await request.text();
    const body = JSON.parse(text);
    const [tools, results] = [api.tools(body), api.results(body)];
    // A request without tools is a side question, such as for the session's title.
    if (tools.length) {
      Object.assign(seen, {
        tools,
        request: text,
        results: results.map((each) => JSON.stringify(each)),
      });
    }
    const [name, args] = script[results.length] ?? [];
    const tool = name &&
      tools.find((tool) => tool.name === name || tool.name?.endsWith(`_${name}`));
    return new Response(api.answer(tool && { tool, args }, `call_${results.length}`), {
      headers: { "content-type": "text/event-stream" },
    });
  });
  const url = `http://127.0.0.1:${address.port}`;
  return { url, seen, [Symbol.asyncDispose]: () => server.shutdown() };
}
