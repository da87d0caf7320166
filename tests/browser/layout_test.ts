import assert from "node:assert/strict";
import { openApp } from "../support/app.ts";
import { DESIGNS, FAULTS } from "./layout_samples.ts";

Deno.test("what is wrong to the eye", async (t) => {
  await using app = await openApp("layout");
  const { page } = app;
  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  const loaded = () => page.waitForFunction("[...document.images].every((it) => it.complete)");
  const findings = async (args = {}) =>
    (await app.ask("vue_diagnose", args)).split("\n").filter((line) => line.startsWith("! "));
  await page.waitForSelector("#book", { state: "attached" });
  await loaded();

  await t.step("each fault is named with the lines that make it", async () => {
    const lines = (await findings()).map((line) => line.replace(/ @\d+/g, ""));
    assert.deepEqual(lines.map((line) => line.replace(/\d+ lines of \d+ px/, "lines")), [
      "! The page is 608 px wide on a screen of 390: footer sticks out src/App.vue:25 ← " +
      "inline style { min-width: 600px } on footer src/App.vue:25",
      '! button#book "Book" is cut off by section.trips: none of it shows src/App.vue:16 ← ' +
      "#title { flex: 0 0 420px } src/App.vue:47; .trips { overflow: hidden } src/App.vue:39",
      '! b#title "Your trips" has almost no contrast: #fafafa on #ffffff, 1:1 src/App.vue:15 ← ' +
      "@media (prefers-color-scheme: dark) html { color: #fafafa } src/App.vue:32; " +
      ".bar { background: #fff } src/App.vue:44",
      '! p#fare "Fares may change" has almost no contrast: #f1f5f9 on #f8fafc, 1:1 src/Note.vue:2 ← ' +
      "class dark:text-slate-100 { color: var(--color-slate-100) } src/App.vue:22; " +
      "class bg-slate-50 { background-color: var(--color-slate-50) } src/App.vue:22",
      '! span.route "Lisbon to Porto" is squeezed into lines (×3) src/App.vue:19 ← ' +
      ".seats { min-width: 350px } src/App.vue:56; .route { overflow-wrap: anywhere } src/App.vue:53",
      '! img#map is a broken image: "/no-map.png" did not load src/App.vue:23',
    ]);
  });

  await t.step("a selector keeps to its element", async () => {
    const lines = await findings({ selector: "#fare" });
    assert.deepEqual(lines.map((line) => line.split(" ")[1]), ["p#fare"]);
  });

  await t.step("a box has its measures, its rules and those of its parent", async () => {
    const reply = await app.ask("vue_explain", { selector: "#title", what: "box" });
    assert.deepEqual(reply.replace(/ @\d+|(?<=×)\d+(?= at)/g, "").split("\n").slice(0, 6), [
      "b#title 420× at 16,12 (block) src/App.vue:15",
      "  #title { flex: 0 0 420px } src/App.vue:47",
      "in header.bar 374× at 8,8 (flex)",
      "  .bar { display: flex } src/App.vue:42",
      "  .bar { padding: 4px 8px } src/App.vue:43",
      "in a viewport of 390×800",
    ]);
    assert.match(await app.ask("vue_explain", { uid: "Note", what: "box" }), /^p#fare @\d+ 374×/);
    assert.match(await app.refused("vue_explain", { selector: "#no", what: "box" }), /No element/);
  });

  await page.emulateMedia({ colorScheme: "light" });
  const show = async (html) => {
    await page.evaluate((html) => globalThis.show(html), html);
    await loaded();
    return await findings();
  };
  for (const [name, [html, said]] of Object.entries(FAULTS)) {
    await t.step(name, async () => {
      const lines = await show(html);
      assert.equal(lines.length, 1, lines.join("\n"));
      assert.match(lines[0], said);
    });
  }
  for (const [name, html] of Object.entries(DESIGNS)) {
    await t.step(`no fault: ${name}`, async () => assert.deepEqual(await show(html), []));
  }

  await t.step("the full page is judged as it will be once it is scrolled to", async () => {
    const below =
      '<div style="height:2000px"></div><p style="position:relative;color:#fff">End</p>';
    const whole = () => app.mcp.ok("vue_screenshot", { full_page: true });
    assert.deepEqual(await show(below), []);
    assert.match(await whole(), /^! p @\d+ "End" has almost no contrast/m);
    await show(`<div style="position:fixed;inset:0;background:navy"></div>${below}`);
    assert.match(await whole(), /^tab (?![^]*(\n! |not checked))/);
  });

  await t.step("a finding quotes no secret", async () => {
    const lines = await show(
      '<dl><dt>API key</dt><dd style="color:#fff">q8Zr41mmTx07LpVw</dd></dl>' +
        '<textarea name="password" style="color:#fff">plum-Harbour-71</textarea>',
    );
    assert.equal(lines.length, 2);
    assert.doesNotMatch(lines.join(), /q8Zr41|plum/);
  });
});
