/** Leads from an element of one side to its line, and from there to a line that has changed. */
import type { Described } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { styleReport } from "../css/mod.ts";
import { explain } from "../explain/mod.ts";
import { locateTag } from "../explain/tags.ts";
import { Declarations } from "../source/declarations.ts";
import { chainsIn } from "../source/expressions.ts";
import { type Node, parseExpression, type SourceFile } from "../source/source_file.ts";
import { Sources } from "../source/sources.ts";
import type { Attribute, TemplateElement } from "../source/template.ts";
import type { Changes } from "./changes.ts";
import type { Difference } from "./result.ts";
import type { Side } from "./side.ts";

/** A tag of a template. */
interface Tag {
  name: string;
  file?: SourceFile;
  element?: TemplateElement;
}

/** A changed line, and how sure it is to be the cause: the lower the surer. */
export interface Cause {
  text: string;
  doubt: number;
}

/** The lines of a trail that are about what lost, or did not apply. */
const ASIDE = /^\s*(beats|not applied|wins if)/;

/** The files that may hold styles. */
export const STYLES = /\.(vue|[ps]?css|less)$/;

/** The sources of one side. */
export class Causes {
  #sources: Sources;
  /** The changed lines of each file, as replies name it, each with its number in the working tree. */
  #changed: Map<string, Map<number, number | undefined>>;

  /** @param isIdle Whether a line of the working tree is known not to have run. */
  constructor(
    private readonly side: Side,
    { files }: Changes,
    private readonly isIdle = (_name: string, _line: number) => false,
  ) {
    const { page, context } = side;
    this.#sources = new Sources(page.files, context.workspace, () => page.read("loadedFiles", {}));
    this.#changed = new Map(files.map(({ path, lines, removed }) => [
      page.files.location(path),
      new Map(side.name === "base" ? removed : lines.map((line) => [line, line])),
    ]));
  }

  /** Where a value of an element is written, or without `what` its tag. */
  async placeOf(
    element: Described,
    what?: string,
  ): Promise<Pick<Difference, "at" | "usedAt" | "reach">> {
    const [own, ...users] = await this.#tagsOf(element);
    if (!own) return { reach: "outside" };
    const at = this.#at(own.name, bindingsOf(own, what)[0]?.line ?? textLine(own, what));
    if (!this.#changed.has(own.name)) return { at, reach: "outside" };
    const user = users.find(({ name }) => !this.#changed.has(name));
    return user
      ? { at, usedAt: this.#at(user.name, user.element?.line), reach: "used outside" }
      : { at, reach: "inside" };
  }

  /** Whether a location, or a text that holds one, is in a file that was edited. */
  isEdited(location = ""): boolean {
    return location.split(/[\s:;,]/).some((word) => this.#changed.has(word));
  }

  /** The changed line behind an element's value, or behind its `visibility`. */
  async behind(element: Described, what: string): Promise<Cause | undefined> {
    const { page, context } = this.side;
    const [own] = await this.#tagsOf(element);
    const bindings = own ? bindingsOf(own, what) : [];
    const isLiteral = /^(visibility|text)$/.test(what) && !bindings.length;
    const written = own &&
      this.#first(own.name, isLiteral ? [textLine(own, what)] : bindings.flatMap(linesOf));
    if (written) return { text: `caused by ${written}`, doubt: 0 };
    const selector = element.selector.replace(/::.*/, "");
    const trail = await explain({ selector, what }, page, context).catch(() => []);
    return surest([
      await this.#onTrail(trail, own?.name),
      own && await this.#called(own, bindings),
      // A library's component may make anything of what it is given.
      own?.element?.kind === "component" &&
      inferred(this.#first(own.name, own.element.attributes.flatMap(linesOf))),
    ]);
  }

  /** The rule that sets an element's property, and the changed line that has a part in it. */
  async behindStyle(
    { selector }: Described,
    name: string,
  ): Promise<{ rule?: string; cause?: Cause }> {
    const report = await styleReport(this.side.page, this.side.context.workspace, selector);
    const trail = (await report.property(name).catch(() => [])).filter((line) => !ASIDE.test(line));
    const rule = trail.find((line) => line.includes(" ← "))?.replace(/^.*? ← /, "");
    return { rule, cause: await this.#onTrail(trail) ?? await this.#variable(trail) };
  }

  /** A place that the page has named, as a reply writes it. */
  location(file: string, line?: number): string {
    return this.#at(this.side.page.files.location(file), line);
  }

  /** The changed line at which an error was thrown or a request made, if it is one. */
  at(file: string, line?: number): Cause | undefined {
    const at = this.#first(this.side.page.files.location(file), [line]);
    return at ? { text: `caused by ${at}`, doubt: 0 } : undefined;
  }

  async #tagsOf({ tags }: Described): Promise<Tag[]> {
    return await Promise.all(tags.map(async ({ file: reported, steps }) => {
      const file = await this.#sources.open(reported);
      const [only, other] = locateTag(file?.elements ?? [], steps);
      const name = this.side.page.files.location(reported);
      return { name, file, element: other ? undefined : only?.element };
    }));
  }

  /**
   * A trail names the start of a declaration, and the change may be further down in it.
   * @param home The file of the element itself. Without it, only a changed line counts.
   */
  async #onTrail(trail: string[], home?: string): Promise<Cause | undefined> {
    // What the page says in quotes is no location.
    const text = trail.join("\n").replace(/"(?:[^"\\\n]|\\.)*"/g, "");
    const found: (Cause | undefined)[] = [];
    for (const name of this.#changed.keys()) {
      for (const [, digits] of text.matchAll(new RegExp(` ${RegExp.escape(name)}:(\\d+)`, "g"))) {
        const line = Number(digits);
        const at = this.#first(name, [line]);
        if (at) found.push({ text: `caused by ${at}`, doubt: 0 });
        if (at || !home) continue;
        const file = await this.#sources.open(name);
        const node = file?.nodes().find((each) =>
          /Declarator|Property|Method|FunctionDecl/.test(each.type) &&
          file.lineAt(each.start!) === line
        );
        found.push(node && this.#within(file!, node));
      }
    }
    return surest(found);
  }

  /** A function that reads no state leaves no trail, so those that a binding names are looked up. */
  async #called({ file }: Tag, bindings: Attribute[]): Promise<Cause | undefined> {
    if (!file) return undefined;
    for (const chain of bindings.flatMap(({ value }) => chainsIn(parseExpression(value)))) {
      const keys = chain.filter((key) => typeof key === "string");
      const found = await new Declarations(this.#sources).inComponent(file, keys);
      const cause = found && !found.rest?.length && this.#within(found.file, found.node);
      if (cause) return cause;
    }
  }

  /** A preprocessor's variable is gone by the time that the page has the rule. */
  async #variable(trail: string[]): Promise<Cause | undefined> {
    const { page: { files }, context: { workspace } } = this.side;
    const linesIn = async (name: string) =>
      (await workspace.readText(files.resolve(name))).split(/\r\n?|\n/);
    for (const [, file, line] of trail.join("\n").matchAll(/ ([^\s"]+):(\d+)(?=,|$)/gm)) {
      const used = (await linesIn(file).catch(() => []))[Number(line) - 1]?.match(/[$@][\w-]+/g);
      for (const [name, changed] of used ? this.#changed : []) {
        const rows: string[] = STYLES.test(name) ? await linesIn(name).catch(() => []) : [];
        const declares = (each: number) => used!.includes(rows[each - 1]?.split(":")[0].trim());
        const at = this.#first(name, [...changed.keys()].filter(declares));
        if (at) return inferred(at);
      }
    }
  }

  #within(file: SourceFile, { start, end }: Node): Cause | undefined {
    const name = this.side.page.files.location(file.path);
    const [from, to] = [file.lineAt(start!), file.lineAt(end!)];
    const places = [...this.#changed.get(name) ?? []]
      .filter(([line, now]) => from <= line && line <= to && !(now && this.isIdle(name, now)));
    const at = this.#first(name, places.map(([line]) => line));
    return inferred(at && at + (places.length > 1 ? " or a changed line below it" : ""));
  }

  /** The first of some lines that has changed, as a location. */
  #first(name: string, lines: (number | undefined)[]): string | undefined {
    const line = lines.find((each) => this.#changed.get(name)?.has(each!));
    if (!line) return undefined;
    const now = this.#changed.get(name)!.get(line);
    return now ? `${name}:${now}` : `the removal of ${this.#at(name, line)}`;
  }

  #at(name: string, line?: number): string {
    const isOld = line && this.side.name === "base" && this.#changed.has(name);
    return name + (line ? `:${line}` : "") + (isOld ? " of the base" : "");
  }
}

/** The surest of some causes, and of equally sure ones the first. */
export function surest(causes: (Cause | false | undefined)[]): Cause | undefined {
  return causes.filter((cause) => !!cause).sort((a, b) => a.doubt - b.doubt)[0];
}

function inferred(at: string | undefined): Cause | undefined {
  return at ? { text: `caused by ${at} (inferred)`, doubt: 1 } : undefined;
}

/** What a tag writes for one value of its element. */
function bindingsOf({ element }: Tag, what?: string): Attribute[] {
  if (!element || !what) return [];
  const given = element.attributes.filter(({ name, directive = "" }) =>
    what === "text"
      ? /^(text|html)$/.test(directive)
      : what === "visibility"
      ? /^(if|else|else-if|show|for)$/.test(directive)
      : (name === camelize(what) && directive !== "on") ||
        (directive === "model" && /^(value|checked)$/.test(what))
  );
  return what === "text" ? [...given, ...element.runs.flatMap((run) => run.interpolations)] : given;
}

/** The line of a tag, or for its text that of its first words. */
function textLine({ element }: Tag, what?: string): number | undefined {
  return (what === "text" && element?.runs[0]?.line) || element?.line;
}

function linesOf({ line, source }: Attribute): number[] {
  return source.split("\n").map((_, index) => line + index);
}
