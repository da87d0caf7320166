import type { Page } from "../mcp/page.ts";
import { paged } from "../mcp/page_tool.ts";
import type { CssDeclaration, CssFacts } from "../../protocol/mod.ts";
import { decide, type Verdict } from "./cascade.ts";
import { withTwin } from "./properties.ts";
import type { CssSources } from "./sources.ts";

/** More tokens than this never fit in one reply. */
const PAGE_SIZE = 70;
const MAX_STEPS = 24;
const MAX_OTHERS = 2;

/** Answers questions about the styles of one element. */
export class StyleReport {
  #steps = 0;
  #explained = new Set<string>();

  constructor(
    private readonly page: Page,
    private readonly sources: CssSources,
    private readonly selector: string,
  ) {}

  /** The custom properties in effect, each with its rule. With a filter, the unset ones too. */
  async tokens(filter = "", offset = 0): Promise<string[]> {
    const { selector } = this;
    const { names, unset } = await this.page.read("cssNames", {
      selector,
      filter: filter.toLowerCase(),
    });
    // Tailwind's own plumbing would bury the theme.
    const plumbing = (name: string) => Number(name.startsWith("--tw-"));
    names.sort((a, b) => plumbing(a) - plumbing(b) || a.localeCompare(b, "en", { numeric: true }));
    const all = filter ? [...names, ...unset.sort()] : names;
    const shown = all.slice(offset, offset + PAGE_SIZE);
    const facts = await this.#ask(shown);
    const entries = await Promise.all(shown.map(async (name) => {
      const verdict = decide(facts, [name]);
      const { text } = await this.#cause(facts, name, verdict);
      const notes = await this.#doubts(facts, name, verdict);
      const lines = [...notes, ...await this.#inactive(facts, name)].map((line) => `  ${line}`);
      return [`${valueOf(facts, name, 0)} ← ${hedged(text, verdict)}`, ...lines].join("\n");
    }));
    const matching = filter ? ` with ${JSON.stringify(filter)} in the name` : "";
    const more = !unset.length
      ? ""
      : ` ${unset.length} more are declared but not set here${
        filter ? "" : ": filter lists them"
      }.`;
    return [
      `${facts.levels[0].label}: ${names.length} tokens${matching}.${more}`,
      ...unreadNote(facts),
      ...paged(entries, all.length, offset, facts.unread.length ? 950 : 500),
    ];
  }

  /** The rule that gives a property its value, and the chain of `var()`s behind that. */
  async property(given: string): Promise<string[]> {
    const property = given.startsWith("--")
      ? given
      : given.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase();
    const { names, flow } = await this.page.read("cssNames", { selector: this.selector, property });
    if (!names.length || property === "all") {
      throw new Error(
        `${JSON.stringify(given)} is not a CSS property that has a value in this browser. ` +
          "Pass one such as background-color, or a token such as --brand.",
      );
    }
    const groups = names.map((name) => [...new Set([name, ...withTwin(name, flow)])]);
    const facts = await this.#ask([property, ...groups.flat(), "all"]);
    // The longhands of a shorthand are one answer as far as one rule decides them.
    const byRule = Map.groupBy(groups, (group) => {
      const { by, level, animated, rivals } = decide(facts, group);
      const rule = typeof by === "string" ? by : [by.within, by.source, by.important, by.value];
      return JSON.stringify([level, rule, animated, rivals.length]);
    });
    const lines = [facts.levels[0].label, ...unreadNote(facts)];
    for (const same of byRule.values()) {
      const title = byRule.size === 1
        ? valueOf(facts, property, 0)
        : same.slice(0, 4).map(([name]) => valueOf(facts, name, 0)).join(", ") +
          (same.length > 4 ? ` and ${same.length - 4} more` : "");
      lines.push(...await this.#explain(title, facts, same[0], 0, []));
    }
    return lines;
  }

  /** The rule that gives a longhand its value, on one line. */
  async winner(name: string): Promise<string> {
    const { flow } = await this.page.read("cssNames", { selector: this.selector, property: name });
    const names = [...new Set([name, ...withTwin(name, flow)])];
    const facts = await this.#ask([...names, "all"]);
    return (await this.#cause(facts, name, decide(facts, names))).text;
  }

  #ask(names: string[]): Promise<CssFacts> {
    return this.page.read("css", { selector: this.selector, names });
  }

  /** @param trail The tokens that led here, each as `name level`. */
  async #explain(
    title: string,
    facts: CssFacts,
    names: string[],
    level: number,
    trail: string[],
  ): Promise<string[]> {
    const [name] = names;
    const verdict = decide(facts, names, level);
    const { text, value } = await this.#cause(facts, name, verdict, level);
    const lines = [
      ...await this.#doubts(facts, name, verdict),
      ...await this.#list("inherits by", verdict.through),
      ...await this.#list("beats", verdict.beaten),
      ...await this.#inactive(facts, name),
    ];
    const here = `${name} ${verdict.level}`;
    // A `var()` is resolved on the element whose rule holds it, not on the one that inherits it.
    lines.push(...await this.#follow(value, verdict.level, [...trail, here]));
    return [`${title} ← ${hedged(text, verdict)}`, ...lines.map((line) => `  ${line}`)];
  }

  async #follow(value: string, level: number, trail: string[]): Promise<string[]> {
    const references = referencesIn(value);
    if (!references.length) return [];
    if (this.#steps > MAX_STEPS) return [`… goes on: pass property=${references[0].name}`];
    const facts = await this.#ask(references.map(({ name }) => name));
    const lines: string[] = [];
    for (const { name, fallback } of references) {
      const step = `${name} ${decide(facts, [name], level).level}`;
      if (trail.includes(step)) lines.push(`${name} again: a cycle, so none of these has a value`);
      else if (!this.#explained.has(step)) {
        this.#explained.add(step);
        this.#steps++;
        lines.push(
          ...await this.#explain(valueOf(facts, name, level), facts, [name], level, trail),
        );
      }
      if (facts.levels[level].computed[name]) continue;
      if (fallback !== undefined) {
        lines.push(`so the fallback counts: ${short(fallback) || "(empty)"}`);
        lines.push(...await this.#follow(fallback, level, trail));
      } else if (trail.length === 1) {
        lines.push(`var(${name}) has no fallback: unless it is set empty, the declaration is void`);
      }
    }
    return lines;
  }

  /** What decides a value, and the text in which to look for `var()`s. */
  async #cause(
    facts: CssFacts,
    name: string,
    { by, level }: Verdict,
    from = 0,
  ): Promise<{ text: string; value: string }> {
    const { label, tag, computed } = facts.levels[level];
    const inherited = level > from && tag !== "html" ? `, inherited from ${label}` : "";
    if (typeof by !== "string") {
      const { text, value } = await this.#describe(by, computed[name]);
      return { text: text + inherited, value };
    }
    const none = facts.unread.length ? "no readable rule" : "no rule";
    if (name.startsWith("--")) {
      const text = !computed[name]
        ? `${none} sets it here`
        : name in facts.inherits && by === "default"
        ? `${none}: the initial value of its @property`
        : `cannot tell: ${none} sets it`;
      return { text, value: "" };
    }
    const asParent = computed[name] === facts.levels[level + 1]?.computed[name];
    const text = {
      attribute: `the ${name} attribute${inherited}`,
      browser: `${none}: the browser's style for <${tag}>${
        asParent ? " or its parent's value" : ""
      }${inherited}`,
      default: `${none}: the browser's default`,
      unknown: `cannot tell: ${none} sets it, yet ${label} differs from its parent`,
    }[by];
    return { text, value: "" };
  }

  /** A declaration with its rule and its place. Its text is left out where it is `known`. */
  async #describe(
    declaration: CssDeclaration,
    known?: string,
  ): Promise<{ text: string; value: string }> {
    const { place, written } = await this.sources.locate(declaration);
    const { within, important } = declaration;
    const lost = !declaration.value && !declaration.name.startsWith("--");
    const { name, value } = lost && written
      ? written
      : { ...declaration, name: declaration.written };
    const rule = within.length
      ? short(within.map((it) => it.trim()).join(" › "), 140)
      : "inline style";
    const body = lost && !written
      ? " { a shorthand with a var(): cannot tell which }"
      : value === known && name.startsWith("--") && !important
      ? ""
      : ` { ${name}: ${short(value)}${important ? " !important" : ""} }`;
    return { text: `${rule}${body} ${place}`.trim(), value };
  }

  async #doubts(facts: CssFacts, name: string, verdict: Verdict): Promise<string[]> {
    const { by, level, animated, rivals } = verdict;
    // An unregistered token keeps its text, so a winner with another text is not the winner.
    const contradicted = typeof by !== "string" && name.startsWith("--") &&
      !(name in facts.inherits) && !/\w\(|\/\*|^(initial|inherit|unset|revert)/.test(by.value) &&
      by.value !== facts.levels[level].computed[name];
    return [
      ...await this.#list("wins if it applies, which no script can test:", rivals),
      ...animated ? ["an animation or transition overrides this now"] : [],
      ...contradicted && !rivals.length && !animated
        ? ["cannot tell why the value differs: an animation, a script or an unread sheet has a say"]
        : [],
    ];
  }

  #inactive({ declarations }: CssFacts, name: string): Promise<string[]> {
    return this.#list(
      "not applied:",
      declarations.filter((it) => it.name === name && !it.matches.length),
    );
  }

  async #list(verb: string, declarations: CssDeclaration[]): Promise<string[]> {
    const lines = await Promise.all(
      declarations.slice(0, MAX_OTHERS).map(async (it) =>
        `${verb} ${(await this.#describe(it)).text}`
      ),
    );
    if (declarations.length > MAX_OTHERS) lines.push(`${lines.pop()}, and more`);
    return lines;
  }
}

function valueOf({ levels }: CssFacts, name: string, level: number): string {
  const value = levels[level].computed[name];
  if (value) return `${short(name)} = ${short(value)}`;
  return name.startsWith("--") ? `${short(name)} has no value` : name;
}

function hedged(cause: string, { rivals }: Verdict): string {
  return rivals.length ? `cannot tell: the next line, or else ${cause}` : cause;
}

function unreadNote({ unread }: CssFacts): string[] {
  if (!unread.length) return [];
  const urls = unread.slice(0, 2).map((url) => short(url)).join(", ");
  return [
    `Values are exact, but I cannot tell whether a rule wins from ${urls}` +
    `${unread.length > 2 ? ` or ${unread.length - 2} more` : ""}: cross-origin, with no CORS ` +
    "header or with imports of its own. A retry will not help; serving it from this origin will.",
  ];
}

/** A bounded part of a value or a selector, on one line. */
function short(text: string, length = 100): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length)}…` : line;
}

/** The outermost `var()`s of a value. Those in a fallback count only if the fallback does. */
function referencesIn(value: string): { name: string; fallback?: string }[] {
  const references = [];
  let depth = 0;
  let open: { start: number; depth: number } | undefined;
  const tokens = /\\.|"(\\.|[^"])*"|'(\\.|[^'])*'|\/\*[^]*?\*\/|\bvar\(|[()]/gi;
  for (const { 0: token, index } of value.matchAll(tokens)) {
    if (/^var\($/i.test(token)) open ??= { start: index + token.length, depth };
    if (/^(var)?\($/i.test(token)) depth++;
    if (token !== ")" || --depth !== open?.depth) continue;
    const [, name, fallback] = /^([^,]*)(?:,([^]*))?$/.exec(value.slice(open.start, index))!;
    references.push({
      name: name.replace(/\\(?![\da-f])/gi, "").trim(),
      fallback: fallback?.trim(),
    });
    open = undefined;
  }
  return references;
}
