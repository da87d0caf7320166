import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { VARIABLES } from "../../server/config.ts";
import { FIXTURES, openTab, scratchFolder, until } from "../support/app.ts";
import { execute, vuesonde } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, HOME, MOD, REPO } from "../support/mcp.ts";
import { assertEntryBrowses } from "./support.ts";

Deno.test("from init to a first answer, in a folder with a space, a comma and Korean", async (t) => {
  await using stack = new AsyncDisposableStack();
  const root = `${stack.use(scratchFolder()).path}/내 가게, v2`;
  for (const name of ["src", "index.html"]) {
    cpSync(`${REPO}examples/shop/${name}`, `${root}/${name}`, { recursive: true });
  }
  const config = (line, plugin) =>
    Deno.writeTextFileSync(
      `${root}/vite.config.ts`,
      `import vue from "@vitejs/plugin-vue";\n${line}
      export default { cacheDir: ".vite", plugins: [vue(), ${plugin}] };`,
    );
  config("", "");
  const port = freePort();
  const run = (...args) => vuesonde([...args, `--bridge-port=${port}`], { cwd: root });

  const init = await run("init", "cursor");
  assert.match(init.stderr, /cannot hold a comma, so they grant all of/);
  const [, line, plugin] = /^ {2}(import .*)\n {2}plugins: \[(.*)\]$/m.exec(init.stderr);
  await t.step("doctor misses the plugin and the tab, and gives init's lines", async () => {
    const { code, stdout } = await run("doctor");
    assert.match(stdout, /^ok +port +\d+ is free/m);
    assert.match(stdout, /^FAIL tabs .*\n +Start the dev server/m);
    assert.match(stdout, /^FAIL plugin +vite\.config\.ts lacks it/m);
    assert(stdout.includes(line));
    assert.equal(code, 1);
  });

  config(line, plugin);
  const args = [`${FIXTURES}/node_modules/vite/bin/vite.js`, `--port=${freePort()}`];
  const dev = stack.use(await startDevServer({ args, cwd: root }));
  const entry = JSON.parse(init.stdout).mcpServers.vuesonde;
  const env = { HOME, PATH: "", ...entry.env };
  const transport = new StdioClientTransport({ ...entry, env, cwd: "/" });
  const client = new Client({ name: "editor", version: "0" });
  await client.connect(transport);
  stack.defer(() => client.close());
  const ask = async (name, args = {}) =>
    (await client.callTool({ name, arguments: args })).content[0].text;
  assert((await ask("vue_status")).includes(line.slice(0, -1)), "the no-tab advice has that line");
  const page = await openTab(stack.use(await launchBrowser()), `${dev.url}checkout`);
  await page.waitForSelector("#pay");
  await until(() => ask("vue_status"), /^tab /);

  await t.step("the printed permissions are enough for the tools that load parsers", async () => {
    assert.match(await ask("vue_explain", { selector: "#pay", what: "disabled" }), /Pay\.vue:\d+/);
    assert.match(await ask("vue_css_tokens", { selector: "#pay" }), /src\/style\.css:\d+/);
    Deno.writeFileSync(
      `${root}/old.py`,
      Uint8Array.from("# coding: latin-1\n# é\n", (c) => c.charCodeAt(0)),
    );
    await ask("replace_text", { filepath: "old.py", old_text: "é", new_text: "ü", apply: true });
    assert.equal(Deno.readFileSync(`${root}/old.py`).at(-2), 0xfc);
    assert.doesNotMatch(dev.output(), /CommonJS|\(!\)/);
  });

  await t.step("they are enough for our browser", () => assertEntryBrowses(entry, "/", dev.url));

  await t.step("doctor finds all well, with no more permissions than the server", async () => {
    const words = entry.args.toSpliced(entry.args.indexOf(MOD) + 1, 0, "doctor");
    const { code, stdout } = await execute([entry.command, ...words]);
    assert.match(
      stdout,
      new RegExp(`^ok +port +${port} is held by vuesonde .*pid ${transport.pid}`, "m"),
    );
    assert.match(stdout, /^ok +tabs +tab \w+ http.*checkout: Vue 3\.5\.\d+, dev\w* build/m);
    assert.match(stdout, /^ok +browser +Version \d+/m);
    assert(stdout.includes(`It serves ${root}.`), stdout);
    assert.equal(code, 0, stdout);
  });

  await t.step("from another project, it points at the tab that it sees", async () => {
    using other = project();
    const { code, stdout } = await run("doctor", `--root=${other.root}`);
    assert(stdout.includes(`shows ${root}. If that is this project, fix --root`), stdout);
    assert.equal(code, 1);
  });
});

Deno.test("doctor names each obstacle with its fix", async (t) => {
  using files = project({
    "vite.config.js": "vuesonde()",
    "node_modules/vue/package.json": '{ "version": "2.7.16" }',
    "node_modules/vuesonde/package.json": '{ "version": "0.0.1" }',
  });

  await t.step("a stranger on the port, no browser, and versions that do not fit", async () => {
    const address = { hostname: "127.0.0.1", port: freePort(), onListen() {} };
    await using _stranger = Deno.serve(address, () => new Response("hello"));
    const args = ["doctor", `--bridge-port=${address.port}`, "--allow-browser"];
    const env = { VUESONDE_BROWSER: "no-such-browser" };
    const { code, stdout } = await vuesonde(args, { cwd: files.root, env });
    assert.match(stdout, /^FAIL browser .*no-such-browser, was not found\.\n +Set it to/m);
    assert.match(stdout, /^FAIL port .*does not answer as vuesonde\.\n +Stop it, or/m);
    assert.match(stdout, /^skip tabs/m);
    assert.match(stdout, /^FAIL versions +Vue 2\.7\.16.*\n +It needs Vue 3\.2/m);
    assert.match(stdout, /^FAIL versions +The plugin .* 0\.0\.1\.\n +Install vuesonde/m);
    assert.equal(code, 1);
  });

  await t.step("withheld permissions", async () => {
    const port = freePort();
    const { code, stdout } = await vuesonde(
      ["doctor", `--root=${files.root}`, `--bridge-port=${port}`],
      { permissions: [`--allow-env=${VARIABLES}`] },
    );
    assert.match(stdout, /^FAIL root .*--allow-read/m);
    const folders = `${files.root},${HOME}/.vuesonde`;
    const fix =
      `Add --allow-read=${folders} --allow-write=${folders} --allow-net=127.0.0.1:${port} --ignore-env\n`;
    assert(stdout.includes(fix), stdout);
    assert.equal(code, 1);
  });

  await t.step("ports that differ, read off the project's own files", async () => {
    const [server, plugin] = [freePort(), freePort()];
    const entry = { command: "node", args: ["bin.js", "--bridge-port", String(server)] };
    using app = project({
      ".mcp.json": JSON.stringify({ mcpServers: { vuesonde: entry } }),
      ".codex/config.toml":
        `[mcp_servers.vuesonde]\ncommand = "node"\nenv.VUESONDE_PORT = "${plugin}"`,
      "vite.config.js": `export default { plugins: [vuesonde({ port: ${plugin} })] };`,
    });
    const { stdout } = await vuesonde(["doctor"], { cwd: app.root });
    for (
      const line of [
        `ok   editor      .mcp.json starts the server on port ${server}.`,
        `FAIL editor      .codex/config.toml starts the server on port ${plugin}, and not ${server}.`,
        `ok   port        ${server} is free`,
        `FAIL plugin      vite.config.js has it on port ${plugin}, and the server is on ${server}.`,
      ]
    ) assert(stdout.includes(line), stdout);
  });

  await t.step("an entry that cannot find the package, seen from a folder below", async () => {
    const port = freePort();
    const args = ["node_modules/vuesonde/bin.js", "--root=.", `--bridge-port=${port}`];
    using top = project({
      ".pnp.cjs": "",
      "app/.mcp.json": JSON.stringify({ mcpServers: { vuesonde: { command: "node", args } } }),
      "app/package-lock.json": "{}",
      "app/src/.mcp.json": "{ broken",
    });
    const doctor = async () => (await vuesonde(["doctor"], { cwd: top.path("app/src") })).stdout;
    const tied = await doctor();
    assert(tied.startsWith(`ok   root        ${top.path("app")}\n`), tied);
    assert.match(tied, RegExp(`port ${port}, but not .* folder below.* init claude-code --write`));
    top.write("app/.pnp.cjs", "");
    assert.match(await doctor(), /^FAIL editor .*Plug'n'Play.*\n +Run yarn vuesonde init claude/m);
  });

  await t.step("no project", async () => {
    const { code, stdout } = await vuesonde(["doctor", "--tools=editor"]);
    assert.match(stdout, /^FAIL root +No project is known\.\n +.*--root DIR/);
    assert.doesNotMatch(stdout, /port|tabs/);
    assert.equal(code, 1);
  });
});
