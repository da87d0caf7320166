/** Acting and looking in our own browser, beside Playwright in the same Chromium. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { chromium } from "playwright-core";
import { ensureBrowser } from "../../scripts/toolchain.ts";
import { project } from "../support/editor.ts";
import { startServer } from "../support/mcp.ts";
import { compare, interleave, timed } from "./measure.ts";
import { PROJECT, startPlaywrightMcp } from "./peers.ts";
import { serve } from "./stage.ts";

const STEPS = [["Ada", "M", 201], ["Grace", "L", 202]].flatMap(([name, size, total]) => [
  ["fill", "#name", name],
  ["select", "#size", size],
  ["check", "#gift"],
  ["click", "#save"],
  ["expect", "#status", `Saved ${name}`],
  ["fill", "#search", name],
  ["expect", "#found", "1 found"],
  ["click", "#clear"],
  ["expect", "#found", `${total} found`],
  ["hover", "#save"],
]).map(([action, selector, value]) => ({ action, selector, value }));

const AS_SCRIPT = {
  fill: (element, value) => element.fill(value),
  select: (element, label) => element.selectOption({ label }),
  check: (element) => element.check(),
  click: (element) => element.click(),
  hover: (element) => element.hover(),
  expect: (element, text) => element.filter({ hasText: new RegExp(`^${text}$`) }).waitFor(),
};

const AS_CALL = {
  fill: (target, text) => ["browser_type", { target, text }],
  select: (target, value) => ["browser_select_option", { target, values: [value] }],
  check: (target) => ["browser_click", { target }],
  click: (target) => ["browser_click", { target }],
  hover: (target) => ["browser_hover", { target }],
  expect: (_, text) => ["browser_wait_for", { text }],
};

/** Our server with its browser, and a plain tab on a dev server that has no plugin. */
async function openSides() {
  await using stack = new AsyncDisposableStack();
  const program = await ensureBrowser();
  const env = { VUESONDE_BROWSER: program };
  const mcp = stack.use(
    await startServer({ root: PROJECT, args: ["--allow-browser"], env }),
  );
  const ours = `${stack.use(await serve("vuesonde", mcp.port)).url}flow.html`;
  const plain = `${stack.use(await serve("none")).url}flow.html`;
  const browser = stack.use(await chromium.launch({ executablePath: program }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const owned = stack.move();
  return { mcp, page, ours, plain, program, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** The steps in one call, from a page that has loaded. */
function running({ mcp, ours: url }) {
  return async () => {
    await mcp.ok("vue_run", { url });
    return await timed(
      () => mcp.ok("vue_run", { steps: STEPS }),
      (reply) => assert.match(reply, /Done: 20 of 20/),
    );
  };
}

export async function* flow() {
  await using sides = await openSides();
  const { page, plain } = sides;
  const script = async () => {
    for (const { action, selector, value } of STEPS) {
      await AS_SCRIPT[action](page.locator(selector), value);
    }
  };
  const samples = await interleave({ rounds: 7, warmUp: 1 }, running(sides), async () => {
    await page.goto(plain);
    await page.waitForSelector("#save");
    // Its last expectation is its check.
    return await timed(script, () => {});
  });
  yield compare("A flow of 20 steps", samples, { beside: "a Playwright script", atMost: 1.2 });
}

export async function* coverage() {
  await using sides = await openSides();
  const { mcp: counted, ours: url } = sides;
  await using bare = await startServer({
    root: PROJECT,
    port: counted.port,
    args: ["--allow-browser", "--no-coverage"],
    env: { VUESONDE_BROWSER: sides.program },
  });
  const whole = (mcp) => () =>
    timed(
      () => mcp.ok("vue_run", { url, steps: STEPS }),
      (reply) => assert.match(reply, /20 of 20/),
    );
  const samples = await interleave({ rounds: 7, warmUp: 1 }, whole(counted), whole(bare));
  yield compare("A load and 20 steps, with coverage and the profiler", samples, {
    beside: "`--no-coverage`",
    atMost: 1.15,
  });
}

export async function* calls() {
  await using sides = await openSides();
  using output = project();
  await using peer = await startPlaywrightMcp(sides.program, output.root);
  const stepByStep = async () => {
    let reply;
    for (const { action, selector, value } of STEPS) {
      reply = await peer.ok(...AS_CALL[action](selector, value));
    }
    return reply;
  };
  const samples = await interleave({ rounds: 3 }, running(sides), async () => {
    await peer.ok("browser_navigate", { url: sides.plain });
    return await timed(stepByStep, (reply) => assert.match(reply, /#save.*hover\(\)/));
  });
  yield compare("A flow of 20 steps", samples, { beside: "Playwright MCP's calls", faster: 1 });
}

export async function* screenshot() {
  await using sides = await openSides();
  const { mcp, page } = sides;
  await mcp.ok("vue_open", { url: sides.ours });
  await page.goto(sides.plain);
  await page.waitForSelector("#save");
  const assertWhole = (png) => assert.equal(png.readUInt32BE(16), 1280);
  const samples = await interleave(
    { rounds: 25, warmUp: 3 },
    () =>
      timed(() => mcp.call("vue_screenshot"), ({ text, image }) => {
        assert.doesNotMatch(text, /Drawn|not checked/);
        assertWhole(Buffer.from(image.data, "base64"));
      }),
    () => timed(() => page.screenshot(), assertWhole),
  );
  yield compare("A screenshot with its findings", samples, {
    beside: "Playwright's bare one",
    atMost: 1.5,
  });
}
