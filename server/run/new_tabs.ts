/** Tells of the tabs that a step has opened. */
import { ownTabs } from "../browser/own.ts";
import type { OwnTab } from "../browser/tab.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { isLoopbackHost } from "../../protocol/mod.ts";

const CONNECTING_MS = 10_000;

/**
 * A sentence for each new tab. Later calls stay with the tab of the step.
 * @param asked The addresses at which the page asked for one.
 * @param before The tabs of our own browser before the step. Absent in a person's.
 */
export async function newTabs(
  asked: string[],
  before: OwnTab[] | undefined,
  page: Page,
  { bridge: { roster }, runs }: ToolContext,
): Promise<string[]> {
  const fresh = () => ownTabs().filter((tab) => before && !before.includes(tab));
  if (!asked.length && !fresh().length) return [];
  runs.tab = page.tab.id;
  if (!before) {
    return asked.map((url) =>
      `It asked for a new tab at ${url}, which the browser may block. Calls stay with this tab.`
    );
  }
  const isRemote = (url: string) => {
    const { protocol, hostname } = URL.parse(url) ?? {};
    return protocol?.startsWith("http") && !isLoopbackHost(hostname!);
  };
  const refused = asked.filter(isRemote).map((url) =>
    `It asked for a new tab at ${url}, which is not loaded, since it is off this machine.`
  );
  const local = asked.filter((url) => !isRemote(url));
  if (refused.length && !local.length) return refused;
  const connected = () => roster.tabs.filter(({ id }) => fresh().some((tab) => tab.id === id));
  for (const until = Date.now() + CONNECTING_MS; Date.now() < until;) {
    const tabs = fresh();
    // A tab that has loaded and has no name, such as a picture's, will never connect.
    const loaded = tabs.filter((tab) => tab.hasLoaded);
    await Promise.all(tabs.map((tab) => tab.learnId()));
    const known = connected().length + loaded.filter(({ id }) => !id).length;
    if (known >= Math.max(1, local.length) || (!tabs.length && before[0].news.length)) break;
    await roster.changed(Date.now() + 100, page.signal);
  }
  const opened = connected().map(({ id, url }) =>
    `It opened a new tab at ${url}. Calls stay with this one: pass tab=${id} for that.`
  );
  const unconnected = `It opened a new tab${
    local[0] ? ` at ${local[0]}` : ""
  }, which has not connected.`;
  return [...refused, ...opened.length ? opened : [unconnected]];
}
