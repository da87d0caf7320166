import assert from "node:assert/strict";
import { request } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { project, python } from "../support/editor.ts";
import { MOD, serverEnv } from "../support/mcp.ts";

const INFO = { name: "vuesonde-tests", version: "0" };

/** Starts the server on a free port. `line` is the first that it says. */
async function serve({ root }, args = [], env = {}) {
  const child = new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "-A",
      MOD,
      "--root",
      root,
      "--tools=editor",
      "--transport=http",
      "--port=0",
      ...args,
    ],
    env: serverEnv(env),
    clearEnv: true,
    stdin: "null",
    stderr: "piped",
  }).spawn();
  const stderr = child.stderr.pipeThrough(new TextDecoderStream());
  let line = "";
  for await (const text of stderr.values({ preventCancel: true })) {
    if ((line += text).includes("\n")) break;
  }
  return {
    line,
    url: URL.parse(line.match(/http:\S+/)?.[0]),
    status: child.status,
    /** Stops it, and gives all else that it said. */
    async stop() {
      child.kill();
      return (await Array.fromAsync(stderr)).join("");
    },
    [Symbol.asyncDispose]: () => child[Symbol.asyncDispose](),
  };
}

async function connect(client, transport) {
  await client.connect(transport);
  return {
    client,
    transport,
    async call(name, args = {}) {
      const [{ text }] = (await client.callTool({ name, arguments: args })).content;
      return name === "set_file" ? text : JSON.parse(text);
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

const withSession = (url, options) =>
  connect(new Client(INFO), new StreamableHTTPClientTransport(url, options));

const sessionless = (url) =>
  connect(
    new modern.Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    new modern.StreamableHTTPClientTransport(url),
  );

/** The status of a raw request, for which `fetch` would not let us choose the Host. */
function statusOf(url, headers = {}, body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}') {
  const all = {
    "content-type": "application/json",
    "accept": "application/json, text/event-stream",
    ...headers,
  };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers: all, agent: false }, (response) => {
      response.resume().on("end", () => resolve(response.statusCode));
    }).on("error", reject).end(body);
  });
}

Deno.test("Streamable HTTP", async (t) => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  using files = project({
    "a.txt": "a\n",
    "b.txt": "b\n",
    "test_hang.py": "import socket, time\n" +
      `s = socket.create_connection(('127.0.0.1', ${listener.addr.port}))\n` +
      "time.sleep(40)\ns.send(b'alive')\n",
  });
  await using server = await serve(files, ["--path=/edit"], { PYTHON_VENV: python() });
  const { url } = server;

  await t.step("listens on loopback, at its path", async () => {
    assert.match(url.href, /^http:\/\/127\.0\.0\.1:\d+\/edit$/);
    assert.equal(await statusOf(url), 200);
    assert.equal(await statusOf(new URL("/mcp", url)), 404);
  });

  await t.step("keeps each client's state apart", async () => {
    await using first = await withSession(url);
    await using second = await withSession(url);
    await first.call("set_file", { filepath: "a.txt" });
    await first.call("select", { start: 1, end: 1 });
    const { edit_id } = await first.call("overwrite", { new_lines: ["first"] });
    assert.match((await second.call("skim")).error, /No file path is set/);
    assert.match((await second.call("confirm", { edit_id })).error, /No pending changes/);
    await second.call("set_file", { filepath: "b.txt" });
    await first.call("confirm");
    assert.match((await second.call("undo")).error, /Nothing to undo/);
    assert.deepEqual(["a.txt", "b.txt"].map(files.text), ["first\n", "b\n"]);

    const { sessionId } = first.transport;
    await first.transport.terminateSession();
    assert.equal(await statusOf(url, { "mcp-session-id": sessionId }), 404);
  });

  await t.step("with no session, every call names what it means", async () => {
    await using client = await sessionless(url);
    assert.equal(client.transport.sessionId, undefined);
    assert.match(await client.call("set_file", { filepath: "b.txt" }), /no session/);
    const { id } = await client.call("select", { filepath: "b.txt", start: 1, end: 1 });
    const { edit_id } = await client.call("overwrite", { id, new_lines: ["named"] });
    const implied = [
      ["skim", {}, "filepath"],
      ["overwrite", { new_lines: [] }, "id"],
      ["confirm", {}, "edit_id"],
      ["undo", {}, "filepath"],
      ["set_python_path", { path: "lib" }, "python_path"],
    ];
    for (const [name, args, needed] of implied) {
      assert.match((await client.call(name, args)).error, new RegExp(`no session.* ${needed}\\b`));
    }
    await client.call("confirm", { edit_id });
    assert.equal(files.text("b.txt"), "named\n");
  });

  await t.step("a client that hangs up ends its test run", async () => {
    await using client = await sessionless(url);
    const cancel = new AbortController();
    const call = client.client.callTool({ name: "run_tests" }, { signal: cancel.signal });
    const pytest = await listener.accept();
    cancel.abort();
    await assert.rejects(call);
    assert.equal(await new Response(pytest.readable).text(), "");
  });

  await t.step("a cancelled call's event stream is closed", async () => {
    await using client = await withSession(url);
    const headers = { "mcp-session-id": client.transport.sessionId };
    const send = (message) =>
      statusOf(url, headers, JSON.stringify({ jsonrpc: "2.0", ...message }));
    const ended = send({ id: "long", method: "tools/call", params: { name: "run_tests" } });
    const pytest = await listener.accept();
    await send({ method: "notifications/cancelled", params: { requestId: "long" } });
    assert.equal(await new Response(pytest.readable).text(), "");
    assert.equal(await Promise.race([ended, delay(20_000, "still open", { ref: false })]), 200);
  });

  await t.step("refuses other hosts, web pages and what is not JSON", async () => {
    assert.equal(
      await statusOf(url, {
        host: `localhost:${url.port}`,
        origin: `http://localhost:${url.port}`,
      }),
      200,
    );
    assert.equal(await statusOf(url, { host: `rebound.test:${url.port}` }), 403);
    for (const origin of ["https://site.test", "http://localhost:5173", "null"]) {
      assert.equal(await statusOf(url, { origin }), 403);
    }
    assert.equal(await statusOf(url, { "content-type": "text/plain" }), 415);
    assert.equal(await statusOf(url, {}, "{"), 400);
    assert.equal(await statusOf(url, {}, " ".repeat(10 * 2 ** 20 + 1)), 413);
  });

  await t.step("a port that is taken stops start-up with one line", async () => {
    await using second = await serve(files, [`--port=${url.port}`]);
    assert.match(second.line, /^vuesonde: Cannot listen on 127\.0\.0\.1:\d+/);
    assert.equal((await second.status).code, 2);
  });

  await t.step("stops quietly when asked", async () => {
    assert.equal(await server.stop(), "");
    assert.equal((await server.status).code, 0);
  });
});

Deno.test("any other host needs a bearer token", async () => {
  using files = project({ "a.txt": "a\n" });
  // Still this machine only, but not an address that counts as loopback.
  const host = Deno.build.os === "linux" ? "127.0.0.2" : "127.0.0.1";
  await using refused = await serve(files, ["--host=127.0.0.2"]);
  assert.match(refused.line, /VUESONDE_HTTP_TOKEN must be set/);

  const env = { VUESONDE_HTTP_TOKEN: "dummy", FASTMCP_SERVER_PATH: "/theirs" };
  await using server = await serve(files, [`--host=${host}`, "--path=/ours"], env);
  assert.equal(server.url.pathname, "/theirs");
  assert.equal(await statusOf(server.url), 401);
  assert.equal(await statusOf(server.url, { authorization: "Bearer dumm" }), 401);
  assert.equal(await statusOf(server.url, { authorization: "Bearer dummy" }), 200);
});
