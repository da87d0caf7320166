/** A question leaves the app as it was. */
import assert from "node:assert/strict";
import { cases, clicking, quiet, showing, whyText } from "../support/fast.ts";

const LINES = ["3.2", "3.3", "3.4", "3.5", "3.6"];

const sfc = (script, template) =>
  `<script setup>import { computed, customRef, reactive, ref } from "vue";\n${script}\n</script>
<template>${template}</template>`;
const diagnose = (...expected) => ["vue_diagnose", {}, ...expected];
const inspect = (...expected) => ["vue_inspect_component", { uid: "App" }, ...expected];
const run = (code) => ({ window }) => window.eval(code);
const holds = (code, expected) => ({ window }) => assert.equal(window.eval(code), expected, code);

cases(LINES.map((vue) => ({
  name: `a computed shows its cached value, or that it has none (${vue})`,
  vue,
  app: sfc(
    `const n = ref(1); window.n = n; window.runs = 0;
const make = () => computed(() => (runs++, n.value * 2));
const shown = make(), stale = make(), unread = make(); stale.value;`,
    "<p>{{ shown }}</p>",
  ),
  asks: [
    inspect("stale (computed) = 2"),
    run("n.value = 2"),
    showing(/4/),
    inspect(/shown.* = 4/, /stale.* = <out of date, was 2>/, /unread.* = <not computed yet>/),
    whyText("p", "n = 2 (ref)"),
    ["vue_dependency_graph", { uid: "App", key: "stale" }, "n = 2"],
    ["vue_dependency_graph", { uid: "App", key: "unread" }, "a question runs none"],
    ["vue_find_components", { where: "state.stale == 4" }, "0 matches", "1 not compared"],
    holds("runs", 3),
  ],
})));

cases([{
  name: "so does a computed of the Options API",
  app: `<script>export default { data: () => ({ n: 1 }), computed: {
  shown() { window.runs = (window.runs ?? 0) + 1; return this.n * 2; },
  unread() { window.runs++; return 0; } } };</script><template><p>{{ shown }}</p></template>`,
  asks: [
    inspect(/shown.* = 2/, /unread.* = <not computed yet>/),
    whyText("p", "n = 1"),
    diagnose("Nothing found"),
    holds("runs", 1),
  ],
}, {
  name: "a getter of the app's is not run",
  app: sfc(
    `window.runs = 0;
const ids = { last: 4, get next() { return ++runs; }, get twice() { return this.next * 2; } };
const lazy = customRef(() => ({ get: () => ++runs, set() {} }));`,
    "<p>{{ ids.last }}</p>",
  ),
  asks: [
    inspect(
      "next: <getter, not run>",
      "twice: <getter, not run>",
      "lazy (ref) = <getter, not run>",
    ),
    ["vue_inspect_component", { uid: "App", path: "ids.next" }, { fails: true }, "runs no getter"],
    ["vue_dependency_graph", { uid: "App" }],
    diagnose(),
    holds("runs", 0),
  ],
}, {
  name: "a template that reverses a computed's result leaves it as it was",
  app: sfc(
    `const n = ref(0), list = computed(() => ["a", "b", "c"]);`,
    `<p @click="n++">{{ n }}{{ list.reverse().join("") }}</p>`,
  ),
  asks: [whyText("p"), clicking("p"), showing(/1abc/)],
}, {
  name: "a step that passes runs no render on the side",
  app: sfc(
    "window.runs = 0; const rows = []; const count = () => (window.runs++, rows.length);",
    `<button @click="rows.push(1)">{{ count() }}</button>`,
  ),
  asks: [
    ["vue_run", { steps: [{ action: "click", selector: "button" }] }],
    holds("runs", 1),
    diagnose("is stale"),
  ],
}, {
  name: "what v-once has run is not run again",
  app: sfc(
    "window.runs = 0; const id = () => ++window.runs;",
    "<div><p v-once>{{ id() }}</p></div>",
  ),
  asks: [whyText("p", "under v-once"), diagnose(), holds("runs", 1)],
}, {
  name: "a render that sends a request is not run again",
  app: sfc(
    `window.runs = 0; const n = ref(1), seen = () => (window.runs++, fetch("/api/seen"), "x");`,
    "<p>{{ seen() }} {{ n }}</p>",
  ),
  api: { "/api/seen": {} },
  asks: [
    whyText("p", "n = 1", "side effect (request), so it is not run again"),
    diagnose(/A render sends a request as it runs {2}src\/App.vue:2/),
    holds("runs", 1),
  ],
}, {
  name: "a render that acts through a promise is run at most once more",
  app: sfc(
    "window.runs = 0; const seen = () => (Promise.resolve().then(() => window.runs++), 'x');",
    "<p>{{ seen() }}</p>",
  ),
  asks: [
    whyText("p", "could not be held back: promise"),
    whyText("p", "not run again"),
    diagnose(),
    holds("runs", 2),
  ],
}, {
  name: "a loop that waits for its own write ends, and Vue goes on working",
  app: sfc(
    `const n = ref(0), queue = reactive([]); window.queue = queue;
const drain = () => { while (window.drains && queue.length) queue.pop(); return "x"; };`,
    `<p @click="n++">{{ drain() }}{{ n }}</p>`,
  ),
  asks: [
    run("queue.push(1); window.drains = true"),
    whyText("p", "out of time"),
    holds("queue.length", 1),
    clicking("p"),
    showing(/x1/),
  ],
}, {
  name: "so does one that waits for storage to shrink",
  app: sfc(
    `const trim = () => { while (localStorage.length) localStorage.removeItem("k"); return "x"; };`,
    "<p>{{ trim() }}</p>",
  ),
  asks: [
    run(`localStorage.setItem("k", "v")`),
    whyText("p", "out of time"),
    holds("localStorage.k", "v"),
  ],
}, {
  name: "a store that a question's render is the first to use is made whole",
  app: {
    "main.js": `import { createApp } from "vue"; import { createPinia } from "pinia";
import App from "./App.vue"; createApp(App).use(createPinia()).mount("#app");`,
    "App.vue": sfc(
      `import { defineStore } from "pinia";
const n = ref(0), useCart = defineStore("cart", { state: () => ({ count: 5 }), getters: { twice: (s) => s.count * 2 } });
const label = () => window.user ? useCart().twice : "guest";`,
      `<p @click="n++">{{ label() }} {{ n }}</p>`,
    ),
  },
  asks: [run("window.user = 'Ada'"), diagnose(), clicking("p"), showing(/10 1/), quiet],
}, {
  name: "a timer that a library starts for it is not lost",
  app: {
    "packages/kit.js": `let timer;
export const soon = (work) => timer ??= setTimeout(() => (timer = undefined, work()));`,
    "App.vue": sfc(
      `import { soon } from "kit";
const saved = ref("no"), label = () => (window.isDirty && soon(() => (window.isDirty = false, saved.value = "yes")), "saved ");`,
      "<p>{{ label() + saved }}</p>",
    ),
  },
  asks: [
    run("window.isDirty = true"),
    whyText("p", "could not be held back: timer"),
    showing(/yes/),
  ],
}, {
  name: "what goes with an effect that was held back is put back with it",
  app: sfc(
    `const n = ref(0), log = ref([]), queue = new Set(), ids = new Map(), cache = {}; window.queue = queue;
let next = 0;
const flush = () => {
  for (const text of queue) {
    cache.pending ??= fetch("/api/seen");
    ids.set(text, ++next); log.value.push(text + ids.size + next); queue.delete(text);
  }
  return log.value.join();
};`,
    `<p @click="n++">{{ flush() }} {{ n }}</p>`,
  ),
  api: { "/api/seen": {} },
  asks: [
    run(`queue.add("hi")`),
    whyText("p", "held back"),
    clicking("p"),
    showing(/hi11 1/),
    ["vue_timeline", {}, "GET /api/seen"],
  ],
}, {
  name: "a render that catches the refusal to run a computed is not called stale",
  app: sfc(
    `const rate = computed(() => 2);
const price = () => { try { return window.isEuro ? 10 * rate.value : 10; } catch { return "n/a"; } };`,
    "<p>{{ price() }}</p>",
  ),
  asks: [
    run("window.isEuro = true"),
    whyText("p", "a question runs none", { not: "n/a" }),
    diagnose({ not: "n/a" }),
  ],
}, {
  name: "an explanation of a page that is right runs one render",
  app: sfc(
    "window.runs = 0; const n = ref(1), count = () => ++window.runs;",
    "<p>{{ count() && n }}</p>",
  ),
  asks: [whyText("p", "n = 1"), holds("runs", 2)],
}, {
  name: "an object that a render freezes keeps no undo from running",
  app: sfc(
    `const look = { tone: "red" }; window.look = look;
const tone = () => (window.freezes && Object.freeze(look), look.tone);`,
    `<p :class="tone()" />`,
  ),
  asks: [
    run("window.freezes = true; window.before = [fetch, setTimeout, Object.freeze, [].push]"),
    ["vue_explain", { selector: "p", what: "class" }, "tone()"],
    holds(`"ref_key" in Object.prototype`, false),
    holds("[fetch, setTimeout, Object.freeze, [].push].every((it, at) => it === before[at])", true),
    holds(`Object.getOwnPropertyDescriptor(look, "tone").value`, "red"),
    quiet,
  ],
}, {
  name: "no render is run in a page that does not let its effects be held back",
  app: sfc(
    "window.runs = 0; const n = ref(1), count = () => ++window.runs;",
    "<p>{{ count() && n }}</p>",
  ),
  asks: [
    run("Object.preventExtensions(Object.prototype)"),
    whyText("p", "n = 1", "because the page has frozen"),
    diagnose("because the page has frozen"),
    holds("runs", 1),
  ],
}]);
