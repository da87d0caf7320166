/** Hot updates after which every module has run again, and Vue may still have old code at work. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { until } from "../support/app.ts";
import { CASES, filesOf } from "./old_code.ts";
import { openProject } from "./projects.ts";

const EXTRA = {
  "Vite 8": 'const extra = { optimizeDeps: { include: ["pinia", "vue-router"] } };',
};
const RUNS_ALL = Deno.env.has("ALL_OLD_CODE");

for (const name of ["Vite 8", "Rsbuild"]) {
  Deno.test(`old code under ${name}`, async (t) => {
    await using browser = await launchBrowser();
    await using app = await openProject(browser, name, {
      files: filesOf(CASES),
      extra: EXTRA[name],
    });
    const { page } = app;
    /** Opens a case, and gives its folder. */
    const open = async (title) => {
      const index = Object.keys(CASES).indexOf(title);
      await page.goto(`${app.dev.url}?${index}`);
      await page.waitForSelector("#word");
      await until(() => app.mcp.ok("vue_status"), new RegExp(`\\?${index} [^]*Vue 3`));
      return `src/${index}`;
    };

    for (const [title, { kept, earlier = [], always, ...files }] of Object.entries(CASES)) {
      if (!RUNS_ALL && !always?.includes(name)) continue;
      await t.step(`${title}: ${kept ? "reloaded" : "updated"}`, async () => {
        const folder = await open(title);
        await page.click("#flip");
        for (const file of earlier) {
          const { outcome } = await app.replace(
            `${folder}/${file}`,
            "</script>",
            "Date.now();</script>",
          );
          assert.equal(outcome, "updated");
        }
        const file = Object.keys(files).find((file) => /\bold\b/.test(files[file]));
        const { outcome, note } = await app.replace(`${folder}/${file}`, "old", "new");
        assert.equal(outcome, kept ? "reloaded" : "updated", note);
        if (kept) assert.match(note, kept);
        else await page.click("#flip");
        assert.equal(await page.textContent("#word"), "new");
      });
    }

    await t.step("another editor's save is stale, even after one of the template", async () => {
      const file = `${await open("an inactive component's script")}/Word.vue`;
      await page.click("#flip");
      const stale = /^not_loaded: .*\nThe page still runs old code .*instance of Word.*reload=true/;
      assert.match(await app.save(file, '"new"', '"newer"'), stale);
      assert.match(await app.save(file, "</p>", "!</p>"), stale);
      await page.click("#flip");
      assert.equal(await page.textContent("#word"), "new!");
    });

    if (name === "Vite 8") {
      await t.step("an app that starts late after the reload is waited for", async () => {
        const folder = await open("a module that an inactive component imports");
        await page.click("#flip");
        // Longer than a page that has loaded is otherwise given to mount an app.
        await page.addInitScript(() => {
          if (sessionStorage.late) {
            globalThis.start = new Promise((done) => setTimeout(done, 3000));
          }
          sessionStorage.removeItem("late");
        });
        await page.evaluate(() => sessionStorage.late = true);
        assert.equal(
          (await app.replace(`${folder}/word.js`, "word =", "word  =")).outcome,
          "reloaded",
        );
      });
    }

    await t.step("a module that broke the root is mended", async () => {
      const file = `${await open("a module of the root")}/word.js`;
      const [good, bad] = ["() =>", "(it) => it.nope +"];
      assert.equal((await app.replace(file, good, bad)).outcome, "runtime_error");
      assert.match(await app.save(file, bad, good), /^not_loaded: .*\n.*reload=true/);
      assert.equal((await app.replace(file, "word =", "word  =")).outcome, "reloaded");
      assert.equal((await app.replace(file, good, bad)).outcome, "runtime_error");
      assert.equal((await app.replace(file, bad, good)).outcome, "reloaded");
      assert.match(await page.textContent("#word"), /^(old|new)$/);
    });
  });
}
