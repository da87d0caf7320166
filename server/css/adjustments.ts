/** Why a computed value is not what the cascade gave: the browser adjusts some values to others. */
import type { CssFacts, CssLevel } from "../../protocol/mod.ts";

/** Another property that has had the last word. */
export interface Adjustment {
  /** Completes the phrase "the value is …". */
  text: string;
  name: string;
  level: number;
}

const SIZE = /^(width|height|(block|inline)-size)$/;
const INLINE =
  /^(a|b|i|u|s|em|span|strong|small|code|label|img|svg|button|input|select|::.*|.*-.*)$/;
const LINE_WIDTH = /^(border-.+|outline|column-rule)-width$/;

/** The properties that may adjust one. */
export function adjusters(name: string): string[] {
  if (SIZE.test(name)) return [`min-${name}`, `max-${name}`, "display"];
  if (LINE_WIDTH.test(name)) return [name.replace(/width$/, "style")];
  if (/^overflow-[xy]$/.test(name)) return ["overflow-x", "overflow-y"];
  return /^(display|float)$/.test(name) ? ["display", "position", "float"] : [];
}

/** The adjustment that the computed values show, if any. */
export function adjustmentOf(
  facts: CssFacts,
  name: string,
  level: number,
  hasRule: boolean,
): Adjustment | undefined {
  const { computed } = facts.levels[level];
  const value = computed[name];
  const by = (other: string, text: string, at = level) => ({ text, name: other, level: at });
  if (SIZE.test(name)) {
    const limit = [`min-${name}`, `max-${name}`].find((it) => computed[it] === value);
    const isLength = /px$/.test(value) && !(value === "0px" && limit?.startsWith("min"));
    return limit && isLength ? by(limit, `clamped by ${limit}`) : undefined;
  }
  if (LINE_WIDTH.test(name)) {
    const [style] = adjusters(name);
    const isOff = /^(none|hidden)$/.test(computed[style]);
    return hasRule && isOff && value === "0px"
      ? by(style, `0, since ${style} is ${computed[style]}`)
      : undefined;
  }
  if (/^overflow-[xy]$/.test(name)) {
    const other = name === "overflow-x" ? "overflow-y" : "overflow-x";
    const scrolls = /^(hidden|auto|scroll)$/.test(computed[other]) && /^(auto|hidden)$/.test(value);
    return scrolls ? by(other, `${value}, since ${other} is ${computed[other]}`) : undefined;
  }
  // Without a rule, the browser's own sheet may have made it a block already.
  if (!hasRule && !INLINE.test(facts.levels[level].tag)) return;
  if (!/^(display|float)$/.test(name) || /^(contents|inline.*)$/.test(value)) return;
  const made = name === "float" ? "none" : "made a block";
  if ((value === "none") !== (name === "float")) return;
  if (/^(absolute|fixed)$/.test(computed.position)) {
    return by("position", `${made}, since position is ${computed.position}`);
  }
  if (name === "float") return;
  if (computed.float !== "none") return by("float", `${made}, since it floats`);
  const parent = layoutParent(facts, level);
  const kind = /flex|grid/.exec(facts.levels[parent]?.computed.display ?? "")?.[0];
  return kind ? by("display", `${made}, as a ${kind} item`, parent) : undefined;
}

/** What in the layout may give an element another size than its rule does. */
export function sizeSuspects(facts: CssFacts, name: string, level: number): string[] {
  if (!SIZE.test(name)) return [];
  const { computed } = facts.levels[level];
  const limits = [`min-${name}`, `max-${name}`].filter((it) =>
    !/^(none|auto|[\d.]+px)$/.test(computed[it])
  );
  const isFlexItem = /flex/.test(facts.levels[layoutParent(facts, level)]?.computed.display ?? "");
  return [
    ...limits.map((it) => `${it}: ${computed[it]}`),
    ...isFlexItem ? ["flex-shrink, flex-grow or flex-basis"] : [],
    ...computed.display.includes("table") ? ["the layout of its table"] : [],
  ];
}

function layoutParent({ levels }: CssFacts, level: number): number {
  return levels.findIndex(({ computed }, index) =>
    index > level && computed.display !== "contents"
  );
}

/** The attributes for which the browser has a rule, with the properties that each sets. */
const HINTS: [attribute: string, properties: RegExp, tags?: RegExp][] = [
  ["hidden", /^(display|content-visibility)$/],
  ["popover", /^(display|position)$/],
  ["dir", /^(direction|unicode-bidi)$/],
  ["inert", /^interactivity$/],
  ["contenteditable", /^(overflow-wrap|line-break|-webkit-user-modify)$/],
  ["align", /^text-align$/, /^(div|p|h[1-6]|t[dhr])$/],
  ["valign", /^vertical-align$/, /^t[dhr]$/],
  ["bgcolor", /^background-color$/, /^(body|table|t[dhr])$/],
];
const SIZED = /^(img|svg|rect|image|canvas|video|iframe|embed|object|table|t[dhr]|col)$/;
const SVG = /^(svg|g|path|circle|ellipse|rect|line|poly\w+|text|tspan|use|stop|font)$/;

/** The attribute that sets a property of an element when no rule does. */
export function attributeFor(level: CssLevel, name: string): string | undefined {
  const { tag, attributes, computed } = level;
  if (attributes.includes(name) && (/^(width|height)$/.test(name) ? SIZED : SVG).test(tag)) {
    return name;
  }
  // Of these two, `hidden` sets one by its value, and an open popover is not hidden.
  if (name === "display" && computed.display !== "none") return;
  if (name === "content-visibility" && computed[name] !== "hidden") return;
  return HINTS.find(([attribute, properties, tags]) =>
    attributes.includes(attribute) && properties.test(name) && (tags?.test(tag) ?? true)
  )?.[0];
}
