/** Questions about styles. The CSS parsers are loaded by the first one. */
import type { Workspace } from "../../editor/mod.ts";
import type { Page } from "../mcp/page.ts";
import type { StyleReport } from "./report.ts";

/** Starts a report on the styles of the one element that a selector matches. */
export async function styleReport(
  page: Page,
  workspace: Workspace,
  selector: string,
): Promise<StyleReport> {
  const [{ StyleReport }, { CssSources }] = await Promise.all([
    import("./report.ts"),
    import("./sources.ts"),
  ]);
  return new StyleReport(page, new CssSources(page, workspace), selector);
}

/**
 * The rule that gives an element's longhand its value, with its line, such as
 * `.modal { pointer-events: none } src/modal.scss:12, inherited from div.modal`.
 */
export async function winningRule(
  page: Page,
  workspace: Workspace,
  selector: string,
  longhand: string,
): Promise<string> {
  return await (await styleReport(page, workspace, selector)).winner(longhand);
}
