/** Finds the working tree's app: its address, its folder and its sign-in. */
import type { BrowserContextOptions } from "playwright-core";
import { devServerUrl } from "../browser/open.ts";
import { ownTab, ownTabs } from "../browser/own.ts";
import type { OwnTab } from "../browser/tab.ts";
import { Page } from "../mcp/page.ts";
import type { Services, ToolContext } from "../mcp/tool.ts";
import { findApps } from "../setup/project.ts";

/** Where the working tree's app is. */
export interface App {
  /** An address at which it starts. */
  url: string;
  /** Its folder. */
  root: string;
  /** Whether its dev server has started since the last edit. */
  isFresh?: boolean;
  /** The tab that shows it, if one does. */
  tab?: Page;
  /** The same as a tab of our own browser, whose sign-in and size the sides take. */
  own?: OwnTab;
  /** The sign-in, where there is no such tab. */
  storageState?: BrowserContextOptions["storageState"];
}

/** The edit that is to be compared may be reloading the tab, which a large app is slow to do. */
const RELOADING_MS = 10_000;

let last: App | undefined;

/** The app that a tab shows. Our own browser's, or that of the last call, needs no connection. */
export async function findApp(context: ToolContext): Promise<App> {
  const { bridge: { roster }, signal } = context;
  const [own] = ownTabs();
  const open = () => Page.open({ changes: false }, context);
  const page = await open().catch(async () => {
    if (own || last) return undefined;
    await roster.changed(Date.now() + RELOADING_MS, signal);
    return await open();
  });
  if (!page) {
    const url = devServerUrl(own?.page.url() ?? last!.url).href;
    return last = { url, root: last?.root ?? await rootOf(context), own };
  }
  // Its links are read while the comparison goes on.
  page.endWithin(3600_000);
  const root = page.files.base;
  if (!root) throw new Error("vue_diff needs the project's folder. Start the server with --root.");
  const driven = await ownTab(page.tab.id);
  const url = devServerUrl(driven?.page.url() ?? page.tab.url.replace(/[?#].*<masked.*/, "")).href;
  return last = { url, root, tab: page, own: driven };
}

/** The folder of the project's one app. */
export async function rootOf({ config, workspace }: Services): Promise<string> {
  const apps = await findApps(config, workspace);
  if (apps.length < 2) return apps[0]?.folder ?? workspace.base;
  const folders = apps.map(({ folder }) => workspace.shorten(folder)).join(", ");
  throw new Error(`There are several apps here: ${folders}. Name one with --root.`);
}
