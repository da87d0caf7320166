import { z } from "zod";
import { messageOf } from "../log.ts";
import type { Page } from "../page.ts";
import { definePageTool } from "../page_tool.ts";
import { type Finding, verdictOnSave } from "../verdict.ts";

export const checkEdit = definePageTool({
  name: "vue_check_edit",
  description: "Call after saving a file with any tool: did the page update, reload or break, " +
    "and where. With selector, reads what (as in vue_explain; default text) back.",
  effect: "read",
  input: {
    filepath: z.string().optional(),
    selector: z.string().optional(),
    what: z.string().optional(),
  },
  async run({ filepath, selector, what }, page, context) {
    if (what && !selector) throw new Error("what needs a selector: the element to read it from.");
    const path = filepath && context.workspace.resolve(filepath, "read");
    const result = await verdictOnSave(page, path, context);
    // A deleted file has a verdict too, so only one that nothing knows of can be a misspelling.
    if (path && result.save?.stage === "unused" && !result.save.at) {
      if (!context.workspace.exists(path)) throw new Error(`There is no file ${filepath}.`);
    }
    return { ...result, path, value: selector && await readBack(page, selector, what) };
  },
  render({ verdict, save, path, value }, _, files) {
    const { outcome, error, more_errors, new_warnings = [], gone_warnings = [], note } = verdict;
    const file = save?.file ?? path;
    const age = save?.at ? `, saved ${ago(save.ageMs)} ago` : "";
    return [
      outcome + (file ? `: ${files.location(file)}${age}` : ""),
      ...error ? [findingLine("error", error)] : [],
      ...more_errors ? [`… ${more_errors} more errors: see vue_timeline`] : [],
      ...new_warnings.map((warning) => findingLine("new warning", warning)),
      ...gone_warnings.map((warning) => `gone warning: ${warning}`),
      ...[note, value].flatMap((line) => line || []),
    ];
  },
});

/** The verdict stands even when the element has gone, which may be just what the edit did. */
async function readBack(page: Page, selector: string, what = "text"): Promise<string> {
  try {
    const { label, value } = await page.read("subject", { selector, what });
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
