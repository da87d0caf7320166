/**
 * Joins what the page observes with what the source says, to answer "why". It brings in the
 * parsers, so it is loaded on first use.
 *
 * @module
 */
import type { Workspace } from "../../editor/mod.ts";
import type { Page } from "../mcp/page.ts";
import { PAGE_REPLY_LIMIT } from "../mcp/page_tool.ts";
import type { Params } from "../../protocol/mod.ts";
import { Sources } from "../source/sources.ts";
import { graphSteps } from "./graph.ts";
import { explainMissing } from "./missing.ts";
import { draw } from "./steps.ts";
import { explainValue, type Question } from "./subject.ts";
import { Trail } from "./trail.ts";

/** Leaves room for the line that names the tab. */
const BUDGET = PAGE_REPLY_LIMIT - 300;

/** The lines that say why a value is what it is, or why something is not rendered. */
export async function explain(
  { missing, ...question }: Question & { missing?: string },
  page: Page,
  workspace: Workspace,
): Promise<string[]> {
  const trail = new Trail(page, new Sources(page.files, workspace));
  const steps = missing
    ? await explainMissing(trail, question, missing)
    : [await explainValue(trail, question)];
  return draw(steps, BUDGET);
}

/** The lines that say what a value reads, and what reads it. */
export async function graph(
  params: Params<"graph">,
  page: Page,
  workspace: Workspace,
): Promise<string[]> {
  return draw(
    await graphSteps(new Trail(page, new Sources(page.files, workspace)), params),
    BUDGET,
  );
}
