import assert from "node:assert/strict";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { body, FIXTURES, linesWith, openApp, openTab, until } from "../support/app.ts";
import { freePort, REPO, startServer } from "../support/mcp.ts";

for (const vue of linesWith("3.6")) {
  Deno.test(`every kind of root, on Vue ${vue}`, async () => {
    await using app = await openApp("roots", { vue });
    await app.page.evaluate(() => mountLate());
    const names = [
      "First",
      "OtherCopy",
      "Hydrated",
      "Rendered",
      "Widget",
      "Late",
      "Shadowed",
      "Framed",
      "Detached",
    ];
    const tree = await app.ask("vue_component_tree");
    assert.deepEqual(tree.match(/^\w+(?=#_)/gm).sort(), names.toSorted());
    for (const uid of names) {
      const reply = await app.ask("vue_set_state", { uid, path: "text", value: `"new ${uid}"` });
      assert.match(reply, /-> "new \w+"\nchange/);
    }
    assert.equal(await app.page.textContent("#second"), "new OtherCopy");
    assert.match(
      await app.ask("vue_find_components", { text: "new Shadowed" }),
      /^1 match.\nShadowed#_/,
    );
    assert.match(
      await app.ask("vue_find_components", { text: "new Framed" }),
      /^1 match.\nFramed#_/,
    );
    assert.match(await app.ask("vue_store_state"), /\nonly: n$/);
    assert.match(await app.refused("vue_route"), /No app in this page uses vue-router/);
    assert.match(await app.ask("vue_status"), /OtherCopy#_ in div#second: Vue 3.4.38/);
  });
}

Deno.test("Vapor components are listed, read and outlined", async () => {
  await using app = await openApp("vapor", { vue: "3.6" });
  await app.page.waitForSelector("#leaf");
  assert.match(
    await app.ask("vue_component_tree"),
    /\nApp#_ src\/App.vue\n {2}Fast#_ src\/Fast.vue \(Vapor\)\n {4}Leaf#_ src\/Leaf.vue \(Vapor/,
  );
  assert.match(await app.ask("vue_inspect_component", { uid: "Leaf" }), /word \(plain\) = "leaf"/);
  assert.match(await app.ask("vue_highlight", { uid: "Fast" }), /^Outlined Fast#_/);
  assert.deepEqual(app.page.complaints, []);
});

Deno.test("among Element Plus components, the tree shows the app's own", async () => {
  await using app = await openApp("kit", { deps: ["element-plus"] });
  await app.page.waitForSelector("#price");
  const tree = await app.ask("vue_component_tree");
  assert(Number(/^\d+/.exec(tree)[0]) > 40, tree);
  assert.deepEqual(tree.match(/^ *\w+#_ .*/gm), [
    "App#_ src/App.vue",
    "  Toolbar#_ src/Toolbar.vue",
    "  Price#_ src/Price.vue",
  ]);
  assert.match(tree, /\n {4}library: ElInput, ElButton/);
  assert.match(
    await app.ask("vue_find_components", { selector: "#save" }),
    /ElButton#_ \(library\) in Toolbar#_/,
  );
  assert.match(await app.refused("vue_store_state"), /No app in this page uses Pinia/);
  const click = await app.ask("vue_interact", { selector: "#save", action: "click" });
  assert.deepEqual(click.match(/ write .*/g), [
    ' write Toolbar#_.search: "" -> "saved"  src/Toolbar.vue:9',
  ]);
  assert.deepEqual(app.page.complaints, []);
});

Deno.test("10,000 components give small replies, and a lookup walks nothing", async () => {
  await using app = await openApp("list", { path: "?rows=10000" });
  await app.page.waitForSelector(".row");
  const tree = await app.mcp.ok("vue_component_tree");
  assert.match(
    body(tree),
    /^10001 components.*\nApp#_ src\/App.vue\n {2}Row ×10000, first Row#_ src\/Row.vue$/,
  );
  const all = await app.mcp.ok("vue_find_components", { name: "Row" });
  assert.match(all, /… 9980 more: call again with offset=20$/);
  assert(all.length < 4000);
  const [uid] = /Row#\w+/.exec(
    await app.mcp.ok("vue_find_components", { where: "props.id == 9999" }),
  );

  // Any walk has to pass the root's tree, or scan the document for it.
  await app.page.evaluate(() => {
    const root = document.querySelector("#app")._vnode.component;
    const { subTree } = root;
    globalThis.walks = 0;
    Object.defineProperty(root, "subTree", { get: () => (walks++, subTree) });
    document.querySelectorAll = (
      ...args
    ) => (walks++, Document.prototype.querySelectorAll.apply(document, args));
  });
  const one = await app.mcp.ok("vue_inspect_component", { uid });
  assert.match(one, /label \(computed\) = "Row 9999 in EUR"/);
  assert(one.length < 600);
  assert.equal(await app.page.evaluate(() => walks), 0);
  await app.ask("vue_component_tree");
  assert.notEqual(await app.page.evaluate(() => walks), 0);
});

Deno.test("an unmodified create-vue project, beside Vue DevTools in either order", async (t) => {
  const scaffold = `${FIXTURES}/scaffold`;
  Deno.mkdirSync(`${scaffold}/.cache`, { recursive: true });
  const cwd = Deno.makeTempDirSync({ dir: `${scaffold}/.cache` });
  await using stack = new AsyncDisposableStack();
  stack.defer(() => Deno.removeSync(cwd, { recursive: true }));
  const args = [`${scaffold}/node_modules/create-vue/bundle.js`, "--router", "--pinia", "app"];
  assert((await new Deno.Command("node", { args, cwd }).output()).success);
  const [root, port] = [`${cwd}/app`, freePort()];
  Deno.writeTextFileSync(
    `${root}/with.config.js`,
    `import config from "./vite.config.js";
     import { vuesonde } from ${JSON.stringify(`${REPO}plugins/vite.ts`)};
     // With ?late, our tag moves from the top of the page to behind that of DevTools.
     const late = {
       name: "late",
       transformIndexHtml: {
         order: "post",
         handler: (html, { originalUrl }) => !originalUrl.endsWith("?late") ? html : html.replace(
           /<script([^>]*vuesonde[^>]*><.script>)([^]*)<.head>/, "$2<script defer$1</head>"),
       },
     };
     export default { ...config, plugins: [...config.plugins, vuesonde({ port: ${port} }), late] };`,
  );
  const vite = [
    `${scaffold}/node_modules/vite/bin/vite.js`,
    "-c",
    "with.config.js",
    `--port=${freePort()}`,
  ];
  const dev = stack.use(await startDevServer({ args: vite, cwd: root }));
  const mcp = stack.use(await startServer({ root, port }));
  const browser = stack.use(await launchBrowser());

  async function bothWork(page) {
    const tree = await until(
      async () => (await mcp.call("vue_component_tree")).text,
      /IconSupport|WelcomeItem ×5/,
    );
    assert.match(body(tree), /\n {2}HelloWorld#_ src\/components\/HelloWorld.vue\n/);
    // DevTools adds an attribute to every tag before the compiler sees it.
    assert.match(
      await mcp.ok("vue_explain", { selector: "h1", what: "text" }),
      /← msg="You did it!" \(static\) {2}src\/App.vue:\d+$/,
    );
    assert.match(await mcp.ok("vue_navigate", { to: "/about" }), /Arrived at \/about/);
    assert.match(await mcp.ok("vue_renders"), /re-renders inside library components/);
    await page.waitForFunction(() => globalThis.__VUE_DEVTOOLS_KIT_APP_RECORDS__?.length === 1);
    // Its overlays are apps too, and one has a Vue of its own and a component named App.
    for (const id of ["__vue-devtools-container__", "vue-inspector-container"]) {
      await page.waitForSelector(`#${id}[data-v-app]`, { state: "attached" });
    }
    const status = await mcp.ok("vue_status");
    assert.deepEqual(status.match(/ in div#[\w-]+/g), [" in div#app"]);
    assert.doesNotMatch(status, /Duplicate Vue|production/);
    assert.match(await mcp.ok("vue_inspect_component", { uid: "App" }), /src\/App.vue/);
    await page.close();
  }

  await t.step("ours first", async () => await bothWork(await openTab(browser, dev.url)));

  await t.step("DevTools first", async () => {
    const page = await browser.newPage();
    await page.route(
      /vuesonde.*client\.mjs/,
      (route) => route.fulfill({ contentType: "text/javascript", body: "" }),
    );
    await page.goto(`${dev.url}?late`);
    assert.equal(
      await page.evaluate(() =>
        typeof Object.getOwnPropertyDescriptor(globalThis, "__VUE_DEVTOOLS_GLOBAL_HOOK__").get
      ),
      "function",
    );
    await bothWork(page);
  });
});
