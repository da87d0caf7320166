import { Workspace } from "../editor/mod.ts";
import { Bridge } from "./bridge/mod.ts";
import { type Config, readConfig } from "./config.ts";
import { serveOnHttp } from "./mcp/http.ts";
import { messageOf, warn } from "./log.ts";
import { callsEnded, httpHandler, serveOnStdio } from "./mcp/sdk.ts";
import { DEFAULT_PORT } from "../protocol/mod.ts";
import type { Services, Tool } from "./mcp/tool.ts";
import { toolsFor } from "./tools/mod.ts";
import { UsageLog } from "./usage.ts";
import { VERSION } from "./version.ts";

const HELP = `\
vuesonde ${VERSION}: an MCP server that asks a live Vue 3 app and edits its source safely.

Usage: vuesonde [flags]    Serves MCP on stdio. An editor starts it from its MCP config.
       vuesonde init CLIENT [--write] [flags]
                           Prints that config, or merges it in, for claude-code, claude-desktop,
                           cursor, vscode, codex, gemini, windsurf or zed.
       vuesonde doctor [flags]
                           Checks the set-up from the project to the page, and names each fix.

  --root DIR               The project: its files and its tabs. Repeatable (VUESONDE_ROOT)
  --bridge-port N          The port that pages connect to, ${DEFAULT_PORT} by default (VUESONDE_PORT)
  --tools all|vue|editor   Which tools to list; editor opens no port (VUESONDE_TOOLS)
  --read-only              Lists only tools that change nothing
  --allow-origin ORIGIN    Admits pages that are not on localhost. Repeatable
  --path-map FROM=TO       Maps the paths of a dev server in a container. Repeatable
  --show-secrets           Stops masking passwords and tokens in page state
  --no-default-protection  Drops the built-in protected paths (.env, .git, keys)
  --allow-tests            Lets run_tests start the project's Vitest, which runs arbitrary code
  --allow-browser          Lets vue_open start a headless Chromium (VUESONDE_BROWSER names it)
  --transport stdio|http   With http: --host (127.0.0.1), --port (8001) and --path (/mcp)
  --help, --version

The editor's variables, such as PROTECTED_PATHS and PYTHON_VENV, are in docs/editor.md.`;

/** How long a call that is under way may hold up the exit. */
const GRACE_MS = 1500;
/** The editor's handshake is answered before the bridge starts, unless a call needs it sooner. */
const HANDSHAKE_MS = 50;

/** Runs the command line, and ends the process when the command is over. */
export async function main(args: readonly string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return console.log(HELP);
  if (args.includes("--version")) return console.log(VERSION);
  const [command, ...rest] = args;
  try {
    if (command === "init") {
      await (await import("./setup/init.ts")).init(rest, openServices);
    } else if (command === "doctor") {
      if (!await (await import("./setup/doctor.ts")).doctor(openServices(rest))) Deno.exit(1);
    } else await serve(openServices(args));
  } catch (error) {
    warn(messageOf(error));
    Deno.exit(2);
  }
  // The bridge's listener would keep the process alive.
  Deno.exit(0);
}

/** Nothing listens or is written until it is used. */
function openServices(flags: readonly string[]): Services {
  const config = readConfig(flags);
  const workspace = new Workspace({
    roots: [...config.roots],
    project: config.project,
    protectedPaths: [...config.protectedPaths],
    defaultProtection: config.defaultProtection,
    sealed: config.secretFolder ? [config.secretFolder] : [],
    readOnly: config.readOnly,
  });
  const bridge = new Bridge({
    port: config.bridgePort,
    secretFolder: config.secretFolder,
    origins: config.allowOrigins,
  });
  return { config, workspace, bridge };
}

async function serve({ config, workspace, bridge }: Services): Promise<void> {
  const tools = toolsFor(config);
  const usage = config.statsPath ? new UsageLog(config.statsPath) : undefined;
  const services = { config, workspace, bridge, usage };
  dropPermissions(config, tools);
  const stopped = signalled();
  const closed = config.http
    ? serveOnHttp(config.http, httpHandler(tools, services))
    : serveOnStdio(tools, services);
  if (config.tools !== "editor") setTimeout(() => bridge.start(), HANDSHAKE_MS);
  await Promise.race([closed, stopped]);
  await Promise.race([callsEnded(), new Promise((resolve) => setTimeout(resolve, GRACE_MS))]);
  await usage?.flush();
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
function signalled(): Promise<void> {
  const signals: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM", "SIGHUP"];
  return new Promise((resolve) => {
    for (const signal of signals) Deno.addSignalListener(signal, resolve);
  });
}
