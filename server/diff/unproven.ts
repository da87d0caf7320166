/** The changed lines that nothing ran or rendered, so that silence is not taken for proof. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Coverage, type Ran } from "../browser/coverage.ts";
import { declarationsOf, parseStylesheet } from "../css/stylesheet.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { PageFiles } from "../source/files.ts";
import { SourceFile } from "../source/source_file.ts";
import { type ChangedFile, linesIn } from "./changes.ts";
import type { Difference, Unproven } from "./result.ts";
import type { Side } from "./side.ts";

const STYLES = /\.(vue|[ps]?css|less)$/;
const SCRIPT = /\.(vue|[cm]?[jt]sx?)$/;
/** No page would show these. */
const NOT_THE_APP = /\.(md|txt|lock|d\.ts)$|\.(spec|test)\.\w+$|(^|\/)\.[^./]|lock\.\w+$/;
const COMMENT = /<!--[^]*?-->|(?<=^|\s)\/\*[^]*?\*\/|^\s*\/\/.*/gm;

/** A changed file. */
interface Watched extends Pick<ChangedFile, "path"> {
  name: string;
  text: string;
  /** The changed lines that hold more than a comment or brackets. */
  lines: number[];
  /** The selectors of each that is a declaration, or begins a rule. */
  rules: Map<number, string[]>;
}

/** Follows what the working tree's side runs and renders of the changed files. */
export class Proof {
  readonly coverage: Coverage;
  #matched = new Map<string, boolean | null>();
  /** The path of each script that has run. */
  #scripts = new Set<string>();

  private constructor(private readonly files: Watched[], root: string) {
    this.coverage = new Coverage((url) => {
      const path = decodeURI(new URL(url).pathname);
      this.#scripts.add(path);
      if (files.some((file) => isAt(path, file))) return !/type=style/.test(url);
      // A script that is no file of the project is a bundle, which may hold any.
      return path.endsWith(".js") && !existsSync(join(root, path));
    });
  }

  static async of(
    changed: ChangedFile[],
    root: string,
    { config, workspace }: ToolContext,
  ): Promise<Proof> {
    const names = new PageFiles(config, workspace, root);
    const watch = async ({ path, lines }: ChangedFile): Promise<Watched> => {
      const name = names.location(path);
      const text = await workspace.readText(names.resolve(path));
      const rows = text.replace(COMMENT, (it) => it.replace(/[^\r\n]/g, "")).split(/\r\n?|\n/);
      const sheet = STYLES.test(path) && await parseStylesheet(path, text).catch(() => undefined);
      const declarations = sheet ? declarationsOf(sheet, new Map()) : [];
      return {
        path,
        name,
        text,
        lines: lines.filter((line) => /^(?!\s*<\/).*[\p{L}\d]/u.test(rows[line - 1] ?? "")),
        rules: new Map(
          declarations.flatMap(({ line, selectors, node: { parent } }) =>
            [line, parent!.source!.start!.line].map((each) =>
              [each, selectors.map(testable)] as const
            )
          ),
        ),
      };
    };
    const apps = changed.filter(({ path, status }) =>
      status !== "deleted" && !NOT_THE_APP.test(path)
    );
    // A file that may not be read, or is no text, has no lines to tell of.
    const read = await Promise.all(apps.map((file) => watch(file).catch(() => [])));
    return new Proof(read.flat(), root);
  }

  /** Adds what has run since the last time, and what is rendered now. */
  async take({ page }: Side): Promise<void> {
    await this.coverage.take();
    const selectors = [
      ...new Set(
        this.files.flatMap(({ lines, rules }) => lines.flatMap((line) => rules.get(line) ?? [])),
      ),
    ]
      .filter((selector) => !this.#matched.get(selector));
    const matches = selectors.length ? await page.read("matching", { selectors }) : [];
    selectors.forEach((selector, index) => this.#matched.set(selector, matches[index]));
  }

  /** Whether a page has loaded a file, by itself or in a bundle. */
  hasLoaded(file: ChangedFile): boolean {
    return [...this.#scripts, ...this.coverage.files].some((path) => isAt(path, file));
  }

  /** @param differences An edit that is known to have caused one has been seen at work. */
  unproven(differences: Difference[]): Unproven[] {
    const causes = differences.flatMap(({ cause }) =>
      Array.isArray(cause) && cause.length === 1 && cause[0].hunks.length < 2 ? cause : []
    );
    return this.files.flatMap((file) => {
      const ran = this.#ran(file);
      const atWork = causes.filter(({ path }) => path === file.name)
        .flatMap(({ hunks: [hunk] }) => hunk ? linesIn(hunk.after) : file.lines);
      const template = ran && file.path.endsWith(".vue") ? templateRan(file, ran) : undefined;
      const whyOf = (line: number): Unproven["why"] | "seen" => {
        if (!ran?.has(line) && atWork.includes(line)) return "seen";
        if (SCRIPT.test(file.path) && !ran) return "not loaded";
        const matches = file.rules.get(line)?.map((selector) => this.#matched.get(selector));
        if (matches?.includes(true)) return "seen";
        if (matches?.length && !matches.includes(null)) return "matches nothing";
        if (matches || !ran) return "unknown";
        // A line that gives no code, as a type does not, has nothing to run.
        const how = template?.(line) ?? ran.get(line) ?? "all";
        return ({ all: "seen", part: "run in part", none: "not run" } as const)[how];
      };
      return [...Map.groupBy(file.lines, whyOf)]
        .flatMap(([why, lines]) => why === "seen" ? [] : { file: file.name, why, lines });
    });
  }

  #ran(file: Watched): Map<number, Ran> | undefined {
    const path = this.coverage.files.find((path) => isAt(path, file));
    return path ? this.coverage.linesOf(path) : undefined;
  }
}

/** Whether a path on disk or in a URL means a file. Vite's root may be one folder down, as Nuxt's is. */
function isAt(path: string, file: Pick<Watched, "path">): boolean {
  return path.endsWith(`/${file.path.replace(/^(\.\.\/)+/, "")}`) ||
    path.replace(/^\/_nuxt/, "") === file.path.replace(/^(app|src)\//, "/");
}

/**
 * The compiler lifts what is static in a template to where it runs at once, and keeps no place for
 * some of it. So a line has not run if the tag that it belongs to has not.
 */
function templateRan({ path, text }: Watched, ran: Map<number, Ran>) {
  const tags = new SourceFile(path, text).elements.slice(1);
  const end = text.slice(0, text.lastIndexOf("</template>")).split(/\r\n?|\n/).length;
  return (line: number): Ran | undefined => {
    let tag = line > end ? undefined : tags.findLast((each) => each.line <= line);
    for (; tag?.parent; tag = tag.parent) if (ran.get(tag.line) === "none") return "none";
  };
}

/** A selector as `querySelector` can test it: without Vue's marks, and for a pseudo-element's host. */
function testable(selector: string): string {
  return selector.replace(/::?(?:v-)?(?:deep|global|slotted)(?:\((.*)\))?/g, " $1")
    .replace(/::[\w-]+|:(before|after)\b/g, "");
}
