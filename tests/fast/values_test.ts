import assert from "node:assert/strict";
import { cases } from "../support/fast.ts";

const inspect = (path, ...expected) => ["vue_inspect_component", { uid: "App", path }, ...expected];

cases([
  {
    name: "the members of a proxy over a computed are shown",
    app: `<script setup>
      import { reactive } from "vue";
      import { reactiveOmit } from "@vueuse/core";
      const rest = reactiveOmit(reactive({ value: 1, size: "small", box: { wide: true } }), "value");
      </script><template><p>{{ rest.size }}</p></template>`,
    asks: [
      inspect("rest", '{size: "small", box: {wide: true}}'),
      inspect("rest.box.wide", "= true"),
    ],
  },
  {
    name: "a column with a render function is data, and a component is not",
    app: `<script setup>
      import { h, ref, shallowRef } from "vue";
      const columns = ref([
        { title: "Name", render: (row) => row.name },
        { name: "age", render: (row) => row.age },
        { title: "Step", setup() {} },
      ]);
      const view = shallowRef({ name: "Badge", render: () => h("b") });
      </script><template><p /></template>`,
    asks: [
      inspect("columns", '{title: "Name", render: ƒ render()}', { not: "Component(" }),
      inspect("columns[1].name", '= "age"'),
      inspect("view", "Component(Badge)"),
    ],
  },
  {
    name: "a module that is imported whole can be entered",
    app: {
      "settings.js": "export const cfg = { n: 3 };",
      "App.vue": `<script setup>import * as ns from "./settings.js";</script>
        <template><p>{{ ns.cfg.n }}</p></template>`,
    },
    asks: [inspect("ns.cfg.n", "ns.cfg.n = 3")],
  },
  {
    name: "an input event of a custom element causes no error",
    app: "<template><p /></template>",
    asks: [({ window, complaints }) => {
      const field = window.document.body.appendChild(window.document.createElement("x-field"));
      Object.assign(field, { autocomplete: true, type: "password", value: 1 });
      field.dispatchEvent(new window.Event("input", { bubbles: true }));
      assert.deepEqual(complaints, []);
    }],
  },
]);

cases([{
  name: "inspecting starts no lazy computed, and lands no write",
  app: `<script setup>
    import { computed, ref } from "vue";
    import { computedAsync } from "@vueuse/core";
    const page = ref(1);
    const next = computed(() => ++page.value);
    const user = computedAsync(async () => window.started = true, null, { lazy: true });
    </script><template><p>{{ page }}</p></template>`,
  asks: [
    ["vue_inspect_component", { uid: "App" }, "page (ref) = 1"],
    ["vue_find_components", { where: "state.next == 2" }],
    inspect("page", "= 1"),
    ({ window }) => assert.equal(window.started, undefined),
  ],
}]);
