/** The app must not be able to tell that we are there: the same page, with us and without. */
import assert from "node:assert/strict";
import { serveApi } from "../support/api.ts";
import { openApp, openTab, servePage, until } from "../support/app.ts";

const probe = (page, name) => page.evaluate((name) => probes[name](), name);

Deno.test("a page behaves the same with vuesonde and without", async (t) => {
  using api = serveApi();
  const path = `?api=${api.url}`;
  await using app = await openApp("unchanged", { path });
  await using bare = await servePage("unchanged", { port: 1, inject: "none" });
  const without = await openTab(app.browser, bare.url + path);

  await t.step("every patch stands", async () => {
    assert.doesNotMatch(await app.ask("vue_status"), /wrapped|frozen|network option/);
  });

  for (const name of await without.evaluate(() => Object.keys(probes))) {
    if (name === "start") continue;
    await t.step(name, async () => {
      const expected = await probe(without, name);
      assert.notEqual(expected, undefined);
      assert.deepEqual(await probe(app.page, name), expected);
    });
  }

  await t.step("the console has the same lines", () => {
    assert(without.complaints.includes("the app's own %s warning"));
    const lines = ({ complaints }) => complaints.map((line) => line.replace(/:\d+/g, "")).sort();
    assert.deepEqual(lines(app.page), lines(without));
  });

  await t.step("all the while it was recorded, also under another's patch", async () => {
    const requests = await app.ask("vue_timeline", { kind: "request" });
    assert.match(requests, /GET \S+\/tags -> 200 .*\["a"\]/);
    assert.match(requests, /failed \(timed out\)/);
    // A body that the app has not read is not read by us.
    assert.match(await app.ask("vue_timeline", { filter: "/broken" }), /-> 500 in \d+ ms {2}src/);
    assert.match(await app.ask("vue_timeline", { kind: "error" }), /Error: in a root/);
    assert.match(await app.ask("vue_status"), /Other code has wrapped or replaced fetch\./);
  });

  await t.step("DevTools is told to pass over our frames", async () => {
    const session = await app.page.context().newCDPSession(app.page);
    const ours = new Promise((resolve) =>
      session.on("Debugger.scriptParsed", ({ url, sourceMapURL }) => {
        if (url === "vuesonde-client.js") resolve(sourceMapURL);
      })
    );
    await session.send("Debugger.enable");
    const { sources, ignoreList } = await (await fetch(await ours)).json();
    assert.deepEqual(ignoreList.map((index) => sources[index]), ["vuesonde-client.js"]);
    await session.detach();
  });

  await t.step("a tool that subscribes to the hook hears Vue", async () => {
    const heard = await app.page.evaluate(() => {
      const hook = globalThis.__VUE_DEVTOOLS_GLOBAL_HOOK__;
      const heard = [];
      const dropped = () => heard.push("off");
      hook.on("app:init", () => heard.push("on"));
      hook.once("app:init", () => heard.push("once"));
      hook.on("app:init", dropped);
      hook.off("app:init", dropped);
      probes.handlers();
      probes.handlers();
      return [heard, hook.cleanupBuffer({})];
    });
    assert.deepEqual(heard, [["on", "once", "on"], false]);
  });

  await t.step("with Object.prototype frozen the app runs, and vue_status says so", async () => {
    await app.page.goto(`${app.url}?frozen`);
    await without.goto(`${bare.url}?frozen`);
    assert.deepEqual(await probe(app.page, "rendering"), await probe(without, "rendering"));
    await until(() => app.mcp.ok("vue_status"), /Object.prototype is frozen/);
    assert.match(await app.ask("vue_timeline", { kind: "write" }), /round: 0 -> 1/);
  });

  await t.step("network: false leaves fetch, XHR and storage as they are", async () => {
    await using off = await servePage("unchanged", {
      port: app.mcp.port,
      options: { network: false },
    });
    await app.page.goto(off.url + path);
    const sources = await app.page.evaluate(() =>
      [fetch, XMLHttpRequest, localStorage.getItem, JSON.parse].map(String)
    );
    // A proxy's text has no name.
    assert(sources.every((source) => /^function \w+\(/.test(source)), sources.join());
    await probe(app.page, "fetchReplies");
    const listed = new RegExp(`tab (\\w+) ${RegExp.escape(off.url)}`);
    const [, tab] = listed.exec(await until(() => app.mcp.ok("vue_status"), listed));
    const reply = await app.mcp.ok("vue_timeline", { tab, kind: "request" });
    assert.match(reply, /^Nothing recorded[^]*the network option is false/m);
  });
});
