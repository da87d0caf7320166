import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isAbsolute } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { installation, pluginSpecifier } from "../../server/installation.ts";
import { CLIENTS } from "../../server/setup/clients.ts";
import { formatOf } from "../../server/setup/formats.ts";
import { mainModule } from "../../server/setup/launch.ts";
import { VERSION } from "../../server/version.ts";
import { execute, vuesonde } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, MOD, REPO } from "../support/mcp.ts";

const SUPPORT = Deno.build.os === "darwin" ? "Library/Application Support" : ".config";
const FILES = {
  "claude-code": ["app/.mcp.json", "mcpServers"],
  "claude-desktop": [`home/${SUPPORT}/Claude/claude_desktop_config.json`, "mcpServers"],
  "cursor": ["app/.cursor/mcp.json", "mcpServers"],
  "vscode": ["app/.vscode/mcp.json", "servers"],
  "codex": ["app/.codex/config.toml", "mcp_servers"],
  "gemini": ["app/.gemini/settings.json", "mcpServers"],
  "antigravity": ["app/.agents/mcp_config.json", "mcpServers"],
  "opencode": ["app/opencode.json", "mcp"],
  "devin": ["app/.devin/mcp_config.json", "mcpServers"],
  "windsurf": ["home/.codeium/windsurf/mcp_config.json", "mcpServers"],
  "zed": ["app/.zed/settings.json", "context_servers"],
};

/** A project beside a home folder, and `init` run in it. */
function user(contents = {}) {
  const files = project({ "app/a.txt": "a\n", "home/.keep": "", ...contents });
  const init = (args, env = {}) =>
    vuesonde(["init", ...args], {
      cwd: files.path("app"),
      env: { HOME: files.path("home"), ...env },
    });
  const entry = async (args, env) =>
    JSON.parse((await init(["cursor", ...args], env)).stdout).mcpServers.vuesonde;
  return Object.assign(files, { init, entry });
}

Deno.test("each client's printed config starts the server in /, and is what --write writes", async (t) => {
  using files = user();
  for (const [name, [file, key]] of Object.entries(FILES)) {
    await t.step(name, async () => {
      const args = [name, `--bridge-port=${freePort()}`];
      const printed = await files.init(args);
      assert(printed.stderr.includes(files.path(file)), printed.stderr);
      assert.throws(() => files.text(file));
      await files.init([...args, "--write"]);
      assert.equal(files.text(file), printed.stdout);

      const written = formatOf(file).read(printed.stdout)[key].vuesonde;
      assert.equal(written.type, { vscode: "stdio", opencode: "local" }[name]);
      const [command, ...rest] = [written.command, written.args ?? []].flat();
      const entry = {
        command,
        args: rest,
        env: written[name === "opencode" ? "environment" : "env"],
      };
      assert(isAbsolute(entry.command));
      // The SDK fills in whichever of these two is left out.
      const env = { HOME: files.path("home"), PATH: "", ...entry.env };
      const transport = new StdioClientTransport({ ...entry, env, cwd: "/", stderr: "pipe" });
      let stderr = "";
      transport.stderr.on("data", (chunk) => stderr += chunk);
      const client = new Client({ name, version: "0" });
      await client.connect(transport);
      const change = { filepath: "a.txt", old_text: "a\n", new_text: `${name} a\n`, apply: true };
      await client.callTool({ name: "replace_text", arguments: change }).finally(() =>
        client.close()
      );
      assert(files.text("app/a.txt").endsWith(`${name} a\n`));
      assert.equal(stderr, "");
    });
  }
});

Deno.test("the flags grant what the features need, and Deno withholds the rest", async () => {
  using files = user({
    "probe.js": `console.log(Object.entries(JSON.parse(Deno.args[0]))
      .filter(([, need]) => Deno.permissions.querySync(need).state === "granted")
      .map(([name]) => name).join(" "));`,
  });
  const needs = JSON.stringify({
    read: { name: "read", path: files.path("app/a.txt") },
    write: { name: "write", path: files.path("app/a.txt") },
    secret: { name: "write", path: files.path("home/.vuesonde/token") },
    other: { name: "read", path: "/usr/other" },
    bridge: { name: "net", host: "127.0.0.1:9123" },
    net: { name: "net", host: "127.0.0.1:9124" },
    env: { name: "env", variable: "PATH" },
    run: { name: "run" },
    ffi: { name: "ffi" },
  });
  const granted = async (flags, env) => {
    const { command, args } = await files.entry(["--bridge-port=9123", ...flags], env);
    const runtime = args.slice(0, args.indexOf(MOD));
    return (await execute([command, ...runtime, files.path("probe.js"), needs])).stdout.trim();
  };
  assert.equal(await granted(["--no-browser"]), "read write secret bridge");
  assert.equal(await granted(["--read-only", "--allow-tests"]), "read secret bridge");
  assert.equal(await granted(["--tools=editor"]), "read write");
  assert.equal(await granted(["--no-browser", "--allow-tests"]), "read write secret bridge run");
  assert.equal(await granted([]), "read write secret bridge net env run");
  assert.equal(
    await granted(["--no-browser"], { DUCKDB_USAGE_STATS: "1" }),
    "read write secret other bridge env ffi",
  );
});

Deno.test("a new entry gets our browser, and one that lacks it only when that is asked for", async () => {
  using files = user();
  const browses = async (...flags) => {
    const { stderr } = await files.init(["cursor", "--write", ...flags]);
    const has = files.text("app/.cursor/mcp.json").includes("--allow-browser");
    assert.equal(stderr.includes("The entry has --allow-browser"), has);
    return has;
  };
  const turns = [[], [], ["--no-browser"], [], ["--allow-browser"]];
  assert.deepEqual(await Array.fromAsync(turns, (it) => browses(...it)), [
    true,
    true,
    false,
    false,
    true,
  ]);
});

Deno.test("flags and variables are carried over, with absolute paths", async () => {
  using files = user();
  const app = files.path("app");
  const { args, env } = await files.entry(
    [
      "--root",
      ".",
      "--path-map",
      "/srv=.",
      "--allow-origin",
      ".test",
      "--show-secrets",
      "--allow-browser",
    ],
    { PYTHON_VENV: ".venv", MAX_SELECT_LINES: "9", VUESONDE_PORT: "9123", TOKEN: "private" },
  );
  assert.deepEqual(args.slice(args.indexOf(MOD) + 1), [
    `--root=${app}`,
    "--bridge-port=9123",
    "--allow-origin=.test",
    `--path-map=/srv=${app}`,
    "--show-secrets",
    "--allow-browser",
  ]);
  const { DENO_DIR: _, ...rest } = env;
  assert.deepEqual(rest, { MAX_SELECT_LINES: "9", PYTHON_VENV: `${app}/.venv` });
});

Deno.test("--write follows a link, keeps the mode, and says what it replaced", async () => {
  const old = { command: "old", args: ["--mine"], env: { A: "1" } };
  using files = user({ "dotfiles/mcp.json": JSON.stringify({ mcpServers: { vuesonde: old } }) });
  Deno.chmodSync(files.path("dotfiles/mcp.json"), 0o600);
  Deno.symlinkSync(files.path("dotfiles/mcp.json"), files.path("app/.mcp.json"));
  const { stderr } = await files.init(["claude-code", "--write"]);
  assert.match(stderr, /^Updated .*\n {2}command was "old"\n {2}args was \["--mine"\]\n/);
  const { args, env } = JSON.parse(files.text("dotfiles/mcp.json")).mcpServers.vuesonde;
  assert(args.includes(MOD));
  assert.equal(env.A, "1");
  assert.equal(Deno.statSync(files.path("dotfiles/mcp.json")).mode & 0o777, 0o600);
  assert.match((await files.init(["claude-code", "--write"])).stderr, /^Nothing to change/);
});

Deno.test("--write turns an entry with a URL into a command, and warns of loose JSON", async () => {
  using files = user({
    "app/.mcp.json": `{ "mcpServers": { "vuesonde": {
      "type": "http", "url": "http://127.0.0.1:8001/mcp", "headers": { "Authorization": "t0ken" },
    } } }`,
  });
  const { stderr } = await files.init(["claude-code", "--write"]);
  const entry = formatOf(".json").read(files.text("app/.mcp.json")).mcpServers.vuesonde;
  assert.deepEqual(Object.keys(entry), ["type", "command", "args", "env"]);
  assert.equal(entry.type, "stdio");
  assert.match(stderr, /url was "http.*\n {2}headers was removed\n {2}Warning: .*trailing commas/);
});

Deno.test("without a name, init finds the editor", async () => {
  for (
    const [signs, env, found] of [
      [["app/.vscode/extensions.json"], {}, "no editor, so this is for claude-code's .mcp.json"],
      [
        ["app/CLAUDE.md", "app/.cursor/a", "home/.codex/a"],
        {},
        "claude-code (CLAUDE.md), cursor (.cursor)",
      ],
      [["home/.codex/a"], { TERM_PROGRAM: "zed" }, "zed ($TERM_PROGRAM)"],
      [["home/.codex/a"], { TERM_PROGRAM: "tmux" }, "codex (~/.codex)"],
    ]
  ) {
    using files = user(Object.fromEntries(signs.map((path) => [path, ""])));
    assert.equal((await files.init([], env)).stderr.split("\n")[0], `Found ${found}.`);
  }
});

Deno.test("--hook goes beside the person's own hooks, once", async () => {
  const own = { matcher: "Write", hooks: [{ type: "command", command: "prettier" }] };
  const settings = "app/.claude/settings.json";
  using files = user({ [settings]: JSON.stringify({ hooks: { PostToolUse: [own] } }, null, 2) });
  await files.init(["--hook"]);
  await files.init(["--hook", "--bridge-port=9123"]);
  const [first, ours, ...more] = JSON.parse(files.text(settings)).hooks.PostToolUse;
  assert.deepEqual([first, more], [own, []]);
  assert.match(ours.hooks[0].command, / hook --root=\S+ --bridge-port=9123$/);
});

Deno.test("what init cannot do ends with the reason, and changes nothing", async () => {
  const broken = '{\n  "mcpServers": {\n    "a": {}\n    "b": {}\n  }\n}\n';
  using files = user({ "app/.mcp.json": broken });
  for (
    const [args, reason] of [
      [
        ["claude-code", "--write"],
        /\.mcp\.json:4: comma expected\n {2}4 \| {5}"b": \{\}\n.*unchanged/,
      ],
      [["toString"], /knows claude-code, .*zed, and not "toString"/],
      [["zed", "--hook"], /--hook is for claude-code/],
      [["zed", "--wirte"], /--wirte/],
      [["zed", "--transport=http"], /sets up stdio/],
    ]
  ) {
    const { code, stdout, stderr } = await files.init(args);
    assert.match(stderr, reason);
    assert.deepEqual([code, stdout], [2, ""]);
  }
  assert.deepEqual(files.bytes("app/.mcp.json"), Buffer.from(broken));
  assert.match((await vuesonde(["init", "zed"])).stderr, /project's folder, or pass --root/);
});

Deno.test("each app of a monorepo gets the line for its own bundler", async () => {
  using files = user({
    "app/apps/admin/vue.config.js": "module.exports = {};",
    "app/apps/done/vite.config.ts": "export default { plugins: [vuesonde()] };",
    "app/apps/shop/vite.config.mts": "// plugins: [vuesonde()]",
    "app/apps/shop/node_modules/vuesonde/package.json": '{"version":"0.1.0"}',
    "app/apps/site/nuxt.config.ts": "",
    "app/apps/site/vite.config.ts": "",
    "app/node_modules/other/vite.config.js": "",
  });
  const { stderr } = await files.init(["zed", "--bridge-port=9123"]);
  assert.equal(
    stderr.split("\n\n").at(-2).trim(),
    `Install the plugin in the project:
  deno task --config "${REPO}deno.json" pack
  npm install -D "${REPO}dist/vuesonde-${VERSION}.tgz"
Add to apps/admin/vue.config.js, beside what is there:
  const { vuesonde } = require("vuesonde/webpack");
  configureWebpack: { plugins: [vuesonde({ port: 9123 })] }
apps/done/vite.config.ts already names the plugin, but for port 7663. Give it { port: 9123 }.
Add to apps/shop/vite.config.mts, beside what is there:
  import { vuesonde } from "vuesonde/vite";
  plugins: [vuesonde({ port: 9123 })]
Add to apps/site/nuxt.config.ts, beside what is there:
  modules: [["${REPO}plugins/nuxt.ts", { port: 9123 }]]`,
  );
});

Deno.test("a clone's path is not offered to a config whose type check would refuse it", async () => {
  using files = user({
    "app/lax/vite.config.ts": "",
    "app/lax/tsconfig.json": "{}",
    "app/lax/tsconfig.node.json":
      '// Vite\n{ "compilerOptions": { "allowImportingTsExtensions": true } }',
    "app/strict/vite.config.ts": "",
    "app/strict/tsconfig.json": "{}",
  });
  const { stderr } = await files.init(["zed"]);
  assert.match(stderr, /^Add to lax.*\n.* from ".*\/plugins\/vite\.ts";/m);
  assert.match(stderr, /npm install -D .*\nAdd to strict.*\n.* from "vuesonde\/vite";/);
});

Deno.test("--write adds the plugin to each Vue app that it can, and says why not", async () => {
  const untouched = {
    "app/docs/vite.config.js": "export default { plugins: [react()] };",
    "app/shop/vite.config.js": "export default mergeConfig(base, { plugins: [vue()] });",
  };
  using files = user({
    ...untouched,
    "app/admin/package.json": '{ "devDependencies": { "@vue/cli-service": "5" } }',
    "app/site/nuxt.config.ts": "\ufeffexport default {\r\n  ssr: false,\r\n};\r\n",
    "app/node_modules/vuesonde/package.json": '{ "version": "0.1.0" }',
  });
  const { stderr } = await files.init(["zed", "--write"]);
  assert.equal(
    files.text("app/admin/vue.config.js"),
    'const { vuesonde } = require("vuesonde/webpack");\n\n' +
      "module.exports = { configureWebpack: { plugins: [vuesonde()] } };\n",
  );
  assert.equal(
    files.text("app/site/nuxt.config.ts"),
    '\ufeffexport default {\r\n  ssr: false,\r\n  modules: ["vuesonde/nuxt"],\r\n};\r\n',
  );
  for (const [name, text] of Object.entries(untouched)) assert.equal(files.text(name), text);
  assert.match(stderr, /^docs\/vite\.config\.js shows no sign of Vue/m);
  assert.match(stderr, /^shop\/vite\.config\.js was left alone: .*\nAdd to shop/m);
});

Deno.test("the forms and systems that cannot be run here are spelt right", () => {
  const jsr = installation("https://jsr.io/@vuesonde/vuesonde/0.1.0/server/installation.ts");
  assert.equal(mainModule(jsr, "/app").at(-1), `jsr:@vuesonde/vuesonde@${VERSION}`);
  assert.equal(pluginSpecifier("vite", jsr), "@vuesonde/vuesonde/vite");
  const cached = installation(
    "file:///cache/npm/registry/vuesonde/0.1.0/dist/npm/chunk.js",
  );
  assert.equal(mainModule(cached, "/app").at(-1), `npm:vuesonde@${VERSION}`);
  const binary = installation("file:///tmp/vuesonde/server/installation.ts", true);
  assert.equal(pluginSpecifier("vite", binary), "vuesonde/vite");

  const desktop = (places) => CLIENTS["claude-desktop"].file({ home: "/me", ...places });
  const name = "Claude/claude_desktop_config.json";
  assert.equal(desktop({ os: "darwin" }), `/me/Library/Application Support/${name}`);
  assert.equal(desktop({ os: "windows", appData: "/roaming" }), `/roaming/${name}`);
  assert.equal(desktop({ os: "windows" }), `/me/AppData/Roaming/${name}`);
  using files = project({ "Packages/Claude_abc/.keep": "" });
  assert.equal(
    desktop({ os: "windows", appData: "/roaming", localAppData: files.root }),
    files.path(`Packages/Claude_abc/LocalCache/Roaming/${name}`),
  );
});
