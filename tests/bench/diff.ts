import assert from "node:assert/strict";
import { startDevServer } from "../../scripts/dev_server.ts";
import { ensureBrowser, installPackages, launchBrowser } from "../../scripts/toolchain.ts";
import { FIXTURES, until } from "../support/app.ts";
import { freePort, REPO, startServer } from "../support/mcp.ts";
import { repository } from "../support/repository.ts";
import { compare, interleave, timed } from "./measure.ts";

const PATHS = Array.from({ length: 9 }, (_, index) => `/page-${index}`);

const row = (unit) =>
  `<script setup>defineProps(["n"]);</script>
<template><tr><td>Item {{ n }}</td><td>{{ n * 3 }} ${unit}</td><td><button>Edit</button></td></tr></template>`;

const APP = {
  ".gitignore": "node_modules",
  "index.html": '<div id="app"></div><script type="module" src="/main.js"></script>',
  "vite.config.js": `import vue from "@vitejs/plugin-vue";
import { vuesonde } from "${REPO}plugins/vite.ts";
const port = Number(process.env.BRIDGE_PORT);
export default {
  plugins: [vue(), port && vuesonde({ port })],
  cacheDir: "node_modules/.vite-" + port,
  optimizeDeps: { noDiscovery: true, include: ["vue", "vue-router"] },
};`,
  "main.js": `import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";
const routes = [${
    PATHS.map((path) => `{ path: "${path}", component: () => import(".${path}.vue") }`)
  }];
createApp(App).use(createRouter({ history: createWebHistory(), routes })).mount("#app");`,
  "App.vue": "<template><RouterView /></template>",
  "Row.vue": row("kg"),
  ...Object.fromEntries(PATHS.map((path) => [
    `.${path}.vue`,
    `<script setup>import Row from "./Row.vue";</script>
<template><h1>${path}</h1><table><tbody><Row v-for="n in 50" :key="n" :n /></tbody></table></template>`,
  ])),
};

/**
 * One more page of a warm `vue_diff`: a call for nine pages less a call for one, over eight. Beside
 * it, plain Playwright loads a page in two tabs at once and reads its text, with no plugin.
 */
export async function* diff() {
  await installPackages(FIXTURES);
  using repo = repository(APP);
  const env = { VUESONDE_BROWSER: await ensureBrowser() };
  await using mcp = await startServer({ root: repo.top, args: ["--allow-browser"], env });
  const serve = (env) => {
    const args = [`${FIXTURES}/node_modules/vite/bin/vite.js`, `--port=${freePort()}`];
    return startDevServer({ args, cwd: repo.top, env });
  };
  await using dev = await serve({ BRIDGE_PORT: String(mcp.port) });
  await using bare = await serve({});
  await using browser = await launchBrowser();
  const tabs = [await browser.newPage(), await browser.newPage()];
  const url = new URL(PATHS[0], dev.url).href;
  await until(async () => (await mcp.call("vue_open", { url })).text, /^tab /, 120);

  const visit = async (tab, path) => {
    await tab.goto(new URL(path, bare.url).href);
    return await tab.innerText("table");
  };
  const plain = async () => {
    let sum = 0;
    for (const path of PATHS) {
      const both = () => Promise.all(tabs.map((tab) => visit(tab, path)));
      sum += await timed(both, (texts) => assert.match(texts.join(), /Item 50[^]*Item 50/));
    }
    return sum / PATHS.length;
  };
  const ask = async (routes) => {
    const reply = await mcp.ok("vue_diff", { routes });
    return reply.includes("Not done") ? await ask(routes) : reply;
  };
  const cases = [
    ["that is the same", `${row("kg")}\n<!-- A row. -->`, "No difference"],
    ["whose rows all differ", row("lb"), "1 difference"],
  ];
  for (const [index, [how, text, found]] of cases.entries()) {
    repo.write({ "Row.vue": text });
    const call = (routes) =>
      timed(
        () => ask(routes),
        (reply) => assert.match(reply, new RegExp(`${found}(\\. Compared| on) ${routes.length} `)),
      );
    const ours = async () => (await call(PATHS) - await call([PATHS[0]])) / (PATHS.length - 1);
    const samples = await interleave({ rounds: 3, warmUp: index ? 0 : 1 }, ours, plain);
    yield compare(`\`vue_diff\`, a warm page ${how}`, samples, {
      beside: "Playwright, both copies",
      atMost: 2,
    });
  }
}
