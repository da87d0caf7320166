/** Words what a step changed on the screen. */
import type { ControlChange, ScreenChanges, TextBlock } from "../../protocol/mod.ts";
import { bytes, countFitting } from "../mcp/budget.ts";

const MOST_TEXTS = 8;

/** What came before what went. Where that is too long, each block of texts is cut alike. */
export function changeLines(changes: ScreenChanges | undefined, budget: number): string[] {
  if (!changes) return [];
  for (let most = MOST_TEXTS;; most--) {
    const lines = linesWith(changes, most);
    if (bytes(lines.join("\n")) <= budget) return lines;
    if (most === 1) return lines.slice(0, countFitting(lines, budget));
  }
}

/** @param most How many texts of a block to give. */
function linesWith(changes: ScreenChanges, most: number): string[] {
  const { edited, shown, gone, passing, reordered, controls } = changes;
  const first = ({ texts, hasMore }: TextBlock, count: number) =>
    [...texts.slice(0, count), ...hasMore || texts.length > count ? ["…"] : []].join(" ");
  const now = [
    ...edited.map(([from, to]) => `${from} -> ${to}`),
    ...shown.map((block) => first(block, most)),
  ];
  return Object.entries({
    "shows": now,
    "shows in a new order": reordered.length
      ? [first({ texts: reordered, hasMore: false }, most)]
      : [],
    "showed for a while": passing.map((block) => first(block, most)),
    "now": controls.map(controlWords),
    "gone": gone.map((block) => first(block, Math.ceil(most / 3))),
  }).flatMap(([verb, parts]) => parts.length ? `${verb}: ${parts.join(", ")}` : []);
}

function controlWords({ label, value, checked, disabled }: ControlChange): string {
  if (value !== undefined) return `${label} holds ${value}`;
  if (checked !== undefined) return `${label} is ${checked ? "checked" : "unchecked"}`;
  return `${label} is ${disabled ? "disabled" : "enabled"}`;
}
