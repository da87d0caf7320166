/** Where a rule is written, when a preprocessor or a bundler stands between the file and the page. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { WIDE } from "../support/wide.ts";
import { openProject } from "./projects.ts";

const CSS = {
  "src/plain.css": "h1 {\n  color: #ff0000;\n}\n\nh1::before {\n  content: '>';\n  top: 1px;\n}\n" +
    ":root { --ink: hsl(0 100% 50%); }\n.dark { --ink: white; }\n",
  "src/Price.vue":
    `<template><div class="card"><p id="price" class="card__price big">5</p></div></template>
<style>
h1 {
  color: white;
  left: 2px;
}
</style>`,
};
const SCSS = {
  "src/_mixins.scss": "@mixin raised {\n  top: 3px; // Up.\n}\n",
  "src/_card.scss": `@use "mixins";
$gap: 4px;
$name: "card";
.card {
  &__price {
    margin: $gap;
    @include mixins.raised;
    &.big { left: 5px; }
  }
}
.#{$name}__price { right: 6px; }
`,
  "src/theme.scss": '@use "card";\n',
};
const PLACES = [
  ["h1", "color", "src/plain.css:2"],
  ["h1::before", "top", "src/plain.css:7"],
  ["html", "--ink", "src/plain.css:9"],
  ["h1", "left", "src/Price.vue:5"],
];
const SCSS_PLACES = [
  ["#price", "margin-top", "src/_card.scss:6"],
  ["#price", "top", "src/_mixins.scss:2"],
  ["#price", "left", "src/_card.scss:8"],
  ["#price", "right", "src/_card.scss:11"],
];

Deno.test("a rule's file and line", async (t) => {
  await using browser = await launchBrowser();
  for (const name of ["Vite 8", "Rsbuild", ...WIDE ? ["Vue CLI"] : []]) {
    await t.step(name, async () => {
      const hasSass = name !== "Vue CLI";
      const main = `import { createApp } from "vue";\nimport App from "./App.vue";
        import "./plain.css"; ${hasSass ? 'import "./theme.scss";' : ""}
        createApp(App).mount("#app");`;
      const files = { ...CSS, ...SCSS, "src/main.js": main };
      await using app = await openProject(browser, name, { files });
      for (const [selector, property, place] of [...PLACES, ...hasSass ? SCSS_PLACES : []]) {
        const [, line] = (await app.ask("vue_css_tokens", { selector, property })).split("\n");
        assert.equal(line.split(" ").at(-1), place, line);
      }
    });
  }
});
