import { z } from "zod";
import { componentLine, definePageTool, offset } from "../mcp/page_tool.ts";
import { paged } from "../mcp/budget.ts";
import type { Match, TreeRow } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";

export const componentTree = definePageTool({
  name: "vue_component_tree",
  description: "The component tree, with files.",
  effect: "read",
  input: {
    uid: z.string().optional(),
    depth: z.int().min(0).optional(),
    library: z.boolean().optional(),
    offset,
  },
  run: (args, page) => page.read("tree", args),
  render({ rows, totalRows, components }, args, files) {
    const has = (test: (row: TreeRow) => boolean, hint: string) => rows.some(test) ? [hint] : [];
    return [
      [
        `${components} components.`,
        ...has((row) => "count" in row && row.count > 1, "×N: vue_find_components lists them."),
        ...has((row) => "below" in row && row.below > 0, "+N below: pass that uid."),
        ...has((row) => "library" in row, "library=true unfolds libraries."),
      ].join(" "),
      ...paged(rows.map((row) => treeLine(row, files)), totalRows, args.offset),
    ];
  },
});

export const findComponents = definePageTool({
  name: "vue_find_components",
  description: "Finds component instances.",
  effect: "read",
  input: {
    name: z.string().optional(),
    selector: z.string().optional(),
    text: z.string().optional(),
    where: z.string().optional().describe('One comparison: props.id == "a", state.count > 3'),
    offset,
  },
  run: (args, page) => page.read("find", args),
  render: ({ matches, total, hint }, args, files) => [
    [`${total} ${total === 1 ? "match" : "matches"}.`, hint].filter(Boolean).join(" "),
    ...paged(matches.map((match) => matchLine(match, files)), total, args.offset),
  ],
});

export const highlight = definePageTool({
  name: "vue_highlight",
  description: "Outlines an element, for the user to see.",
  effect: "page",
  harmless: true,
  input: { uid: z.string().optional(), selector: z.string().optional() },
  run: (args, page) => page.change("highlight", args),
  render: ({ label, elements, seconds, hiddenTab }) => [
    `Outlined ${label}${elements > 1 ? ` (${elements} elements)` : ""} for ${seconds} s.`,
    ...hiddenTab ? ["The tab is in the background: ask the user to switch to it."] : [],
  ],
});

function treeLine(row: TreeRow, files: PageFiles): string {
  const indent = "  ".repeat(Math.min(row.depth, 40));
  if ("library" in row) {
    const names = row.library.map(([name, count]) => count > 1 ? `${name} ×${count}` : name);
    const rest = row.total - row.library.reduce((sum, [, count]) => sum + count, 0);
    return `${indent}library: ${names.join(", ")}${rest ? ` and ${rest} more` : ""}`;
  }
  const run = row.count > 1 ? `${row.component.name} ×${row.count}, first ` : "";
  const below = row.below ? ` +${row.below} below` : "";
  return indent + run + componentLine(row.component, files) + below;
}

function matchLine({ component, owner, props, value }: Match, files: PageFiles): string {
  return [
    componentLine(component, files),
    owner && `in ${owner.name}#${owner.uid}`,
    value,
    props && `props ${props}`,
  ].filter(Boolean).join(" ");
}
