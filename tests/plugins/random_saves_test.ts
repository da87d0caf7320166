/**
 * Plays random saves, breaks, fixes, checkouts and restarts, and holds each verdict against what the
 * page really shows. Every part of every file puts its version on screen, so the screen is the oracle.
 */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { body, until } from "../support/app.ts";
import { WIDE } from "../support/wide.ts";
import { openProject } from "./projects.ts";

const VERDICTS = Number(Deno.env.get("RANDOM_VERDICTS") ?? 12);
const SEED = Number(Deno.env.get("SEED") ?? 1);

const FAULTS = { syntax: "const = 1;", import: 'import "./gone.js";', throw: "null.boom;" };
const faultOf = ({ fault }) => FAULTS[fault] ?? "";

/** Each file's text, from the versions of its parts and its fault. */
const FILES = {
  "src/units.js": (v) => `${faultOf(v)}\nexport const unit = "units.js:code:${v.code}";\n`,
  "src/money.js": (v) =>
    `${faultOf(v)}\nimport { unit } from "./units.js";\n` +
    `export const money = () => "money.js:code:${v.code} " + unit;\n`,
  "src/store.js": (v) =>
    `${faultOf(v)}\nimport { defineStore } from "pinia";\n` +
    `export const useShop = defineStore("shop", { getters: { name: () => "store.js:code:${v.code}" } });\n`,
  "src/theme.css": (v) => `body { --theme: "theme.css:style:${v.style}"; }\n`,
  "src/Price.vue": component("Price", 'import { money } from "./money.js";', "{{ money() }}"),
  "src/Card.vue": component("Card", 'import { unit } from "./units.js";', "{{ unit }}"),
  "src/Name.vue": component(
    "Name",
    'import { useShop } from "./store.js"; const shop = useShop();',
    "{{ shop.name }}",
  ),
  "src/Later.vue": component("Later", "", ""),
};
const PARTS = { js: ["code"], css: ["style"], vue: ["code", "template", "style"] };
const partsOf = (file) => PARTS[file.split(".")[1]];

function component(name, script, shows) {
  return (v) =>
    `<script setup>\n${
      faultOf(v)
    }\n${script}\nconst own = "${name}.vue:code:${v.code}";\n</script>\n` +
    `<template><p class="${name}">{{ own }} ${name}.vue:template:${v.template} ${shows}</p></template>\n` +
    `<style>body { --${name}: "${name}.vue:style:${v.style}"; }</style>\n`;
}

const FRAME = {
  "src/App.vue": `<script setup>
import { defineAsyncComponent, ref } from "vue";
import Card from "./Card.vue";
import Name from "./Name.vue";
import Price from "./Price.vue";
const Later = defineAsyncComponent(() => import("./Later.vue"));
const later = ref(false);
</script>
<template><Price /><Card /><Name /><Later v-if="later" /><button id="price" @click="later = true" /></template>`,
  "src/main.js": `import { createApp } from "vue";
import { createPinia } from "pinia";
import App from "./App.vue";
import "./theme.css";
createApp(App).use(createPinia()).mount("#app");`,
};

/** The marks that the page shows now, in its text and in its styles. */
function marksIn(page) {
  return page.evaluate(() => {
    const style = getComputedStyle(document.body);
    const names = ["--theme", "--Price", "--Card", "--Name", "--Later"];
    const all = [
      document.querySelector("#app").textContent,
      ...names.map((it) => style.getPropertyValue(it)),
    ];
    return all.join(" ").match(/\w+\.\w+:\w+:\d+/g) ?? [];
  });
}

function randomFrom(seed) {
  return (below) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
}

for (const name of ["Vite 8", ...WIDE || Deno.env.has("RANDOM_VERDICTS") ? ["Rsbuild"] : []]) {
  Deno.test(`no false verdict on random saves under ${name}`, async () => {
    const random = randomFrom(SEED);
    const pick = (items) => items[random(items.length)];
    const paths = Object.keys(FILES);
    const disk = Object.fromEntries(
      paths.map((file) => [file, { code: 0, template: 0, style: 0 }]),
    );
    const files = {
      ...FRAME,
      ...Object.fromEntries(paths.map((file) => [file, FILES[file](disk[file])])),
    };
    await using browser = await launchBrowser();
    const extra = name === "Rsbuild"
      ? undefined
      : `const extra = { optimizeDeps: { include: ["pinia"] } };`;
    await using app = await openProject(browser, name, { files, extra });
    const { page } = app;

    let version = 0;
    let [thrown, loadedAt] = [0, 0];
    page.on("framenavigated", () => loadedAt = Date.now());
    const log = [];
    const note = (line) => (log.push(line), Deno.env.get("TRACE") && console.log(line));
    const tally = {};
    page.on("pageerror", () => thrown = Date.now());
    page.on("console", (message) => message.type() === "error" && (thrown = Date.now()));
    const savedAt = {};
    const write = (file, change) => {
      Object.assign(disk[file], change);
      note(`write ${file} ${JSON.stringify(change)}`);
      savedAt[file] = Date.now();
      app.write(file, FILES[file](disk[file]));
      return file;
    };
    const next = (file) => ({ [pick(partsOf(file))]: ++version });
    const faulty = () => paths.filter((file) => disk[file].fault);
    const breakable = paths.filter((file) => !file.endsWith(".css"));
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

    /** Throws unless a verdict is true of the page and the disk. */
    async function check(file, { outcome, stale, location, note = "" }) {
      const shown = (await marksIn(page)).filter((mark) => mark.startsWith(`${file.slice(4)}:`));
      const wanted = partsOf(file).map((part) => `${file.slice(4)}:${part}:${disk[file][part]}`);
      // Once it is loaded, the lazy component leaves its style behind whenever the app is mounted anew.
      const isAway = file === "src/Later.vue" && !await page.locator(".Later").count();
      const isCurrent = wanted.slice(isAway ? -1 : 0).every((it) => shown.includes(it)) &&
        shown.every((it) => wanted.includes(it));
      const cannotCompile = (path) => /syntax|import/.test(disk[path]?.fault);
      const kind = outcome + (stale ? " (stale)" : "");
      tally[kind] = (tally[kind] ?? 0) + 1;
      const isTrue = {
        "updated": isCurrent && !cannotCompile(file),
        "reloaded": isCurrent && !cannotCompile(file),
        "compile_error": cannotCompile(file) && location?.startsWith(file),
        "runtime_error": thrown >= (savedAt[file] ?? 0),
        "not_loaded": !shown.length,
        "not_loaded (stale)": location
          ? cannotCompile(location.split(":")[0])
          : !isCurrent || Boolean(disk[file].fault) ||
            (note.includes("left the page half made") && thrown > loadedAt),
        "timeout": !isCurrent,
      }[kind];
      assert(
        isTrue,
        `${kind} is false of ${file}, shown as [${shown}], after:\n${log.slice(-25).join("\n")}`,
      );
    }

    async function ask(file) {
      // On a busy machine a reload may outlast the time for which a tab that has left is awaited.
      const call = async () => (await app.mcp.call("vue_check_edit", { filepath: file })).text;
      const reply = body(await until(call, /^tab (?![^]*\n(No tab|The tab does not answer))/, 60));
      note(reply);
      const [, outcome] = /^(\w+): /.exec(reply) ?? assert.fail(reply);
      const stale = outcome === "not_loaded" && /reload=true|other error/.test(reply);
      await check(file, {
        outcome,
        stale,
        note: reply,
        location: /^error: .* {2}(\S+)$/m.exec(reply)?.[1],
      });
      if (stale && random(3)) await reload();
    }

    async function reload() {
      note("reload");
      await page.reload();
    }

    const moves = {
      save: () => [((file) => write(file, next(file)))(pick(paths))],
      async ownWrite() {
        const file = pick(paths);
        const old_text = FILES[file](disk[file]);
        const change = next(file);
        const new_text = FILES[file](Object.assign(disk[file], change));
        savedAt[file] = Date.now();
        const preview = JSON.parse(
          await app.mcp.ok("replace_text", { filepath: file, old_text, new_text }),
        );
        const { page: verdict } = JSON.parse(
          await app.mcp.ok("confirm", { edit_id: preview.edit_id }),
        );
        note(`our write ${file} ${JSON.stringify(change)}: ${JSON.stringify(verdict)}`);
        // A tab that is reloading for longer than a write waits gives no verdict.
        if (!verdict) return [file];
        await check(file, { ...verdict, location: verdict.error?.location });
        return [];
      },
      async savesInARow() {
        const file = pick(paths);
        for (let left = 2 + random(2); left--; await pause(random(70))) write(file, next(file));
        return [file];
      },
      async truncateFirst() {
        const file = pick(paths);
        note(`empty ${file}`);
        app.write(file, "");
        await pause(pick([5, 30, 150]));
        return [write(file, next(file))];
      },
      checkout: () => paths.filter(() => random(3)).map((file) => write(file, next(file))),
      breakOne() {
        const good = pick(paths);
        const broken = write(pick(breakable), { fault: pick(Object.keys(FAULTS)) });
        return [broken, write(good, next(good))];
      },
      fix: () => faulty().map((file) => write(file, { fault: undefined })).concat(pick(paths)),
      async visitLater() {
        const button = page.locator("#price");
        if (!faulty().length && await button.count()) {
          note("visit Later");
          // A page that a fault has left broken may not show it, and the verdict must hold then too.
          await button.dispatchEvent("click", {}, { timeout: 3000 })
            .then(() => page.waitForSelector(".Later", { timeout: 3000 })).catch(() => {});
        }
        return ["src/Later.vue"];
      },
      async restart() {
        note("restart");
        const file = pick(paths);
        const loaded = page.waitForEvent("load", { timeout: 120_000 });
        await app.restart(() => write(file, next(file)));
        // Rsbuild's client reconnects slowly, and gives up in the end.
        if (name === "Rsbuild") await page.reload().catch(() => {});
        await loaded;
        await until(async () => (await app.mcp.call("vue_timeline")).text, /^tab /);
        return [file, pick(paths)];
      },
    };
    const weights = {
      save: 6,
      ownWrite: 5,
      savesInARow: 4,
      truncateFirst: 2,
      checkout: 3,
      breakOne: 2,
      visitLater: 1,
    };
    const deck = Object.entries(weights).flatMap(([move, weight]) => Array(weight).fill(move));
    const count = () => Object.values(tally).reduce((sum, each) => sum + each, 0);
    while (count() < VERDICTS) {
      const move = faulty().length && random(2) ? "fix" : random(40) ? pick(deck) : "restart";
      for (const file of new Set(await moves[move]())) await ask(file);
    }
    console.log(`${name}, seed ${SEED}: ${JSON.stringify(tally)}`);
    // A judge that never decides is never wrong.
    assert((tally.updated ?? 0) + (tally.reloaded ?? 0) >= count() / 3, JSON.stringify(tally));
  });
}
