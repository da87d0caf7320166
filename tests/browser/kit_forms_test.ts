import assert from "node:assert/strict";
import { ensureShell } from "../../scripts/toolchain.ts";
import { openApp } from "../support/app.ts";
import { WIDE } from "../support/wide.ts";

const PRIME =
  "config button checkbox dialog inputnumber inputtext multiselect radiobutton select " +
  "toggleswitch";
const deps = [
  "element-plus",
  "naive-ui",
  ...WIDE ? ["vuetify/dist/vuetify.esm.js", "ant-design-vue", "reka-ui"] : [],
  ...WIDE ? PRIME.split(" ").map((name) => `primevue/${name}`) : [],
];

const step = (action, selector, value, what) => ({ action, selector, value, what });

/** The same steps for every kit, by the words on the screen alone. */
const STEPS = [
  step("fill", "label=Name", "Ada"),
  step("fill", "text=Amount", "12"),
  step("select", "label=Size", "Large"),
  step("select", "text=Toppings", "Olives"),
  step("select", "label=Toppings", "Ham"),
  step("select", "label=Toppings", "Ham"),
  step("select", 'role=combobox[name="City"]', "York"),
  step("select", "label=Item", "Item 40"),
  step("check", "text=I agree"),
  step("check", "label=Plan >> text=Pro"),
  step("check", "role=switch[name=Alerts]"),
  step("expect", "label=Size", "Large", "value"),
  step("expect", "text=I agree", "true", "checked"),
  step("expect", "text=Batch Delete", "true", "disabled"),
  step("click", "role=button[name=Edit]"),
  step("wait", "text=Profile"),
  step("fill", "label=Name", "Countess"),
  step("click", "text=Save"),
];

/** What Playwright needs to know of each kit's markup: its selects, their options, and its switch. */
const KITS = {
  Element: [".el-select", "[role=option]", ".el-switch"],
  Vuetify: [".v-field[role=combobox]", "[role=option]", ".v-switch input"],
  Naive: [".n-select", ".n-base-select-option", ".n-switch"],
  Ant: [".ant-select", ".ant-select-item-option", ".ant-switch"],
  Prime: [".p-select, .p-multiselect", "[role=option]", "#alerts"],
  Reka: ["#Size, #Toppings, #city, #item", "[role=option]", "#alerts"],
};

/** One kit that has ARIA roles, and one that has none. `deno task test:wide` takes all. */
const USUAL = ["Element", "Naive"];

/** The same gestures, by plain Playwright. */
async function byPlaywright(page, [selects, options, toggle]) {
  const named = (words) =>
    page.locator(options).filter({ hasText: new RegExp(`^\\s*${words}\\s*$`), visible: true });
  const closed = () =>
    page.locator(options).filter({ visible: true }).first().waitFor({ state: "hidden" });
  const open = (index) => page.locator(selects).nth(index).click();
  await page.getByPlaceholder("Your name").fill("Ada");
  await page.locator("input").nth(1).fill("12");
  await open(0);
  await named("Large").click();
  await closed();
  await open(1);
  for (const words of ["Olives", "Ham"]) await named(words).click();
  await page.keyboard.press("Escape");
  await closed();
  await open(2);
  await page.keyboard.type("York");
  await named("York").click();
  await closed();
  await open(3);
  await named("Item 2").hover();
  while (!await named("Item 40").count()) await page.mouse.wheel(0, 100);
  await named("Item 40").click();
  await closed();
  for (const words of ["I agree", "Pro"]) await page.getByText(words, { exact: true }).click();
  await page.locator(toggle).click();
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("dialog").getByRole("textbox").fill("Countess");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
}

Deno.test("forms of native controls and of six UI kits", async (t) => {
  await using app = await openApp("kit_forms", {
    deps,
    path: "?kit=Native",
    args: ["--allow-browser"],
    env: { VUESONDE_BROWSER: await ensureShell() },
  });
  const { page, mcp } = app;
  page.setDefaultTimeout(90_000);
  const [, tab] = /^tab (\w+)/.exec(await mcp.ok("vue_status"));
  const run = (...steps) => app.ask("vue_run", { tab, steps, verbose: true });
  const failing = (...args) => app.refused("vue_interact", { tab, ...step(...args) });
  const state = (name = "form") => page.evaluate(`JSON.parse(JSON.stringify(${name}))`);
  const visit = async (kit) => {
    await page.goto(`${app.url}?kit=${kit}`);
    await page.waitForFunction("globalThis.form");
  };

  await t.step("a native select goes by the words that a person sees", async () => {
    await run(step("select", "#count", "2"), step("select", "#twin", "b"));
    assert.partialDeepStrictEqual(await state("native"), { count: "1", twin: "b" });
    assert.match(await failing("select", "#twin", "Ada"), /2 options .* value of one: "a", "b"/);
    assert.match(
      await failing("select", "label=Size", "Secret"),
      /is hidden\. Valid options: Small\./,
    );
    assert.match(await failing("select", "label=Size", "Huge"), /is disabled/);
    assert.match(await failing("select", "#stuck", "b"), /did not take: it shows "a"/);
    assert.match(await failing("fill", "#stuck", "b"), /did not take: it shows "a"/);
    const [, select] = /Use select, with (@\d+) and value "Van"/.exec(
      await failing("click", "text=Van"),
    );
    await run(step("select", select, "Van"));
    assert.match(await app.ask("vue_page", { tab }), /select "Delivery" = "Van" of "Post", "Van"/);
  });

  await t.step("a list that only typing fills is typed into", async () => {
    await run(step("select", "label=City", "York City"));
    assert.equal((await state("native")).city, "York City");
  });

  await t.step("a control beats a heading, and a modal with no role beats the page", async () => {
    assert.match(await run(step("click", "text=Style")), /-> "styled"/);
    assert.match(await run(step("click", "text=Edit"), step("click", "text=Save")), /-> "saved"/);
  });

  for (const [kit, markup] of Object.entries(KITS)) {
    const name = `${kit}: the app ends as it does under Playwright`;
    const ofKit = (fn) => t.step({ name, fn, ignore: !WIDE && !USUAL.includes(kit) });
    await ofKit(async () => {
      await visit(kit);
      const blank = await page.evaluateHandle(() => structuredClone({ ...form, toppings: [] }));
      await byPlaywright(page, markup);
      const expected = await state();
      assert.partialDeepStrictEqual(expected, { item: "item 40", alerts: true, saved: "dialog" });

      await blank.evaluate((blank) => void Object.assign(form, blank));
      assert.match(
        await failing("select", "label=Stuck", "Large"),
        /did not take: it (shows "Small"|is shown, but .*v-model)/,
      );
      assert.match(await failing("select", "label=Size", "Huge"), /"Huge" of .* is disabled/);
      assert.match(await failing("check", "label=Locked"), /still not checked/);
      await run(...STEPS.slice(0, 6));
      await run(...STEPS.slice(6));
      assert.deepEqual(await state(), expected, "by script");

      const [, own] = /^tab (\w+)/.exec(await mcp.ok("vue_open", { url: `${app.url}?kit=${kit}` }));
      await mcp.ok("vue_run", { tab: own, steps: STEPS.slice(0, 6) });
      const same = `JSON.stringify(form) === ${JSON.stringify(JSON.stringify(expected))} || form`;
      const steps = [...STEPS.slice(6), step("evaluate", undefined, same)];
      assert.match(await mcp.ok("vue_run", { tab: own, steps }), /Evaluated: true/);
    });
  }

  await t.step("a cascader has its label, and a list beneath a modal is said to be", async () => {
    await visit("Element");
    assert.match(await app.ask("vue_page", { tab }), /combobox "Region" = ""/);
    await run(step("select", "label=Region", "Oslo"), step("click", "text=Order paint"));
    assert.match(
      await failing("select", "placeholder=Finish", "Satin"),
      /covered by dialog.*teleported/,
    );
  });

  await t.step("a handle of vue_page can be used, and its run repeated", async () => {
    await visit("Naive");
    const [, size] = /(@\d+) combobox "Size"/.exec(await app.ask("vue_page", { tab }));
    await run(step("select", size, "Small"), step("select", "label=Item", "Item 499"));
    await app.ask("vue_run", { tab });
    assert.partialDeepStrictEqual(await state(), { size: "small", item: "item 499" });
    assert.match(await failing("select", "label=Frozen", "Small"), /"Frozen" is disabled/);
    assert.match(await failing("fill", "label=Size", "Small"), /takes no text\. Use select/);
    await run(step("expect", "label=Frozen", "true", "disabled"), step("click", "label=Due"));
    const [, arrow] = /(@\d+) clickable \S*month__next\b/.exec(await app.ask("vue_page", { tab }));
    await run(step("click", arrow), step("wait", "text=Jun 2026"));
  });
});
