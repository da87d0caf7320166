import type { Page } from "../mcp/page.ts";
import { paged } from "../mcp/budget.ts";
import type { CssFacts } from "../../protocol/mod.ts";
import { adjusters, adjustmentOf, sizeSuspects } from "./adjustments.ts";
import { decide, type Decision } from "./cascade.ts";
import { Causes, short } from "./causes.ts";
import { Checks } from "./checks.ts";
import { isInherited, withTwin } from "./properties.ts";
import type { CssSources } from "./sources.ts";
import { hasKeyword, referencesIn } from "./values.ts";

/** More tokens than this never fit in one reply. */
const PAGE_SIZE = 70;
const MAX_STEPS = 24;

/** Answers questions about the styles of one element. */
export class StyleReport {
  #steps = 0;
  #explained = new Set<string>();
  #causes: Causes;
  #checks: Checks;

  constructor(
    private readonly page: Page,
    sources: CssSources,
    private readonly selector: string,
  ) {
    this.#causes = new Causes(sources);
    this.#checks = new Checks(page, selector);
  }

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
      const decision = decide(facts, [name]);
      const { text } = await this.#causes.of(facts, name, decision);
      const notes = await this.#causes.doubts(facts, name, decision);
      const lines = [...notes, ...await this.#causes.inactive(facts, name)].map((line) =>
        `  ${line}`
      );
      return [`${valueOf(facts, name, 0)} ← ${text}`, ...lines].join("\n");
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
    const facts = await this.#askAbout([property, ...groups.flat()]);
    // The longhands of a shorthand are one answer as far as one rule decides them.
    const byRule = Map.groupBy(groups, (group) => {
      const { by, level, motion, rivals } = decide(facts, group);
      const rule = typeof by === "string" ? by : [by.within, by.source, by.important, by.value];
      return JSON.stringify([level, rule, motion, rivals.length]);
    });
    const [{ label, tag, computed }] = facts.levels;
    const isAbsent = /^::(before|after)$/.test(tag) && /^(none|normal)$/.test(computed.content);
    const lines = [
      label + (isAbsent ? " (not rendered: it has no content)" : ""),
      ...unreadNote(facts),
    ];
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
    const facts = await this.#checks.withRivalsSettled(await this.#askAbout(names), names, 0);
    return (await this.#causes.of(facts, name, decide(facts, names))).text;
  }

  #ask(names: string[]): Promise<CssFacts> {
    return this.page.read("css", { selector: this.selector, names });
  }

  /** The facts on some longhands, and on all that may have a say in their values. */
  #askAbout(names: string[]): Promise<CssFacts> {
    const others = [...names.flatMap(adjusters), "all", "color", "content"];
    return this.#ask([...new Set([...names, ...others])]);
  }

  /** @param trail The properties that led here, each as `name level`. */
  async #explain(
    title: string,
    known: CssFacts,
    names: string[],
    level: number,
    trail: string[],
  ): Promise<string[]> {
    const [name] = names;
    const isToken = name.startsWith("--");
    const facts = isToken ? known : await this.#checks.withRivalsSettled(known, names, level);
    const decision = decide(facts, names, level);
    const { text, value } = await this.#causes.of(facts, name, decision, level);
    const here = [...trail, `${name} ${decision.level}`];
    const checked = isToken ? undefined : await this.#check(facts, name, decision, level, here);
    const lines = [
      ...await this.#causes.doubts(facts, name, decision),
      ...await this.#causes.list("inherits by", decision.through),
      ...await this.#causes.list("beats", decision.beaten),
      ...await this.#causes.inactive(facts, name),
      // A `var()` is resolved on the element whose rule holds it, not on the one that inherits it.
      ...await this.#follow(value, decision.level, here),
      ...checked?.lines ?? [],
    ];
    const isRule = typeof decision.by !== "string";
    const cause = checked?.lead ? checked.lead + (isRule ? `, over ${text}` : "") : text;
    return [`${title} ← ${cause}`, ...lines.map((line) => `  ${line}`)];
  }

  /**
   * Holds the cascade's answer against the computed value.
   * @returns What has the last word instead, if anything, and the lines that explain it.
   */
  async #check(
    facts: CssFacts,
    name: string,
    { by, level, motion, rivals }: Decision,
    from: number,
    trail: string[],
  ): Promise<{ lead?: string; lines: string[] }> {
    if (motion || rivals.length) return { lines: [] };
    const isRule = typeof by !== "string";
    const { agreement, value = "" } = isRule
      ? await this.#checks.of(by, level)
      : { agreement: "unknown" };
    const hasParent = level + 1 < facts.levels.length;
    if (isRule && agreement === "invalid") {
      const inherits = isInherited(name) && hasParent;
      const instead = inherits ? "inherited" : "the initial one";
      const lead = `invalid, so the value is ${instead}: ${by.written} cannot be ${short(value)}`;
      return { lead, lines: inherits ? await this.#onTo(name, level + 1, trail) : [] };
    }

    // Without a rule, only a value that is not the initial one can have been adjusted, or a size.
    const isSettled = agreement === "same" ||
      (by === "default" && !/(width|height|size)$/.test(name)) ||
      (isRule && agreement === "unknown" && !/(width|height|size)$/.test(name));
    const adjustment = isSettled || by === "attribute"
      ? undefined
      : adjustmentOf(facts, name, level, isRule);
    if (adjustment) {
      return {
        lead: adjustment.text,
        lines: await this.#onTo(adjustment.name, adjustment.level, trail),
      };
    }
    if (agreement === "differs") {
      const suspects = sizeSuspects(facts, name, level).join(", or ") ||
        "layout, the browser's own rules or a sheet that cannot be read";
      return {
        lead: `not what its rule says, and I cannot tell why: it may be ${suspects}`,
        lines: [],
      };
    }
    if (!hasKeyword(value, "currentcolor")) return { lines: [] };
    // It is inherited as a keyword, so it means the `color` of the element that was asked about.
    if (name !== "color") return { lines: await this.#onTo("color", from, trail) };
    return { lines: hasParent ? await this.#onTo("color", level + 1, trail) : [] };
  }

  /** Explains another longhand, unless that has been done. */
  async #onTo(name: string, level: number, trail: string[]): Promise<string[]> {
    const step = `${name} ${level}`;
    if (trail.includes(step) || this.#explained.has(step) || this.#steps++ > MAX_STEPS) return [];
    this.#explained.add(step);
    const { flow } = await this.page.read("cssNames", { selector: this.selector, property: name });
    const names = [...new Set([name, ...withTwin(name, flow)])];
    const facts = await this.#askAbout(names);
    const title = valueOf(facts, name, level) + (level ? ` on ${facts.levels[level].label}` : "");
    return await this.#explain(title, facts, names, level, trail);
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
}

function valueOf({ levels }: CssFacts, name: string, level: number): string {
  const value = levels[level].computed[name];
  if (value) return `${short(name)} = ${short(value)}`;
  return name.startsWith("--") ? `${short(name)} has no value` : name;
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
