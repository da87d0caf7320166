import { Workspace } from "../editor/mod.ts";
import { Bridge } from "./bridge/mod.ts";
import { type Config, readConfig } from "./config.ts";
import { messageOf, warn } from "./log.ts";
import { serveOnStdio } from "./mcp.ts";
import { DEFAULT_PORT } from "./protocol.ts";
import { toolsFor } from "./tools/mod.ts";
import { VERSION } from "./version.ts";

const HELP = `\
vuesonde ${VERSION}: an MCP server that asks a live Vue 3 app and edits its source safely.

Usage: vuesonde [flags]    Serves MCP on stdio. An editor starts it from its MCP config.

  --root DIR               The project: its files and its tabs. Repeatable (VUESONDE_ROOT)
  --bridge-port N          The port that pages connect to, ${DEFAULT_PORT} by default (VUESONDE_PORT)
  --tools all|vue|editor   Which tools to list; editor opens no port (VUESONDE_TOOLS)
  --read-only              Lists only tools that change nothing
  --allow-origin ORIGIN    Admits pages that are not on localhost. Repeatable
  --path-map FROM=TO       Maps the paths of a dev server in a container. Repeatable
  --show-secrets           Stops masking passwords and tokens in page state
  --no-default-protection  Drops the built-in protected paths (.env, .git, keys)
  --help, --version`;

/** Runs the command line, and ends the process when the command is over. */
export async function main(args: readonly string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return console.log(HELP);
  if (args.includes("--version")) return console.log(VERSION);
  try {
    await serve(readConfig(args));
  } catch (error) {
    warn(messageOf(error));
    Deno.exit(2);
  }
  // The bridge's listener would keep the process alive.
  Deno.exit(0);
}

async function serve(config: Config): Promise<void> {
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
  const closed = serveOnStdio(toolsFor(config), { config, workspace, bridge });
  if (config.tools !== "editor") bridge.start();
  await closed;
}
