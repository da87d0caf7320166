import { selectorSpecificity } from "@csstools/selector-specificity";
import parser from "postcss-selector-parser";
import type { CssDeclaration, CssFacts, CssLevel, CssMatch } from "../../protocol/mod.ts";
import { attributeFor } from "./adjustments.ts";
import { browserSets, isInherited } from "./properties.ts";

/** Where an element's value comes from. */
export interface Decision {
  /** The place in the chain of the element on which the value is decided. */
  level: number;
  /** The winner, or what gives the value when no declaration does. */
  by: CssDeclaration | "attribute" | "browser" | "default" | "unknown";
  /** The `inherit` declarations on the way up to `level`. */
  through: CssDeclaration[];
  /** What the winner beats on its element, strongest first. */
  beaten: CssDeclaration[];
  /** Declarations that win if they apply, which no script can test. */
  rivals: CssDeclaration[];
  /** What overrides the winner for the moment. */
  motion?: "transition" | "animation";
}

interface Candidate {
  declaration: CssDeclaration;
  unsure: boolean;
  rank: number[];
}

/**
 * Runs the cascade for one value, and follows inheritance upwards.
 * @param names The property, with its logical or physical twin.
 */
export function decide(facts: CssFacts, names: string[], start = 0): Decision {
  const [name] = names;
  const custom = name.startsWith("--");
  const inherits = custom ? facts.inherits[name] ?? true : isInherited(name);
  const through: CssDeclaration[] = [];
  const rivals: CssDeclaration[] = [];
  let motion: Decision["motion"];
  for (let level = start;; level++) {
    const element = facts.levels[level];
    const parent = facts.levels[level + 1];
    const ranked = candidates(facts, custom ? names : [...names, "all"], level);
    const sure = ranked.findIndex(({ unsure }) => !unsure);
    rivals.push(...ranked.slice(0, sure < 0 ? undefined : sure).map((it) => it.declaration));
    const [winner, ...beaten] = withoutReverted(
      ranked.filter(({ unsure }) => !unsure).map((it) => it.declaration),
    );
    // A transition beats even an important declaration, and an animation does not.
    if (names.some((it) => element.transitioning.includes(it))) motion ??= "transition";
    if (!winner?.important && names.some((it) => element.animated.includes(camel(it)))) {
      motion ??= "animation";
    }
    const decision = (by: Decision["by"]) => ({ level, by, through, beaten, rivals, motion });

    if (winner) {
      const passes = winner.value === "inherit" ||
        (inherits && (winner.value === "unset" || (custom && winner.value === "revert")));
      if (!passes || !parent) return decision(winner);
      through.push(winner);
    } else if (attributeFor(element, name)) return decision("attribute");
    else if (custom ? !inherits || !parent : inherits && !parent) return decision("default");
    else if (!inherits) return decision(element.initial.includes(name) ? "default" : "browser");
    else if (browserSets(element.tag, name)) return decision("browser");
    else if (!passesOn(parent, element, name)) return decision("unknown");
  }
}

/** Whether an element's value is what it would inherit. */
function passesOn(
  { computed: parent }: CssLevel,
  { computed: child }: CssLevel,
  name: string,
): boolean {
  // A unitless line height and `currentcolor` are inherited as such, but reported resolved.
  const followsColor = name !== "color" && parent[name] === parent.color &&
    child[name] === child.color;
  return child[name] === parent[name] || name === "line-height" || followsColor;
}

/** The declarations that reach one element, strongest first. */
function candidates(facts: CssFacts, names: string[], level: number): Candidate[] {
  const all = facts.declarations.flatMap((declaration, order) => {
    if (!names.includes(declaration.name)) return [];
    const untestable = declaration.within.some((it) => /^@(container|alternate)/.test(it));
    return declaration.matches.filter((match) => match.level === level).map((match) => ({
      declaration,
      unsure: !declaration.applies && (untestable || Boolean(match.unsure)),
      rank: [...rankOf(declaration, match, facts.layers), order],
    }));
  }).sort((a, b) => compare(b.rank, a.rank));
  // Of a rule's selectors, the most specific one that matches counts.
  return all.filter(({ declaration, unsure }, index) =>
    index === all.findIndex((it) => it.declaration === declaration && it.unsure === unsure)
  );
}

/** The cascade's criteria in their order. Importance reverses those of trees and of layers. */
function rankOf(declaration: CssDeclaration, match: CssMatch, layers: string[]): number[] {
  const { important, within, layer } = declaration;
  const sign = important ? -1 : 1;
  const outerness = !match.foreign ? 0 : match.selector.includes("::part(") ? 1 : -1;
  const inline = !within.length;
  const { a, b, c } = inline
    ? { a: 0, b: 0, c: 0 }
    : selectorSpecificity(parser().astSync(match.selector).first);
  return [
    Number(important),
    sign * outerness,
    Number(inline),
    ...layerRank(layer, layers).map((place) => sign * place),
    a,
    b,
    c,
    // The nearer root of a `@scope` wins, and any wins over none.
    -(match.proximity ?? Number.MAX_SAFE_INTEGER),
  ];
}

/** A layer's place among its siblings at each depth. Its own rules come after its sublayers. */
function layerRank(layer: string, layers: string[]): number[] {
  const parts = layer.split(".");
  const places = parts.slice(1).map((_, depth) => {
    const prefix = `${parts.slice(0, depth + 2).join(".")}.`;
    return layers.findIndex((it) => `${it}.`.startsWith(prefix));
  });
  return [...places, layers.length];
}

function compare(a: number[], b: number[]): number {
  const index = a.findIndex((value, i) => value !== b[i]);
  return index < 0 ? 0 : a[index] - b[index];
}

/** `revert-layer` hands the decision to the layers below its own. */
function withoutReverted(ranked: CssDeclaration[]): CssDeclaration[] {
  const [first] = ranked;
  // An important one also reverts all later layers. It is left to speak for itself.
  if (first?.value !== "revert-layer" || first.important) return ranked;
  return withoutReverted(ranked.filter(({ layer }) => layer !== first.layer));
}

function camel(name: string): string {
  return name.startsWith("--") ? name : name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
}
