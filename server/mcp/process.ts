/** What the server and a single call from a shell both do with their process. */
import type { Config } from "../config.ts";
import { toolsFor } from "../tools/mod.ts";
import { UsageLog } from "../usage.ts";
import type { Services, Tool } from "./tool.ts";

/** Adds what calling tools takes, and gives up the permissions that none of them needs. */
export function withTools(base: Services): { tools: Tool[]; services: Services } {
  const { config } = base;
  const tools = toolsFor(config);
  const usage = config.statsPath ? new UsageLog(config.statsPath) : undefined;
  dropPermissions(config, tools);
  return { tools, services: { ...base, usage } };
}

/** Under `-A`, gives up what no feature in use needs. Programs and FFI would escape every scope. */
function dropPermissions(config: Config, tools: readonly Tool[]): void {
  const runsTests = tools.some(({ effect }) => effect === "exec") &&
    (config.allowTests || config.python !== undefined);
  const opensBrowser = config.allowBrowser && tools.some(({ name }) => name === "vue_open");
  if (!runsTests && !opensBrowser) Deno.permissions.revokeSync({ name: "run" });
  if (!config.statsPath) Deno.permissions.revokeSync({ name: "ffi" });
  if (config.tools === "editor" && !config.http) Deno.permissions.revokeSync({ name: "net" });
}

/** Settles when the process is asked to end. */
export function signalled(): Promise<void> {
  const signals: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM", "SIGHUP"];
  return new Promise((resolve) => {
    for (const signal of signals) Deno.addSignalListener(signal, resolve);
  });
}
