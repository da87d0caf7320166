import assert from "node:assert/strict";
import { linesWith, openApp, until } from "../support/app.ts";
import { startServer } from "../support/mcp.ts";

for (const vue of linesWith("3.4")) {
  Deno.test(`capture in a production build of Vue ${vue}`, async (t) => {
    await using app = await openApp("capture", { production: true, vue });
    const { page } = app;
    const inspect = (args) => app.ask("vue_inspect_component", args);

    await t.step("is offered, and never done unasked", async () => {
      const reply = await inspect({ uid: "Basket" });
      assert.match(reply, /have no names[^]*capture=true.*a development build does\.$/);
      assert.equal(await page.evaluate("updates"), 0);
      assert.doesNotMatch(await app.ask("vue_status"), /Duplicate|remote/);
    });

    await t.step("shows what one render reads, and leaves nothing behind", async () => {
      const fingerprint = () => [
        document.body.innerHTML,
        Reflect.ownKeys(Object.prototype).join(),
        String(WeakMap.prototype.get),
        String(document.querySelector("#app")._vnode.component.render),
      ];
      const before = await page.evaluate(fingerprint);
      assert.doesNotMatch(before[1], /_rawValue/);
      const reply = await inspect({ uid: "Basket", capture: true });
      assert.deepEqual(reply.split("\n").slice(1, -2), [
        "props:",
        '  title = "Basket"',
        "captured:",
        "  $1 (ref) = 3",
        '  $2 (ref) = [{sku: "tea"}, {sku: "jam"}]',
        "  $3 (computed) = 6",
        '  $4 (reactive) = {city: "Oslo", credentials: {pin: <masked string, 4 chars>}}',
      ]);
      assert.doesNotMatch(reply, /cannot be reached/);
      assert.equal(await page.evaluate("updates"), 1);
      assert.deepEqual(await page.evaluate(fingerprint), before);
      await page.click("button");
      assert.equal(await page.textContent("button"), "4 8");
    });

    await t.step("takes a path", async () => {
      const path = "$2[1].sku";
      assert.match(
        await inspect({ uid: "Basket", capture: true, path }),
        /\n\$2\[1\].sku = "jam"$/,
      );
      assert.match(await app.refused("vue_inspect_component", { uid: "Basket", path }), /capture=/);
    });

    await t.step("names the stores, and masks secrets that have lost their name", async () => {
      await page.evaluate("mountAccount()");
      const reply = await inspect({ uid: "Account", capture: true });
      assert.deepEqual(reply.split("\n").slice(1, -2), [
        "captured:",
        '  $1 (ref) = "<masked>"',
        "  $2_accessToken (computed) = <masked string, 11 chars>",
        "stores: auth",
      ]);
      assert.deepEqual(page.complaints, []);
    });

    /** A step that is the same on every Vue, and is shown as ignored on all but one. */
    const ofOneVue = (name, fn) => t.step({ name, fn, ignore: vue !== "3.5" });

    await ofOneVue("is refused under --read-only", async () => {
      await using reader = await startServer({ port: app.mcp.port, args: ["--read-only"] });
      const before = await page.evaluate("updates");
      const args = { uid: "Basket", capture: true };
      assert.match(await reader.fails("vue_inspect_component", args), /--read-only forbids/);
      assert.doesNotMatch(await reader.ok("vue_inspect_component", { uid: "Basket" }), /capture/);
      assert.equal(await page.evaluate("updates"), before);
    });

    await t.step("counts the refs that it misses when it loads after the app", async () => {
      const late = await app.browser.newPage();
      const client = `http://127.0.0.1:${app.mcp.port}/client.js`;
      await late.route(client, (route) => route.fulfill({ body: "" }), { times: 1 });
      await late.goto(`${app.url}?late`);
      await late.addScriptTag({ url: client });
      const [, tab] = /tab (\w+) \S+late/.exec(await until(() => app.mcp.ok("vue_status"), /late/));
      const reply = await inspect({ uid: "Basket", capture: true, tab });
      assert.match(reply, /\(computed\) = 6/);
      // Only on 3.5 does a late client miss any.
      if (vue === "3.5") assert.match(reply, /cannot be reached: 2\./);
      else assert.match(reply, /\$1 \(ref\) = 3\n {2}\$2 \(ref\) = \[/);
      await late.close();
    });

    await ofOneVue("vue_status tells of a second Vue, with no federation", async () => {
      // Under another address the bundle runs again, with copies of its own.
      await page.evaluate(async () => {
        document.querySelector("#app").id = "first";
        document.body.append(Object.assign(document.createElement("div"), { id: "app" }));
        await import(`${document.querySelector("script[type=module]").src}?again`);
        mountAccount();
      });
      const status = await until(() => app.mcp.ok("vue_status"), /Duplicate/);
      assert.match(status, /Duplicate Vue: 2 copies.*dedupe vue/);
      assert.match(status, /Duplicate Pinia: 2 copies/);
    });
  });
}
