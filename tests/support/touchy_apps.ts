/**
 * Generates small apps that work as they are, but break if their code is run once too often, or on
 * a value that they do not hold. `window.probe()` gives all that such an app has and has done.
 */
import { seeded } from "./editor.ts";

/**
 * Each makes one value from `n`, a ref, and `rows`, a ref of a list. `$` stands for the part's own
 * prefix. `setup` is its plain data, of which `$data` is probed, and `code` is a function's body.
 * Those that are `once` would change the app at every render, so they are only for computeds.
 */
const HABITS = {
  "sorts a plain list": {
    setup: `const $data = ["Oslo", "Bern", "Rome"];`,
    code: "return $data.sort()[n.value % 3];",
  },
  "reverses a plain list": {
    setup: `const $data = ["Oslo", "Bern", "Rome"];`,
    code: "return $data.reverse()[n.value % 3];",
  },
  "sorts a reactive list": {
    setup: "const $data = reactive([3, 1, 2]);",
    code: "return $data.sort()[n.value % 3];",
  },
  "shifts a plain list": {
    setup: `const $data = "name,Ada,Bob,Cy,Di,Eve,Flo,Gus".split(",");`,
    code: "return $data.shift() + n.value;",
  },
  "fills a cache": {
    setup: "const $data = {};",
    code: "return rows.value.map((row) => $data[row.id] ??= `${row.name} ${row.id}`).join();",
  },
  "asks axios once for each id": {
    setup: `const $data = reactive({}), $asked = new Set();
const $load = (id) => $asked.has(id) || ($asked.add(id),
  track(axios.get("/api/name?id=" + id).then(() => $data[id] = "user " + id)));`,
    code: `return rows.value.map(({ id }) => ($load(id), $data[id] ?? "loading")).join();`,
  },
  "posts": {
    once: true,
    setup: "const $data = [];",
    code: `track(axios.post("/api/seen?n=" + n.value)); return "seen " + n.value;`,
  },
  "pushes a route past a limit": {
    setup: "const $data = [];",
    code: `if (n.value > 50 || n.value < 0) track(router.push("/denied")); return n.value > 1;`,
  },
  "pushes a route": {
    once: true,
    setup: "const $data = [];",
    code: `const path = "/page/" + $data.push(n.value);
track(nextTick().then(() => router.push(path))); return "page " + n.value;`,
  },
  "keeps books in storage and history": {
    once: true,
    setup: "const $data = [];",
    code: `localStorage.$runs = $data.push(n.value);
history.replaceState({ ...history.state, $runs: $data.length }, ""); return "run " + n.value;`,
  },
  "loops by a step": {
    setup: "const $data = { isRunaway: false }, $axis = ref({ max: 50, step: 10 });",
    code: `let ticks = 0;
for (let at = 0; at <= $axis.value.max; at += $axis.value.step) {
  if (++ticks > 1000) return $data.isRunaway = true;
}
return ticks + n.value;`,
  },
};

/** Where the code stands. Each gives its declarations, and what a template reads. */
const PLACES = {
  "a helper": (code) => [`const $value = () => { ${code} };`, "$value()"],
  "a computed": (code) => [`const $value = computed(() => { $runs++; ${code} });`, "$value"],
  "a computed's rows": (code) => [
    `const $make = () => { $runs++; ${code} };
const $value = computed(() => [$make()].map((made) => ({ made, look: n.value ? "on" : "off" })));`,
    "$value[0].made + $value[0].look",
  ],
  "a store's getter": (code) => [
    `const $value = defineStore("$store", { state: () => ({ is: "up" }),
  getters: { made({ is }) { $runs++; ${code} } } })();`,
    "$value.made",
  ],
  "a computed that nothing reads": (code) => [
    `const $value = computed(() => { $runs++; ${code} });`,
    "n",
  ],
  "a computed that was read once": (code) => [
    `const $value = computed(() => { $runs++; ${code} }); $value.value;`,
    "n",
  ],
};

const MAIN = `import { createApp } from "vue";
import { createPinia } from "pinia";
import { createRouter, createWebHistory } from "vue-router";
import App from "./App.vue";
const routes = [{ path: "/:all(.*)*", component: { render: () => null } }];
const router = createRouter({ history: createWebHistory(), routes });
const app = createApp(App).use(createPinia()).use(router);
router.isReady().then(() => app.mount("#app"));`;

const PARTS = 6;

/** The files of one app's `src/`, and what its parts do. */
export function touchyApp(seed) {
  const { pick } = seeded(seed);
  const parts = Array.from({ length: PARTS }, (_, index) => {
    const habit = pick(Object.keys(HABITS));
    const { once, setup, code } = HABITS[habit];
    const place = pick(Object.keys(PLACES).slice(once ? 1 : 0));
    const [declarations, shown] = PLACES[place](code);
    const own = (text) => text.replace(/\$(?=[a-z])/g, `part${index}_`);
    return {
      about: `${place} ${habit}`,
      script: own(`let $runs = 0;\n${setup}\n${declarations}\nparts.push(() => [$runs, $data]);`),
      tag: own(`<p id="p${index}" :class="String(${shown})">{{ ${shown} }}</p>`),
      name: own("$value"),
      store: place.includes("store") ? own("$store") : undefined,
    };
  });
  const app = `<script setup>
import axios from "axios";
import { defineStore } from "pinia";
import { computed, nextTick, reactive, ref } from "vue";
import { useRouter } from "vue-router";
const router = useRouter(), n = ref(0), rows = ref([{ id: 1, name: "Ada" }]);
const parts = [], open = new Set();
const track = (promise) => open.add(promise) && promise.finally(() => open.delete(promise));
${parts.map(({ script }) => script).join("\n")}
const step = () => rows.value.push({ id: [2, 101, -99][n.value++], name: "Bo" });
window.probe = async () => {
  do await Promise.allSettled(open).then(nextTick); while (open.size);
  return JSON.parse(JSON.stringify({
    dom: document.querySelector("#app").innerHTML,
    data: parts.map((part) => part()),
    state: [n.value, rows.value],
    address: [location.pathname, history.length],
    storage: Object.entries(localStorage).sort(),
  }));
};
</script>
<template>
${parts.map(({ tag }) => tag).join("\n")}
<button @click="step">Step</button>
</template>`;
  return { files: { "main.js": MAIN, "App.vue": app }, parts };
}

/** A call of every tool that reads the page, and each kind of question about every part. */
export function questionsAbout({ parts }) {
  const uid = "App";
  return [
    ["vue_screenshot", { annotate: true }],
    ...["vue_status", "vue_page", "vue_diagnose", "vue_component_tree", "vue_store_state"]
      .map((tool) => [tool, {}]),
    ...["vue_route", "vue_timeline", "vue_renders", "vue_css_tokens", "vue_check_edit"]
      .map((tool) => [tool, {}]),
    ["vue_inspect_component", { uid }],
    ["vue_dependency_graph", { uid }],
    ["vue_explain", { missing: "Gone" }],
    ...parts.flatMap(({ name, store }, index) => [
      ...["text", "class"].map((what) => ["vue_explain", { selector: `#p${index}`, what }]),
      ["vue_explain", { uid, what: name }],
      ["vue_find_components", { where: `state.${name} == 1` }],
      ["vue_dependency_graph", store ? { store, key: "made" } : { uid, key: name }],
      store ? ["vue_store_state", { store }] : ["vue_inspect_component", { uid, path: name }],
    ]),
  ];
}
