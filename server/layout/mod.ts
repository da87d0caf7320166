/** What is wrong to the eye, and why a box is where it is. The CSS parsers are loaded on first use. */
import type { LayoutFault } from "../../protocol/mod.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";

/** Each costs the search for its rules, and a few hundred bytes. */
const MAX_SHOWN = 6;

/** A line for each fault in the viewport, in one element or in the full page. Each starts with `! `. */
export async function layoutFindings(
  { selector, fullPage }: { selector?: string; fullPage?: boolean },
  page: Page,
  context: ToolContext,
): Promise<string[]> {
  const { faults, more, partial } = await page.read("layout", { selector, fullPage });
  const lines = await faultLines(faults.slice(0, MAX_SHOWN), page, context);
  const left = faults.length - lines.length + more;
  if (left) lines.push(`! … and ${left} more: pass a selector to look at one part`);
  if (partial) lines.push("! Only the start of so large a page was checked: pass a selector");
  return lines;
}

/** Faults in words, one line each, with the rules that the page has for them now. */
export async function faultLines(
  faults: LayoutFault[],
  page: Page,
  { workspace }: ToolContext,
): Promise<string[]> {
  if (!faults.length) return [];
  const [{ Rules }, { faultLine }] = await Promise.all([
    import("./rules.ts"),
    import("./words.ts"),
  ]);
  // An element may leave the page meanwhile. What was seen is true without its rule.
  const rules = await new Rules(page, workspace).behind(faults.flatMap((it) => it.suspects))
    .catch(() => undefined);
  return faults.map((it) => faultLine(it, it.suspects.map((each) => rules?.get(each)), page.files));
}

/** An element's position and size, the rules that set them, and what is wrong with them. */
export async function explainBox(
  { selector, uid }: { selector?: string; uid?: string },
  page: Page,
  context: ToolContext,
): Promise<string[]> {
  const box = await page.read("box", { selector, uid });
  const { boxLines } = await import("./box.ts");
  const { faults } = await page.read("layout", { selector: box.handle });
  const own = faults.filter(({ element }) => element.handle === box.handle);
  return [...await boxLines(box, page, context), ...await faultLines(own, page, context)];
}
