/** Each way to install, from nothing. These tests download the server's packages. */
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { FIXTURES } from "../support/app.ts";
import { run } from "../../scripts/run.ts";
import { smoke } from "../../scripts/smoke.ts";
import { VERSION } from "../../server/version.ts";
import { execute } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, HOME, MOD, REPO, serverEnv } from "../support/mcp.ts";
import { connect, gitUrl, NO_DENO_PATH, withoutDeno } from "./support.ts";

const { exports, publish } = JSON.parse(Deno.readTextFileSync(`${REPO}deno.json`));
const UNWANTED = [
  "playwright-core",
  "@duckdb",
  "@modelcontextprotocol/sdk",
  "@modelcontextprotocol/client",
];

function assertOnlyTheServers(packages) {
  assert(existsSync(`${packages}/zod`));
  assert.deepEqual(UNWANTED.filter((name) => existsSync(`${packages}/${name}`)), []);
}

/** The entry that the first release's `init` wrote, which is still in people's configs. */
async function assertReleasedEntryWorks(root, module) {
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

Deno.test("the first release's entry for a clone works", async () => {
  using files = project();
  await assertReleasedEntryWorks(files.root, [MOD]);
});

Deno.test("a clone of a git URL runs, and downloads no test tool", async () => {
  using files = project();
  await run("git", ["clone", "-q", await gitUrl(files.path("origin")), "clone"], files.root);

  const env = serverEnv({ DENO_DIR: files.path("cache") });
  await smoke([Deno.execPath(), "run", "-A", files.path("clone/mod.ts")], env);
  assertOnlyTheServers(files.path(`cache/npm/${files.names("cache/npm")[0]}`));
});

Deno.test("the published files run from a URL, as they would from JSR", async () => {
  using files = project();
  const port = freePort();
  await using _host = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, (request) => {
    const path = new URL(request.url).pathname.slice(1);
    if (!publish.include.includes(path.split("/")[0])) return new Response(null, { status: 404 });
    const type = path.endsWith(".ts") ? "text/typescript" : "application/json";
    return new Response(Deno.readFileSync(REPO + path), { headers: { "content-type": type } });
  });
  const base = `http://127.0.0.1:${port}/`;
  const flags = ["-A", "--no-config", "--no-lock", `--import-map=${base}deno.json`];
  await smoke(
    [Deno.execPath(), "run", ...flags, `${base}mod.ts`],
    serverEnv({ DENO_DIR: files.path("cache") }),
  );
});

Deno.test("the tarball, in a fresh pnpm project", async (t) => {
  const plugins = Object.keys(exports).filter((name) => exports[name].startsWith("./plugins/"))
    .map((name) => `vuesonde${name.slice(1)}`);
  using files = project({
    "package.json": "{}",
    "vite.config.ts": "export default {};\n",
    "types.mts": `${plugins.map((name, index) => `import p${index} from "${name}";`).join("\n")}
      import { vuesonde } from "vuesonde/vite";
      vuesonde({ port: 1 }).name.length;
      // @ts-expect-error A port is a number.
      vuesonde({ port: "1" });`,
  });
  const cwd = files.root;
  await run(Deno.execPath(), ["task", "--quiet", "pack", cwd], REPO);
  const packages = [`./vuesonde-${VERSION}.tgz`, "typescript@5.9.3", "@types/node@24"];
  await withoutDeno(
    ["npx", "-y", "pnpm@12.31.0", "add", "-D", "--prefer-offline", ...packages],
    cwd,
  );

  await t.step("brings only what the server needs, and fits beside any DuckDB", () => {
    const installed = readdirSync(files.path("node_modules/.pnpm")).join(" ").replaceAll("+", "/");
    assert.deepEqual(UNWANTED.filter((name) => installed.includes(name)), []);
    const manifest = JSON.parse(files.text("node_modules/vuesonde/package.json"));
    assert.match(manifest.dependencies["@astral-sh/ruff-wasm-web"], /^\d/);
    assert.deepEqual(manifest.peerDependencies, { "@duckdb/node-api": "*" });
  });

  await t.step("Node imports every plugin, with types", async () => {
    const script = `for (const name of ${JSON.stringify(plugins)}) {
      console.log(typeof (await import(name)).default);
    }`;
    const loaded = await execute(["node", "--input-type=module", "-e", script], { cwd });
    assert.equal(loaded.stdout, "function\n".repeat(4), loaded.stderr);
    const tsc = [
      "node",
      "node_modules/typescript/bin/tsc",
      "--noEmit",
      "--strict",
      "--lib",
      "es2022",
    ];
    const typed = await execute([...tsc, "--module", "nodenext", "types.mts"], { cwd });
    assert.deepEqual([typed.code, typed.stdout], [0, ""]);
  });

  // A project that imports a plugin from a clone checks our source with its own options.
  await t.step("the plugins' source passes create-vite's type check", async () => {
    const compilerOptions = {
      target: "es2023",
      lib: ["ES2023"],
      types: ["node"],
      module: "nodenext",
      strict: true,
      skipLibCheck: true,
      allowImportingTsExtensions: true,
      verbatimModuleSyntax: true,
      noEmit: true,
      noUnusedLocals: true,
      noUnusedParameters: true,
      erasableSyntaxOnly: true,
      noFallthroughCasesInSwitch: true,
    };
    files.write("source.json", JSON.stringify({ compilerOptions, include: [`${REPO}plugins`] }));
    const tsc = ["node", "node_modules/typescript/bin/tsc", "--project", "source.json"];
    const typed = await execute(tsc, { cwd });
    assert.deepEqual([typed.code, typed.stdout], [0, ""]);
  });

  await t.step("its bin works, whatever Deno config the project has", async () => {
    files.write("deno.json", '{ "nodeModulesDir": "none", "imports": { "zod": "./nothing.js" } }');
    const before = files.names();
    await smoke([files.path("node_modules/.bin/vuesonde")], serverEnv({ PATH: NO_DENO_PATH }), cwd);
    assert.deepEqual(files.names().filter((name) => !/^price\./i.test(name)), before);
  });

  await t.step("Vite 5 loads it from a config that is not an ES module", async () => {
    await execute([files.path("node_modules/.bin/vuesonde"), "init", "zed", "--write"], { cwd });
    const script =
      `const { resolveConfig } = await import("${FIXTURES}/bundlers/node_modules/vite-5/dist/node/index.js");
      console.log((await resolveConfig({}, "serve")).plugins.map(({ name }) => name).join());`;
    const loaded = await execute(["node", "--input-type=module", "-e", script], { cwd });
    assert.match(loaded.stdout, /\bvuesonde\b/, loaded.stderr);
  });

  await t.step("an entry that runs Deno on its mod.js works", async () => {
    const flags = ["--no-config", "--no-lock", "--node-modules-dir=manual"];
    await assertReleasedEntryWorks(cwd, [...flags, files.path("node_modules/vuesonde/mod.js")]);
  });

  await t.step("usage statistics name the package that they lack", async () => {
    const server = [Deno.execPath(), "run", "-A", "--no-config", "--node-modules-dir=manual"];
    const words = [...server, "node_modules/vuesonde/mod.js", "--tools=editor"];
    const { stderr } = await execute(words, { cwd, env: { DUCKDB_USAGE_STATS: "1" } });
    assert.match(stderr, /cannot record usage statistics.*npm install -D @duckdb\/node-api@\d/);
  });
});

Deno.test("the smoke check fails a program that is not vuesonde", async () => {
  await assert.rejects(smoke([Deno.execPath(), "eval", "Deno.exit(3)", "--"]), /init failed/);
});
