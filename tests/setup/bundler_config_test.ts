import assert from "node:assert/strict";
import { pluginPort, withPlugin } from "../../server/setup/bundler_config.ts";

const VITE = '«import { vuesonde } from "vuesonde/vite";\n\n»';

/** Each config as it is to end up, with what is added in «». */
const CONFIGS = {
  "one line, without semicolons": `import vue from '@vitejs/plugin-vue' // the compiler«
import { vuesonde } from 'vuesonde/vite'»

export default defineConfig({
  plugins: [vue()«, vuesonde()»],
})`,
  "tabs, and a comment after the comma": `${VITE}export default {
\tplugins: [
\t\tvue(), // first, of course«
\t\tvuesonde(),»
\t],
};`,
  "no comma, and a plugin that is commented out": `${VITE}export default {
  plugins: [
    (isDev && inspect())«,»
    // legacy(),«
    vuesonde()»
  ]
};`,
  "a function, with another inside it": `${VITE}export default defineConfig(async ({ mode }) => {
  const name = () => { return mode; };
  return { define: { name }, plugins: [«vuesonde()»] } satisfies UserConfig;
});`,
  "a constant": `${VITE}const config = { plugins: [vue()«, vuesonde()»] };\nexport default config;`,
  "plugins from a call": `${VITE}export default () => ({ plugins: «[»all(env)«, vuesonde()]» });`,
  "a shorthand": `${VITE}export default { plugins«: [plugins, vuesonde()]», base };`,
  "no plugins yet": `${VITE}export default {\n  base: "/",«\n  plugins: [vuesonde()],»\n};`,
  "a type comment stays with its object": `// Ours.\n${VITE}/** @type {C} */
export default {« plugins: [vuesonde()] »};`,
  "nuxt.config.ts": `export default defineNuxtConfig({ modules: ['@nuxt/ui'«, 'vuesonde/nuxt'»] })`,
  "rsbuild.config.ts": `import { a } from "a";«\nimport { vuesonde } from "vuesonde/rsbuild";»
export default defineConfig({ plugins: [a()«, vuesonde()»] });`,
  "vue.config.js": `const { defineConfig } = require('@vue/cli-service')«
const { vuesonde } = require('vuesonde/webpack')»
module.exports = defineConfig({
  transpileDependencies: true«,
  configureWebpack: { plugins: [vuesonde()] }»
})`,
};

function add(file, source, options = "") {
  const stem = /^(\w+)\.config/.exec(file)?.[1] ?? "vite";
  return withPlugin({ file, plugin: stem === "vue" ? "webpack" : stem, source }, options);
}

Deno.test("the plugin is added, and no other byte changes", async (t) => {
  for (const [title, marked] of Object.entries(CONFIGS)) {
    await t.step(title, () => {
      // A file of one line shows no line ending to follow.
      for (const text of [marked, `${marked}\n`.replaceAll("\n", "\r\n")]) {
        assert.equal(add(title, text.replace(/«[^»]*»/g, "")), text.replace(/[«»]/g, ""));
      }
    });
  }
});

Deno.test("a config is left alone where only running it would show the place", () => {
  for (
    const [file, source, reason] of [
      ["vite", "export default mergeConfig(base, { plugins: [] });", /one object/],
      ["vite", "export default ({ dev }) => { if (dev) return {}; return {}; };", /one object/],
      ["vite", "export default { plugins: [], ...shared };", /a spread may set its plugins/],
      ["vite", "export default { ...shared };", /a spread/],
      ["vite", "export default { plugins: [ };", /Unexpected token/],
      ["webpack", "module.exports = { plugins: all.filter(Boolean) };", /not a plain list/],
      ["vue", "module.exports = { configureWebpack(config) {} };", /is a function/],
      ["vue", "module.exports = { configureWebpack: (config) => {} };", /not a plain object/],
    ]
  ) assert.throws(() => add(`${file}.config.js`, source), reason);
});

Deno.test("the plugin's port is read off the config", () => {
  for (
    const [source, port] of [
      [add("vite.config.js", "export default { server: { port: 1 } };", "{ port: 7700 }"), 7700],
      [add("nuxt.config.ts", "export default {};", "{ port: 7700 }"), 7700],
      ['export default { modules: ["vuesonde/nuxt"], vuesonde: { port: 7700 } };', 7700],
      ["// vuesonde({ port: 1 })\nvuesonde({ hosts: [] });", "unset"],
      ['const { vuesonde } = require("vuesonde/webpack"); vuesonde();', "unset"],
      ['import sonde from "vuesonde/vite"; sonde({ port: 7700 });', 7700],
      ["vuesonde({ port: Number(env.PORT) });", "unknown"],
      ["vuesonde(options);", "unknown"],
    ]
  ) assert.equal(pluginPort(source), port, source);
});
