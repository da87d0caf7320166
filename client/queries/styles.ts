import type { CssDeclaration, CssLevel, CssMatch, Params, Result } from "../../protocol/mod.ts";
import { allInstances } from "../source/components.ts";
import { askPlugin, plugin } from "../connection/endpoint.ts";
import { chainOf, matchesOf, type Styled } from "../dom/css_match.ts";
import { agreement, computedStyleOf, isInitial, scratchStyle } from "../dom/css_values.ts";
import { type Block, readRules, type Rules, type Tree } from "../dom/css_rules.ts";
import { elementLabel } from "../dom/elements.ts";
import type { View } from "../facts/view.ts";
import { fileOfScope } from "../vue/component.ts";
import type { Instance } from "../vue/types.ts";

/** How many declarations that do not apply are sent for one token. */
const MAX_INACTIVE = 4;
const MAX_VALUE_LENGTH = 1000;

export async function cssNames(
  { selector, property, filter = "" }: Params<"cssNames">,
): Promise<Result<"cssNames">> {
  const chain = chainOf(selector);
  const computed = computedStyleOf(chain[0]);
  const flow: [string, string] = [computed.writingMode, computed.direction];
  if (property) return { names: longhands(property), unset: [], flow };
  const { blocks } = await readRules(treesOf(chain));
  const tokens = [...new Set([computed, ...blocks.map(({ style }) => style)].flatMap(namesIn))]
    .filter((name) => name.startsWith("--") && name.toLowerCase().includes(filter));
  const { set = [], unset = [] } = Object.groupBy(
    tokens,
    (name) => computed.getPropertyValue(name) ? "set" : "unset",
  );
  return { names: set, unset, flow };
}

export async function css(question: Params<"css">, view: View): Promise<Result<"css">> {
  return (await cssOfEach({ questions: [question] }, view))[0];
}

export async function cssOfEach(
  { questions }: Params<"cssOfEach">,
  view: View,
): Promise<Result<"cssOfEach">> {
  const chains = questions.map(({ selector, alone }) =>
    chainOf(selector).slice(0, alone ? 1 : undefined)
  );
  const names = new Set(questions.flatMap(({ names }) => names));
  const rules = await readRules(treesOf(chains.flat()), names);
  return questions.map(({ names }, index) => factsOf(chains[index], names, rules, view));
}

function factsOf(chain: Styled[], names: string[], rules: Rules, view: View): Result<"css"> {
  const { blocks, registered, layers, unread } = rules;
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
  chain.forEach(({ element: { style }, pseudo }, level) => {
    if (style && !pseudo) {
      add({ style, within: [], layer: "", source: {} }, () => [{ level, selector: "" }]);
    }
  });
  return {
    levels: chain.map((styled) => levelOf(styled, names, text)),
    declarations,
    inherits: Object.fromEntries(registered.map(([{ name, inherits }]) => [name, inherits])),
    layers,
    unread: unread.map(text),
  };
}

export function cssCheck({ selector, level = 0, claims }: Params<"cssCheck">): Result<"cssCheck"> {
  const styled = selector ? chainOf(selector)[level] : { element: document.documentElement };
  return claims.map((claim) => agreement(styled, claim));
}

export async function cssFiles(params: Params<"cssFiles">): Promise<Result<"cssFiles">> {
  return plugin ? await askPlugin<string[]>("sheets", params).catch(() => []) : [];
}

function levelOf(styled: Styled, names: string[], text: (value: string) => string): CssLevel {
  const { element, pseudo } = styled;
  const computed = computedStyleOf(styled);
  const animations = element.getAnimations({ subtree: Boolean(pseudo) }).filter(({ effect }) => {
    const { target, pseudoElement } = effect as KeyframeEffect;
    return target === element && (pseudoElement ?? undefined) === pseudo;
  });
  const { transitions = [], others = [] } = Object.groupBy(
    animations,
    (it) => "transitionProperty" in it ? "transitions" : "others",
  );
  return {
    label: elementLabel(element) + (pseudo ?? ""),
    tag: pseudo ?? element.localName,
    computed: Object.fromEntries(
      names.map((name) => [name, text(computed.getPropertyValue(name))]),
    ),
    initial: names.filter((name) => !name.startsWith("--") && isInitial(styled, name)),
    attributes: pseudo ? [] : element.getAttributeNames(),
    animated: others.flatMap(({ effect }) =>
      (effect as KeyframeEffect).getKeyframes().flatMap(Object.keys)
    ),
    transitioning: transitions.map((it) => (it as CSSTransition).transitionProperty),
  };
}

function treesOf(chain: Styled[]): Tree[] {
  const trees = chain.flatMap(({ element }) => [element.getRootNode() as Tree, element.shadowRoot]);
  return [...new Set(trees)].filter((tree) => tree !== null);
}

function namesIn(style: CSSStyleDeclaration): string[] {
  return [...style];
}

function longhands(property: string): string[] {
  const style = scratchStyle();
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
