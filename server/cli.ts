import { Workspace } from "../editor/mod.ts";
import { Bridge } from "./bridge/mod.ts";
import { namesPort, projectFolders, readConfig } from "./config.ts";
import { messageOf, warn } from "./log.ts";
import { DEFAULT_PORT } from "../protocol/mod.ts";
import type { Services } from "./mcp/tool.ts";
import { VERSION } from "./version.ts";

const HELP = `\
vuesonde ${VERSION}: an MCP server that asks a live Vue 3 app and edits its source safely.

Usage: vuesonde [flags]    Serves MCP on stdio. An editor starts it from its MCP config.
       vuesonde init [CLIENT] [--write] [--skill] [--hook] [--no-browser] [flags]
                           Prints that config and the plugin's lines; --write adds both. --skill
                           writes a skill, and --hook has Claude Code's own edits checked. CLIENT is
                           found, or one of claude-code, claude-desktop, cursor, vscode, codex,
                           gemini, antigravity, opencode, devin, windsurf and zed. A new entry gets
                           --allow-browser, unless --no-browser is given.
       vuesonde call [TOOL] [JSON] [flags]
                           Prints one tool's reply, or lists the tools. JSON "-" is read from stdin.
       vuesonde diff [--base REV] [--report FILE] [--url URL] [--dev COMMAND] [flags]
                           Prints what differs in the running app between REV (HEAD) and the working
                           tree, which it serves itself unless --url does. Exits with 1 on a new
                           error or finding. Also --storage-state FILE, and any number of
                           --route PATH and --allow-request PART.
       vuesonde doctor [flags]
                           Checks the set-up from the project to the page, and names each fix.
       vuesonde permissions [flags]
                           Prints the Deno flags that the server needs. The npm package's command
                           runs with only those when it is given --sandbox.

  --root DIR               The project: its files and its tabs. Repeatable (VUESONDE_ROOT)
  --bridge-port N          The port that pages connect to, ${DEFAULT_PORT} by default (VUESONDE_PORT)
  --tools all|vue|editor   Which tools to list; editor opens no port (VUESONDE_TOOLS)
  --read-only              Lists only tools that change nothing
  --allow-origin ORIGIN    Admits pages that are not on localhost. Repeatable
  --path-map FROM=TO       Maps the paths of a dev server in a container. Repeatable
  --show-secrets           Stops masking passwords and tokens in replies
  --no-default-protection  Drops the built-in protected paths (.env, .git, keys)
  --allow-tests            Lets run_tests and check_types start the project's Vitest, Playwright
                           and tsc, which run arbitrary code
  --allow-browser          Lets vue_open start a headless Chromium (VUESONDE_BROWSER names it)
  --no-coverage            Runs that browser without V8's coverage and profiler
  --transport stdio|http   With http: --host (127.0.0.1), --port (8001) and --path (/mcp)
  --help, --version

The editor's variables, such as PROTECTED_PATHS and PYTHON_VENV, are in docs/editor.md.`;

/** Runs the command line, and ends the process when the command is over. */
export async function main(args: readonly string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return console.log(HELP);
  if (args.includes("--version")) return console.log(VERSION);
  try {
    // The bridge's listener would keep the process alive.
    Deno.exit(await dispatch(args));
  } catch (error) {
    warn(messageOf(error));
    Deno.exit(2);
  }
}

/** Loads only what the command needs, since a shell waits for every start. Returns the exit code. */
async function dispatch(args: readonly string[]): Promise<number> {
  const [command, ...rest] = args;
  switch (command) {
    case "init":
      await (await import("./setup/init.ts")).init(rest, openServices);
      return 0;
    case "doctor":
      return await (await import("./setup/doctor.ts")).doctor(rest, openServices) ? 0 : 1;
    case "permissions": {
      const { permissionFlags } = await import("./setup/permissions.ts");
      const flags = rest[0] === "diff"
        ? (await import("./shell/diff.ts")).diffArguments(rest.slice(1)).flags
        : rest;
      console.log(permissionFlags(readConfig(flags)).join("\n"));
      return 0;
    }
    case "call":
      return await callOnce(rest);
    case "diff":
      return await (await import("./shell/diff.ts")).diff(rest, openServices);
    case "hook":
      await (await import("./shell/hook.ts")).hook(() => openServices(rest));
      return 0;
    default: {
      const services = openServices(args);
      await (await import("./mcp/serve.ts")).serve(services);
      return 0;
    }
  }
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
    onRecovery: warn,
  });
  const bridge = new Bridge({
    port: config.bridgePort,
    secretFolder: config.secretFolder,
    origins: config.allowOrigins,
    folders: projectFolders(config),
  });
  return { config, workspace, bridge };
}

/** A command talks to the bridge that the project's MCP config starts, unless it is told another. */
async function withProjectPort(flags: readonly string[]): Promise<readonly string[]> {
  const [project] = namesPort(flags) ? [] : projectFolders(readConfig(flags));
  if (!project) return flags;
  const { configuredFolder, serverPorts } = await import("./setup/ports.ts");
  const [used] = serverPorts(configuredFolder(project));
  return used ? [...flags, `--bridge-port=${used.port}`] : flags;
}

async function callOnce(args: readonly string[]): Promise<number> {
  const firstFlag = args.findIndex((arg) => arg.startsWith("--"));
  const words = firstFlag < 0 ? args : args.slice(0, firstFlag);
  const base = openServices(await withProjectPort(args.slice(words.length)));
  // A page needs a moment to find a new bridge, which passes while the tools load.
  if (words.length && base.config.tools !== "editor") base.bridge.start();
  const { signalled, withTools } = await import("./mcp/process.ts");
  const { tools, services } = withTools(base);
  await services.workspace.recover();
  const code = await (await import("./shell/call.ts")).call(words, tools, services, signalled);
  await services.usage?.flush();
  return code;
}
