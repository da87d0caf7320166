/** The line to edit for a style: that of its rule, or of the tag that has the utility class. */
import type { Workspace } from "../../editor/mod.ts";
import type { CssDeclaration, CssFacts, Suspect } from "../../protocol/mod.ts";
import { decide, type Decision } from "../css/cascade.ts";
import { short } from "../css/causes.ts";
import { isInherited, withTwin } from "../css/properties.ts";
import { CssSources, type Located } from "../css/sources.ts";
import type { Page } from "../mcp/page.ts";
import { at } from "./words.ts";

/** A selector that is one class, with the conditions that a variant such as `dark:` adds. */
const ONE_CLASS = /^(?:\.dark )?\.((?:\\[\da-f]+ |\\.|[\w-])+)(?::.*)?$/;
const PACKAGE = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/;

/** Use one for each request: it keeps what it has read. */
export class Rules {
  #sources: CssSources;

  constructor(private readonly page: Page, workspace: Workspace) {
    this.#sources = new CssSources(page, workspace);
  }

  /** The rule that sets each suspect's property, where one is known to. */
  async behind(suspects: Suspect[]): Promise<Map<Suspect, string>> {
    const questions = suspects.map(({ handle, property }) => ({
      selector: handle,
      names: [...new Set([property, ...withTwin(property, ["horizontal-tb", "ltr"])])],
      alone: !isInherited(property),
    }));
    const all = questions.length ? await this.page.read("cssOfEach", { questions }) : [];
    const found = new Map<Suspect, string>();
    await Promise.all(questions.map(async ({ selector, names }, index) => {
      const decision = decide(all[index], names);
      if (typeof decision.by === "string" || decision.rivals.length) return;
      found.set(suspects[index], await this.describe(selector, all[index], decision));
    }));
    return found;
  }

  /** A winning declaration as it is written, and where. */
  async describe(selector: string, facts: CssFacts, { by, level }: Decision): Promise<string> {
    const declaration = by as CssDeclaration;
    const { within, source } = declaration;
    // A package's sheet is long to parse, and no place for an edit.
    const [, library] = PACKAGE.exec(source.file ?? source.url ?? "") ?? [];
    const { place, written }: Located = library
      ? { place: `of ${short(library)}` }
      : await this.#sources.locate(declaration);
    const { name, value } = written ?? { ...declaration, name: declaration.written };
    const body = `{ ${name}: ${short(value, 60)} }`;
    const tag = async (className?: string) =>
      at((await this.page.read("tagPlace", { selector, level, className })).place, this.page.files);
    if (!within.length) return `inline style ${body} on ${facts.levels[level].label}${await tag()}`;

    const className = written && !PACKAGE.test(place) ? undefined : classOf(within);
    const user = className && await tag(className);
    if (user) return `class ${short(className, 60)} ${body}${user}`;
    // Of a list of selectors, the one that matches says enough.
    const { selector: own } = declaration.matches.find((it) => it.level === level)!;
    const rule = within.filter((it) => !it.startsWith("@layer"))
      .map((it) => !it.startsWith("@") && it.includes(",") && it.includes(own) ? own : it).join(
        " ",
      );
    return `${short(rule.replace(/\[data-v-\w+\]/g, ""), 80)} ${body} ${place}`;
  }
}

/** The class that a rule is for, if it is for one alone. */
function classOf(within: string[]): string | undefined {
  const [, escaped] = ONE_CLASS.exec(within.find((it) => !it.startsWith("@")) ?? "") ?? [];
  return escaped?.replace(
    /\\(?:([\da-f]+) |(.))/g,
    (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16)),
  );
}
