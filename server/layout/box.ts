/** Words an element's position and size, with the rules that set them. */
import type { Measures, Result } from "../../protocol/mod.ts";
import { decide } from "../css/cascade.ts";
import { type Flow, withTwin } from "../css/properties.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { Rules } from "./rules.ts";
import { at } from "./words.ts";

const MAX_RULES = 14;
const sides = (pattern: string) =>
  ["top", "right", "bottom", "left"].map((side) => pattern.replace("*", side));

/** What sizes and places a box, the most telling first. */
const OWN = [
  ...["width", "height"].flatMap((size) => [size, `min-${size}`, `max-${size}`]),
  ...["display", "position", ...sides("*"), "transform", "translate", "float", "aspect-ratio"],
  ...["flex-grow", "flex-shrink", "flex-basis", "align-self", "justify-self", "order"],
  ...["grid-column-start", "grid-column-end", "grid-row-start", "grid-row-end", "table-layout"],
  ...["margin-*", "padding-*", "border-*-width"].flatMap(sides),
  ...["overflow-x", "overflow-y", "text-wrap-mode"],
];
/** What a box does to those in it. */
const OF_PARENT = [
  ...["width", "max-width", "height", "display", "position", "flex-direction", "flex-wrap"],
  ...["grid-template-columns", "grid-template-rows", "column-gap", "row-gap"],
  ...["justify-content", "align-items", ...sides("padding-*"), "overflow-x", "overflow-y"],
];
/** What a reset gives to every element. */
const NOTHING = /^(0px|auto|none|normal|visible|static)$/;

export async function boxLines(
  box: Result<"box">,
  page: Page,
  { workspace }: ToolContext,
): Promise<string[]> {
  const rules = new Rules(page, workspace);
  const { parent, content, obstacle, viewport, flow } = box;
  const own = await ruleLines(box, OWN, flow, page, rules);
  return [
    `${measures(box)}${at(box.place, page.files)}`,
    ...content ? [`  its content is ${content.join("×")}`] : [],
    ...obstacle ? [`  it is ${obstacle}`] : [],
    ...own.length ? own : ["  no rule sizes or places it"],
    ...parent
      ? [`in ${measures(parent)}`, ...await ruleLines(parent, OF_PARENT, flow, page, rules)]
      : [],
    `in a viewport of ${viewport.join("×")}`,
  ];
}

function measures({ label, handle, rect: [x, y, width, height], display }: Measures): string {
  return `${label} ${handle} ${width}×${height} at ${x},${y} (${display})`;
}

/** A line for each declaration that wins one of some properties. */
async function ruleLines(
  { handle }: Measures,
  properties: string[],
  flow: Flow,
  page: Page,
  rules: Rules,
): Promise<string[]> {
  const groups = properties.map((name) => [name, ...withTwin(name, flow)]);
  const facts = await page.read("css", { selector: handle, names: [...new Set(groups.flat())] });
  const texts = await Promise.all(groups.map(async (names) => {
    const decision = decide(facts, names);
    const { by, rivals } = decision;
    const value = facts.levels[0].computed[names[0]];
    if (by === "attribute") return `its ${names[0]} attribute`;
    if (typeof by === "string") return undefined;
    // It lets an item of a flex row or a grid be narrower than its content.
    const frees = names[0] === "min-width" && value === "0px" &&
      by.matches.every(({ selector }) => !selector.includes("*"));
    if (NOTHING.test(value) && !frees) return undefined;
    if (by.value === "auto" && !by.name.startsWith("margin")) return undefined;
    const rule = await rules.describe(handle, facts, decision);
    return rivals.length ? `${rule}, unless a rule that no script can test wins` : rule;
  }));
  const lines = [...new Set(texts)].filter(Boolean).map((text) => `  ${text}`);
  if (lines.length <= MAX_RULES) return lines;
  return [...lines.slice(0, MAX_RULES), "  … more: pass a property to vue_css_tokens"];
}
