import { stdin } from "node:process";
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCNotification,
  isLegacyRequest,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Tool as ListedTool,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { EDITING_PROMPT, instructions } from "./instructions.ts";
import { warn } from "../log.ts";
import { openSession, type Session } from "./session.ts";
import { limitedLines } from "./stdio_limit.ts";
import type { Services, Tool } from "./tool.ts";
import { VERSION } from "../version.ts";

/** Beyond this many HTTP sessions, the one that was used longest ago ends. */
const MAX_SESSIONS = 100;

/** Clients give up on a call that has been silent for 60 s. */
const PROGRESS_MS = 2000;

const running = new Set<Promise<unknown>>();

/** Settles when the calls that are under way have ended. */
export async function callsEnded(): Promise<void> {
  await Promise.all(running);
}

/** Serves the tools on stdio, to the old handshake and to 2026-07-28 alike, until stdin closes. */
export function serveOnStdio(tools: readonly Tool[], services: Services): Promise<void> {
  const { promise: closed, resolve } = Promise.withResolvers<void>();
  const lines = limitedLines((id) => {
    const message = "The request is over the limit of 256 MB, so it was not read.";
    const error = { code: ProtocolErrorCode.InvalidRequest, message };
    transport.send({ jsonrpc: "2.0", id, error }).catch(() => {});
  });
  // Past its own limit the SDK closes the transport, and pending edits and undo history would go.
  const transport = new StdioServerTransport(stdin.pipe(lines), undefined, {
    maxBufferSize: Infinity,
  });
  const session = openSession(services.config, services.workspace);
  serveStdio(() => createServer(tools, services, session), {
    transport,
    onerror: (error) => warn(error.message),
  });
  const closeServer = transport.onclose;
  transport.onclose = () => {
    closeServer?.();
    resolve();
  };
  return closed;
}

/**
 * Answers Streamable HTTP requests, given their parsed bodies. A client that says `initialize` gets
 * a session of its own. The others, which is all from 2026-07-28 on, share one that implies nothing.
 */
export function httpHandler(
  tools: readonly Tool[],
  services: Services,
): (request: Request, body: unknown) => Promise<Response> {
  const { config, workspace } = services;
  const shared = openSession(config, workspace, true);
  // Hanging up is how these clients cancel, and only a response that is under way notices it.
  const sessionless = createMcpHandler(() => createServer(tools, services, shared), {
    responseMode: "sse",
  });
  const transports = new Map<string, WebStandardStreamableHTTPServerTransport>();

  async function start(): Promise<WebStandardStreamableHTTPServerTransport> {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      async onsessioninitialized(id) {
        transports.set(id, transport);
        if (transports.size > MAX_SESSIONS) await transports.values().next().value?.close();
      },
    });
    transport.onclose = () => transports.delete(transport.sessionId ?? "");
    await createServer(tools, services, openSession(config, workspace)).connect(transport);
    return transport;
  }

  return async (request, parsedBody) => {
    const id = request.headers.get("mcp-session-id");
    const hasSession = id !== null || isInitializeRequest(parsedBody);
    if (!hasSession || !await isLegacyRequest(request, parsedBody)) {
      return sessionless.fetch(request, { parsedBody });
    }
    if (id === null) return (await start()).handleRequest(request, { parsedBody });
    const transport = transports.get(id);
    if (!transport) {
      const error = { code: -32001, message: "This session has ended. Initialize a new one." };
      return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 404 });
    }
    transports.delete(id);
    transports.set(id, transport);
    const response = await transport.handleRequest(request, { parsedBody });
    // A cancelled call gets no reply, and it is the reply that would have ended its stream.
    for (const message of [parsedBody].flat()) {
      if (!isJSONRPCNotification(message) || message.method !== "notifications/cancelled") continue;
      transport.closeSSEStream(message.params?.requestId as string | number);
    }
    return response;
  };
}

/**
 * The handlers are set on the underlying server: `registerTool` would validate arguments before
 * we can coerce them, and emits schema keywords that some editors refuse.
 */
function createServer(tools: readonly Tool[], services: Services, session: Session): McpServer {
  const mcp = new McpServer({ name: "vuesonde", version: VERSION }, {
    instructions: instructions(services.config),
  });
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(describe) }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) {
      const names = tools.map(({ name }) => name).join(", ");
      const message = `Unknown tool "${params.name}". This server has: ${names}.`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    }
    const { progressToken, client_id: clientId } = params._meta ?? {};
    let message: string | undefined;
    let progress = 0;
    const heartbeat = progressToken === undefined ? undefined : setInterval(() => {
      const params = { progressToken, progress: progress += PROGRESS_MS / 1000, message };
      // A client that has gone away needs no progress.
      mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    }, PROGRESS_MS);
    const call = tool.call(params.arguments ?? {}, {
      ...services,
      ...session,
      signal: mcpReq.signal,
      requestId: String(mcpReq.id),
      clientId: typeof clientId === "string" ? clientId : undefined,
      wantsProgress: heartbeat !== undefined,
      progress: (latest) => message = latest,
    });
    running.add(call);
    const { text, image, isError } = await call;
    running.delete(call);
    clearInterval(heartbeat);
    const images = image ? [{ type: "image" as const, ...image }] : [];
    return { content: [{ type: "text", text }, ...images], isError };
  });
  if (tools.some(({ effect }) => effect === "disk")) {
    const { name, description, text } = EDITING_PROMPT;
    mcp.registerPrompt(name, { description }, () => ({
      messages: [{ role: "user", content: { type: "text", text } }],
    }));
  }
  return mcp;
}

function describe({ name, description, effect, harmless, schema }: Tool): ListedTool {
  const reads = effect === "read" && !harmless;
  return {
    name,
    description,
    inputSchema: schema as unknown as ListedTool["inputSchema"],
    annotations: {
      readOnlyHint: reads,
      destructiveHint: !reads && !harmless,
      idempotentHint: reads,
      openWorldHint: effect === "page" || effect === "exec",
    },
  };
}
