import { dirname, join } from "node:path";
import { z } from "zod";
import type { Workspace } from "../../editor/mod.ts";
import { messageOf } from "../log.ts";
import { isOurs, Page, tabLine } from "../page.ts";
import { componentLine, PAGE_REPLY_LIMIT } from "../page_tool.ts";
import type { AppSummary } from "../protocol.ts";
import type { PageFiles } from "../source/files.ts";
import { defineTool, type ToolContext } from "../tool.ts";

const MAX_LISTED = 10;

export const status = defineTool({
  name: "vue_status",
  description: "Connected tabs; their apps, versions and remotes; what cannot be read. " +
    "With no tab, what to do.",
  effect: "read",
  input: { tab: z.string().optional() },
  limit: PAGE_REPLY_LIMIT,
  async run({ tab }, context) {
    await context.bridge.ready(context.signal);
    let page: Page;
    try {
      page = await Page.open({ tab, changes: false }, context);
    } catch (error) {
      // That there is no tab is an answer to this question, not a failure.
      if (tab) throw error;
      return [messageOf(error)];
    }
    try {
      const { apps, notes } = await page.read("status", {});
      const [pinia, router] = await Promise.all(
        ["pinia", "vue-router"].map((name) =>
          installedVersion(name, page.files, context.workspace)
        ),
      );
      return [
        `${tabLine(page.tab)} ${JSON.stringify(page.tab.title)}`,
        ...apps.slice(0, MAX_LISTED).flatMap((app) => appLines(app, page.files, { pinia, router })),
        ...apps.length > MAX_LISTED ? ["… more apps: see vue_component_tree"] : [],
        ...notes,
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
  const { root, container, vue, build, components, stores, route } = app;
  const kind = vue ? `Vue ${vue}` : "render() root";
  const head = `${componentLine(root, files)} in ${container}`;
  return [
    `${head}: ${kind}, ${build} build, ${components} components`,
    ...stores ? [`  Pinia ${versions.pinia}: ${stores.join(", ") || "no store used yet"}`] : [],
    ...route ? [`  vue-router ${versions.router} at ${route}`] : [],
  ];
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
