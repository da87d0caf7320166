import { z } from "zod";
import { messageOf } from "../log.ts";
import { Page, tabLine } from "../mcp/page.ts";
import { PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import { PageFiles } from "../source/files.ts";
import { defineTool, type ToolContext } from "../mcp/tool.ts";
import { verdictOnSave } from "../verdict/follow.ts";
import type { Finding } from "../verdict/judge.ts";

const text = z.string().optional();

// No page tool, since it is the file that picks the tab.
export const checkEdit = defineTool({
  name: "vue_check_edit",
  description:
    "After a save by another tool: did the open page update or break? Reads back selector's what.",
  effect: "read",
  limit: PAGE_REPLY_LIMIT,
  input: { filepath: text, selector: text, what: text, tab: text },
  async run({ filepath, selector, what, tab: wanted }, context) {
    const { config, workspace } = context;
    if (what && !selector) throw new Error("what needs a selector: the element to read it from.");
    const path = filepath ? workspace.resolve(filepath, "read") : undefined;
    const { verdict, save, tab, isSilent } = await verdictOnSave(wanted, path, context);
    // A deleted file has a verdict too, so only one that nothing knows of is a misspelling.
    if (path && save?.stage === "unused" && !save.at && !workspace.exists(path)) {
      throw new Error(`There is no file ${filepath}. Check the path, or leave filepath out.`);
    }
    const file = save && new PageFiles(config, workspace, tab.root).location(save.file);
    const value = selector && !isSilent &&
      await readBack(tab.id, selector, what ?? "text", context);
    return { verdict, save, tab, file, value };
  },
  render({ verdict, save, tab, file, value }) {
    const { outcome, error, more_errors, new_warnings = [], gone_warnings = [], note } = verdict;
    const changed = verdict.changed ?? [];
    const age = save?.at ? `, saved ${ago(save.ageMs)} ago` : "";
    return [
      tabLine(tab),
      outcome + (file ? `: ${file}${age}` : ""),
      error && findingLine("error", error),
      more_errors && `… ${more_errors} more errors: see vue_timeline`,
      note,
      value,
      ...new_warnings.map((warning) => findingLine("new warning", warning)),
      ...gone_warnings.map((warning) => `gone warning: ${warning}`),
      ...changed.map((change) => `changed: ${change}`),
    ].filter(Boolean).join("\n");
  },
});

/** The verdict stands even when the element has gone, which may be just what the edit did. */
async function readBack(
  tab: string,
  selector: string,
  what: string,
  context: ToolContext,
): Promise<string> {
  try {
    const page = await Page.open({ tab, changes: false }, context);
    const { label, value } = await page.read("shown", { selector, what });
    return `${label} ${what} = ${value}`;
  } catch (error) {
    return `${what} was not read: ${messageOf(error)}`;
  }
}

function findingLine(label: string, { message, location, also_before }: Finding): string {
  const repeat = also_before ? " (it occurred before the save too)" : "";
  return `${label}: ${message}${location ? `  ${location}` : ""}${repeat}`;
}

function ago(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}
