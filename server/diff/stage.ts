/** What a comparison needs before its first page: a browser with the sign-in, and the two versions. */
import { join, relative } from "node:path";
import type { Workspace } from "../../editor/mod.ts";
import type { Result } from "../../protocol/mod.ts";
import { launch } from "../browser/launch.ts";
import { ownReplies, ownStorageState } from "../browser/own.ts";
import type { OwnTab } from "../browser/tab.ts";
import { type Page, RELOADING_MS } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import type { App } from "./app.ts";
import { Defines } from "./baked.ts";
import type { Base } from "./base.ts";
import type { Changes } from "./changes.ts";
import { textAt } from "./git.ts";
import type { Stage } from "./side.ts";
import { Traffic } from "./traffic.ts";

/** Starts a browser of its own, so that the agent's can be closed and opened meanwhile. */
export async function setStage(
  { url, root, tab, own, storageState: given }: App,
  changes: Changes,
  allowed: string[],
  { config }: ToolContext,
): Promise<Stage> {
  const [storageState, stored] = own ? await signInOf(own) : [given];
  const { mocks = [] } = tab ? await settingOf(tab) : {};
  return {
    browser: await launch(config.browser),
    origin: new URL(url).origin,
    root,
    options: {
      storageState,
      viewport: own?.page.viewportSize() ?? { width: 1280, height: 800 },
      colorScheme: own?.emulated.get("colorScheme") === "dark" ? "dark" : "light",
    },
    sessionStorage: stored ?? [],
    mocks,
    defines: new Defines(changes),
    traffic: new Traffic(allowed, own && ownReplies()),
  };
}

/** A tab that is slow to come back from a reload counts as closed meanwhile. */
function settingOf(tab: Page): Promise<Result<"setting">> {
  return tab.read("setting", {}).catch(async (error) => {
    if (!await tab.nextLoad(RELOADING_MS)) throw error;
    return await tab.read("setting", {});
  });
}

/** The edit that is to be compared may be reloading the tab just now. */
async function signInOf({ page }: OwnTab) {
  const read = () =>
    Promise.all([
      ownStorageState(),
      page.evaluate<[string, string][]>("Object.entries(sessionStorage)"),
    ]);
  return await read().catch(() => page.waitForLoadState("domcontentloaded").then(read));
}

/** A context in which the base's files have their names in the working tree, and the commit's text. */
export function contextOfBase(
  base: Base,
  root: string,
  commit: string,
  context: ToolContext,
): ToolContext {
  const { config, workspace } = context;
  const files: Pick<Workspace, "resolve" | "readText"> = {
    resolve: (path, access) => workspace.resolve(path, access),
    async readText(path) {
      const name = relative(root, workspace.resolve(path, "read")).replaceAll("\\", "/");
      return await textAt(root, commit, name) ?? await workspace.readText(join(root, name));
    },
  };
  const pathMap = [{ from: base.folder, to: root }, ...config.pathMap];
  return { ...context, config: { ...config, pathMap }, workspace: files as Workspace };
}
