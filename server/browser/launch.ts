/** Starts the headless browser that is installed, and keeps its tabs on this machine. */
import { delimiter, join } from "node:path";
import type { Browser, LaunchOptions } from "playwright-core";
import { isLoopbackHost } from "../../protocol/mod.ts";
import { plainMessage } from "./errors.ts";
import { exists, loadPlaywright } from "./playwright.ts";

const OPTIONS: LaunchOptions = {
  // The server ends itself, and the browser ends when its pipe closes.
  handleSIGINT: false,
  handleSIGTERM: false,
  handleSIGHUP: false,
  timeout: 25_000,
  // A dev server's own certificate is taken, and no other host's.
  args: ["--allow-insecure-localhost"],
};

const NOT_INSTALLED = /is not found|doesn't exist|is not supported on/;

const unsandboxed = new WeakSet<Browser>();

/** Starts `program`, or else the first Chrome, Chromium or Edge that is installed. */
export async function launch(program?: string): Promise<Browser> {
  for (const which of program ? [{ executablePath: program }] : candidates()) {
    try {
      return await confine(await start(which));
    } catch (error) {
      if (NOT_INSTALLED.test(String(error))) continue;
      throw new Error(`${program ?? "The browser"} did not start: ${plainMessage(error)}`);
    }
  }
  throw new Error(
    program
      ? `VUESONDE_BROWSER, ${program}, was not found. Set it to the path of a Chrome, Chromium or Edge.`
      : "No Chrome, Chromium or Edge is installed. `npx playwright-core install chrome` installs one.",
  );
}

/** Whether a browser has Chromium's own sandbox. It has none as root, or in most containers. */
export function isSandboxed(browser: Browser): boolean {
  return !unsandboxed.has(browser);
}

/** Playwright knows where Chrome and Edge are installed, but not where Linux keeps Chromium. */
function candidates(): LaunchOptions[] {
  const onPath = (Deno.env.get("PATH") ?? "").split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .filter(exists).map((executablePath) => ({ executablePath }));
  return [...onPath.slice(0, 1), { channel: "chrome" }, { channel: "msedge" }, {}];
}

async function start(which: LaunchOptions): Promise<Browser> {
  const { chromium } = await loadPlaywright();
  try {
    return await chromium.launch({ ...OPTIONS, ...which, chromiumSandbox: true });
  } catch (error) {
    if (!/sandboxing failed|No usable sandbox|without --no-sandbox/i.test(String(error))) {
      throw error;
    }
    const browser = await chromium.launch({ ...OPTIONS, ...which });
    unsandboxed.add(browser);
    return browser;
  }
}

/** Playwright's own routing would hold up every module of the app, and turn the cache off. */
async function confine(browser: Browser): Promise<Browser> {
  const session = await browser.newBrowserCDPSession();
  const isTab = (targetId: string) =>
    session.send("Target.getTargetInfo", { targetId })
      .then(({ targetInfo }) => targetInfo.type === "page", () => false);
  session.on("Fetch.requestPaused", async ({ requestId, frameId, request }) => {
    const leaves = !isLoopbackHost(new URL(request.url).hostname) && await isTab(frameId);
    const answer = leaves
      ? session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
      : session.send("Fetch.continueRequest", { requestId });
    await answer.catch(() => {}); // The tab has closed meanwhile.
  });
  await session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });
  return browser;
}
