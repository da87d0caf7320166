import { cases, quiet, showing } from "../support/fast.ts";

cases([
  {
    name: "a router whose first navigation has not arrived has no current route",
    app: {
      "App.vue": "<template><RouterView /></template>",
      "main.js": `import { createApp } from "vue";
        import { createMemoryHistory, createRouter } from "vue-router";
        import App from "./App.vue";
        const routes = [{ path: "/", component: App, beforeEnter: () => new Promise(() => {}) }];
        createApp(App).use(createRouter({ history: createMemoryHistory(), routes })).mount("#app");`,
    },
    asks: [["vue_route", {}, "the first navigation has not arrived", { not: "matches no route" }]],
  },
  {
    name: "a second app on a custom renderer is listed beside the first",
    app: {
      "App.vue": "<template><p>Page</p></template>",
      "Scene.vue": `<script setup>
        import { ref } from "vue";
        const radius = ref(2);
        </script>
        <template><ball :radius="radius" /></template>`,
      "main.js": `import { createApp, createRenderer } from "vue";
        import App from "./App.vue";
        import Scene from "./Scene.vue";
        createApp(App).mount("#app");
        const scene = createRenderer({
          createElement: (type) => ({ type }),
          patchProp: (node, key, _, value) => node[key] = value,
          insert: (node, parent) => node.parent = parent,
          parentNode: (node) => node.parent,
          nextSibling: () => null,
        }).createApp(Scene);
        scene.config.warnHandler = () => {};
        scene.mount(window.world = { type: "world" });`,
    },
    asks: [
      ["vue_status", {}, "App#_ src/App.vue in div#app", /Scene#_ .*custom renderer/],
      ["vue_component_tree", {}, "App#_", "Scene#_"],
      ["vue_set_state", { uid: "Scene", path: "radius", value: "3" }, "2 -> 3"],
      ["vue_find_components", { text: "Page" }, "App#_"],
    ],
  },
  {
    name: "the experimental router of vue-router 5 is read and driven",
    vue: "3.6",
    app: {
      "Home.vue": "<template><p>Home</p></template>",
      "User.vue": "<template><p>User {{ $route.params.id }}</p></template>",
      "main.js": `import { createApp, h } from "vue";
        import { createWebHistory } from "vue-router";
        import * as next from "vue-router-5/experimental";
        import Home from "./Home.vue";
        import User from "./User.vue";
        const route = (name, path, component) =>
          next.normalizeRouteRecord({ name, path, components: { default: component } });
        const resolver = next.createFixedResolver([
          route("user", new next.MatcherPatternPathDynamic(/^\\/u\\/(\\d+)$/, { id: [] }, ["u", 1]), User),
          route("home", new next.MatcherPatternPathStatic("/"), Home),
        ]);
        const router = next.experimental_createRouter({ history: createWebHistory(), resolver });
        createApp({ render: () => h(next.RouterView) }).use(router).mount("#app");`,
    },
    asks: [
      showing(/Home/),
      ["vue_route", {}, "matches / (home) Home src/Home.vue", "(user) User src/User.vue"],
      ["vue_navigate", { to: "/u/7" }, "Arrived at /u/7"],
      ["vue_route", {}, 'params {id: "7"}'],
      quiet,
    ],
  },
  {
    name: "an adapter that meets an unknown shape steps aside, and vue_status says so",
    app: {
      "App.vue": "<template><p /></template>",
      "main.js": `import { createApp } from "vue";
        import { createPinia, defineStore } from "pinia";
        import App from "./App.vue";
        createApp(App).use(createPinia()).provide("VUE_QUERY_CLIENT", {}).mount("#app");
        defineStore("cart", { state: () => ({ count: 1 }) })();`,
    },
    asks: [
      ["vue_status", {}, "TanStack Query has a shape that vuesonde does not know"],
      ["vue_store_state", { store: "cart" }, "count = 1"],
      ["vue_store_state", { store: "$query" }, { fails: true }, "TanStack Query could not be read"],
      quiet,
    ],
  },
]);
