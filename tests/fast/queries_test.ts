import { cases, clicking, showing, whyText } from "../support/fast.ts";

const api = {
  "/api/todos": [{ title: "Milk" }, { title: "Eggs" }],
  "/api/me": () => new Response("", { status: 500 }),
  "/api/session": { token: "Zq7session" },
};

const GET = `export async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error("Request failed");
  return response.json();
}`;

/** The same page on either library, which differ in the names of two options. */
const todos = (library, install, key, fetcher) => ({
  "api.js": GET,
  "main.js": `import { createApp } from "vue";
    import { createPinia } from "pinia";
    import * as library from "${library}";
    import App from "./App.vue";
    createApp(App).use(createPinia()).use(library.${install}).mount("#app");`,
  "App.vue": `<script setup>
    import { useMutation, useQuery } from "${library}";
    import { get } from "./api.js";
    const { data } = useQuery({ ${key}: ["todos", { page: 1 }], ${fetcher}: () => get("/api/todos") });
    const me = useQuery({ ${key}: ["me"], ${fetcher}: () => get("/api/me"), retry: false });
    const { data: session } = useQuery({ ${key}: ["session"], ${fetcher}: () => get("/api/session") });
    const { mutate, error } = useMutation({ ${
    fetcher.replace("query", "mutation")
  }: () => get("/api/me") });
    </script>
    <template>
      <li v-for="todo in data">{{ todo.title }}</li>
      <p>{{ me.error.value ? "Sorry" : "Hello" }}</p>
      <a :href="'/dl/' + session?.token">{{ session ? "ready" : "" }}</a>
      <button @click="mutate()">{{ error ? "Not saved" : "Save" }}</button>
    </template>`,
});

const LIBRARIES = [
  ["vue-query-4", "VueQueryPlugin", "queryKey", "queryFn"],
  ["@tanstack/vue-query", "VueQueryPlugin", "queryKey", "queryFn"],
  ["colada-1.0", "PiniaColada", "key", "query"],
  ["@pinia/colada", "PiniaColada", "key", "query"],
];

const store = "$query";

cases(LIBRARIES.map((library) => ({
  name: `the cache of ${library[0]} is read, and its inner work is not in the timeline`,
  app: todos(...library),
  api,
  asks: [
    showing(/Eggs.*Sorry.*ready/s),
    ["vue_store_state", { store }, { not: /mutations:\n.*"error"/ }],
    clicking("button"),
    showing(/Not saved/),
    [
      "vue_store_state",
      { store },
      /^queries:\n {2}me = \{status: "error", error: Error: Request failed/m,
      'todos/page:1 = {status: "success", data: [{title: "Milk"}',
      /mutations:\n.*status: "error"/,
      { not: "Zq7" },
    ],
    ["vue_store_state", { path: '$query["todos/page:1"].data[1].title' }, '= "Eggs"'],
    whyText(
      "li:nth-of-type(2)",
      '$query["todos/page:1"].data[1].title = "Eggs"',
      'key ["todos", {page: 1}], status "success"',
      "src/App.vue:4",
    ),
    whyText(
      "p",
      "$query.me.error = Error: Request failed",
      'key ["me"], status "error"',
      "src/App.vue:5",
    ),
    whyText("button", 'mutation, status "error"'),
    ["vue_patch_store", { store, patch: {} }, { fails: true }, "can only be read"],
    ["vue_timeline", {}, { not: /_pc_|isFetching|Zq7/ }],
  ],
})));

cases([{
  name: "TanStack Query's data is the caller's own, with the option that has made it",
  app: {
    ...todos(...LIBRARIES[1]),
    "App.vue": `<script setup>
    import { useQuery } from "@tanstack/vue-query";
    const { data: count } = useQuery({ queryKey: ["n", [{ by: "id" }]], queryFn: () => [4, 5], select: (all) => all.length });
    const { data: name } = useQuery({ queryKey: ["name"], queryFn: () => new Promise(() => {}), placeholderData: "Guest" });
    </script><template><b>{{ count }}</b><i>{{ name }}</i></template>`,
  },
  asks: [
    showing(/2/),
    whyText("b", /n\/by:id.*data = 2 .*through "select"/),
    whyText("i", /data = "Guest" .*through "placeholderData"/),
  ],
}]);
