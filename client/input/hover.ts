/** Makes the page's `:hover` rules follow our pointer, until a real one moves. */
import { scopes } from "../dom/elements.ts";
import { lineage } from "../dom/reach.ts";

/** Stands for `:hover` in the page's rules, which no script can make true. */
const HOVERED = "data-vuesonde-hover";

let endHover: (() => void) | undefined;
let marked: Element[] = [];

export function startHover(): void {
  endHover?.();
  const rules = scopes().flatMap((scope) => [...scope.styleSheets]).flatMap(hoverRules);
  const selectors = rules.map(({ selectorText }) => selectorText);
  for (const rule of rules) {
    rule.selectorText = rule.selectorText.replace(/(?<!\\):hover\b/g, `:is(:hover, [${HOVERED}])`);
  }
  const listening = new AbortController();
  endHover = () => {
    rules.forEach((rule, i) => rule.selectorText = selectors[i]);
    followHover(undefined);
    listening.abort();
    endHover = undefined;
  };
  addEventListener("pointermove", ({ isTrusted }) => isTrusted && endHover?.(), listening);
}

/** Tells where our pointer is now. */
export function followHover(target: Element | undefined): void {
  for (const at of marked) at.removeAttribute(HOVERED);
  marked = target && endHover ? [...lineage(target)] : [];
  for (const at of marked) at.setAttribute(HOVERED, "");
}

function hoverRules(parent: CSSStyleSheet | CSSRule): CSSStyleRule[] {
  try {
    const rules = [...(parent as CSSGroupingRule).cssRules ?? []] as CSSStyleRule[];
    return rules.flatMap((rule) => [
      ...rule.selectorText?.includes(":hover") ? [rule] : [],
      ...hoverRules(rule),
    ]);
  } catch {
    return []; // A sheet from another origin cannot be read.
  }
}
