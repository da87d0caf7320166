/** What the fast tier cannot have: messages that a bundler compiles, and a Nuxt app that a server renders. */
import { launchBrowser } from "../../scripts/toolchain.ts";
import { openProject } from "../plugins/projects.ts";
import { openApp, until } from "../support/app.ts";
import { check } from "../support/fast.ts";

const why = (app, selector, ...expected) =>
  check(app, "vue_explain", { selector, what: "text" }, ...expected);

Deno.test("a compiled message leads to its line in YAML, JSON or an <i18n> block", async () => {
  await using app = await openApp("translated", { deps: ["vue-i18n"] });
  await app.page.waitForSelector("#help");
  await why(app, "h1", /\$i18n.de.cart.title = "Warenkorb".* src\/locales\/de.yml:5$/m);
  await why(
    app,
    "#count",
    /"\{count\} Artikel".* src\/locales\/de.yml:6$/m,
    /count = 3.* src\/App.vue:5/,
  );
  await why(
    app,
    "#delivery",
    /\$i18n.en.cart.delivery .*fallback.*"de".* src\/locales\/en.json:4$/m,
  );
  await why(app, "#help", /"Hilfe".* src\/Help.vue:12$/m);
  await check(app, "vue_store_state", { path: "$i18n.de.cart" }, 'count: "{count} Artikel"');
});

const NUXT_FILES = {
  "nuxt.config.js": `export default {
    modules: ["./.vuesonde/nuxt.js"],
    compatibilityDate: "2025-07-15",
    telemetry: false,
    devtools: { enabled: false },
  };`,
  "server/api/products.js":
    `export default defineEventHandler(() => [{ price: 5 }, { price: 8 }]);`,
  "server/api/stock.js": `export default defineEventHandler(() => {
    throw createError({ statusCode: 503 });
  });`,
  "app/app.vue": `<script setup>
    const theme = useState("theme", () => "dark");
    useState("session", () => ({ token: "Zq7nuxt" }));
    const { data: products } = await useFetch("/api/products");
    const { error } = useAsyncData("stock", () => $fetch("/api/stock", { retry: 0 }), { server: false });
    </script>
    <template>
      <p id="price">{{ products[1].price }}</p>
      <button @click="theme = 'light'">{{ theme }}</button>
      <i v-if="error">{{ error.statusCode }}</i>
    </template>`,
};

Deno.test("Nuxt's useState, useFetch and useAsyncData are named", async () => {
  await using browser = await launchBrowser();
  // Nuxt answers 503 while it starts.
  const address = (url) =>
    until(async () => (await fetch(url)).text(), /id="price"/, 120).then(() => url);
  const serve = { env: { NUXT_TELEMETRY_DISABLED: "1" } };
  await using app = await openProject(browser, "Nuxt", { files: NUXT_FILES, serve, address });
  await app.page.waitForSelector("i");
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
  await why(app, "i", /\$nuxt.stock.error/, "/api/stock", "app/app.vue:5");
  await why(app, "button", '$nuxt.theme = "dark"', "app/app.vue:2");
  await app.page.click("button");
  await check(app, "vue_timeline", { kind: "write" }, '$nuxt.theme: "dark" -> "light"');
});
