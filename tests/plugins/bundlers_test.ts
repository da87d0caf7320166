import assert from "node:assert/strict";
import { ensureBrowser, launchBrowser } from "../../scripts/toolchain.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { WIDE } from "../support/wide.ts";
import { checkEssentials, createProject, openProject } from "./projects.ts";

Deno.test("each bundler's dev server", async (t) => {
  await using browser = await launchBrowser();

  // Vite 8 and Rsbuild get all of this, and more, from the other files of this folder.
  for (const name of ["Vite 5", "Vite 6", "Vite 7", "webpack", "Rspack", "Vue CLI"]) {
    const ignore = !WIDE && /^(Vite 6|Vue CLI)$/.test(name);
    await t.step({
      name,
      ignore,
      async fn() {
        await using app = await openProject(browser, name);
        // The page was open before the server started. The flags are the app's to define.
        assert.deepEqual(app.page.complaints.filter((text) => !/^Feature flags/.test(text)), []);
        await checkEssentials(app);
        assert.match(
          await app.save("src/money.js", "nope;", '"$";'),
          /^(updated|reloaded): \S+(\nMounted anew.*)?$/,
        );
        assert.equal(await app.save("src/main.js", "first", "second"), "reloaded: src/main.js");
        assert.equal(await app.page.evaluate(() => globalThis.edition), "second");
      },
    });
  }
});

Deno.test("what ran, in webpack's evaluated modules whose maps have no columns", async () => {
  const App = `<script setup>
function buy() {
  if (!location.hash) return;
  document.title = "Bought";
}
</script>
<template><button @click="buy">Buy</button></template>`;
  const extra = 'devtool: "eval-cheap-module-source-map",';
  using project = createProject("webpack", { extra, files: { "src/App.vue": App } });
  const port = freePort();
  await using dev = await project.serve(port);
  const env = { VUESONDE_BROWSER: await ensureBrowser() };
  await using mcp = await startServer({ root: project.root, port, args: ["--allow-browser"], env });
  const steps = [{ action: "click", selector: "button" }];
  assert.match(
    await mcp.ok("vue_run", { url: dev.url, steps, verbose: true }),
    /`buy` ran {2}src\/App.vue:2\n +line 3: `!location.hash` was true, so it left by `return`/,
  );
});

Deno.test("a build holds no trace of us", async (t) => {
  const TRACE = /vuesonde|ref_key:\s*["'`]@/i;
  for (const name of ["Vite 8", "Rsbuild", "webpack"]) {
    await t.step(name, async (t) => {
      using project = createProject(name);
      const output = await project.build();
      assert.match(output, /Shop/);
      assert.doesNotMatch(output.replaceAll(project.top, ""), TRACE);
      await t.step({
        name: "nor does its preview server, which webpack lacks",
        ignore: name === "webpack",
        async fn() {
          const args = [project.script, "preview", "--host=127.0.0.1", `--port=${freePort()}`];
          await using preview = await project.serve(freePort(), {
            args,
            ready: /Local:\s+(\S+)\s/,
          });
          for (const path of ["", "__vuesonde/client.js"]) {
            const text = await (await fetch(preview.url + path)).text();
            assert.doesNotMatch(text, /VUESONDE_|client\.js"/);
          }
        },
      });
    });
  }
});
