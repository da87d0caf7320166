/** Brings our own browser to a page of this project's dev server. */
import type { BrowserContextOptions } from "playwright-core";
import { isLoopbackHost } from "../../protocol/mod.ts";
import { isOurs, Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { plainMessage } from "./errors.ts";
import { closeBrowser, keptTab, newSession, ownTabs } from "./own.ts";
import { Profiler } from "./profiler.ts";
import type { OwnTab } from "./tab.ts";

/** A dev server that has just started may take this long to serve its first page. */
const LOADING_MS = 40_000;
/** The client is the first script of a page, so it has long connected when the page has loaded. */
const CONNECTING_MS = 5000;

/** Throws what is missing, unless this server may start a browser. */
export function checkBrowserAllowed({ config }: ToolContext, caller: string): void {
  if (!config.allowBrowser) {
    throw new Error(
      `${caller} needs the server's flag --allow-browser. Ask the user to add it, as ` +
        "`vuesonde init CLIENT --write --allow-browser` does, or to open the app in a browser.",
    );
  }
  if (Deno.permissions.querySync({ name: "run" }).state !== "granted") {
    throw new Error(`${caller} needs Deno's --allow-run, which \`init --allow-browser\` writes.`);
  }
}

/** A URL that our browser may open. A path is taken to be of the app that it shows. */
export function devServerUrl(given: string): URL {
  const url = URL.parse(given, given.startsWith("/") ? ownTabs()[0]?.page.url() : undefined);
  if (url && /^https?:$/.test(url.protocol) && isLoopbackHost(url.hostname)) return url;
  throw new Error(
    "url must be this project's dev server on loopback, as http://localhost:5173/ is.",
  );
}

/**
 * Loads `url`, and gives the name of its tab once that has connected.
 * @param fresh The options of a new session. Without them, an open one is kept, with its sign-in.
 */
export async function visit(
  url: URL,
  context: ToolContext,
  fresh?: BrowserContextOptions,
): Promise<string> {
  const { bridge, config, signal, runs } = context;
  const until = Date.now() + LOADING_MS;
  await bridge.ready(signal);
  const tab = (fresh ? undefined : await keptTab()) ??
    await newSession({ viewport: { width: 1280, height: 800 }, ...fresh }, config.browser);
  const before = bridge.roster.tabs.find(({ id }) => id === tab.id)?.load;
  if (config.coverage) await (tab.profiler ??= new Profiler(await tab.devtools())).prepare();
  await navigate(tab, url, until);
  const id = await connected(tab, before, until, context);
  await checkProject(id, context);
  return runs.tab = id;
}

/** Without a plugin, a page shows its project only once its app has mounted: ask again then. */
export async function checkProject(id: string, context: ToolContext): Promise<void> {
  const { tab } = await Page.open({ tab: id, changes: false }, context);
  if (isOurs(tab, context) !== false) return;
  await closeBrowser();
  throw new Error("That dev server serves another project, so the browser was closed. See --root.");
}

async function navigate({ page }: OwnTab, url: URL, until: number): Promise<void> {
  const options = () =>
    ({ waitUntil: "commit", timeout: Math.max(1, until - Date.now()) }) as const;
  try {
    // A URL that differs only in its hash loads nothing, and has no response.
    await page.goto(url.href, options()) ?? await page.reload(options());
  } catch (error) {
    const message = plainMessage(error);
    const [code] = /ERR_\w+/.exec(message) ?? [];
    const advice = /ABORTED|Download/.test(message)
      ? "It leads off this machine, or is not a page."
      : /Timeout/.test(message)
      ? "The dev server has not answered yet. Call again."
      : "Is the dev server running there?";
    throw new Error(
      `${url.origin}${url.pathname} did not load${code ? ` (${code})` : ""}. ${advice}`,
    );
  }
}

/** @param before The page load that the tab showed earlier, which the bridge may still list. */
async function connected(
  tab: OwnTab,
  before: string | undefined,
  until: number,
  { bridge: { roster }, config, signal }: ToolContext,
): Promise<string> {
  let loadedAt = Infinity;
  tab.page.waitForLoadState("load", { timeout: 0 }).then(() => loadedAt = Date.now(), () => {});
  while (Date.now() < Math.min(until, loadedAt + CONNECTING_MS)) {
    if (tab.fate) throw new Error(`The tab ${tab.fate} while it loaded. Call vue_open again.`);
    const id = await tab.learnId();
    const isNew = roster.tabs.some((it) => it.id === id && it.load !== before && !it.awayUntil);
    if (id && isNew) return id;
    await roster.changed(Date.now() + 250, signal);
  }
  if (loadedAt === Infinity) {
    throw new Error("The page is still loading, as a dev server's first may. Call again.");
  }
  await closeBrowser();
  throw new Error(
    [
      "The page loaded and did not connect, so the browser was closed. It needs the vuesonde " +
      `plugin, on port ${config.bridgePort}: \`vuesonde doctor\` checks that.`,
      ...roster.refusals,
    ].join("\n"),
  );
}
