/** Sets up a project under each bundler, as its users would, and the whole road to its page. */
import assert from "node:assert/strict";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { startDevServer } from "../../scripts/dev_server.ts";
import { body, FIXTURES, openTab, until } from "../support/app.ts";
import { freePort, REPO, startServer } from "../support/mcp.ts";

/** The plugins as plain JavaScript, which is how a package holds them. */
async function bundlePlugins() {
  const folder = Deno.makeTempDirSync();
  addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));
  const entries = ["vite", "rsbuild", "webpack", "nuxt"].map((name) => `plugins/${name}.ts`);
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", `--outdir=${folder}`, ...entries],
    cwd: REPO,
  }).output();
  assert(success, new TextDecoder().decode(stderr));
  return folder;
}

const PLUGINS = await bundlePlugins();

const viteConfig = (extra = "") => `
import vue from "@vitejs/plugin-vue";
import { vuesonde } from "./.vuesonde/vite.js";
import { mergeConfig } from "vite";
${extra || "const extra = {};"}
export default mergeConfig(extra, {
  plugins: [vue(), vuesonde()],
  optimizeDeps: { noDiscovery: true, include: ["vue"] },
  server: { host: extra.server?.host ?? "127.0.0.1" },
});`;

const vite = (folder, vuePlugin = "../../node_modules/@vitejs/plugin-vue") => ({
  fixture: "bundlers",
  script: `${folder}/bin/vite.js`,
  dev: (port) => [`--port=${port}`],
  build: ["build"],
  files: (extra) => ({ "vite.config.js": viteConfig(extra) }),
  /** Vue's plugin imports `vite` by that name, and must get the version under test. */
  install(root) {
    const packages = `${FIXTURES}/bundlers/node_modules`;
    cpSync(`${packages}/${vuePlugin}`, `${root}/node_modules/@vitejs/plugin-vue`, {
      recursive: true,
    });
    symlinkSync(`${packages}/${folder}`, `${root}/node_modules/vite`);
  },
});

const webpackConfig = (imports, html, extra = "") => `
${imports}
import { VueLoaderPlugin } from "vue-loader";
import { vuesonde } from "./.vuesonde/webpack.js";
export default {
  entry: "./src/main.js",
  devtool: "source-map",
  module: { rules: [{ test: /\\.vue$/, loader: "vue-loader" }] },
  plugins: [new VueLoaderPlugin(), new ${html}({ templateContent: '<div id="app"></div>' }), vuesonde()],
  ${extra}
};`;

const listen = (port) => ["--host=127.0.0.1", `--port=${port}`];

export const BUNDLERS = {
  "Vite 5": vite("vite-5", "plugin-vue-5"),
  "Vite 6": vite("vite-6"),
  "Vite 7": vite("vite-7"),
  "Vite 8": vite("../../node_modules/vite"),
  "Rsbuild": {
    fixture: "bundlers",
    script: "@rsbuild/core/bin/rsbuild.js",
    dev: (port) => ["dev", ...listen(port)],
    build: ["build"],
    ready: /Local:\s+(http\S+)[^]*built in/,
    files: (extra = "") => ({
      "rsbuild.config.js": `
import { pluginVue } from "@rsbuild/plugin-vue";
import { pluginSass } from "@rsbuild/plugin-sass";
import vuesonde from "./.vuesonde/rsbuild.js";
export default {
  plugins: [pluginVue(), pluginSass(), vuesonde()],
  source: { entry: { index: "./src/main.js" } },
  html: { mountId: "app" },
  ${extra}
};`,
    }),
  },
  "webpack": {
    fixture: "webpack",
    script: "webpack/bin/webpack.js",
    dev: (port) => ["serve", "--mode=development", ...listen(port)],
    build: ["--mode=development"],
    ready: /Loopback: (http\S+?),?\s/,
    files: (extra) => ({
      "webpack.config.js": webpackConfig('import Html from "html-webpack-plugin";', "Html", extra),
    }),
  },
  "Rspack": {
    fixture: "webpack",
    script: "@rspack/cli/bin/rspack.js",
    dev: (port) => ["dev", ...listen(port)],
    build: ["build"],
    ready: /(http:\S+)[^]*compiled/,
    files: (extra) => ({
      "rspack.config.js": webpackConfig(
        'import { rspack } from "@rspack/core";',
        "rspack.HtmlRspackPlugin",
        extra,
      ),
    }),
  },
  "Vue CLI": {
    fixture: "webpack",
    script: "@vue/cli-service/bin/vue-cli-service.js",
    dev: (port) => ["serve", ...listen(port)],
    build: ["build"],
    files: () => ({
      "vue.config.cjs": `
const { vuesonde } = require("./.vuesonde/webpack.js");
module.exports = { configureWebpack: { devtool: "source-map", plugins: [vuesonde()] } };`,
      "index.html": null,
    }),
  },
  "Nuxt": {
    fixture: "nuxt",
    script: "nuxt/bin/nuxt.mjs",
    dev: (port) => ["dev", "--no-fork", ...listen(port)],
    ready: /Local:\s+(http\S+)[^]*Nitro server built/,
    files: () => ({
      "nuxt.config.js": `
export default {
  modules: [["./.vuesonde/nuxt.js", { hosts: ["shop.test"] }]],
  compatibilityDate: "2025-07-15",
  telemetry: false,
  vite: { optimizeDeps: { include: ["@vue/devtools-core", "@vue/devtools-kit"] } },
  devtools: { enabled: true, telemetry: false },
};`,
      "app/app.vue":
        `<script setup>import Shop from "../src/App.vue";</script><template><Shop /></template>`,
      "index.html": null,
    }),
  },
};

/** Copies a page into a new folder beside a bundler's packages, with its config. */
export function createProject(
  name,
  { extra, files = {}, folder = "app", top, page = "edits" } = {},
) {
  const bundler = BUNDLERS[name];
  const cache = `${FIXTURES}/${bundler.fixture}/.cache`;
  mkdirSync(cache, { recursive: true });
  const isOwn = !top;
  top ??= Deno.makeTempDirSync({ dir: cache });
  const root = `${top}/${folder}`;
  cpSync(`${FIXTURES}/pages/${page}`, root, { recursive: true });
  cpSync(PLUGINS, `${root}/.vuesonde`, { recursive: true });
  bundler.install?.(root);
  const write = (path, text) => {
    mkdirSync(dirname(`${root}/${path}`), { recursive: true });
    if (text === null) Deno.removeSync(`${root}/${path}`);
    else writeFileSync(`${root}/${path}`, text);
  };
  const all = { "package.json": '{"type":"module"}', ...bundler.files(extra), ...files };
  for (const [path, text] of Object.entries(all)) write(path, text);
  const script = `${FIXTURES}/${bundler.fixture}/node_modules/${bundler.script}`;
  return {
    top,
    root,
    script,
    write,
    read: (path) => Deno.readTextFileSync(`${root}/${path}`),
    /** Starts the dev server, for a bridge on `port`. */
    serve: (
      port,
      { devPort = freePort(), args = [script, ...bundler.dev(devPort)], ...rest } = {},
    ) =>
      startDevServer({
        args,
        cwd: root,
        ready: bundler.ready,
        ...rest,
        env: { VUESONDE_PORT: String(port), ...rest.env },
      }),
    /** Builds it, and gives all the text that came out. */
    async build() {
      const args = [script, ...bundler.build];
      const { success, stderr } = await new Deno.Command("node", { args, cwd: root }).output();
      assert(success, new TextDecoder().decode(stderr));
      return textBelow(`${root}/dist`);
    },
    [Symbol.dispose]: () => isOwn && Deno.removeSync(top, { recursive: true }),
  };
}

function textBelow(folder) {
  return [...Deno.readDirSync(folder)].map(({ name, isDirectory }) =>
    isDirectory ? textBelow(`${folder}/${name}`) : Deno.readTextFileSync(`${folder}/${name}`)
  ).join("\n");
}

/** A project's dev server, a tab on it, and only then our server, which the tab has to find. */
export async function openProject(browser, name, options = {}) {
  const { address = (url) => url, args = [], env, serve } = options;
  await using stack = new AsyncDisposableStack();
  const project = stack.use(createProject(name, options));
  const port = freePort();
  const devPort = serve?.devPort ?? freePort();
  let dev = await project.serve(port, { ...serve, devPort });
  stack.defer(() => dev.close());
  const page = stack.use(await openTab(browser, await address(dev.url)));
  await page.waitForSelector("#price").catch((cause) => {
    throw new Error(`The app did not mount:\n${page.complaints}\n${dev.output()}`, { cause });
  });
  const mcp = stack.use(await startServer({ root: project.root, port, args, env }));
  await until(() => mcp.ok("vue_status"), /^tab [^]*Vue 3/);
  const owned = stack.move();
  const ask = async (tool, args = {}) => body(await mcp.ok(tool, args));
  return {
    ...project,
    dev,
    page,
    mcp,
    ask,
    /** Kills the dev server, and starts it again after `meanwhile`. */
    async restart(meanwhile) {
      await dev.close();
      meanwhile?.();
      dev = await project.serve(port, { ...serve, devPort });
    },
    /** Replaces text in a file as another editor would, and asks what became of it, but for `changed`. */
    async save(path, from, to, args = {}) {
      const text = project.read(path);
      assert(text.includes(from), `${path} lacks ${from}`);
      const save = () => {
        project.write(path, text.replace(from, () => to));
        return ask("vue_check_edit", args);
      };
      const verdict = await save();
      // A busy watcher can miss a save. The reply then says to save again, as this does.
      const isMissed = verdict.includes("has not noticed the save");
      const again = isMissed && (await save()).replace(" (it occurred before the save too)", "");
      return (again || verdict).replace(/, saved .* ago|\nchanged: .*/g, "");
    },
    /** The same through our own tool. Gives the `page` of its reply. */
    async replace(filepath, old_text, new_text) {
      const args = { filepath, old_text, new_text };
      const { edit_id } = JSON.parse(await mcp.ok("replace_text", args));
      return JSON.parse(await mcp.ok("confirm", { edit_id })).page;
    },
    [Symbol.dispose]: undefined,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** What every bundler must give: the tree, a cause with its lines, and a verdict of each kind. */
export async function checkEssentials(app) {
  assert.match(await app.ask("vue_component_tree"), /App#_ src\/App.vue\n +Price#_ src\/Price.vue/);
  const why = await app.ask("vue_explain", { selector: "#buy", what: "disabled" });
  assert.match(why, /amount < 10.*src\/Price.vue:3[^]*src\/App.vue:11/);
  assert.doesNotMatch(await app.page.innerHTML("body"), /ref_key/);
  const button = await app.page.$("#buy");
  const verdict = await app.save("src/Price.vue", "Buy", "Get", { selector: "#buy" });
  // Some loaders replace the script too when only the template has changed.
  const isKept = await button.evaluate((element) => element.isConnected);
  const note = isKept ? "" : "Mounted anew, with local state reset: Price.\n";
  assert.equal(verdict, `updated: src/Price.vue\n${note}button#buy text = "Get"`);
  assert.match(await app.save("src/Later.vue", ">Later", ">Soon"), /^not_loaded: src\/Later.vue/);
  assert.match(
    await app.save("src/money.js", '"$";', '= "$";'),
    /^compile_error: src\/money.js\nerror: .+ {2}src\/money.js:1$/,
  );
  assert.match(
    await app.save("src/money.js", '= = "$";', '= "€";', { selector: "#price" }),
    /^(updated|reloaded): src\/money.js\n(Mounted anew.*\n|)p#price text = "€5"$/,
  );
  assert.match(
    await app.save("src/money.js", '"€";', "nope;"),
    /^runtime_error: src\/money.js\nerror: ReferenceError: nope is not defined {2}src\/money.js:1$/,
  );
}
