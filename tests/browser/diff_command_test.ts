import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { ensureShell, launchBrowser } from "../../scripts/toolchain.ts";
import { closeBase, startBase } from "../../server/diff/base.ts";
import { changesSince } from "../../server/diff/changes.ts";
import { ModuleGraph } from "../../server/diff/module_graph.ts";
import { Reach } from "../../server/diff/reach.ts";
import { FIXTURES } from "../support/app.ts";
import { vuesonde } from "../support/cli.ts";
import { repository } from "../support/repository.ts";

const TOKEN = "Zq81xPw0Lm52Tk47vRb9";
const MARKUP = "<img src=x onerror=alert(1)>";

Deno.test("an app with lazy routes and params", async (t) => {
  using repo = repository();
  cpSync(`${FIXTURES}/pages/routed`, repo.top, { recursive: true });
  const commit = repo.commit({ ".gitignore": "node_modules\nsession.json" });
  const read = (path) => readFileSync(`${repo.top}/${path}`, "utf8");
  const edited = (path, text, replacement) => ({ [path]: read(path).replace(text, replacement) });
  const env = { VUESONDE_BROWSER: await ensureShell() };
  const run = (args, permissions) => vuesonde(args, { permissions, cwd: repo.top, env });

  await t.step("each kind of file reaches its routes, the likeliest first", async () => {
    const graph = await ModuleGraph.of(await startBase({ root: repo.top, commit }), "/");
    await closeBase();
    const routes = ["Home", "Items", "Item", "About"]
      .map((pattern) => ({ pattern, files: [`/shop/src/views/${pattern}.vue`], unsure: false }));
    const reach = new Reach(graph, routes, repo.top);
    for (
      const [edit, expected] of [
        [edited("src/parts/Price.vue", "Fresh", "Old"), "Item"],
        [edited("src/parts/Unused.vue", "Unused", "Idle"), ""],
        [edited("src/views/Home.vue", "Welcome", "Hello"), "Home"],
        [edited("src/views/Home.vue", "1em", "2em"), "Home Items Item About"],
        [edited("src/style.css", "teal", "red"), "About Home Items Item"],
        [{ "postcss.config.js": "export default {};" }, "Home Items Item About"],
        [{ "README.md": "Hi", "src/price.test.js": "1" }, ""],
        [
          {
            "src/vat.js": "1",
            ...edited("src/views/Item.vue", "import", 'import "@/vat"; import'),
          },
          "Item",
        ],
      ]
    ) {
      repo.write(edit);
      const files = (await changesSince(repo.top)).files.map((it) => ({
        ...it,
        text: read(it.path),
      }));
      const reached = reach.routesOf(files).map(({ pattern }) => pattern);
      assert.equal(reached.join(" "), expected, Object.keys(edit).join());
      repo.git("stash", "-u");
    }
  });

  await t.step("the command says what it cannot do", async () => {
    for (
      const [args, code, words] of [
        [[], 0, /^No file differs/],
        [["--base", "nope"], 2, /git knows no commit "nope"/],
        [["--report", "index.html"], 2, /index\.html exists, and is no earlier report/],
        [["--read-only"], 2, /--read-only forbids/],
      ]
    ) {
      const result = await run(["diff", ...args]);
      assert.match(result.stdout + result.stderr, words);
      assert.equal(result.code, code);
    }
  });

  await t.step(
    "the command serves both sides, in the sandbox, and fails on a new error",
    async () => {
      const localStorage = [{ name: "token", value: TOKEN }];
      repo.write({
        "session.json": JSON.stringify({
          origins: [{ origin: "http://localhost:5173", localStorage }],
        }),
      });
      repo.write(edited("src/parts/Price.vue", "Fresh", MARKUP));
      repo.write(edited("src/parts/Price.vue", "Key:", "Code:"));
      repo.write(edited("src/parts/Price.vue", "trim", "missing"));
      const args = ["diff", "--report", "out/diff.html", "--storage-state=session.json"];
      const permissions = (await run(["permissions", ...args])).stdout.trim().split("\n");
      const { code, stdout: out, stderr: err } = await run(args, permissions);
      assert.equal(code, 1, out + err);
      assert.deepEqual(err.match(/(?<=^\d of \d: ).*/gm), ["/", "/items", "/items/7"]);
      assert.match(out, /^! New error: .*note\.missing/m);
      assert.match(
        out,
        /Skipped 2 of 6 routes.*\nSkipped \/gifts\/:code, since no link.*\nSkipped \/logout/,
      );
      assert.match(out, /"Key: <masked>" → "Code: <masked>"/);
      assert.deepEqual((await changesSince(repo.top)).files.map(({ path }) => path), [
        "src/parts/Price.vue",
      ]);
    },
  );

  await t.step("its report marks each difference, and keeps text as text", async () => {
    assert(!read("out/diff.html").includes(TOKEN));
    await using browser = await launchBrowser();
    const page = await browser.newPage();
    await page.goto(`file://${repo.top}/out/diff.html`);
    if (Deno.env.get("SHOT")) await page.screenshot({ path: Deno.env.get("SHOT"), fullPage: true });
    assert.deepEqual(await page.locator("section h2").allTextContents(), ["/items/7"]);
    assert.deepEqual(
      await page.locator("img").evaluateAll((all) => all.map((it) => it.naturalWidth)),
      [1280, 1280],
    );
    assert.equal(await page.locator("figure a:visible").count(), 4);
    await page.locator("section li", { hasText: MARKUP }).hover();
    assert.equal(await page.locator("figure a:visible").count(), 2);
  });
});
