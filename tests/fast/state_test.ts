import assert from "node:assert/strict";
import { VUE_LINES } from "../support/app.ts";
import { cases, clicking } from "../support/fast.ts";

const counter = {
  "main.js": `import { createApp } from "vue";
    import { createPinia } from "pinia";
    import App from "./App.vue";
    createApp(App).use(createPinia()).mount("#app");`,
  "store.js": `import { defineStore } from "pinia";
    export const useCounter = defineStore("counter", {
      state: () => ({ count: 1 }),
      getters: { double: (state) => state.count * 2 },
      actions: {
        add(step) {
          this.count += step;
        },
        _reset() {
          this.count = 0;
        },
      },
    });`,
  "App.vue": `<script setup>
    import { ref } from "vue";
    import { useCounter } from "./store.js";
    const counter = useCounter();
    const unit = ref("kg");
    </script>
    <template><p>{{ counter.double }} {{ unit }}</p><button @click="counter.add(1)">Add</button></template>`,
};

const shows = (text) => ({ window }) =>
  assert.equal(window.document.querySelector("p").textContent, text);

cases([{
  name: "with WebKit's stacks, a write has its action and line, and no frame of ours is a caller",
  webkit: true,
  app: counter,
  asks: [
    ["vue_call_action", { store: "counter", action: "add", args: "[2]" }],
    clicking("button"),
    [
      "vue_timeline",
      {},
      /counter.count: 3 -> 4 in counter.add\(\).* src\/store.js:7/,
      { not: /(client|answers)\.js/ },
    ],
  ],
}]);

cases(VUE_LINES.map((vue) => ({
  name: `state is read, changed, recorded and restored on Vue ${vue}`,
  vue,
  app: counter,
  asks: [
    [
      "vue_inspect_component",
      { uid: "App" },
      "src/App.vue",
      'unit (ref) = "kg"',
      "stores: counter",
    ],
    ["vue_set_state", { uid: "App", path: "unit", value: '"g"' }, '"kg" -> "g"'],
    ["vue_call_action", { store: "counter", action: "add", args: "[2]" }, "counter.count: 1 -> 3"],
    shows("6 g"),
    ["vue_timeline", { kind: "write" }, /counter.count: 1 -> 3 .*src\/store.js:7/],
    ["vue_store_state", { store: "counter" }, /^actions: add, _reset$/m],
    ["vue_call_action", { store: "counter", action: "_reset" }, "counter.count: 3 -> 0"],
    ["vue_restore", {}],
    shows("2 kg"),
    ["vue_store_state", { store: "countr" }, { fails: true }, 'Did you mean "counter"?'],
    ({ complaints }) => assert.deepEqual(complaints, []),
  ],
})));
