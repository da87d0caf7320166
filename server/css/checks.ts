/** Holds what the cascade says against the values that the browser has computed. */
import type { CssAgreement, CssDeclaration, CssFacts } from "../../protocol/mod.ts";
import type { Page } from "../mcp/page.ts";
import { decide } from "./cascade.ts";
import { substituted, tokensIn } from "./values.ts";

/** A text of ours in place of part of a value: a secret's mask, or the mark of a cut. */
const INCOMPLETE = /<masked|…$/;

/** How a declaration stands to the computed value. */
export interface Check {
  agreement: CssAgreement;
  /** Its value once its `var()`s are replaced, if they can be. */
  value?: string;
}

/** Checks declarations on one element and its ancestors. */
export class Checks {
  constructor(private readonly page: Page, private readonly selector: string) {}

  /** Checks a declaration on the element at a level of the chain. */
  async of({ name, written, value: raw }: CssDeclaration, level: number): Promise<Check> {
    const { selector } = this;
    const names = tokensIn(raw);
    const facts = names.length ? await this.page.read("css", { selector, names }) : undefined;
    const tokens = facts?.levels[level].computed ?? {};
    const value = substituted(raw, tokens);
    if (!value || [raw, ...Object.values(tokens)].some((it) => INCOMPLETE.test(it))) {
      return { agreement: "unknown" };
    }
    const claims = [{ name, written, value }];
    const [agreement] = await this.page.read("cssCheck", { selector, level, claims });
    return { agreement, value: value.replace(/\s+/g, " ") };
  }

  /**
   * No script can test a `@container` query or a `::part`, but the computed value may show whether
   * such a rule applies. Returns the facts with that known, wherever it does.
   */
  async withRivalsSettled(facts: CssFacts, names: string[], start: number): Promise<CssFacts> {
    const { rivals, by, level, motion } = decide(facts, names, start);
    const areAllHere = rivals.every(({ matches }) => matches.some((it) => it.level === level));
    if (!rivals.length || motion || !areAllHere) return facts;
    const agreements = await Promise.all(
      [...rivals, by].map(async (it) => {
        if (typeof it !== "string") return (await this.of(it, level)).agreement;
        if (it !== "default" && it !== "browser") return "unknown";
        return facts.levels[level].initial.includes(names[0]) ? "same" : "differs";
      }),
    );
    const possible = agreements.filter((it) => it !== "differs");
    if (possible.length !== 1 || possible[0] !== "same") return facts;
    const winner = rivals[agreements.indexOf("same")];
    const declarations = facts.declarations.flatMap((it) => {
      if (it === winner) return { ...it, applies: true };
      return rivals.includes(it) ? [] : it;
    });
    return { ...facts, declarations };
  }
}
