import assert from "node:assert/strict";
import { ensureFirefox } from "../../scripts/toolchain.ts";
import { body, scratchFolder, servePage, until } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";

/** Firefox needs no driver, since our own tools act in the page. With no DNS it reaches only loopback. */
async function openFirefox(url) {
  const profile = scratchFolder();
  Deno.writeTextFileSync(`${profile.path}/user.js`, 'user_pref("network.dns.disabled", true);');
  const child = new Deno.Command(await ensureFirefox(), {
    args: ["--headless", "--no-remote", "--profile", profile.path, url],
    env: { HOME: profile.path },
    stdout: "null",
    stderr: "null",
  }).spawn();
  return {
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.status;
      await Deno.remove(profile.path, { recursive: true }).catch(() => {});
    },
  };
}

Deno.test("in Firefox, whose stacks are written differently, lines and actions are as in Chromium", async () => {
  const port = freePort();
  await using dev = await servePage("history", { port });
  await using mcp = await startServer({ root: dev.root, port });
  await using _firefox = await openFirefox(dev.url);
  await until(() => mcp.ok("vue_status"), /components/, 120);
  const ask = async (tool, args) => body(await mcp.ok(tool, args));

  const clicked = await ask("vue_interact", { selector: "#upgrade", action: "click" });
  assert.match(clicked, /action auth.upgrade\("pro"\) returned "done".* src\/App.vue:36$/m);
  assert.match(
    clicked,
    /auth.user.plan: "free" -> "pro" in auth.upgrade\(\).* src\/stores.ts:17$/m,
  );
  assert.match(
    await ask("vue_timeline"),
    /"none" -> "free" in auth.boot\(\).* src\/stores.ts:13$/m,
  );
  assert.match(
    await ask("vue_navigate", { to: "/account/7" }),
    /Missing required prop: "label" in Badge.* src\/Account.vue:21$/m,
  );
  await ask("vue_interact", { selector: "#query", action: "fill", value: "tea" });
  assert.match(
    await mcp.fails("vue_interact", { selector: "#query", action: "press", value: "Home" }),
    /cannot move the caret in input#query/,
  );
  assert.match(
    await ask("vue_explain", { selector: "#echo", what: "text" }),
    /loud = "TEA".* src\/App.vue:13\n.*query = "tea".* src\/App.vue:9/,
  );
});
