/** Small apps in which a hot update may leave old code at work. Each shows "old" in `#word`. */

const sfc = (template, script = "", attributes = " setup") =>
  `${script && `<script${attributes}>\n${script}\n</script>\n`}<template>${template}</template>\n`;

const imports = (...names) =>
  names.map((name) => `import ${name} from "./${name}.vue";`).join("\n");

/** A root with a switch, which each case turns off before the edit and on after it. */
const root = (template, script = "") =>
  sfc(
    `<main>${template}<button id="flip" @click="on = !on">flip</button></main>`,
    `import * as Vue from "vue";\n${script}\nconst on = Vue.ref(true);`,
  );

const SCRIPTED = sfc('<p id="word">{{ word }}</p>', 'const word = "old";');
const STATIC = sfc('<p id="word">old</p>');
const OTHER = sfc("<p>other</p>");
const HOLDER = sfc("<div><Word /></div>", imports("Word"));
const SLOTTED = sfc("<div><slot /></div>");
const WITH_PROP = sfc('<p id="word">{{ word }}</p>', 'defineProps({ word: { default: "old" } });');
const WITH_DATA = sfc(
  '<p id="word">{{ word }}</p>',
  'export default { data: () => ({ word: "old" }) };',
  "",
);
const kept = (name) => `<KeepAlive><component :is="on ? ${name} : Other" /></KeepAlive>`;
const LAZY = 'const Word = Vue.defineAsyncComponent(() => import("./Word.vue"));';

const SHOWS_WORD = root('<p id="word">{{ word }}</p>', 'import { word } from "./word.js";');
/** Vite knows the first spelling, and the others the second. */
export const accept = (args = "") =>
  `\nif (import.meta.hot) import.meta.hot.accept(${args});
else if (import.meta.webpackHot) import.meta.webpackHot.accept(${args});`;
const PINIA =
  'import { createPinia } from "pinia";\nexport default (app) => app.use(createPinia());';
const HOT_STORE = (getter) =>
  `import { acceptHMRUpdate, defineStore } from "pinia";
export const use = defineStore("words", { getters: { word: () => ${getter} } });
if (import.meta.hot) import.meta.hot.accept(acceptHMRUpdate(use, import.meta.hot));`;

const VITE = ["Vite 8"];
const BOTH = ["Vite 8", "Rsbuild"];

/**
 * Beside its files, a case may have `kept`, the reason for a reload; `earlier`, the files that are
 * edited first; `only`, the bundlers that it is for; and `always`, the bundlers under which it runs without `ALL_OLD_CODE`.
 */
export const CASES = {
  "an inactive component's script": {
    kept: /instance of Word/,
    always: BOTH,
    "Root.vue": root(kept("Word"), imports("Word", "Other")),
    "Word.vue": SCRIPTED,
  },
  "an inactive component's template": {
    always: VITE,
    "Root.vue": root(kept("Word"), imports("Word", "Other")),
    "Word.vue": STATIC,
  },
  "a module that an inactive component imports": {
    kept: /instance of Word/,
    always: VITE,
    "Root.vue": root(kept("Word"), imports("Word", "Other")),
    "Word.vue": sfc('<p id="word">{{ word }}</p>', 'import { word } from "./word.js";'),
    "word.js": 'export const word = "old";',
  },
  "a child of an inactive component": {
    "Root.vue": root(kept("Holder"), imports("Holder", "Other")),
    "Holder.vue": HOLDER,
    "Word.vue": SCRIPTED,
  },
  "an inactive async component": {
    always: VITE,
    "Root.vue": root(kept("Word"), `${imports("Other")}\n${LAZY}`),
    "Word.vue": SCRIPTED,
  },
  "an active component in a KeepAlive": {
    "Root.vue": root("<KeepAlive><Word /></KeepAlive>", imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "the slot of an inactive component": {
    kept: /Slotted has kept .* template of Root/,
    always: VITE,
    "Root.vue": root(
      '<KeepAlive><Slotted v-if="on"><p id="word">old</p></Slotted><Other v-else /></KeepAlive>',
      imports("Slotted", "Other"),
    ),
    "Slotted.vue": SLOTTED,
  },
  "a prop of an inactive component": {
    kept: /Word has kept .* template of Root/,
    "Root.vue": root(
      '<KeepAlive><Word v-if="on" word="old" /><Other v-else /></KeepAlive>',
      imports("Word", "Other"),
    ),
    "Word.vue": sfc('<p id="word">{{ word }}</p>', 'defineProps(["word"]);'),
  },
  "a prop of a dynamic component": {
    kept: /Word has kept .* template of Root/,
    "Root.vue": root(kept("Word").replace(" />", ' word="old" />'), imports("Word", "Other")),
    "Word.vue": sfc('<p id="word">{{ word }}</p>', 'defineProps(["word"]);'),
  },
  "a template beside a KeepAlive": {
    always: VITE,
    "Root.vue": root(`<p id="word">old</p>${kept("Slotted")}`, imports("Slotted", "Other")),
    "Slotted.vue": SLOTTED,
  },
  "an inactive router view": {
    kept: /instance of Word/,
    "Root.vue": sfc(
      `<RouterView v-slot="{ Component }"><KeepAlive><component :is="Component" /></KeepAlive></RouterView>
<button id="flip" @click="$router.push($route.path === '/' ? '/other' : '/')">flip</button>`,
    ),
    "Word.vue": SCRIPTED,
    "install.js": `import { createMemoryHistory, createRouter } from "vue-router";
${imports("Word", "Other")}
const routes = [{ path: "/", component: Word }, { path: "/other", component: Other }];
export default (app) => app.use(createRouter({ history: createMemoryHistory(), routes }));`,
  },
  "a component under v-once": {
    "Root.vue": root("<div v-once><Word /></div>", imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "a component under v-memo": {
    kept: /instance of Word/,
    "Root.vue": root('<div v-for="n in 1" :key="n" v-memo="[n]"><Word /></div>', imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "a text under v-once": { "Root.vue": root('<p id="word" v-once>{{ "old" }}</p>') },
  "a slot that its component renders once": {
    kept: /Slotted has kept .* template of Root/,
    always: VITE,
    "Root.vue": root('<Slotted><p id="word">old</p></Slotted>', imports("Slotted")),
    "Slotted.vue": sfc("<div><div v-once><slot /></div></div>"),
  },
  "a slot that is passed on": {
    "Root.vue": root('<Outer><p id="word">old</p></Outer>', imports("Outer")),
    "Outer.vue": sfc("<Slotted><slot /></Slotted>", imports("Slotted")),
    "Slotted.vue": SLOTTED,
  },
  "an async component": { "Root.vue": root("<Word />", LAZY), "Word.vue": SCRIPTED },
  "an async setup": {
    "Root.vue": root("<Suspense><Word /></Suspense>", imports("Word")),
    "Word.vue": sfc('<p id="word">{{ word }}</p>', 'const word = await "old";'),
  },
  "a teleported component": {
    "Root.vue": root('<Teleport to="body"><Word /></Teleport>', imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "a component in a transition": {
    "Root.vue": root('<Transition mode="out-in"><Word /></Transition>', imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "a vnode that is made once": {
    "Root.vue": root(
      '<component :is="() => made" />',
      `${imports("Word")}\nconst made = Vue.h(Word);`,
    ),
    "Word.vue": SCRIPTED,
  },
  "the root's script": {
    "Root.vue": root('<p id="word">{{ word }}</p>', 'const word = "old";'),
  },
  "a module of the root": {
    "Root.vue": root('<p id="word">{{ word() }}</p>', 'import { word } from "./word.js";'),
    "word.js": 'export const word = () => "old";',
  },
  "a component that another extends": {
    kept: /extends Word/,
    always: VITE,
    "Root.vue": root("<Heir />", imports("Heir")),
    "Heir.vue": sfc(
      '<p id="word">{{ word }}</p>',
      `${imports("Word")}\nexport default { extends: Word };`,
      "",
    ),
    "Word.vue": WITH_DATA,
  },
  "a component's named export": {
    kept: /other exports/,
    always: BOTH,
    "Root.vue": root('<p id="word">{{ word }}</p>', 'import { word } from "./Word.vue";'),
    "Word.vue": sfc("<i />", 'export const word = "old";\nexport default {};', ""),
  },
  "a prop's default": { "Root.vue": root("<Word />", imports("Word")), "Word.vue": WITH_PROP },
  "a prop's default, while unmounted": {
    kept: /old props, emits or options of Word/,
    always: VITE,
    "Root.vue": root('<Word v-if="on" />', imports("Word")),
    "Word.vue": WITH_PROP,
  },
  "a script, while unmounted": {
    "Root.vue": root('<Word v-if="on" />', imports("Word")),
    "Word.vue": SCRIPTED,
  },
  "options under a global mixin, while unmounted": {
    kept: /old props, emits or options of Word/,
    "Root.vue": root('<Word v-if="on" />', imports("Word")),
    "Word.vue": WITH_DATA,
    "install.js": "export default (app) => app.mixin({});",
  },
  "a functional component": {
    kept: /has a copy of it/,
    "Root.vue": root("<Word />", imports("Word")),
    "Word.vue":
      '<script>import { h } from "vue";\nexport default () => h("p", { id: "word" }, "old");</script>',
  },
  "a copy that an updated parent took": {
    kept: /imports Word has a copy/,
    always: BOTH,
    "Root.vue": root('<Holder :on="on" />', imports("Holder")),
    "Holder.vue": sfc('<div><Word v-if="on" /></div>', `${imports("Word")}\ndefineProps(["on"]);`),
    "Word.vue": SCRIPTED,
    earlier: ["Word.vue", "Holder.vue"],
  },
  "a script, after an update of it and of its parent": {
    "Root.vue": root("<Holder />", imports("Holder")),
    "Holder.vue": HOLDER,
    "Word.vue": SCRIPTED,
    earlier: ["Word.vue", "Holder.vue", "Word.vue", "Holder.vue"],
  },
  "a store that its module does not export": {
    kept: /Pinia store "words1"/,
    always: BOTH,
    "Root.vue": root(
      '<p id="word">{{ store.word }}</p>',
      'import { use } from "./store.js";\nconst store = use();',
    ),
    "store.js": `import { defineStore } from "pinia";
export const use = (n = 1) => defineStore("words" + n, { getters: { word: () => "old" } })();`,
    "install.js": PINIA,
  },
  "a store that accepts its update": {
    only: VITE,
    always: VITE,
    "Root.vue": root('<p id="word">{{ use().word }}</p>', 'import { use } from "./store.js";'),
    "store.js": HOT_STORE('"old"'),
    "install.js": PINIA,
  },
  "another export of such a store": {
    kept: /store.js ended at the app's own hot.accept/,
    only: VITE,
    "Root.vue": root('<p id="word">{{ word }}</p>', 'import { word } from "./store.js";'),
    "store.js": `export const word = "old";\n${HOT_STORE("1")}`,
  },
  "a module that accepts itself": {
    kept: /word.js ended at the app's own hot.accept.*Root.vue, which imports it/,
    always: BOTH,
    "Root.vue": SHOWS_WORD,
    "word.js": `export const word = "old";${accept()}`,
  },
  "a module below one that accepts itself": {
    kept: /word.js ended at the app's own hot.accept/,
    "Root.vue": SHOWS_WORD,
    "word.js": `import { inner } from "./inner.js";\nexport const word = inner;${accept()}`,
    "inner.js": 'export const inner = "old";',
  },
  "a module without exports that accepts itself": {
    kept: /word.js ended at the app's own hot.accept/,
    "Root.vue": root('<p id="word">{{ word }}</p>', 'import "./word.js";\nconst word = self.word;'),
    "word.js": `self.word = "old";${accept()}`,
  },
  "a module that its importer accepts": {
    kept: /inner.js ended at the app's own hot.accept.*word.js, which imports it/,
    always: BOTH,
    "Root.vue": SHOWS_WORD,
    "word.js": `import { inner } from "./inner.js";
export const word = inner;${accept('"./inner.js", () => {}')}`,
    "inner.js": 'export const inner = "old";',
  },
  "a module that a component accepts": {
    kept: /word.js ended at the app's own hot.accept/,
    "Root.vue": SHOWS_WORD.replace("</script>", `${accept('"./word.js", () => {}')}</script>`),
    "word.js": 'export const word = "old";',
  },
  "a module that accepts itself, and passes the update on": {
    only: VITE,
    "Root.vue": SHOWS_WORD,
    "word.js": `export const word = "old";${accept("() => import.meta.hot.invalidate()")}`,
  },
  "a copy that was never mounted, beside one that is": {
    kept: /imports Word has a copy/,
    always: BOTH,
    "Root.vue": root("<Word /><Holder />", imports("Word", "Holder")),
    "Holder.vue": sfc('<div><Word v-if="false" /></div>', imports("Word")),
    "Word.vue": SCRIPTED,
    earlier: ["Word.vue", "Holder.vue"],
  },
  "the template of such a copy": {
    kept: /imports Word has a copy/,
    "Root.vue": root("<Word /><Holder />", imports("Word", "Holder")),
    "Holder.vue": sfc('<div><Word v-if="false" /></div>', imports("Word")),
    "Word.vue": sfc('<p id="word">old</p>', "Date.now();"),
    earlier: ["Word.vue", "Holder.vue"],
  },
  "a template, after an update of its script": {
    always: BOTH,
    "Root.vue": root("<Word />", imports("Word")),
    "Word.vue": sfc('<p id="word">old</p>', "Date.now();"),
    earlier: ["Word.vue", "Word.vue"],
  },
  "a template with src": {
    // Rsbuild reloads the page for any HTML.
    only: VITE,
    always: VITE,
    "Root.vue": root("<Word />", imports("Word")),
    "Word.vue": '<template src="./word.html"></template>',
    "word.html": '<p id="word">old</p>',
  },
  "a script with src": {
    always: VITE,
    "Root.vue": root("<Word />", imports("Word")),
    "Word.vue": `<script src="./word.js"></script>${sfc('<p id="word">{{ word }}</p>')}`,
    "word.js": 'export default { data: () => ({ word: "old" }) };',
  },
  "a style with src": {
    "Root.vue": `${root('<p id="word">old</p>')}<style src="./plain.css"></style>
<style scoped src="./scoped.css"></style>`,
    "plain.css": "p { top: 1px }",
    "scoped.css": "p { left: 1px }",
  },
  "HTML that is imported as text": {
    only: VITE,
    "Root.vue": root('<p id="word">{{ word }}</p>', 'import word from "./word.html?raw";'),
    "word.html": "old",
  },
};

/** The files of an app that mounts the case whose number is the page's query. */
export function filesOf(cases) {
  const files = {};
  const loaders = Object.values(cases).map((own, index) => {
    const all = { "Other.vue": OTHER, "install.js": "export default () => {};", ...own };
    for (const [name, text] of Object.entries(all)) {
      if (name.includes(".")) files[`src/${index}/${name}`] = text;
    }
    return `  () => Promise.all([import("./${index}/Root.vue"), import("./${index}/install.js")]),`;
  });
  files["src/main.js"] = `import { createApp } from "vue";
import App from "./App.vue";
const cases = [\n${loaders.join("\n")}\n];
if (!location.search) createApp(App).mount("#app");
else {
  Promise.resolve(globalThis.start).then(cases[location.search.slice(1)]).then(([root, install]) => {
    const app = createApp(root.default);
    install.default(app);
    app.mount("#app");
  });
}`;
  return files;
}
