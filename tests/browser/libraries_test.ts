/** What the fast tier cannot have: messages that a bundler compiles. */
import { openApp } from "../support/app.ts";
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
