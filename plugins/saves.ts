import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { CompileError, Save, SaveQuestion } from "../protocol/mod.ts";

/** Watchers report writes that follow each other this closely as one. */
const SAME_SAVE_MS = 60;
/** How long a file outside the build is given to turn out to matter to it. */
const UNUSED_AFTER_MS = 200;
const MAX_BUILDS = 200;

const SOURCE = /\.(vue|[cm]?[jt]sx?|css|s[ac]ss|less|styl|html)$/;
const NOT_OURS = /(^|[\\/])(node_modules|\.\w[^\\/]*)[\\/]/;

/** One round of the bundler's work. */
export interface Build {
  /** Set when it is finished. Pages name it by this. */
  version?: string;
  error?: CompileError;
}

/** What only the bundler knows. */
export interface Bundler {
  /** Every file that the app is built from. */
  files(): Iterable<string>;
  /** What keeps a file from compiling now; `failed` says that the page could not load the build. */
  errorOf(
    file: string,
    failed: boolean,
  ): Promise<CompileError | undefined> | CompileError | undefined;
  /** Whether a change to this file takes effect only when the page loads. */
  needsReload(file: string): boolean;
}

/** Follows each saved file through the bundler to a page, in words that fit any bundler. */
export class Saves {
  /** The real path of the project's folder. */
  readonly root: string;
  #bundler: Bundler;
  #startedAt = Date.now();
  #builds: Build[] = [];
  #heard = new Map<string, { at: number; build: Build; modified: number }>();

  constructor(root: string, bundler: Bundler) {
    this.#bundler = bundler;
    this.root = realpathSync.native(root);
  }

  /** The latest build. */
  get last(): Build | undefined {
    return this.#builds.at(-1);
  }

  /** The build in progress, or else a new one. It takes in the given changes. */
  begin(files: Iterable<string> = [], at = Date.now()): Build {
    if (!this.last || this.last.version) this.#builds = [...this.#builds.slice(-MAX_BUILDS), {}];
    const build = this.last!;
    for (const file of files) {
      if (file.includes("node_modules")) continue;
      const [path, modified] = [real(file), modifiedAt(file)];
      // A watcher may report one write twice, and the second build then changes nothing.
      if (this.#heard.get(path)?.modified !== modified) {
        this.#heard.set(path, { at, build, modified });
      }
    }
    return build;
  }

  /** Says how far a file's latest save has got, for the page that asks. */
  async answer({ file: asked, pageAgeMs, updates }: SaveQuestion): Promise<Save> {
    const built = new Set([...this.#bundler.files()].map((file) => resolve(file)));
    const file = asked === undefined ? this.#newest(built) : real(resolve(this.root, asked));
    const heard = this.#heard.get(file);
    // Nothing is told of a file that is no part of the app, not even whether it exists.
    const modified = built.has(file) || heard || SOURCE.test(file) ? modifiedAt(file) : 0;
    const now = Date.now();
    const save = (stage: Save["stage"], at: number, error?: CompileError): Save => {
      const name = relative(this.root, file).replaceAll("\\", "/");
      return { file: name, stage, at, ageMs: now - at, error };
    };

    // The disk is asked, so that a question which overtakes the watcher gets no stale answer.
    const isNews = modified
      ? modified > (heard ? heard.at + SAME_SAVE_MS : this.#startedAt) || heard?.modified === 0
      : heard?.modified !== 0;
    if (!built.has(file) && (isNews || !heard)) {
      const fresh = Math.abs(now - modified) < UNUSED_AFTER_MS;
      return save(fresh ? "unheard" : "unused", modified > this.#startedAt ? modified : 0);
    }
    if (isNews) return save("unheard", modified || now);
    const at = heard?.at ?? modified;
    if (this.last && !this.last.version) return save("building", at);
    const builds = heard ? this.#builds.slice(Math.max(0, this.#builds.indexOf(heard.build))) : [];
    const since = updates.filter(({ version }) => builds.some((each) => each.version === version));
    const failed = since.some((update) => update.failed);
    const error = await this.#bundler.errorOf(file, failed) ?? heard?.build.error;
    if (error) return save("broken", at, error);
    if (now - pageAgeMs > Math.max(at, heard ? 0 : this.#startedAt)) return save("loaded", at);
    if (!since.length || this.#bundler.needsReload(file)) return save("sent", at);
    if (failed) return save("failed", at);
    if (since.some(({ busy }) => busy)) return save("sent", at);
    if (since[0].skipped) return save(built.has(file) ? "skipped" : "unused", at);
    return { ...save("applied", at), appliedFrom: since[0].time };
  }

  /** The file saved last, among those of the build and the source files beside them. */
  #newest(built: Set<string>): string {
    const isOurs = (file: string) => !NOT_OURS.test(relative(this.root, file));
    const own = [...built].filter((file) => isOurs(file) && isFile(file));
    const beside = [...new Set(own.map(dirname))]
      .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
    const others = [...beside, ...this.#heard.keys()].filter((file) => SOURCE.test(file));
    let newest = { file: this.root, at: 0 };
    for (const file of new Set([...own, ...others.filter(isOurs)])) {
      const heard = this.#heard.get(file);
      // Not the time of hearing, where there is another: a bundler may hear of a file on import.
      const at = modifiedAt(file) || (heard?.modified === 0 ? heard.at : 0);
      if (at > newest.at) newest = { file, at };
    }
    return newest.file;
  }
}

/** Whether a file is worth following even before a build uses it. */
export function isSource(file: string): boolean {
  return SOURCE.test(file);
}

function stat(file: string) {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    // Virtual modules have names that no file can have.
  }
}

function isFile(file: string): boolean {
  return stat(file)?.isFile() === true;
}

/** When a file was last written, or 0 when there is none. */
export function modifiedAt(file: string): number {
  return Math.floor(stat(file)?.mtimeMs ?? 0);
}

/** The spelling that bundlers use: links resolved, even for a file that has been deleted. */
function real(file: string): string {
  try {
    return join(realpathSync.native(dirname(file)), basename(file));
  } catch {
    return resolve(file);
  }
}
