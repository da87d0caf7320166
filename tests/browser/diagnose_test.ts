/** The faults that need layout or a real page load. The others are in the fast tier. */
import assert from "node:assert/strict";
import { openApp } from "../support/app.ts";

const FAULTS = {
  Cover: /button#go @\d+ "Go" is covered by div\.toasts.*z-index: 9.*faults\/Cover\.vue:14/,
  Lock: /button#go @\d+ "Go" is unreachable \(pointer-events: none on body\)/,
  Menu: /a @\d+ "Item 2" is cut off by nav\.cut.*overflow.*faults\/Menu\.vue:18/,
  Trap:
    /button @\d+ is off screen \(will-change.* the fixed div\.overlay.*\n.*faults\/Trap\.vue:17/,
  Scoped: /scoped rule \.sum of Scoped#_ is not applied to dd\.sum.*faults\/Scoped\.vue:12/,
  Fade: /transition of p in Fade#_ never ends.*done\(\).*faults\/Fade\.vue:11/,
  Listener: /Editor was unmounted, and left a listener for keydown on window.*src\/Editor\.vue:6/,
  Hydration: /mismatch at b in Hydration#_.*Hydration\.vue:10\n.*Monday.*Tuesday/,
};

Deno.test("vue_diagnose finds each fault, and nothing in its twin", async (t) => {
  await using app = await openApp("faults", { path: "?Cover" });
  const examine = async (query) => {
    await app.page.goto(`${app.url}?${query}`);
    await app.page.click("#go");
    return await app.ask("vue_diagnose");
  };
  for (const [name, finding] of Object.entries(FAULTS)) {
    await t.step(name, async () => {
      const reply = await examine(name);
      assert.match(reply, finding);
      assert.equal(reply.match(/^! /gm).length, 1, reply);
      assert.match(await examine(`${name}&fixed`), /^Nothing found(?![^]*fault of vuesonde)/);
    });
  }

  await t.step("an input of no size is clicked through the box around it", async () => {
    await app.page.goto(`${app.url}?Trap&fixed`);
    const reply = await app.ask("vue_interact", { selector: "#switch", action: "click" });
    assert.match(reply, /Trap#_\.on: false -> true/);
    const steps = [{ action: "expect", selector: "main", value: "Save" }];
    assert.match(
      await app.refused("vue_run", { steps }),
      /For a part of the text, pass what: "contains"/,
    );
  });

  await t.step("three calls: reproduce, mend, prove", async () => {
    await app.page.goto(`${app.url}?Menu`);
    const steps = [{ action: "click", selector: "text=Go" }, {
      action: "click",
      selector: "text=Item 5",
    }];
    assert.match(await app.refused("vue_run", { steps }), /clipped by nav\.cut[^]*Menu\.vue:18/);
    const edit = { old_text: "overflow: hidden;", new_text: "overflow: visible;", apply: true };
    await app.mcp.ok("replace_text", { filepath: "src/faults/Menu.vue", ...edit });
    assert.match(await app.ask("vue_run"), /Done: 2 of 2 steps\.$/);
  });
});
