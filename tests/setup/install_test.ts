/** Each way to install, from nothing. These tests download the server's packages. */
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { run } from "../../scripts/run.ts";
import { smoke } from "../../scripts/smoke.ts";
import { VERSION } from "../../server/version.ts";
import { execute } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, REPO, serverEnv } from "../support/mcp.ts";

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

Deno.test("a clone of a git URL runs, and downloads no test tool", async () => {
  using files = project();
  // A repository of the working tree, so that changes which are not yet committed count.
  const origin = files.path("origin");
  for (const name of [...publish.include, "deno.lock", "package.json", "client/deno.json"]) {
    if (existsSync(REPO + name)) cpSync(REPO + name, `${origin}/${name}`, { recursive: true });
  }
  const git = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
    "-c",
    "commit.gpgSign=false",
  ];
  for (const words of [["init", "-q"], ["add", "."], ["commit", "-qm", "All"]]) {
    await run("git", [...git, ...words], origin);
  }
  await run("git", ["clone", "-q", pathToFileURL(origin).href, "clone"], files.root);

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

Deno.test("the tarball, in a fresh Node project", async (t) => {
  const plugins = Object.keys(exports).filter((name) => exports[name].startsWith("./plugins/"))
    .map((name) => `vuesonde${name.slice(1)}`);
  using files = project({
    "package.json": '{ "type": "module" }',
    "vite.config.ts": "",
    "types.ts": `${plugins.map((name, index) => `import p${index} from "${name}";`).join("\n")}
      import { vuesonde } from "vuesonde/vite";
      vuesonde({ port: 1 }).name.length;
      // @ts-expect-error A port is a number.
      vuesonde({ port: "1" });`,
  });
  const cwd = files.root;
  await run(Deno.execPath(), ["task", "--quiet", "pack", cwd], REPO);
  const quietly = ["--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"];
  await run(
    "npm",
    [
      "install",
      "-D",
      ...quietly,
      `./vuesonde-${VERSION}.tgz`,
      "typescript@5.9.3",
      "@types/node@24",
    ],
    cwd,
  );

  await t.step("brings only what the server needs", () => {
    assertOnlyTheServers(files.path("node_modules"));
    const { dependencies } = JSON.parse(files.text("node_modules/vuesonde/package.json"));
    assert.match(dependencies["@astral-sh/ruff-wasm-web"], /^\d/);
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
    const typed = await execute([...tsc, "--module", "nodenext", "types.ts"], { cwd });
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
    const bin = files.path("node_modules/.bin/vuesonde");
    const PATH = `${Deno.execPath().replace(/[^/]*$/, "")}:${Deno.env.get("PATH")}`;
    await smoke([bin], serverEnv({ PATH }));
    const { stderr } = await execute([bin, "init", "zed"], { cwd, env: { PATH } });
    assert.match(stderr, /import \{ vuesonde \} from "vuesonde\/vite";/);
    assert.deepEqual(files.names(), before);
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
