/** The line to edit for a style: that of its rule, or of the tag that has the utility class. */
import type { Workspace } from "../../editor/mod.ts";
import type { CssDeclaration, CssFacts, Suspect } from "../../protocol/mod.ts";
import { decide, type Decision } from "../css/cascade.ts";
import { short } from "../css/causes.ts";
import { type Flow, withTwin } from "../css/properties.ts";
import { CssSources } from "../css/sources.ts";
import type { Page } from "../mcp/page.ts";
import { at } from "./words.ts";

/** A selector that is one class, with the conditions that a variant such as `dark:` adds. */
const ONE_CLASS = /^(?:\.dark )?\.((?:\\[\da-f]+ |\\.|[\w-])+)(?::.*)?$/;

/** Use one for each request: it keeps what it has read. */
export class Rules {
  #sources: CssSources;

  constructor(private readonly page: Page, workspace: Workspace) {
    this.#sources = new CssSources(page, workspace);
  }

  /** The rule that sets a suspect's property, if one is known to. */
  async behind({ handle, property }: Suspect): Promise<string | undefined> {
    const names = withTwin(property, ["horizontal-tb", "ltr"] satisfies Flow);
    const facts = await this.page.read("css", { selector: handle, names });
    const decision = decide(facts, [property, ...names]);
    if (typeof decision.by === "string" || decision.rivals.length) return undefined;
    return await this.describe(handle, facts, decision);
  }

  /** A winning declaration as it is written, and where. */
  async describe(selector: string, facts: CssFacts, { by, level }: Decision): Promise<string> {
    const declaration = by as CssDeclaration;
    const { place, written } = await this.#sources.locate(declaration);
    const { name, value } = written ?? { ...declaration, name: declaration.written };
    const body = `{ ${name}: ${short(value, 60)} }`;
    const tag = async (className?: string) =>
      at((await this.page.read("tagPlace", { selector, level, className })).place, this.page.files);
    const { within } = declaration;
    if (!within.length) return `inline style ${body} on ${facts.levels[level].label}${await tag()}`;

    const rule = within.filter((it) => !it.startsWith("@layer")).join(" ")
      .replace(/\[data-v-\w+\]/g, "");
    const isOwn = written && !place.includes("node_modules/");
    const [, escaped] = ONE_CLASS.exec(within.find((it) => !it.startsWith("@")) ?? "") ?? [];
    if (isOwn || !escaped) return `${short(rule, 80)} ${body} ${packaged(place)}`;
    const className = escaped.replace(
      /\\(?:([\da-f]+) |(.))/g,
      (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16)),
    );
    return `class ${short(className, 60)} ${body}${await tag(className) || ` ${packaged(place)}`}`;
  }
}

/** A place in a package is not to be edited, so the package's name says enough. */
function packaged(place: string): string {
  const [, name] = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(place) ?? [];
  return name ? `of ${name}` : place;
}
