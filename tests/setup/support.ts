import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { run } from "../../scripts/run.ts";
import { until } from "../support/app.ts";
import { project } from "../support/editor.ts";
import { freePort, HOME, REPO, serverEnv } from "../support/mcp.ts";

/** The PATH of a machine that has Node and no Deno. */
export const NO_DENO_PATH = Deno.env.get("PATH").split(":")
  .filter((folder) => !existsSync(`${folder}/deno`)).join(":");

/** Makes a repository of the working tree, so that changes which are not yet committed count. */
export async function gitUrl(folder) {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!tests"];
  const { stdout } = await new Deno.Command("git", { args, cwd: REPO }).output();
  for (const name of new TextDecoder().decode(stdout).split("\0")) {
    if (name && existsSync(REPO + name)) cpSync(REPO + name, `${folder}/${name}`);
  }
  const settings = ["user.name=test", "user.email=test@localhost", "commit.gpgSign=false"];
  for (const words of [["init", "-q"], ["add", "."], ["commit", "-qm", "All"]]) {
    await run("git", [...settings.flatMap((setting) => ["-c", setting]), ...words], folder);
  }
  return pathToFileURL(folder).href;
}

/** Runs a package manager as the developer has it set up, but with no Deno to find. */
export async function withoutDeno([command, ...args], cwd, more = {}) {
  const env = { PATH: NO_DENO_PATH, npm_config_audit: "false", npm_config_fund: "false", ...more };
  const { success, stdout, stderr } = await new Deno.Command(command, { args, cwd, env }).output();
  const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  assert(success, output);
  return output;
}

/** Starts the server from an entry of an MCP config, as an editor does. */
export async function connect({ command, args, env }, cwd) {
  const transport = new StdioClientTransport({
    command,
    args,
    env: serverEnv({ PATH: NO_DENO_PATH, ...env }),
    cwd,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => stderr += chunk);
  const client = new Client({ name: "editor", version: "0" });
  await client.connect(transport).catch((cause) => assert.fail(`${cause}\n${stderr}`));
  return {
    pid: transport.pid,
    stderr: () => stderr,
    ask: async (name, args = {}) =>
      (await client.callTool({ name, arguments: args })).content[0].text,
    close: () => client.close(),
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** Has an entry open our browser, click and take a picture. Then kills it, which must leave no file. */
export async function assertEntryBrowses(entry, cwd, url) {
  using temporary = project();
  await using server = await connect(
    { ...entry, env: { ...entry.env, TMPDIR: temporary.root } },
    cwd,
  );
  const steps = [{ action: "click", selector: "p >> nth=0" }];
  const reply = await server.ask("vue_run", { url, steps, screenshot: true });
  assert.match(reply, /^Done: 1 of 1 steps\.\nThe viewport 1280x800\.$(?!\nDrawn)/m);
  assert.equal(server.stderr(), "");
  assert.notDeepEqual(temporary.names(), []);
  Deno.kill(server.pid, "SIGKILL");
  await until(() => temporary.names().join(), /^$/);
}

/** The entry that the first release's `init` wrote, which is still in people's configs. */
export async function assertReleasedEntryWorks(root, module) {
  const port = freePort();
  const variables = "HOME,VUESONDE_PORT,VUESONDE_TOOLS,PROTECTED_PATHS,MAX_SELECT_LINES," +
    "SKIM_MAX_LINES,ENABLE_JS_SYNTAX_CHECK,FAIL_ON_JS_SYNTAX_ERROR,FAIL_ON_PYTHON_SYNTAX_ERROR," +
    "PYTHON_VENV,DUCKDB_USAGE_STATS,STATS_DB_PATH";
  const args = [
    "run",
    "--no-prompt",
    `--allow-read=${root},${HOME}/.vuesonde`,
    `--allow-write=${root},${HOME}/.vuesonde`,
    `--allow-net=127.0.0.1:${port}`,
    `--allow-env=${variables}`,
    "--ignore-env",
    ...module,
    `--root=${root}`,
    `--bridge-port=${port}`,
  ];
  await using server = await connect({ command: Deno.execPath(), args }, "/");
  await server.ask("new_file", { filepath: "old.ts" });
  assert(existsSync(`${root}/old.ts`));
  assert.match(await server.ask("vue_status"), /No tab of this project is connected/);
  assert.equal(server.stderr(), "");
}
