/**
 * Small components are generated whose true source is known. Every field has a value of its own,
 * so a trail that names any other field is wrong.
 */
import assert from "node:assert/strict";
import { openPage } from "../support/fast.ts";

const SEEDS = Number(Deno.env.get("GENERATED_APPS") ?? 8);
const FIELDS = ["a", "b", "c"], ROWS = [0, 1, 2, 3], BLOCKS = 6;

/** How a list is held: its declaration, and how a script reads it. */
const HOLDERS = [
  (name, rows) => [`const ${name} = ref(${rows});`, `${name}.value`],
  (name, rows) => [`const ${name} = reactive(${rows});`, name],
  (name, rows) => [`const ${name} = shallowRef(${rows});`, `${name}.value`],
  (name, rows) => [`const ${name} = ${rows};`, name],
];
/** What is made of it: the code, and the rows that come out. */
const SHAPES = [
  undefined,
  [(list) => `[...${list}].reverse()`, [3, 2, 1, 0]],
  [(list) => `${list}.filter((row) => row.id !== 1)`, [0, 2, 3]],
  [(list) => `${list}.map((row) => ({ ...row })).slice(1)`, [1, 2, 3]],
  [(list) => `${list}.map(({ id, a, b, c }) => ({ id, a: a + "", b: \`\${b}\`, c }))`, ROWS],
];
const FORMATS = [
  (x) => x,
  (x) => `shout(${x})`,
  (x) => `"(" + ${x} + ")"`,
  (x) => `${x} ? ${x} : "none"`,
];
/** How the rows get into the page. Each cell is a `<b>`. */
const VIEWS = [
  (list, cell) => `<p v-for="row in ${list}" :key="row.id">${cell("row")}</p>`,
  (list, cell) => `<p v-for="row in ${list}">${cell("row")}</p>`,
  (list, cell) =>
    `<template v-for="(row, i) in ${list}" :key="i"><hr>${cell(`${list}[i]`)}</template>`,
  (list, cell) => `<Rows :rows="${list}" v-slot="{ item }">${cell("item")}</Rows>`,
  (list, cell) => `<Drawn :rows="${list}" v-slot="{ item }">${cell("item")}</Drawn>`,
  (list, cell) => `<Box v-for="row in ${list}" :key="row.id"><Box>${cell("row")}</Box></Box>`,
];
const CELLS = [
  (code) => `<b>{{ ${code} }}</b>`,
  (code) => `<b class="cell">{{ ${code} }}</b>`,
  (code) => `<Label :text='${code}' />`,
];

const PARTS = {
  "Rows.vue":
    `<script setup>defineProps(["rows"])</script><template><p v-for="each in rows" :key="each.id"><slot :item="each" /></p></template>`,
  "Box.vue": `<template><span><slot /></span></template>`,
  "Label.vue": `<script setup>defineProps(["text"])</script><template><b>{{ text }}</b></template>`,
  "parts.js": `import { h } from "vue";
export const shout = (text) => text.toUpperCase();
export const Drawn = { props: ["rows"], setup: (props, { slots }) => () => props.rows.map((item) => h("p", { key: item.id }, slots.default({ item }))) };`,
};

function generate(seed) {
  const pick = (among) =>
    among[((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 16) % among.length];
  const script = [
    `import { computed, reactive, ref, shallowRef } from "vue";`,
    ...["Rows", "Box", "Label"].map((name) => `import ${name} from "./${name}.vue";`),
    `import { Drawn, shout } from "./parts.js";`,
  ];
  const [template, sources] = [[], []];
  for (let block = 0; block < BLOCKS; block++) {
    const rows = ROWS.map((id) =>
      `{ id: ${id}, ${FIELDS.map((field) => `${field}: "${field}${block}r${id}"`).join(", ")} }`
    );
    const [declaration, read] = pick(HOLDERS)(`list${block}`, `[${rows}]`);
    const shape = pick(SHAPES);
    script.push(
      declaration,
      shape ? `const made${block} = computed(() => ${shape[0](read)});` : "",
    );
    const fields = [pick(FIELDS), pick(FIELDS)];
    const cells = fields.map((field) => [field, pick(CELLS), pick(FORMATS)]);
    const cell = (row) =>
      cells.map(([field, tag, format]) => tag(format(`${row}.${field}`))).join("\n");
    template.push(pick(VIEWS)(`${shape ? "made" : "list"}${block}`, cell));
    sources.push(
      ...(shape?.[1] ?? ROWS).flatMap((row) =>
        fields.map((field) => `list${block}[${row}].${field}`)
      ),
    );
  }
  const app = `<script setup>\n${script.join("\n")}\n</script>\n<template>\n${
    template.join("\n")
  }\n</template>`;
  return { app, sources, vue: pick(["3.2", "3.3", "3.4", "3.5", "3.6"]), pick };
}

Deno.test("a generated cell's trail names its true source, or says that it cannot tell", async () => {
  let [asked, reached] = [0, 0];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { app, sources, vue, pick } = generate(seed * 7919);
    await using page = await openPage({ ...PARTS, "App.vue": app }, { vue });
    const cells = [...page.window.document.querySelectorAll("b")];
    assert.equal(cells.length, sources.length);
    for (let turn = 0; turn < 8; turn++) {
      const index = pick([...cells.keys()]);
      cells[index].id = `cell${turn}`;
      const reply = await page.ask("vue_explain", { selector: `#cell${turn}`, what: "text" });
      const named = new Set(reply.match(/list\d\[[\d*]\]\.[abc](?= = )/g));
      const about = `seed ${seed}, Vue ${vue}, wanted ${sources[index]}:\n${reply}\n${app}`;
      if (named.size) assert.deepEqual([...named], [sources[index]], about);
      else assert.match(reply, /(cannot|could not) tell/, about);
      [asked, reached] = [asked + 1, reached + named.size];
    }
  }
  assert(reached >= 0.95 * asked, `only ${reached} of ${asked} trails reached their source`);
});
