/** Hot updates after which every module has run again, and Vue may still have old code at work. */
import assert from "node:assert/strict";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { until } from "../support/app.ts";
import { WIDE } from "../support/wide.ts";
import { accept, CASES, filesOf } from "./old_code.ts";
import { openProject } from "./projects.ts";

const EXTRA = {
  "Vite 8": 'const extra = { optimizeDeps: { include: ["pinia", "vue-router"] } };',
};
const RUNS_ALL = WIDE || Deno.env.has("ALL_OLD_CODE");

for (const name of ["Vite 8", "Rsbuild"]) {
  const ignore = !RUNS_ALL && name === "Rsbuild";
  Deno.test(`old code under ${name}`, { ignore }, async (t) => {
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

    for (const [title, { kept, earlier = [], only, always, ...files }] of Object.entries(CASES)) {
      if (!(RUNS_ALL ? only ?? [name] : always)?.includes(name)) continue;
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

    await t.step("another editor's save that the app accepts may have left old code", async () => {
      const file = `${await open("a module that accepts itself")}/word.js`;
      const doubt = /^not_loaded: .*\nThe page may still run old code: .*hot.accept.*reload=true/;
      assert.match(await app.save(file, '"new"', '"newer"'), doubt);
      assert.equal(await page.textContent("#word"), "new");
    });

    await t.step("a block with src is judged as one in the component is", async () => {
      const folder = await open("a template with src");
      const file = `${folder}/word.html`;
      const broken = await app.replace(file, "</p>", "{{ a.b.c }}</p>");
      assert.equal(broken.outcome, "runtime_error");
      assert.match(broken.error.message, /TypeError/);
      assert.match(await app.save(file, "a.b.c", "a b"), /^compile_error: /);
      assert.match(
        (await app.replace(file, "{{ a b }}", "mended")).outcome,
        /^(updated|reloaded)$/,
      );
      assert.match(await page.textContent("#word"), /mended$/);

      const script = `${await open("a script with src")}/word.js`;
      assert.equal((await app.replace(script, "word:", "nope, word:")).outcome, "runtime_error");
      assert.equal((await app.replace(script, "nope, ", "")).error, undefined);
    });

    await t.step("a style with src is updated", async () => {
      const folder = await open("a style with src");
      for (const [file, property] of [["plain.css", "top"], ["scoped.css", "left"]]) {
        const { outcome, note } = await app.replace(`${folder}/${file}`, "1px", "2px");
        assert.equal(outcome, "updated", note);
        const style = await page.$eval("#word", (it, key) => getComputedStyle(it)[key], property);
        assert.equal(style, "2px");
      }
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

    await t.step("an entry that accepts itself is updated", async () => {
      await open("a template with src");
      assert.equal(
        (await app.replace("src/main.js", "const cases", `${accept()}\nconst cases`)).error,
        undefined,
      );
      await until(() => app.mcp.ok("vue_status"), /Vue 3/);
      const { outcome, note } = await app.replace(
        "src/main.js",
        "const cases",
        'document.title = "new";\nconst cases',
      );
      assert.deepEqual([outcome, await page.title()], ["updated", "new"], note);
    });
  });
}
