/** Five common questions, on the shop. Each is answered whole, within a budget. */
import assert from "node:assert/strict";
import { openApp } from "../support/app.ts";
import { REPO } from "../support/mcp.ts";

Deno.test("the five questions", async (t) => {
  await using app = await openApp("shop", { from: `${REPO}examples`, path: "checkout" });
  const { page, mcp } = app;
  await page.waitForSelector("#pay");
  const question = (title, budget, answer) =>
    t.step(title, async () => {
      let bytes = 0;
      await answer(async (tool, args) => {
        const reply = await mcp.ok(tool, args);
        bytes += new TextEncoder().encode(reply).length;
        assert.doesNotMatch(
          reply,
          /call again|more bytes cut|"truncated"/,
          "It needs another call.",
        );
        return reply;
      });
      assert(bytes <= budget.bytes, `The replies took ${bytes} bytes.`);
    });
  const why = { selector: "#pay", what: "disabled" };

  await question("why is it disabled?", { bytes: 700 }, async (ask) => {
    assert.match(
      await ask("vue_explain", why),
      /auth.user.plan = "free" \(state\) {2}src\/stores\/auth.ts:7\n.*cart.count \(not evaluated/,
    );
  });

  await question("why does this render on each key?", { bytes: 500 }, async (ask) => {
    await page.locator("#note").pressSequentially("hello");
    assert.match(
      await ask("vue_renders"),
      /OrderSummary#\w+ ×5.*\n {2}×5 prop order: new object, same contents/,
    );
  });

  await question("fix it, see it fixed, undo", { bytes: 2000 }, async (ask) => {
    const edit = {
      filepath: "src/views/Checkout.vue",
      old_text: "auth.isPaid && ",
      new_text: "",
      apply: true,
    };
    assert.equal(JSON.parse(await ask("replace_text", edit)).page.outcome, "updated");
    assert.match(await ask("vue_check_edit", why), /disabled = false$/m);
    assert.equal(JSON.parse(await ask("undo")).page.outcome, "updated");
    assert(await page.isDisabled("#pay"));
  });

  await question("rename across files, and undo", { bytes: 2000 }, async (ask) => {
    const { matches } = JSON.parse(await ask("search_files", { text: "isPaid", dirpath: "src" }));
    const edits = [...new Set(matches.map(({ filepath }) => filepath))]
      .map((filepath) => ({ filepath, old_text: "isPaid", new_text: "hasPaid", all: true }));
    assert(edits.length > 1);
    for (
      const [name, ...call] of [
        ["hasPaid", "replace_in_files", { edits, apply: true }],
        ["isPaid", "undo"],
      ]
    ) {
      const verdict = JSON.parse(await ask(...call)).page;
      assert.match(verdict.outcome, /^(updated|reloaded)$/, JSON.stringify(verdict));
      for (const { filepath } of edits) {
        const names = Deno.readTextFileSync(`${app.root}/${filepath}`).match(/(is|has)Paid/g);
        assert.deepEqual(new Set(names), new Set([name]), filepath);
      }
      // Half a rename leaves the button disabled too, but for a getter that is undefined.
      assert.match(await mcp.ok("vue_explain", why), new RegExp(`auth.${name} = false \\(getter`));
    }
  });

  await question("which guard sent me here?", { bytes: 400 }, async (ask) => {
    await page.getByText("Invoices").click();
    await page.waitForURL("**/plans");
    assert.match(
      await ask("vue_timeline", { kind: "route" }),
      /guard requirePaidPlan {2}src\/router.ts:19/,
    );
  });

  await question("who set this?", { bytes: 300 }, async (ask) => {
    await page.click("#team");
    assert.match(
      await ask("vue_timeline", { filter: "auth.user.plan" }),
      /"free" -> "team" in auth.choosePlan\(\) {2}src\/stores\/auth.ts:15/,
    );
  });
});
