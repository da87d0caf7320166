/** Leads from an element of one side to the line that writes it, and to the rule that styles it. */
import type { Described } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { winningRule } from "../css/mod.ts";
import { Inquiry } from "../explain/inquiry.ts";
import type { Sources } from "../source/sources.ts";
import type { TemplateElement } from "../source/template.ts";
import type { Changes } from "./changes.ts";
import type { Difference } from "./result.ts";
import type { Side } from "./side.ts";

/** Where one difference is. */
export interface Place extends Pick<Difference, "at" | "usedAt" | "reach"> {
  /** Whether that very line has changed. */
  isChanged?: boolean;
}

/** The sources of one side. */
export class Places {
  #sources: Sources;
  /** The changed lines of each file, as replies name it and as this side numbers them. */
  #changed: Map<string, number[]>;

  constructor(private readonly side: Side, { files }: Changes) {
    const { page, context } = side;
    this.#sources = new Inquiry(page, context).sources;
    this.#changed = new Map(files.map(({ path, lines, removed }) => [
      page.files.location(path),
      side.name === "base" ? removed : lines,
    ]));
  }

  /** Where a value of an element is written, or without `what` its tag. */
  async ofElement({ tags }: Described, what?: string): Promise<Place> {
    const [own, ...users] = await Promise.all(tags.map(async ({ file, steps }) => {
      const source = await this.#sources.open(file);
      const [only, other] = source ? await this.#sources.tags(source, steps) : [];
      return { file, element: other ? undefined : only?.element };
    }));
    if (!own) return { at: [], usedAt: [], reach: "outside" };
    const place = this.ofLine(own.file, own.element && lineOf(own.element, what));
    const user = users.map(({ file, element }) => this.ofLine(file, element?.line))
      .find(({ reach }) => reach === "outside");
    return place.reach === "inside" && user
      ? { ...place, usedAt: user.at, reach: "used outside" }
      : place;
  }

  /** A line of a file that the page has named. */
  ofLine(file: string, line?: number): Place {
    const name = this.side.page.files.location(file);
    const changed = this.#changed.get(name);
    const isChanged = Boolean(line && changed?.includes(line));
    const isOld = line && changed && this.side.name === "base";
    const at = name + (line ? `:${line}` : "") + (isOld ? " of the base" : "") +
      (isChanged ? " (changed)" : "");
    return { at: [at], usedAt: [], reach: changed ? "inside" : "outside", isChanged };
  }

  /** The rule that sets an element's property, with its line, and whether that has changed. */
  async ruleOf({ selector }: Described, property: string) {
    const { page, context: { workspace } } = this.side;
    const text = await winningRule(page, workspace, selector, property).catch(() => undefined);
    const rule = text?.replace(
      /(?<=\} )(\S+):(\d+)/,
      (at, name, line) => this.#changed.get(name)?.includes(+line) ? `${at} (changed)` : at,
    );
    return { rule, isChanged: rule !== text };
  }

  /** Whether a text names a file that was edited. */
  namesEdited(text: string): boolean {
    return text.split(/[\s:;,]/).some((word) => this.#changed.has(word));
  }
}

/** The line at which a tag writes one value of its element, or else its own. */
function lineOf({ attributes, runs, line }: TemplateElement, what?: string): number {
  if (!what) return line;
  const given = attributes.find(({ name, directive = "" }) =>
    what === "text"
      ? /^(text|html)$/.test(directive)
      : (name === camelize(what) && directive !== "on") ||
        (directive === "model" && /^(value|checked)$/.test(what))
  );
  const text = what === "text"
    ? runs.flatMap((run) => run.interpolations)[0] ?? runs[0]
    : undefined;
  return (given ?? text)?.line ?? line;
}
