/** Which tag made an element, where a template has several that look alike. */
import { cases, whyText } from "../support/fast.ts";

/** An app whose template starts on line 5, and a kit of render functions. */
function withKit(...lines) {
  return {
    "packages/kit.js": `import { cloneVNode, h } from "vue";
const over = (render) => ({ setup: (_, { slots }) => () => h("div", render(slots)) });
export const Reversed = over((slots) => slots.default().reverse());
export const Small = over((slots) => slots.default().map((each) => cloneVNode(each, { title: "s" })));
export const Cells = over((slots) => ["a", "b"].map((name) => h(Cell, () => slots[name]({ value: name }))));
const Cell = over((slots) => slots.default());
export const Chip = { props: ["tone"], setup: (props) => () => h("b", { class: "chip" }) };`,
    "App.vue": `<script setup>import { ref } from "vue";
import { Cells, Chip, Reversed, Small } from "kit";
const one = ref("x"), two = ref("x"), no = ref(false), never = ref(false);</script>
<template>\n${lines.join("\n")}\n</template>`,
  };
}

const why = (selector, what, ...expected) => ["vue_explain", { selector, what }, ...expected];
const REVERSED = withKit(
  `<Reversed><i :lang="one" />`,
  `<i :lang="two" /><u>{{ one }}</u>`,
  `<u>{{ two }}</u></Reversed>`,
);

cases([
  ...["3.2", "3.5"].map((vue) => ({
    name: `like tags that a library has put in another order (${vue})`,
    vue,
    app: REVERSED,
    asks: [
      why("i:last-child", "lang", `:lang="one"  src/App.vue:5`, { not: "two" }),
      whyText("u:first-child", "{{ two }}  src/App.vue:7", { not: "one" }),
    ],
  })),
  {
    name: "where no render may be run, the reply lists the tags that fit",
    args: ["--read-only"],
    app: REVERSED,
    asks: [why("i:last-child", "lang", "which of 2 identical tags", "App.vue:5", "App.vue:6")],
  },
  {
    name: "a library's own class is laid to the tag that made the component",
    app: withKit(
      `<Cells><template #a><Chip :tone="one" /></template>`,
      `<template #b><Chip :tone="two" /></template></Cells>`,
    ),
    asks: [why("div:last-child > .chip:only-child:not(div:first-child > *)", "class", "App.vue:6", {
      not: "App.vue:5",
    })],
  },
  {
    name: "a clone whose attribute was replaced is not taken for the tag that has that value",
    app: withKit(`<Small><i title="l" :lang="one" />`, `<i title="s" :lang="two" /></Small>`),
    asks: [why("i:first-child", "lang", `:lang="one"  src/App.vue:5`, { not: "two" })],
  },
  {
    name: "the text of a slot that reads nothing",
    app: withKit(
      `<Cells><template #a="{ value }">{{ value }}</template>`,
      `<template #b>{{ two }}</template></Cells>`,
    ),
    asks: [whyText("div > div > div:first-child", "{{ value }}  src/App.vue:5", { not: "two" })],
  },
  {
    name: "two false conditions in one slot",
    app: withKit(
      `<Small><i v-if="no" /><b :lang="one" />`,
      `<u v-if="never" /></Small>`,
    ),
    asks: [["vue_explain", { missing: "<u>" }, `v-if="never" (false)`, "never = false"]],
  },
  {
    name: "tags among comments, an empty <component> and static markup",
    app: withKit(
      `<p><component :is="null" />${'<s class="a">s</s>'.repeat(6)}<i v-if="no" /><!-- else -->`,
      `<i v-else :lang="one" />`,
      `<i :lang="two" /><s class="a">s</s></p>`,
    ),
    asks: [
      why("i:first-of-type", "lang", `:lang="one"  src/App.vue:6`),
      why("i:last-of-type", "lang", `:lang="two"  src/App.vue:7`),
      whyText("s:nth-of-type(3)", "(static)  src/App.vue:5"),
      whyText("s:last-of-type", "(static)  src/App.vue:7"),
    ],
  },
]);
