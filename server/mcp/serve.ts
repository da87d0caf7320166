/**
 * The server's life. All that it needs to list its tools is imported here, in one graph: Deno reads
 * Zod's hundred files again for each `import()` that is under way at the same time.
 */
import { releaseStartupMemory } from "../memory.ts";
import { serveOnHttp } from "./http.ts";
import { signalled, withTools } from "./process.ts";
import { callsEnded, httpHandler, serveOnStdio } from "./sdk.ts";
import type { Services } from "./tool.ts";

/** How long a call that is under way may hold up the exit. */
const GRACE_MS = 1500;
/** The editor's handshake is answered before the bridge starts, unless a call needs it sooner. */
const HANDSHAKE_MS = 50;

/** Serves MCP until the client leaves or the process is asked to end. */
export async function serve(base: Services): Promise<void> {
  const { tools, services } = withTools(base);
  const { config, bridge, usage } = services;
  const stopped = signalled();
  await services.workspace.recover();
  const closed = config.http
    ? serveOnHttp(config.http, httpHandler(tools, services))
    : serveOnStdio(tools, services);
  if (config.tools !== "editor") setTimeout(() => bridge.start(), HANDSHAKE_MS);
  releaseStartupMemory();
  await Promise.race([closed, stopped]);
  await Promise.race([callsEnded(), new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
  await usage?.flush();
}
