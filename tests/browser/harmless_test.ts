/** By difference: an app that is asked every read-only question goes on as one that is asked none. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { openApp, openTab, scratchFolder, servePage, until, VUE_LINES } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { questionsAbout, touchyApp } from "../support/touchy_apps.ts";

/** How many apps a line of Vue gets. `GENERATED_APPS` gives every line that many. */
const APPS = { "3.3": 1, "3.5": 1 };
const appsOn = (vue) => Number(Deno.env.get("GENERATED_APPS") ?? APPS[vue] ?? 0);

/** Writes one folder of pages, in which `?seed=1` opens the first app. */
function writeApps(root, apps) {
  for (const [seed, { files }] of apps) {
    Deno.mkdirSync(`${root}/src/${seed}`, { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      Deno.writeTextFileSync(`${root}/src/${seed}/${name}`, text);
    }
  }
  Deno.writeTextFileSync(
    `${root}/index.html`,
    `<div id="app"></div><script type="module">
const seed = new URLSearchParams(location.search).get("seed");
if (seed) import(/* @vite-ignore */ "/src/" + seed + "/main.js");</script>`,
  );
}

/** What a new copy of an app has, and has sent, after each of three steps. */
async function storyOf({ browser, url, mcp }, seed, questions) {
  await using page = await browser.newPage();
  const requests = [];
  await page.route("**/api/**", (route) => {
    requests.push(route.request().url());
    return route.fulfill({ json: {} });
  });
  await page.goto(`${url}?seed=${seed}`);
  await page.waitForSelector("button");
  await until(() => mcp.ok("vue_page").catch(String), /Step/);
  const story = [];
  for (let turn = 0; turn < 3; turn++) {
    await page.evaluate("probe()");
    for (const [tool, args] of turn === seed % 2 ? questions : []) {
      const { text } = await mcp.call(tool, args);
      assert.doesNotMatch(text, /fault of vuesonde|failed in the page|No tab/);
    }
    await page.click("button");
    story.push({ ...await page.evaluate("probe()"), requests: requests.toSorted() });
  }
  return story;
}

for (const vue of VUE_LINES.filter(appsOn)) {
  Deno.test(`questions leave generated apps as they were, on Vue ${vue}`, async (t) => {
    const seeds = Array.from({ length: appsOn(vue) }, (_, nth) => vue.slice(2) * 1000 + nth);
    const apps = new Map(seeds.map((seed) => [seed, touchyApp(seed)]));
    using from = scratchFolder();
    writeApps(`${from.path}/touchy`, apps);
    await using app = await openApp("touchy", { vue, from: from.path, deps: ["axios"] });
    await app.page.close();
    const { tools } = await app.mcp.client.listTools();
    const reading = tools.filter(({ name, annotations }) =>
      name.startsWith("vue_") && annotations.readOnlyHint
    );
    for (const [seed, generated] of apps) {
      await t.step(`${seed}: ${generated.parts.map(({ about }) => about).join("; ")}`, async () => {
        const questions = questionsAbout(generated);
        assert.deepEqual(
          new Set(questions.map(([tool]) => tool)),
          new Set(reading.map(({ name }) => name)),
        );
        const unasked = await storyOf(app, seed, []);
        assert.notDeepEqual(unasked[0], unasked[2]);
        assert.deepEqual(await storyOf(app, seed, questions), unasked);
      });
    }
  });
}

/** Writes a page that counts its renders. */
function writeCounter(root) {
  Deno.mkdirSync(root);
  Deno.writeTextFileSync(
    `${root}/index.html`,
    `<div id="app"></div><script type="module" src="/main.js"></script>`,
  );
  Deno.writeTextFileSync(
    `${root}/main.js`,
    `import { createApp, h, reactive } from "vue";
const state = reactive({ n: 1 });
globalThis.renders = 0;
createApp({ render: () => (renders++, h("p", state.n)) }).mount("#app");`,
  );
}

async function assertNoRender({ mcp, page }, reason) {
  assert.match(await mcp.ok("vue_explain", { selector: "p", what: "text" }), reason);
  assert.match(await mcp.ok("vue_diagnose"), reason);
  assert.equal(await page.evaluate("renders"), 1);
}

Deno.test("no question runs a render of a production build", async () => {
  using from = scratchFolder();
  writeCounter(`${from.path}/counter`);
  await using app = await openApp("counter", { from: from.path, production: true });
  await assertNoRender(app, /No render was run again, because this is a production build/);
});

Deno.test("no question runs a render where the client came too late to hold writes", async () => {
  using from = scratchFolder();
  writeCounter(`${from.path}/counter`);
  const port = freePort();
  await using dev = await servePage("counter", { from: from.path, port, inject: "none" });
  await using mcp = await startServer({ root: dev.root, port });
  await using browser = await launchBrowser();
  const page = await openTab(browser, dev.url);
  await page.waitForSelector("p");
  await page.addScriptTag({ url: `http://127.0.0.1:${port}/client.js` });
  await until(() => mcp.ok("vue_status"), /^tab /);
  await assertNoRender({ mcp, page }, /No render was run again, because vuesonde started after/);
});
