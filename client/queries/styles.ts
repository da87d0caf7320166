import type { CssDeclaration, CssMatch, Params, Result } from "../../protocol/mod.ts";
import { allInstances } from "../evidence/components.ts";
import { type Block, readRules, type Tree } from "../dom/css_rules.ts";
import { elementLabel } from "../dom/elements.ts";
import { selectOne } from "../dom/select.ts";
import type { View } from "../values/view.ts";
import { fileOfScope } from "../vue/component.ts";
import type { Instance } from "../vue/types.ts";

/** How many declarations that do not apply are sent for one token. */
const MAX_INACTIVE = 4;
const MAX_VALUE_LENGTH = 1000;

export async function cssNames(
  { selector, property, filter = "" }: Params<"cssNames">,
): Promise<Result<"cssNames">> {
  const element = selectOne(selector);
  const computed = getComputedStyle(element);
  const flow: [string, string] = [computed.writingMode, computed.direction];
  if (property) return { names: longhands(property), unset: [], flow };
  const { blocks } = await readRules(treesOf(chainOf(element)));
  const tokens = [...new Set([computed, ...blocks.map(({ style }) => style)].flatMap(namesIn))]
    .filter((name) => name.startsWith("--") && name.toLowerCase().includes(filter));
  const { set = [], unset = [] } = Object.groupBy(
    tokens,
    (name) => computed.getPropertyValue(name) ? "set" : "unset",
  );
  return { names: set, unset, flow };
}

export async function css({ selector, names }: Params<"css">, view: View): Promise<Result<"css">> {
  const chain = chainOf(selectOne(selector));
  const { blocks, registered, layers, unread } = await readRules(treesOf(chain));
  const wanted = new Set(names);
  const text = (value: string) => view.text(value.replace(/\s+/g, " "), MAX_VALUE_LENGTH);
  const declarations: CssDeclaration[] = [];
  let instances: Instance[] | undefined;
  const inactive: Record<string, number> = {};

  function add(
    { style, within, layer, source }: Pick<Block, "style" | "within" | "layer" | "source">,
    match: () => CssMatch[],
  ): void {
    let matches: CssMatch[] | undefined;
    for (const name of namesIn(style)) {
      if (!wanted.has(name)) continue;
      if (!(matches ??= match()).length) {
        inactive[name] = (inactive[name] ?? 0) + 1;
        if (!name.startsWith("--") || inactive[name] > MAX_INACTIVE) continue;
      }
      const written = writtenAs(style, name);
      declarations.push({
        name,
        written,
        value: text(style.getPropertyValue(written)),
        important: Boolean(style.getPropertyPriority(name)),
        within: within.map(text),
        layer,
        source: {
          file: source.file ?? fileOfScope(within.join(), () => instances ??= allInstances()),
          url: source.url && text(source.url),
        },
        matches,
      });
    }
  }

  for (const block of blocks) add(block, () => block.active ? matchesOf(block, chain) : []);
  chain.forEach(({ style }, level) => {
    if (style) add({ style, within: [], layer: "", source: {} }, () => [{ level, selector: "" }]);
  });
  return {
    levels: chain.map((element) => {
      const computed = getComputedStyle(element);
      return {
        label: elementLabel(element),
        tag: element.localName,
        computed: Object.fromEntries(
          names.map((name) => [name, text(computed.getPropertyValue(name))]),
        ),
        attributes: names.filter((name) => element.hasAttribute(name)),
        animated: element.getAnimations().flatMap(({ effect }) =>
          (effect as KeyframeEffect).getKeyframes().flatMap(Object.keys)
        ),
      };
    }),
    declarations,
    inherits: Object.fromEntries(registered.map(([{ name, inherits }]) => [name, inherits])),
    layers,
    unread: unread.map(text),
  };
}

/** An element and those that it inherits from, through slots and shadow roots. */
function chainOf(element: Element): HTMLElement[] {
  const chain = [];
  for (let at: Element | undefined = element; at;) {
    chain.push(at as HTMLElement);
    at = at.assignedSlot ?? at.parentElement ?? (at.parentNode as ShadowRoot).host;
  }
  return chain;
}

function treesOf(chain: Element[]): Tree[] {
  return [
    ...new Set(chain.flatMap((at) => [at.getRootNode() as Tree, at.shadowRoot ?? []].flat())),
  ];
}

function namesIn(style: CSSStyleDeclaration): string[] {
  return [...style];
}

function longhands(property: string): string[] {
  const { style } = document.createElement("p");
  style.setProperty(property, "inherit");
  return namesIn(style);
}

/** A shorthand with a `var()` leaves its longhands empty until the value is computed. */
function writtenAs(style: CSSStyleDeclaration, name: string): string {
  const candidates = style.getPropertyValue(name) ? [] : style.cssText.match(/[\w-]+(?=: )/g);
  return candidates?.find((each) =>
    style.getPropertyValue(each) && longhands(each).includes(name)
  ) ??
    name;
}

function matchesOf({ tree, selectors, scope }: Block, chain: Element[]): CssMatch[] {
  return chain.flatMap((element, level) =>
    selectors.flatMap((selector) => {
      const foreign = tree !== element.getRootNode();
      const [test, unsure] = foreign ? acrossTrees(selector, element, tree) : [selector];
      try {
        const matches = test && element.matches(test) && element.closest(scope ?? "*");
        return matches ? { level, selector, foreign, unsure } : [];
      } catch {
        // A namespace prefix is valid in a sheet, but not in `matches`.
        return [];
      }
    })
  );
}

/** What an element must match for a selector of another tree to reach it. */
function acrossTrees(selector: string, element: Element, tree: Tree): [string?, boolean?] {
  if (tree === element.shadowRoot) {
    const host = /^:host(?:\((.*)\))?$/.exec(selector);
    return host ? [host[1] ?? "*"] : /:host(-context)?\b(?!.*\s)/.test(selector) ? ["*", true] : [];
  }
  const [, before, kind, inner] = /(.*)::(slotted|part)\((.*)\)/.exec(selector) ?? [];
  if (kind === "part") return [`[part~="${inner.split(" ")[0]}"]`, true];
  return kind && tree === element.assignedSlot?.getRootNode() ? [inner, Boolean(before)] : [];
}
