/** The npm package, as `deno task pack` writes it and each package manager installs it. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { startDevServer } from "../../scripts/dev_server.ts";
import { run } from "../../scripts/run.ts";
import { smoke } from "../../scripts/smoke.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { VERSION } from "../../server/version.ts";
import { FIXTURES, openTab, until } from "../support/app.ts";
import { execute } from "../support/cli.ts";
import { project } from "../support/editor.ts";
import { freePort, REPO, serverEnv } from "../support/mcp.ts";
import { WIDE } from "../support/wide.ts";
import {
  assertEntryBrowses,
  assertReleasedEntryWorks,
  connect,
  NO_DENO_PATH,
  withoutDeno,
} from "./support.ts";

const { exports, publish } = JSON.parse(Deno.readTextFileSync(`${REPO}deno.json`));
const { dependencies: pinned } = JSON.parse(Deno.readTextFileSync(`${FIXTURES}/package.json`));

const shared = project();
addEventListener("unload", () => shared[Symbol.dispose]());
await run(Deno.execPath(), ["task", "--quiet", "pack", shared.root], REPO);
const TARBALL = shared.path(`vuesonde-${VERSION}.tgz`);

const PNPM = ["npx", "-y", "pnpm@12.31.0"];
const YARN = ["npx", "-y", "@yarnpkg/cli-dist@4.19.0"];
const YARN_ENV = {
  YARN_NPM_REGISTRY_SERVER: (await withoutDeno(["npm", "config", "get", "registry"])).trim(),
  YARN_GLOBAL_FOLDER: shared.path("yarn"),
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  YARN_ENABLE_TELEMETRY: "false",
};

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
  const packages = [TARBALL, "@types/node@24", ...WIDE ? ["typescript@5.9.3"] : []];
  // TypeScript 7 takes a tenth of the time.
  const tsc = ["node", `${WIDE ? cwd : `${FIXTURES}/newest`}/node_modules/typescript/bin/tsc`];
  await withoutDeno([...PNPM, "add", "-D", "--prefer-offline", ...packages], cwd);

  await t.step("brings no package but Deno, and fits beside any DuckDB", () => {
    const manifest = JSON.parse(files.text("node_modules/vuesonde/package.json"));
    assert.equal(manifest.dependencies, undefined);
    assert.deepEqual(manifest.peerDependencies, { "@duckdb/node-api": "*" });
  });

  await t.step("has the licence of each package in it", () => {
    const built = "node_modules/vuesonde/dist/npm";
    const code = files.names(built).filter((name) => name.endsWith(".js"))
      .map((name) => files.text(`${built}/${name}`)).join("\n");
    const headings = code.matchAll(/^\/\/ ((?:@[\w-]+\/)?[\w.-]+)\/\S+\.[cm]?js$/gm);
    const bundled = new Set([...headings].map(([, name]) => name))
      .difference(new Set(publish.include));
    assert(bundled.has("zod") && bundled.has("@babel/parser"), [...bundled].join());
    const licenses = files.text(`${built}/LICENSES.txt`);
    bundled.add("playwright-core").add("@zumer/snapdom");
    assert.deepEqual([...bundled].filter((name) => !licenses.includes(`=\n${name} `)), []);
  });

  await t.step("Node imports and requires every plugin, with types", async () => {
    const script = `for (const name of ${JSON.stringify(plugins)}) {
      const { default: required } = require(name);
      import(name).then((module) => console.log(typeof required, module.default === required));
    }`;
    const loaded = await execute(["node", "-e", script], { cwd });
    assert.equal(loaded.stdout, "function true\n".repeat(4), loaded.stderr);
    const flags = "--noEmit --strict --lib es2022 --types node --module nodenext".split(" ");
    const typed = await execute([...tsc, ...flags, "types.mts"], { cwd });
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
    const typed = await execute([...tsc, "--project", "source.json"], { cwd });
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

/** Recast requires a Babel that it does not declare, and so gets whichever one was hoisted. */
const APP = {
  "vite.config.js": `import vue from "@vitejs/plugin-vue";
import { parse } from "recast/parsers/babel.js";

const babel = { name: "babel", buildStart: () => void parse("ready()") };

export default { plugins: [vue(), babel] };
`,
  "dev.js": `import { createServer } from "vite";
    const server = await createServer({ server: { port: Number(process.argv[2]) } });
    (await server.listen()).printUrls();`,
  "index.html": '<div id="app"></div><script type="module" src="/src/main.js"></script>',
  "src/main.js": `import { createApp } from "vue";
    import App from "./App.vue";
    createApp(App).mount("#app");`,
  "src/App.vue": `<script setup>
import { ref } from "vue";
const town = ref("Oslo");
</script>
<template><p>{{ town }}</p></template>
<style scoped>
p { color: teal; }
</style>
`,
};

/** Installs that app. Resolves with its files, and a way to run its package manager. */
async function installApp({ command, settings, packages }) {
  const dependencies = {
    ...Object.fromEntries(["vue", "vite", "@vitejs/plugin-vue"].map((key) => [key, pinned[key]])),
    recast: "0.23.11",
    ...packages,
  };
  const manifest = JSON.stringify({ name: "app", type: "module", dependencies });
  const files = project({ ...APP, ...settings, "package.json": manifest });
  const manager = (...words) => withoutDeno([...command, ...words], files.root, YARN_ENV);
  await manager("install");
  return { ...files, manager };
}

/** The version of each package that any code of the app can import, and the app's commands. */
function hoisted(app) {
  const names = (folder) =>
    app.names(folder).filter((name) => name === ".bin" || !name.startsWith(".")).flatMap((name) =>
      /^[@.]/.test(name) ? names(`${folder}/${name}`) : `${folder}/${name}`
    );
  const versioned = (name) =>
    name.includes(".bin/")
      ? name
      : `${name}@${JSON.parse(app.text(`${name}/package.json`)).version}`;
  return ["node_modules", "node_modules/.pnpm/node_modules"]
    .filter((folder) => existsSync(app.path(folder))).flatMap(names).map(versioned);
}

/** Starts the dev server, and Claude Code's entry in `src/`. Resolves once they have answered. */
async function assertFirstAnswer(app, node = [], browses = false) {
  await using stack = new AsyncDisposableStack();
  const args = [...node, "dev.js", String(freePort())];
  const dev = stack.use(await startDevServer({ args, cwd: app.root }));
  const page = await openTab(stack.use(await launchBrowser()), dev.url);
  await page.waitForSelector("p");
  const entry = JSON.parse(app.text(".mcp.json")).mcpServers.vuesonde;
  const env = { CLAUDE_PROJECT_DIR: app.path("src") };
  const server = stack.use(await connect({ ...entry, env }, app.path("src")));
  await until(() => server.ask("vue_status"), /^tab /);
  const text = await server.ask("vue_explain", { selector: "p", what: "text" });
  assert.match(text, /town = "Oslo"[^]* src\/App\.vue:\d/);
  const color = await server.ask("vue_css_tokens", { selector: "p", property: "color" });
  assert.match(color, / src\/App\.vue:7/);
  assert.equal(server.stderr(), "");
  if (browses) await assertEntryBrowses(entry, app.root, dev.url);
}

const HOISTING = {
  "npm": { command: ["npm", "--prefer-offline"] },
  "pnpm with shamefullyHoist": {
    command: [...PNPM, "--prefer-offline"],
    settings: { "pnpm-workspace.yaml": "shamefullyHoist: true\n" },
  },
  "Yarn": {
    command: YARN,
    settings: { "yarn.lock": "", ".yarnrc.yml": "nodeLinker: node-modules\n" },
  },
};

for (const [name, options] of Object.entries(HOISTING)) {
  // node_only_test.ts installs with npm, and the next test with Yarn.
  const ignore = !WIDE && !name.startsWith("pnpm");
  Deno.test(`added to an app that uses Babel 7, under ${name}`, { ignore }, async (t) => {
    using app = await installApp(options);
    const before = hoisted(app);
    await app.manager("add", "-D", TARBALL);

    await t.step("the app resolves what it did", () => {
      const ours = /\/(vuesonde(@|$)|@deno\/)/;
      assert(before.some((name) => name.includes("@babel/parser@7.")));
      assert.deepEqual(hoisted(app).filter((name) => !ours.test(name)), before);
    });

    await t.step("the dev server starts, and a first question is answered", async () => {
      const init = ["init", "claude-code", "--write", `--bridge-port=${freePort()}`];
      await withoutDeno([app.path("node_modules/.bin/vuesonde"), ...init], app.root);
      await assertFirstAnswer(app, [], name.startsWith("pnpm"));
    });
  });
}

Deno.test("added to that app under Yarn's Plug'n'Play", { ignore: !WIDE }, async (t) => {
  using app = await installApp({
    command: YARN,
    settings: { "yarn.lock": "" },
    packages: { "@babel/parser": "7" },
  });
  await app.manager("add", "-D", TARBALL);
  const init = (...words) => app.manager("vuesonde", "init", ...words, "--write");

  await t.step("the dev server starts, and a first question is answered", async () => {
    await init("claude-code", "--hook", `--bridge-port=${freePort()}`);
    await assertFirstAnswer(app, ["-r", "./.pnp.cjs", "--loader", "./.pnp.loader.mjs"]);
  });

  await t.step("the hook runs in any folder", async () => {
    const [{ hooks }] = JSON.parse(app.text(".claude/settings.json")).hooks.PostToolUse;
    const env = { CLAUDE_PROJECT_DIR: app.root };
    const ran = await execute(["sh", "-c", `echo {} | ${hooks[0].command}`], { env });
    assert.deepEqual(ran, { code: 0, stdout: "", stderr: "" });
  });

  await t.step("Cursor's entry runs in any folder, and says what needs node_modules", async () => {
    await init("cursor", "--tools=editor", "--allow-tests");
    const config = app.text(".cursor/mcp.json");
    assert.doesNotMatch(config, /"\/|\.yarn/);
    const { mcpServers } = JSON.parse(config.replaceAll("${workspaceFolder}", app.root));
    await using server = await connect(mcpServers.vuesonde, "/");
    assert.match(await server.ask("skim", { filepath: "src/App.vue" }), /Oslo/);
    app.write("tsconfig.json", "{}");
    assert.match(await server.ask("check_types"), /Plug'n'Play.*nodeLinker: node-modules/);
  });
});
