import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { until } from "../support/app.ts";
import { check } from "../support/fast.ts";
import { checkEssentials, openProject } from "./projects.ts";

const API = {
  "server/api/products.js":
    `export default defineEventHandler(() => [{ price: 5 }, { price: 8 }]);`,
  "server/api/stock.js": `export default defineEventHandler(() => {
    throw createError({ statusCode: 503 });
  });`,
};
const FETCHING = `<script setup>
    const theme = useState("theme", () => "dark");
    useState("session", () => ({ token: "Zq7nuxt" }));
    const { data: products } = await useFetch("/api/products");
    const { error } = useAsyncData("stock", () => $fetch("/api/stock", { retry: 0 }), { server: false });
    </script>
    <template>
      <p id="price">{{ products[1].price }}</p>
      <button id="theme" @click="theme = 'light'">{{ theme }}</button>
      <i id="error" v-if="error">{{ error.statusCode }}</i>
    </template>`;

const why = (app, selector, ...expected) =>
  check(app, "vue_explain", { selector, what: "text" }, ...expected);

Deno.test("Nuxt", async (t) => {
  await using browser = await launchBrowser();
  const serve = { env: { NUXT_TELEMETRY_DISABLED: "1" } };
  let html;
  const address = async (url) => {
    // Nuxt answers 503 while it starts.
    html = await until(async () => (await fetch(url)).text(), /id="price"/, 120);
    return url;
  };
  await using app = await openProject(browser, "Nuxt", { files: API, serve, address });

  await t.step("its dev server, beside its DevTools", async () => {
    assert.deepEqual(app.page.complaints, []);
    assert.doesNotMatch(html, /ref_key|__vuesonde/);
    assert.equal(
      /<div id="__nuxt">(.*?)<\/div>/.exec(html)[1],
      '<!--[--><h1>Shop</h1><!--[--><p id="price">$5</p><button id="buy" disabled>Buy</button>' +
        '<!--]--><button id="more">More</button><!----><!--]-->',
    );
    // Nuxt's DevTools learn of apps through the same hook as we do.
    await app.page.waitForFunction(() => globalThis.__NUXT_DEVTOOLS_HOST__);
    await app.page.waitForFunction(() =>
      globalThis.__VUE_DEVTOOLS_KIT_APP_RECORDS__?.some(({ app }) => app.$nuxt)
    );
    await checkEssentials(app);
    // It lies outside Vite's root, which is `app/`, so no watcher saw it being saved.
    await app.save("src/money.js", "nope;", '"$";');
    await app.page.click("#more");
    await app.page.getByText("Soon").waitFor();
    assert.match(await app.ask("vue_check_edit", { filepath: "src/Later.vue" }), /^updated/);
  });

  await t.step("useState, useFetch and useAsyncData are named", async () => {
    await app.page.goto("about:blank");
    app.write("app/app.vue", FETCHING);
    await until(async () => (await fetch(app.dev.url)).text(), />dark</);
    await app.page.goto(app.dev.url);
    await until(() => app.mcp.ok("vue_status"), /^tab [^]*Vue 3/);
    await app.page.waitForSelector("#error");
    await check(
      app,
      "vue_store_state",
      { store: "$nuxt" },
      /stock = \{status: "error", error: .*503/,
      "data: [{price: 5}, {price: 8}]",
      'theme = "dark"',
      { not: "Zq7" },
    );
    await why(
      app,
      "#price",
      /\$nuxt.\$f[\w-]+.data\[1\].price = 8/,
      'status "success"',
      "app/app.vue:4",
    );
    await why(app, "#error", /\$nuxt.stock.error/, "/api/stock", "app/app.vue:5");
    await why(app, "#theme", '$nuxt.theme = "dark"', "app/app.vue:2");
    await app.page.click("#theme");
    await check(app, "vue_timeline", { kind: "write" }, '$nuxt.theme: "dark" -> "light"');
  });
});
