import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { ensureShell } from "../../scripts/toolchain.ts";
import { FIXTURES, servePage } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";

const step = (action, selector, value, what) => ({ action, selector, value, what });
const PASSWORD = "Xk29-fjq0-Lm";

/** Each run, with the fix that it proves and the bug that was there. */
const RUNS = {
  total: {
    mock: { url: "/src/", method: "post", status: 200, delay: 600_000 },
    steps: [
      step("click", "text=Order"),
      step("expect", "#order", "true", "disabled"),
      step("dblclick", 'text=Add "one" `${1}` it\'s \\'),
      step("goto", undefined, "/cart"),
      step("expect", "output", "Total 15"),
    ],
    fix: ["count * 5", "count + 5"],
  },
  remove: {
    steps: [
      { ...step("click", "li:has-text('Jam') >> role=button[name=Remove]"), dialog: "accept" },
      step("expect", "li", "1", "count"),
      step("expect", "text=Jam", "hidden", "visibility"),
    ],
    fix: ["each !== item", "each === item"],
  },
  phone: {
    steps: [
      step("resize", undefined, "390x844"),
      step("emulate", undefined, "dark"),
      step("upload", "[type=file]", "index.html"),
      step("expect", "i", "index", "contains"),
      step("expect", "ul", "white", "style.color"),
      step("expect", "nav", "hidden", "visibility"),
    ],
    fix: ["max-width: 500px", "max-width: 300px"],
  },
  signin: {
    steps: [
      step("check", "text=I agree"),
      step("type", "label=Password", PASSWORD),
      step("press", undefined, "enter"),
      step("expect", "body", "/done", "url"),
      step("expect", "#user", "Ada"),
      step("save_session", undefined, "session.json"),
    ],
    fix: ["length > 8", "length > 80"],
  },
  order: {
    mock: { url: "/src/", method: "post", status: 500 },
    steps: [
      step("expect", "#user", "Ada"),
      step("click", "text=Order"),
      step("wait", "role=alert"),
    ],
    fix: ['reply.ok ? "sent"', 'reply ? "sent"'],
  },
};

Deno.test("runs that are saved as Playwright tests", async (t) => {
  const port = freePort();
  await using dev = await servePage("saved", { port });
  await using plain = await servePage("saved", { port, inject: "none" });
  const browser = await ensureShell();
  await using mcp = await startServer({
    root: dev.root,
    port,
    args: ["--allow-browser", "--allow-tests"],
    env: { VUESONDE_BROWSER: browser, E2E_SECRET_1: PASSWORD },
  });
  const read = (name) => readFileSync(`${dev.root}/e2e/${name}.spec.ts`, "utf8");
  mkdirSync(`${dev.root}/node_modules`, { recursive: true });
  symlinkSync(
    `${FIXTURES}/playwright/node_modules/@playwright`,
    `${dev.root}/node_modules/@playwright`,
  );
  const configure = (timeout) => {
    const use = { baseURL: plain.url, launchOptions: { executablePath: browser } };
    const config = { workers: 1, outputDir: "results", expect: { timeout }, use };
    writeFileSync(`${dev.root}/playwright.config.mjs`, `export default ${JSON.stringify(config)};`);
  };
  const runTests = async (args) =>
    JSON.parse((await mcp.call("run_tests", { timeout: 300, ...args }, { timeout: 300_000 })).text);

  await t.step("hold no secret and nothing of ours", async () => {
    await mcp.ok("vue_open", { url: dev.url });
    for (const [name, { steps, mock }] of Object.entries(RUNS)) {
      if (mock) await mcp.ok("vue_mock_request", mock);
      const reply = await mcp.ok("vue_run", { url: dev.url, steps, save: `e2e/${name}.spec.ts` });
      assert.match(reply, new RegExp(`^Saved as e2e/${name}\\.spec\\.ts`, "m"));
      assert.equal(/set E2E_SECRET_1 to run it/.test(reply), name === "signin");
      assert.doesNotMatch(read(name), new RegExp(`vuesonde|${PASSWORD}`));
    }
  });

  await t.step("pass in the app without our plugin", async () => {
    configure(20_000);
    const session = readFileSync(`${dev.root}/session.json`, "utf8");
    const [from, to] = [dev, plain].map(({ url }) => new URL(url).origin);
    writeFileSync(`${dev.root}/session.json`, session.replace(from, to));
    const { status, stdout } = await runTests({ test_path: "e2e" });
    assert.match(`${status} ${stdout}`, /^success [^]* 5 passed/);
  });

  await t.step("fail when the fix is taken back", async () => {
    const file = `${plain.root}/src/App.vue`;
    // The runs share no line, so that each has only its own bug to fail by.
    const bugs = Object.values(RUNS).reduce(
      (text, { fix }) => text.replace(...fix),
      readFileSync(file, "utf8"),
    );
    writeFileSync(file, bugs);
    configure(1000);
    // Playwright starts a new browser after each failure.
    const [test_path, count] = Deno.env.has("WIDE") ? ["e2e", 5] : ["e2e/total.spec.ts", 1];
    const { status, stdout } = await runTests({ test_path });
    assert.match(`${status} ${stdout}`, new RegExp(`^failure [^]* ${count} failed`));
    assert.match(stdout, /Received: +"Total 8"/);
  });

  await t.step("replace only what save wrote, and only after a run that passed", async () => {
    const save = "e2e/order.spec.ts";
    await mcp.ok("vue_restore");
    const [handle] = /@\d+/.exec(await mcp.ok("vue_page", { selector: "#order" }));
    await mcp.ok("vue_run", { steps: [step("hover", handle)], save });
    assert.match(read("order"), /getByRole\('button', \{ name: 'Order' \}\)\.hover\(\)/);
    writeFileSync(`${dev.root}/${save}`, "// Mine.");
    assert.match(await mcp.fails("vue_run", { save }), /exists, so nothing was done/);
    assert.equal(read("order"), "// Mine.");
    assert.match(await mcp.fails("vue_run", { save: "../x.spec.ts" }), /outside/);
    assert.match(await mcp.fails("vue_run", { save: "vite.config.js" }), /such as e2e/);
    const steps = [step("evaluate", undefined, "nothing.here")];
    assert.match(await mcp.fails("vue_run", { steps, save: "x.spec.js" }), /Nothing was saved/);
    assert(!existsSync(`${dev.root}/x.spec.js`));
  });
});
