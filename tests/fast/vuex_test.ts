import { cases, clicking, quiet, showing, whyText } from "../support/fast.ts";

const shop = (vuex) => ({
  "main.js": `import { createApp } from "vue";
    import App from "./App.vue";
    import { store } from "./store.js";
    createApp(App).use(store).mount("#app");
    window.store = store;`,
  "store.js": `import { createStore } from "${vuex}";
    const cart = {
      namespaced: true,
      state: () => ({ items: [2], count: 1 }),
      getters: {
        total: (state) => state.items.reduce((sum, each) => sum + each, 0),
        count: (state) => state.items.length,
      },
      mutations: {
        push(state, price) {
          state.items.push(price);
        },
      },
      actions: {
        async add({ commit, getters }, price) {
          await null;
          commit("push", price);
          return getters.total;
        },
        pay: () => Promise.reject(new Error("declined")),
      },
    };
    export const store = createStore({
      strict: true,
      state: () => ({ isRTL: false, accessToken: "Zq7token" }),
      mutations: { flip: (state) => void (state.isRTL = !state.isRTL) },
      modules: { cart },
    });`,
  "App.vue": `<template>
      <p>total {{ $store.getters["cart/total"] }}</p>
      <i :dir="$store.state.isRTL ? 'rtl' : 'ltr'" />
      <button @click="$store.dispatch('cart/add', 5)">Add</button>
    </template>`,
});

const store = "$vuex";
const call = (
  action,
  args,
  ...expected
) => ["vue_call_action", { store, action, args }, ...expected];

cases([["vuex-4.0", "3.2"], ["vuex", "3.3"], ["vuex", "3.5"]].flatMap(([vuex, vue]) => [
  {
    name: `${vuex} on Vue ${vue} is listed and read`,
    vue,
    app: shop(vuex),
    asks: [
      ["vue_status", {}, "Vuex: store $vuex"],
      ["vue_store_state", {}, "$vuex: isRTL, accessToken, cart"],
      [
        "vue_store_state",
        { store },
        "cart = {items: [2], count: 1}",
        /cart\/count = <(not computed yet|getter, not run)>/,
        "actions: cart/add, cart/pay",
        "mutations: flip, cart/push",
        { not: "Zq7" },
      ],
      // Vuex 4.0 caches no getter.
      [
        "vue_store_state",
        { path: '$vuex.getters["cart/total"]' },
        vuex === "vuex" ? "= 2" : "not run",
      ],
      ["vue_store_state", { store, path: "$vuex.cart.items[0]" }, "cart.items[0] = 2"],
      whyText(
        "p",
        /\$vuex.cart.items = \[2\].* src\/store.js:4/,
        ...vuex === "vuex" ? [/\$vuex.getters\["cart\/total"\] = 2.* src\/store.js:6/] : [],
      ),
      ["vue_explain", { selector: "i", what: "dir" }, /\$vuex.isRTL = false.* src\/store.js:25/],
      quiet,
    ],
  },
  {
    name: `${vuex} on Vue ${vue} is patched, called and restored in strict mode`,
    vue,
    app: shop(vuex),
    asks: [
      [
        "vue_patch_store",
        { store, patch: { cart: { items: [1, 3] } } },
        "$vuex.cart.items: [2] -> [1, 3]",
      ],
      showing(/total 4/),
      call("cart/add", "[6]", "returned 10", "[1, 3] -> [1, 3, 6]"),
      call("flip", undefined, "$vuex.isRTL: false -> true"),
      call("cart/pay", undefined, { fails: true }, "threw Error: declined"),
      call("cart/ad", undefined, { fails: true }, 'Did you mean "cart/add"?'),
      ["vue_patch_store", { store, patch: { rtl: true } }, { fails: true }, '"isRTL"'],
      ["vue_restore", {}, "Took back"],
      showing(/total 2/),
      quiet,
    ],
  },
  {
    name: `${vuex} on Vue ${vue} has its mutations and actions in the timeline`,
    vue,
    app: shop(vuex),
    asks: [
      clicking("button"),
      showing(/total 7/),
      ({ window: { store } }) => {
        store.registerModule("late", { namespaced: true, mutations: { mark() {} } });
        store.commit("late/mark");
      },
      [
        "vue_timeline",
        {},
        /\$vuex.cart\/add\(5\) returned 7 +src\/App.vue:4\n.*commit \$vuex.cart\/push\(5\).* src\/store.js:17\n.*\$vuex.cart.items\[1\]: .*src\/store.js:11/,
        "commit $vuex.late/mark()",
      ],
    ],
  },
]));
