/** Words what the cascade has decided: the rule with its line, or what stands in for one. */
import type { CssDeclaration, CssFacts } from "../../protocol/mod.ts";
import { attributeFor } from "./adjustments.ts";
import type { Decision } from "./cascade.ts";
import { isInherited } from "./properties.ts";
import type { CssSources } from "./sources.ts";

const MAX_OTHERS = 2;
/** The browser has no style for these but `display`. */
const PLAIN_TAG = /^(div|span|main|section|article|header|footer|nav|aside|.*-.*)$/;

/** A cause in words, and the value in which to look for `var()`s. */
export interface Cause {
  text: string;
  value: string;
}

export class Causes {
  constructor(private readonly sources: CssSources) {}

  /** What decides a value. `from` is the level of the element that was asked about. */
  async of(facts: CssFacts, name: string, decision: Decision, from = 0): Promise<Cause> {
    const { by, level, motion, rivals } = decision;
    const { label, tag, computed } = facts.levels[level];
    const inherited = level > from && tag !== "html" ? `, inherited from ${label}` : "";
    const { text, value } = typeof by === "string"
      ? { text: withoutRule(facts, name, decision), value: "" }
      : await this.#describe(by, computed[name]);
    const cause = by === "default" || by === "unknown" ? text : text + inherited;
    if (motion) return { text: `a running ${motion}, over ${cause}`, value };
    return { text: rivals.length ? `cannot tell: the next line, or else ${cause}` : cause, value };
  }

  /** Why the winner may not be the one. */
  async doubts(facts: CssFacts, name: string, decision: Decision): Promise<string[]> {
    const { by, level, motion, rivals } = decision;
    // An unregistered token keeps its text, so a winner with another text is not the winner.
    const contradicted = typeof by !== "string" && name.startsWith("--") &&
      !(name in facts.inherits) && !/\w\(|\/\*|^(initial|inherit|unset|revert)/.test(by.value) &&
      by.value !== facts.levels[level].computed[name];
    return [
      ...await this.list("wins if it applies, which no script can test:", rivals),
      ...contradicted && !rivals.length && !motion
        ? ["cannot tell why the value differs: an animation, a script or an unread sheet has a say"]
        : [],
    ];
  }

  /** The declarations of a token whose selector or condition fails. */
  inactive({ declarations }: CssFacts, name: string): Promise<string[]> {
    const unmatched = declarations.filter((it) => it.name === name && !it.matches.length);
    return this.list("not applied:", unmatched);
  }

  /** A line for each of the first few declarations. */
  async list(verb: string, declarations: CssDeclaration[]): Promise<string[]> {
    const lines = await Promise.all(
      declarations.slice(0, MAX_OTHERS).map(async (it) =>
        `${verb} ${(await this.#describe(it)).text}`
      ),
    );
    if (declarations.length > MAX_OTHERS) lines.push(`${lines.pop()}, and more`);
    return lines;
  }

  /** A declaration with its rule and its place. Its text is left out where it is `known`. */
  async #describe(declaration: CssDeclaration, known?: string): Promise<Cause> {
    const { place, written } = await this.sources.locate(declaration);
    const { within, important } = declaration;
    const lost = !declaration.value && !declaration.name.startsWith("--");
    const { name, value } = lost && written
      ? written
      : { ...declaration, name: declaration.written };
    const rule = within.length
      ? short(within.map((it) => it.trim()).join(" › "), 140)
      : "inline style";
    let body = ` { ${name}: ${short(value)}${important ? " !important" : ""} }`;
    if (lost && !written) body = " { a shorthand with a var(): cannot tell which }";
    else if (value === known && name.startsWith("--") && !important) body = "";
    return { text: `${rule}${body} ${place}`.trim(), value };
  }
}

/** What gives a value that no declaration sets. */
function withoutRule(facts: CssFacts, name: string, { by, level, motion }: Decision): string {
  const element = facts.levels[level];
  const { label, tag, computed } = element;
  const none = facts.unread.length ? "no readable rule" : "no rule";
  if (name.startsWith("--")) {
    if (!computed[name]) return `${none} sets it here`;
    const isInitial = name in facts.inherits && by === "default";
    return isInitial
      ? `${none}: the initial value of its @property`
      : `cannot tell: ${none} sets it`;
  }
  if (by === "attribute") return `the ${attributeFor(element, name)} attribute`;
  if (motion) return none;
  if (by === "default") return `${none}: the browser's default`;
  if (by === "unknown") return `cannot tell: ${none} sets it, yet ${label} differs from its parent`;
  const isPlain = PLAIN_TAG.test(tag) && !tag.startsWith("::") &&
    !/^(display|unicode-bidi)$/.test(name);
  if (isPlain || facts.unread.length) {
    return `cannot tell: ${none} sets it, yet it is not the default`;
  }
  const asParent = isInherited(name) && computed[name] === facts.levels[level + 1]?.computed[name];
  const style = `the browser's style for ${tag.startsWith("::") ? tag : `<${tag}>`}`;
  return `${none}: ${style}${asParent ? " or its parent's value" : ""}`;
}

/** A bounded part of a value or a selector, on one line. */
export function short(text: string, length = 100): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length)}…` : line;
}
