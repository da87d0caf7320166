import {
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Tool as ListedTool,
} from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { instructions } from "./instructions.ts";
import { warn } from "./log.ts";
import type { Services, Tool } from "./tool.ts";
import { VERSION } from "./version.ts";

/** Serves the tools on stdio, to the old handshake and to 2026-07-28 alike, until stdin closes. */
export function serveOnStdio(tools: readonly Tool[], services: Services): Promise<void> {
  const { promise: closed, resolve } = Promise.withResolvers<void>();
  const transport = new StdioServerTransport();
  serveStdio(() => createServer(tools, services), {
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
 * The handlers are set on the underlying server: `registerTool` would validate arguments before
 * we can coerce them, and emits schema keywords that some editors refuse.
 */
function createServer(tools: readonly Tool[], services: Services): McpServer {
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
    const context = { ...services, signal: mcpReq.signal };
    const { text, isError } = await tool.call(params.arguments ?? {}, context);
    return { content: [{ type: "text", text }], isError };
  });
  return mcp;
}

function describe({ name, description, effect, schema }: Tool): ListedTool {
  const reads = effect === "read";
  return {
    name,
    description,
    inputSchema: schema as unknown as ListedTool["inputSchema"],
    annotations: {
      readOnlyHint: reads,
      destructiveHint: !reads,
      idempotentHint: reads,
      openWorldHint: effect === "page" || effect === "exec",
    },
  };
}
