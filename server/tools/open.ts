import { z } from "zod";
import { isLoopbackHost } from "../../protocol/mod.ts";
import { isOurs, Page, tabLine } from "../mcp/page.ts";
import { PAGE_REPLY_LIMIT } from "../mcp/page_tool.ts";
import { defineTool, type ToolContext } from "../mcp/tool.ts";
import { reportLines } from "../run/report.ts";
import { Runner } from "../run/runner.ts";

/** The client is the first script of a page, so it connects long before the app has loaded. */
const CONNECTING_MS = 10_000;

export const open = defineTool({
  name: "vue_open",
  description: "Opens the dev server's url in a new headless browser, when no tab is connected. " +
    "Needs --allow-browser.",
  effect: "page",
  limit: PAGE_REPLY_LIMIT,
  input: {
    url: z.string(),
    viewport: z.string().regex(/^[1-9]\d{1,3}x[1-9]\d{1,3}$/, "expected WIDTHxHEIGHT").optional()
      .describe("390x844"),
    storage_state: z.string().optional().describe("A Playwright storage-state file"),
  },
  async run({ url: given, viewport = "1280x800", storage_state }, context) {
    const { config, workspace, bridge, signal, runs } = context;
    if (!config.allowBrowser) {
      throw new Error(
        "vue_open needs the server's flag --allow-browser. Ask the user to add it, as " +
          "`vuesonde init CLIENT --write --allow-browser` does, or to open the app in a browser.",
      );
    }
    if (Deno.permissions.querySync({ name: "run" }).state !== "granted") {
      throw new Error("vue_open needs Deno's --allow-run, which `init --allow-browser` writes.");
    }
    const url = URL.parse(given);
    if (!url || !/^https?:$/.test(url.protocol) || !isLoopbackHost(url.hostname)) {
      throw new Error(
        "url must be this project's dev server on loopback, as http://localhost:5173/ is.",
      );
    }
    const { parseStorageState } = await import("../browser/storage_state.ts");
    const state = storage_state
      ? parseStorageState(await workspace.readCredentials(storage_state))
      : {};
    const [width, height] = viewport.split("x").map(Number);
    await bridge.ready(signal);
    const { openBrowser } = await import("../browser/open.ts");
    const { browser, tab } = await openBrowser({
      url,
      viewport: { width, height },
      state,
      program: config.browser,
    });
    try {
      const page = await pageOf(tab, context);
      page.endWithin(35_000);
      const outcome = await new Runner(page, context, 0).arrive(`Opened, at ${viewport}.`);
      checkProject(await Page.open({ tab, changes: false }, context), context);
      runs.tab = tab;
      const unused = state.origins?.length && !state.origins.some((it) => it.origin === url.origin);
      return [
        tabLine(page.tab),
        ...reportLines([outcome], [], page.files),
        ...unused ? [`storage_state has no local storage for ${url.origin}, so none was set.`] : [],
        ...browser.sandboxed ? [] : ["Chromium has no sandbox on this machine, and runs without."],
        "Calls now go to this tab. vue_page shows it.",
      ];
    } catch (error) {
      await browser.close();
      throw error;
    }
  },
  render: (lines) => lines.join("\n"),
});

async function pageOf(tab: string, context: ToolContext): Promise<Page> {
  const { bridge: { roster }, config, signal } = context;
  for (const until = Date.now() + CONNECTING_MS; !roster.tabs.some(({ id }) => id === tab);) {
    if (Date.now() > until) {
      throw new Error(
        [
          "The page loaded and did not connect, so the browser was closed. It needs the vuesonde " +
          `plugin, on port ${config.bridgePort}: \`vuesonde doctor\` checks that.`,
          ...roster.refusals,
        ].join("\n"),
      );
    }
    await roster.changed(until, signal);
  }
  return checkProject(await Page.open({ tab, changes: false }, context), context);
}

/** Without a plugin, a page shows its project only once its app has mounted. */
function checkProject(page: Page, context: ToolContext): Page {
  if (isOurs(page.tab, context) !== false) return page;
  throw new Error("That dev server serves another project, so the browser was closed. See --root.");
}
