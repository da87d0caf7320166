import type { CssSource } from "../../protocol/mod.ts";

/** A document or a shadow root: the reach of a style sheet. */
export type Tree = Document | ShadowRoot;

/** A `@scope`. In its selectors `:scope` stands for the outer root in `start`, and for its own in `end`. */
export interface Scope {
  start?: string;
  end?: string;
  /** The root of a scope that has no `start`. */
  owner?: Element | null;
  outer?: Scope;
}

/** What surrounds a rule. */
interface Place {
  tree: Tree;
  source: CssSource;
  within: string[];
  layer: string;
  /** The rule's selector list, with `&` resolved. */
  selectors: string[];
  /** Whether every `@media` and `@supports` around it holds. */
  active: boolean;
  scope?: Scope;
  /** It stands directly in a `@scope`, where a selector is relative to the scope's root. */
  isScoped?: boolean;
}

/** A block of declarations. */
export interface Block extends Place {
  style: CSSStyleDeclaration;
}

/** All that some trees' sheets hold, in order of appearance. */
export interface Rules {
  blocks: Block[];
  registered: [CSSPropertyRule, CssSource][];
  layers: string[];
  unread: string[];
}

/** The fields of every kind of rule. `instanceof` would fail across frames. */
type AnyRule = Partial<
  & CSSStyleRule
  & CSSImportRule
  & CSSConditionRule
  & CSSLayerStatementRule
  & CSSScopeRule
  & CSSPropertyRule
>;

/** What `&` and a bare declaration mean in a `@scope`: its root, with no specificity. */
const SCOPE_ROOT = ":where(:scope)";
const FETCH_TIMEOUT_MS = 3000;
/** Copies of cross-origin sheets. A failure is kept too, since each one is logged in the console. */
const copies = new WeakMap<CSSStyleSheet, { rules?: CSSRuleList; whole?: boolean }>();

/**
 * Reads the sheets of some trees, and fetches those that the browser will not show.
 * @param names Leaves out the rules that set none of these, which saves most of the time.
 */
export async function readRules(trees: Tree[], names?: ReadonlySet<string>): Promise<Rules> {
  const hidden: CSSStyleSheet[] = [];
  const rules = walk(trees, hidden, names);
  if (!hidden.length) return rules;
  await Promise.all(hidden.map(copy));
  return walk(trees, [], names);
}

async function copy(sheet: CSSStyleSheet): Promise<void> {
  try {
    const response = await fetch(sheet.href!, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const text = await response.text();
    const { cssRules } = await new CSSStyleSheet().replace(text);
    // A constructed sheet drops its imports.
    copies.set(sheet, { rules: cssRules, whole: response.ok && !/@import/i.test(text) });
  } catch {
    copies.set(sheet, {});
  }
}

function walk(trees: Tree[], hidden: CSSStyleSheet[], names?: ReadonlySet<string>): Rules {
  const found: Rules = { blocks: [], registered: [], layers: [], unread: [] };

  function enter(place: Place, prelude: string, holds = true): Place {
    return { ...place, within: [...place.within, prelude], active: place.active && holds };
  }

  function inLayer(place: Place, name: string): Place {
    const layer = `${place.layer}.${name || `#${found.layers.length}`}`;
    if (place.active) found.layers.push(layer);
    return { ...enter(place, `@layer ${name}`), layer };
  }

  function inMedia(place: Place, { mediaText }: MediaList): Place {
    const view = (place.tree.ownerDocument ?? place.tree).defaultView!;
    return mediaText
      ? enter(place, `@media ${mediaText}`, view.matchMedia(mediaText).matches)
      : place;
  }

  function inScope(place: Place, { start, end, parentStyleSheet }: AnyRule): Place {
    const prelude = `@scope${start ? ` (${start})` : ""}${end ? ` to (${end})` : ""}`;
    const inner = { ...enter(place, prelude), selectors: [SCOPE_ROOT], isScoped: true };
    const scope = {
      start: start ? resolve(start, place).join() : undefined,
      end: end ? resolve(end, inner).join() : undefined,
      owner: parentStyleSheet?.ownerNode?.parentElement,
      outer: place.scope,
    };
    return { ...inner, scope };
  }

  function visitSheet(sheet: CSSStyleSheet, outer: Place): void {
    const owner = sheet.ownerNode as HTMLLinkElement | null;
    const source = { file: owner?.dataset?.viteDevId, url: sheet.href ?? undefined };
    let place = inMedia({ ...outer, source }, sheet.media);
    if (sheet.disabled) place = enter(place, "@disabled", false);
    else if (owner?.relList?.contains("alternate")) place = enter(place, "@alternate");
    let rules: CSSRuleList | undefined;
    try {
      rules = sheet.cssRules;
    } catch {
      const copied = copies.get(sheet);
      if (!copied) hidden.push(sheet);
      if (!copied?.whole && place.active) found.unread.push(sheet.href!);
      rules = copied?.rules;
    }
    for (const rule of rules ?? []) visit(rule, place);
  }

  function visit(rule: AnyRule, place: Place): void {
    if (names && rule.style && !setsAny(rule.style, names) && !rule.cssRules?.length) return;
    const { style, styleSheet, layerName, conditionText, name } = rule;
    const kind = rule.constructor.name.slice(3, -4);
    if (kind === "Style") {
      const selectors = resolve(rule.selectorText!, place);
      place = { ...enter(place, rule.selectorText!), selectors, isScoped: false };
    } else if (styleSheet) {
      place = inMedia(place, rule.media!);
      return visitSheet(styleSheet, layerName === null ? place : inLayer(place, layerName!));
    } else if (kind === "Media") place = inMedia(place, rule.media!);
    else if (kind === "Supports") {
      place = enter(place, `@supports ${conditionText}`, CSS.supports(conditionText!));
    } else if (kind === "Container") place = enter(place, `@container ${conditionText}`);
    else if (kind === "Scope") place = inScope(place, rule);
    else if (kind === "LayerBlock") place = inLayer(place, name!);
    else if (rule.constructor.name !== "CSSNestedDeclarations") {
      if (kind === "Property" && place.active) {
        found.registered.push([rule as CSSPropertyRule, place.source]);
      }
      return rule.nameList?.forEach((name) => inLayer(place, name));
    }
    if (style) found.blocks.push({ ...place, style });
    for (const inner of rule.cssRules ?? []) visit(inner, place);
  }

  trees.forEach((tree, index) => {
    const top = { tree, source: {}, within: [], layer: `${index}`, selectors: [], active: true };
    for (const sheet of [...tree.styleSheets, ...tree.adoptedStyleSheets]) visitSheet(sheet, top);
  });
  return found;
}

function setsAny(style: CSSStyleDeclaration, names: ReadonlySet<string>): boolean {
  for (let i = style.length; i--;) if (names.has(style.item(i))) return true;
  return false;
}

/** Splits a selector list, and makes each selector whole: it no longer depends on the rules around it. */
function resolve(list: string, { selectors: outer, scope, isScoped }: Place): string[] {
  const parent = outer.length ? `:is(${outer.join()})` : ":where(:root)";
  const selectors = [{ text: "", isAnchored: false }];
  let depth = 0;
  for (const [token] of list.matchAll(/\\.|"(\\.|[^"])*"|:scope\b|[\w-]+|./g)) {
    const last = selectors.at(-1)!;
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (token === "," && !depth) selectors.push({ text: "", isAnchored: false });
    else if (token === "&") last.text += parent;
    else last.text += token === ":scope" && !scope ? ":root" : token;
    last.isAnchored ||= token === "&" || (token === ":scope" && Boolean(isScoped));
  }
  return selectors.map(({ text, isAnchored }) => {
    const isRelative = outer.length > 0 && (!isAnchored || /^\s*[>+~]/.test(text));
    return isRelative ? `${parent} ${text.trim()}` : text.trim();
  });
}
