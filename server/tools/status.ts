import { dirname, join } from "node:path";
import { z } from "zod";
import type { Workspace } from "../../editor/mod.ts";
import { countFitting, PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import { messageOf } from "../log.ts";
import { isOurs, Page, tabLine } from "../mcp/page.ts";
import { componentLine } from "../mcp/page_tool.ts";
import type { AppSummary, PageStatus } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";
import { defineTool, type ToolContext } from "../mcp/tool.ts";

const MAX_LISTED = 10;

export const status = defineTool({
  name: "vue_status",
  description: "The connected tabs and their apps. With no tab, what to do.",
  effect: "read",
  input: { tab: z.string().optional() },
  limit: PAGE_REPLY_LIMIT,
  async run({ tab }, context) {
    await context.bridge.ready(context.signal);
    const problem = await context.usage?.problem();
    const ours = problem ? [problem] : [];
    let page: Page;
    try {
      page = await Page.open({ tab, changes: false }, context);
    } catch (error) {
      // That there is no tab is an answer to this question, not a failure.
      if (tab) throw error;
      return [messageOf(error), ...ours];
    }
    try {
      const { apps, remotes, copies, notes } = await page.read("status", {});
      const [pinia, router] = await Promise.all(
        ["pinia", "vue-router"].map((name) =>
          installedVersion(name, page.files, context.workspace)
        ),
      );
      return [
        `${tabLine(page.tab)} ${JSON.stringify(page.tab.title)}`,
        ...apps.slice(0, MAX_LISTED).flatMap((app) => appLines(app, page.files, { pinia, router })),
        ...apps.length > MAX_LISTED ? ["… more apps: see vue_component_tree"] : [],
        ...copyLines(copies, remotes.length > 0),
        ...remoteLines(remotes),
        ...notes,
        ...ours,
        ...otherTabs(page, context),
      ];
    } catch (error) {
      throw new Error(
        [tabLine(page.tab), messageOf(error), ...otherTabs(page, context)].join("\n"),
      );
    }
  },
  render: (lines) => lines.join("\n"),
});

function appLines(app: AppSummary, files: PageFiles, versions: Record<string, string>): string[] {
  const { root, container, vue, build, components, stores, libraries, route } = app;
  const kind = vue ? `Vue ${vue}` : "render() root";
  const head = `${componentLine(root, files)} in ${container}`;
  return [
    `${head}: ${kind}, ${build} build, ${components} components`,
    ...stores ? [`  Pinia ${versions.pinia}: ${stores.join(", ") || "no store used yet"}`] : [],
    ...libraries.map(({ library, store }) => `  ${library}: store ${store}`),
    ...route ? [`  vue-router ${versions.router} at ${route}`] : [],
  ];
}

function copyLines({ vue, pinia }: PageStatus["copies"], federated: boolean): string[] {
  const cure = (name: string) =>
    federated
      ? `Share ${name} as a singleton in the host and in every remote.`
      : `Unless that is meant, dedupe ${name} in the bundler.`;
  return [
    vue > 1 && `Duplicate Vue: ${vue} copies are loaded. State made by one does not update ` +
      `components rendered by another. ${cure("vue")}`,
    pinia > 1 && `Duplicate Pinia: ${pinia} copies are loaded, and one does not find the ` +
      `stores of another. ${cure("pinia")}`,
  ].filter((line) => line !== false);
}

/** Failures come first, so that they are never among the remotes left out. */
function remoteLines(remotes: PageStatus["remotes"]): string[] {
  const lines = remotes.toSorted((a, b) => b.failed.length - a.failed.length).map((remote) => {
    const { name, entry, loaded, failed, components, development } = remote;
    const build = development ? "development" : "production";
    const state = [
      loaded.length ? `loaded ${loaded.join(", ")}` : "nothing loaded",
      components && `${components} components, ${build} build`,
    ].filter(Boolean).join("; ");
    return [
      `remote ${name}${entry ? ` ${entry}` : ""}: ${state}`,
      ...failed.slice(0, 2).map(({ id, reason }) => `  failed to load ${id}: ${gist(reason)}`),
      ...failed.length > 2 ? [`  … and ${failed.length - 2} more failed`] : [],
    ].join("\n");
  });
  const shown = lines.slice(0, countFitting(lines, PAGE_REPLY_LIMIT / 2));
  if (shown.length < lines.length) shown.push(`… and ${lines.length - shown.length} more remotes`);
  if (remotes.some(({ components, development }) => components && !development)) {
    shown.push(
      "A production remote has no file or variable names, and no retry finds them: serve it " +
        "locally. Its props and stores can be read, and vue_inspect_component has capture.",
    );
  }
  return shown;
}

/** A runtime error without the arguments and the link that Module Federation adds to it. */
function gist(reason: string): string {
  const [first, ...rest] = reason.replace(/\[ Federation Runtime \]:? ?/g, "").split(/\\n|\n/);
  const original = rest[rest.findIndex((line) => line.startsWith("Original Error")) + 1];
  const cause = /Original Error/.test(reason) ? ` (${original.trim()})` : "";
  return (first + cause).slice(0, 200);
}

/** Pinia and the router carry no version in the page, so it is read from the project's packages. */
async function installedVersion(
  name: string,
  { base }: PageFiles,
  workspace: Workspace,
): Promise<string> {
  for (
    let folder = base;
    folder;
    folder = dirname(folder) === folder ? undefined : dirname(folder)
  ) {
    const manifest = join(folder, "node_modules", name, "package.json");
    if (!workspace.exists(manifest)) continue;
    const text = await workspace.readText(manifest).catch(() => "");
    const version = /"version":\s*"([\w.+-]+)"/.exec(text)?.[1];
    if (version) return version;
  }
  return "(version unknown)";
}

function otherTabs(page: Page, context: ToolContext): string[] {
  const { tabs, refusals } = context.bridge.roster;
  const others = tabs.filter(({ id, awayUntil }) => id !== page.tab.id && !awayUntil);
  const lines = others.slice(0, MAX_LISTED).map((tab) =>
    `also ${tabLine(tab)}${tab.framed ? " (iframe)" : ""}` +
    (isOurs(tab, context) === false ? " (another project)" : "")
  );
  if (others.length > MAX_LISTED) lines.push(`… and ${others.length - MAX_LISTED} more tabs`);
  return [...lines, ...refusals];
}
