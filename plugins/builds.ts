/** Keeps track of which content of each file each build of webpack or Rspack was made from. */
import { basename, relative } from "node:path";
import type { CompileError, PageCode } from "../protocol/mod.ts";
import { contentOf, digest, lastWrite, slashed } from "./disk.ts";
import { type Bundler, type Case, Saves, type Standing } from "./saves.ts";

const MAX_BUILDS = 200;
const PAGE = /(^|[\\/])index\.(html|ejs)$/;
const STYLE = /\.(css|s[ac]ss|less|styl)$/;

/** A file's content from one build on. It is unknown if the file changed during that build. */
interface Version {
  content?: string;
  build: number;
  /** No other file changed in that build. */
  alone: boolean;
  /** What the file adds to the style sheets, and when the build ended that last changed it. */
  styles: { content: string; at: number };
}

/** What a compiler reports at the end of a build. */
export interface Outcome {
  hash: string;
  files: string[];
  /** The files that it looked for in vain. */
  missing: string[];
  errors: CompileError[];
}

/** Follows a compiler's builds, for as long as the dev server runs. */
export class Builds implements Bundler {
  readonly saves: Saves;
  #root: string;
  #count = 0;
  #startedAt = Date.now();
  #endedAt?: number;
  /** The number of the last build that had each hash. */
  #numbers = new Map<string, number>();
  #versions = new Map<string, Version>();
  /** The files that the build under way reads anew, each with its last write before that. */
  #reading = new Map<string, string | undefined>();
  #files = new Set<string>();
  #missing: string[] = [];
  #errors: (CompileError & { since: number })[] = [];

  constructor(root: string) {
    this.saves = new Saves(root, this);
    this.#root = this.saves.root;
  }

  /** Notes that a build is due. */
  expect(): void {
    this.#endedAt = undefined;
  }

  /** Notes that a build begins, for the files that have changed. */
  begin(changed: string[]): void {
    this.#endedAt = undefined;
    this.#startedAt = Date.now();
    for (const file of changed) {
      this.saves.notice(file);
      this.#reading.set(file, lastWrite(file)?.id);
    }
  }

  /** Notes that a build has ended. */
  end({ hash, files, missing, errors }: Outcome): void {
    const build = ++this.#count;
    this.#endedAt = Date.now();
    this.#numbers.delete(hash);
    this.#numbers.set(hash, build);
    if (this.#numbers.size > MAX_BUILDS) this.#numbers.delete(this.#numbers.keys().next().value!);

    const changed = [...this.#reading.keys()].filter((file) => this.#versions.has(file));
    const added = files.filter((file) => !this.#files.has(file));
    for (const file of new Set([...changed, ...added])) {
      const content = contentKey(file);
      const write = lastWrite(file);
      const isSteady = this.#reading.has(file)
        ? this.#reading.get(file) === write?.id
        : (write?.at ?? 0) <= this.#startedAt;
      const alone = changed.every((other) => other === file);
      if (isSteady && this.#versions.get(file)?.content === content) continue;
      const [old, css] = [this.#versions.get(file)?.styles, stylesKey(file, content)];
      const styles = old?.content === css ? old : { content: css, at: css ? this.#endedAt : 0 };
      this.#versions.set(file, { content: isSteady ? content : undefined, build, alone, styles });
    }
    this.#reading.clear();
    this.#files = new Set(files);
    this.#missing = missing;
    this.#errors = errors.map((error) => {
      const same = this.#errors.find((it) =>
        it.file === error.file && it.message === error.message
      );
      return { ...error, since: same?.since ?? build };
    });
  }

  files(): string[] {
    return [...this.#files, ...this.#missing];
  }

  sheets(entry?: string): string[] {
    // What a component's styles use is not known, and cannot be another component.
    return [...this.#files].filter((file) => !entry || !file.endsWith(".vue"));
  }

  workedAt(): number {
    return this.#endedAt ?? Date.now();
  }

  /** A page may also hold the bundles of other dev servers, as Module Federation's remotes. */
  isOwn({ builds }: PageCode): boolean {
    return builds?.some(({ hash }) => this.#numbers.has(hash)) ?? false;
  }

  standing({ file, loadedAt, question }: Case): Standing {
    if (!this.#files.has(file) && !this.#missing.includes(file)) return { is: "unused" };
    const [{ builds = [], files = [], oldSheets = [], shadowedSince = Infinity } = {}] =
      question.code ?? [];
    const version = this.#current(file);
    const name = slashed(relative(this.#root, file));
    const hasRun = files.includes(name);
    if (PAGE.test(file) && !hasRun) {
      const isLoaded = version && loadedAt > lastWrite(file)!.at;
      return isLoaded ? { is: "current", intake: { from: 0, to: 0, modules: [] } } : { is: "old" };
    }
    if (oldSheets.includes(name)) return { is: "old" };
    const intake = version &&
      builds.find(({ hash }) => (this.#numbers.get(hash) ?? 0) >= version.build);
    // A Sass partial or a file of types is no module, and shows only in what its update replaces.
    const hasEffect = intake &&
      (intake.at ? !intake.skipped && (version.alone || STYLE.test(file)) : STYLE.test(file));
    if (!intake) return { is: hasRun || !builds.length || STYLE.test(file) ? "old" : "absent" };
    if (!hasRun && !hasEffect) return { is: "absent" };
    if (version.styles.at > shadowedSince) return { is: "old" };
    return { is: "current", intake: { from: intake.at, to: intake.at, modules: [name] } };
  }

  errorOf({ file }: Case): CompileError | undefined {
    const version = this.#current(file);
    if (!version) return;
    // An error in a file that has not changed itself comes of the build that first showed it.
    const isCaused = (error: CompileError & { since: number }) =>
      error.since === version.build && version.build > 1 &&
      (version.alone || error.message.includes(basename(file).replace(/\.\w+$/, ""))) &&
      this.#versions.get(error.file ?? "")?.build !== version.build;
    return preferLine(this.#errors.filter((error) => error.file === file)) ??
      preferLine(this.#errors.filter(isCaused));
  }

  /** One error anywhere holds back every update. */
  obstacleTo(): CompileError | undefined {
    return preferLine(this.#errors);
  }

  /** The version that the last build read, if that is what the disk holds. */
  #current(file: string): Version | undefined {
    const last = this.#versions.get(file);
    return last?.content === contentKey(file) ? last : undefined;
  }
}

function contentKey(file: string): string {
  const content = contentOf(file);
  return content === undefined ? "deleted" : digest(content);
}

function stylesKey(file: string, whole: string): string {
  if (!file.endsWith(".vue")) return STYLE.test(file) ? whole : "";
  const text = String(contentOf(file));
  const start = text.indexOf("<style");
  return start < 0 ? "" : digest(text.slice(start, text.lastIndexOf("</style>")));
}

function preferLine(errors: CompileError[]): CompileError | undefined {
  const error = errors.find(({ line }) => line) ?? errors[0];
  return error && { message: error.message, file: error.file, line: error.line };
}
