/** The benchmark's app in Chromium: with us, with a peer, or with no tool at all. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { until } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { PROJECT } from "./peers.ts";

/** Starts the app's dev server, with one tool's plugin. */
export function serve(tool, bridgePort = 0) {
  const args = [join(PROJECT, "node_modules/vite/bin/vite.js"), `--port=${freePort()}`];
  return startDevServer({
    args,
    cwd: PROJECT,
    env: { TOOL: tool, BRIDGE_PORT: String(bridgePort) },
  });
}

/** Starts Chromium, our server, and a dev server for each of `tools`. */
export async function openStage(tools, browserArgs = []) {
  await using stack = new AsyncDisposableStack();
  const mcp = stack.use(await startServer({ root: PROJECT }));
  const browser = stack.use(await launchBrowser(true, browserArgs));
  const urls = {};
  for (const tool of tools) urls[tool] = stack.use(await serve(tool, mcp.port)).url;
  let opened = 0;

  /** A tab in a renderer process of its own. */
  async function open(tool, rows = 0) {
    const page = await browser.newPage();
    const url = `${urls[tool]}?n=${++opened}`;
    await page.goto(url);
    await page.waitForSelector("#ref");
    const present = await page.evaluate(() => Symbol.for("vuesonde") in globalThis);
    assert.equal(present, tool === "vuesonde");
    const listed = new RegExp(`tab (\\w+) ${RegExp.escape(url)}\\b`);
    const tab = present && listed.exec(await until(() => mcp.ok("vue_status"), listed))[1];
    const cdp = await page.context().newCDPSession(page);
    await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
    const threadMs = async () => {
      const { metrics } = await cdp.send("Performance.getMetrics");
      return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
    };
    const evaluate = async (expression) => {
      const reply = await cdp.send("Runtime.evaluate", { expression, awaitPromise: true });
      assert(!reply.exceptionDetails, reply.exceptionDetails?.exception.description);
      return reply.result.value;
    };

    /**
     * Runs one of the app's pieces of work, Vue's flush, and what we put off to a timer.
     * @returns The CPU time of the page's main thread, in ms.
     */
    async function work(name, size = 0) {
      const started = await threadMs();
      await evaluate(`(async () => {
        await work.${name}(${size});
        await null;
        await new Promise((resolve) => setTimeout(resolve));
      })()`);
      return await threadMs() - started;
    }

    if (rows) await work("mount", rows);
    return {
      page,
      cdp,
      url,
      work,
      evaluate,
      ask: (name, args = {}) => mcp.ok(name, { tab, ...args }),
      /** The page's JavaScript heap in MB, with no garbage in it. */
      async heap() {
        await cdp.send("HeapProfiler.collectGarbage");
        return (await cdp.send("Runtime.getHeapUsage")).usedSize / 1e6;
      },
      [Symbol.asyncDispose]: () => page.close(),
    };
  }

  const owned = stack.move();
  return { mcp, browser, urls, open, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
