import { cases, clicking, quiet, showing, whyText } from "../support/fast.ts";

const components = {
  "Cart.vue": `<script setup vapor>
    import { computed, provide, ref } from "vue";
    import Line from "./Line.vue";
    import Plain from "./Plain.vue";
    const props = defineProps({ unit: String });
    const items = ref([{ name: "Tea", price: 2 }, { name: "Jam", price: 3 }]);
    const total = computed(() => items.value.reduce((sum, { price }) => sum + price, 0));
    const busy = ref(false);
    const apiKey = ref("Zq7vapor");
    provide("theme", ref("dark"));
    function remove(index) {
      items.value[index].price = 0;
    }
    </script>
    <template>
      <section :class="{ busy }">
        <Line v-for="(item, index) in items" :name="item.name" :price="item.price" @remove="remove(index)" />
        <p :title="unit">{{ total }} {{ unit }}</p>
        <button id="pay" :disabled="busy || total > 4">Pay</button>
        <a :href="'/dl/' + apiKey">Bill</a>
        <em v-if="total > 4">Too much</em>
        <Plain :count="items.length" />
      </section>
    </template>`,
  "Line.vue": `<script setup vapor>
    import { inject } from "vue";
    defineProps({ name: String, price: Number });
    const emit = defineEmits(["remove"]);
    const theme = inject("theme");
    </script>
    <template><li @click="emit('remove')"><b>{{ name }}</b></li></template>`,
  "Plain.vue": `<script setup>defineProps({ count: Number });</script>
    <template><i>{{ count }} lines</i></template>`,
};

const app = (vapor) => ({
  ...components,
  "main.js": `import { createApp, createVaporApp, vaporInteropPlugin } from "vue";
    import App from "./App.vue";
    ${vapor ? "createVaporApp" : "createApp"}(App).use(vaporInteropPlugin).mount("#app");`,
  "App.vue": `<script setup${vapor ? " vapor" : ""}>
    import { ref } from "vue";
    import Cart from "./Cart.vue";
    const currency = ref("EUR");
    </script>
    <template><main><Cart :unit="currency" /></main></template>`,
});

const why = (selector, what, ...expected) => ["vue_explain", { selector, what }, ...expected];

const ROOTS = [["a Vapor root", true], ["a root with vnodes", false]];

cases(ROOTS.map(([root, vapor]) => ({
  name: `Vapor components below ${root} are listed, read, set and recorded`,
  vue: "3.6",
  app: app(vapor),
  asks: [
    [
      "vue_component_tree",
      {},
      /Cart#_ src\/Cart.vue \(Vapor\)\n {4}Line.*\n {4}Line.*\n {4}Plain#_ src\/Plain.vue$/,
    ],
    [
      "vue_inspect_component",
      { uid: "Cart" },
      'unit = "EUR"',
      "total (computed) = 5",
      'theme = "dark"',
      { not: "Zq7" },
    ],
    ["vue_find_components", { selector: "li:nth-of-type(2) b" }, /Line#_ .*name: "Jam", price: 3/],
    ["vue_find_components", { selector: "i" }, "Plain#_"],
    ["vue_find_components", { where: "props.price == 2" }, "1 match"],
    whyText(
      "p",
      /\{\{ total \}\}.*\n.*total = 5.* src\/Cart.vue:7/,
      /currency = "EUR".* src\/App.vue:4/,
    ),
    whyText(
      "li:nth-of-type(2)",
      'name = "Jam" (prop)',
      /items\[1\].name = "Jam".* src\/Cart.vue:6/,
    ),
    whyText("i", "items.length = 2"),
    whyText("em", '"Too much" (static)  src/Cart.vue:21'),
    why("#pay", "disabled", "src/Cart.vue:19", "total = 5", { not: /unit|currency/ }),
    why("section", "class", ':class="{ busy }"', "busy = false"),
    why("a", "href", "apiKey = <masked", { not: /Zq7|total|busy/ }),
    why("p", "title", 'currency = "EUR"', { not: "total" }),
    why("em", "visibility", "cannot tell"),
    ["vue_explain", { uid: "Cart", what: "unit" }, { fails: true }, "Pass the selector"],
    ["vue_explain", { uid: "Cart", missing: "Empty" }, { fails: true }, "Vapor"],
    ["vue_set_state", { uid: "Cart", path: "items[1].price", value: "7" }, "3 -> 7"],
    showing(/9 EUR/),
    [
      "vue_set_state",
      { uid: "Cart", path: "unit", value: '"x"' },
      { fails: true },
      "passed by App#_",
    ],
    ["vue_restore", {}],
    showing(/5 EUR/),
    clicking("li"),
    showing(/3 EUR/),
    [
      "vue_timeline",
      {},
      /emit Line#_.*remove/,
      /Cart#_.items\[0\].price: 2 -> 0 .*src\/Cart.vue:12/,
    ],
    quiet,
  ],
})));
