/**
 * Finds the line of a translation, a form's rule or a library's state. The page cannot tell it: a bundler
 * merges and compiles locale files, and an object keeps no position. So the project is searched by key and text.
 */
import { projectFiles, type Workspace } from "../../editor/mod.ts";
import type { Written } from "../../protocol/mod.ts";
import { entriesOf, type Entry } from "./entries.ts";
import type { PageFiles } from "./files.ts";
import { FITS, isLocale, type Within } from "./fits.ts";

const SEARCHED = /\.(json5?|ya?ml|[cm]?[jt]sx?|vue)$/;
const NOT_SOURCE = /[\\/](dist|coverage|__\w+__)[\\/]|\.(test|spec|d)\.\w+$|lock\.\w+$/;
const MAX_FILES = 5000, MAX_LENGTH = 8_000_000, MAX_PARSED = 40;

interface Found {
  path: string;
  offset: number;
  /** How well it fits. Zero is not at all. */
  fit: number;
}

/** The searches of one call, which read and parse each file once. */
export class WrittenSearch {
  #paths?: Promise<string[]>;
  #texts = new Map<string, Promise<string>>();
  #entries = new Map<string, Promise<Entry[]>>();

  constructor(private readonly files: PageFiles, private readonly workspace: Workspace) {}

  /** The location as replies write it; nothing if no file has it. */
  async locate(written: Written): Promise<string | undefined> {
    const { locale, file } = written;
    const tiers = [
      () => Promise.resolve(file ? this.#real(file) : []),
      async () => locale ? (await this.#all()).filter((path) => this.#isFor(path, locale)) : [],
      () => this.#all(),
    ];
    for (const tier of tiers) {
      const found = await this.#search(await tier(), written);
      const best = found.filter(({ fit }) => fit === Math.max(...found.map((each) => each.fit)));
      if (!best.length) continue;
      // Of two entries with one key in one file, the later counts.
      const { path, offset } = locale
        ? best.findLast(({ path }) => path === best[0].path)!
        : best[0];
      const line = (await this.#text(path)).slice(0, offset).split(/\r\n?|\n/).length;
      const alike = locale ? new Set(best.map(({ path }) => path)).size : best.length;
      return this.files.location(path, line) + (alike > 1 ? ` (one of ${alike} that fit)` : "");
    }
  }

  async #search(paths: string[], written: Written): Promise<Found[]> {
    const { kind, locale, file } = written;
    const found: Found[] = [];
    let parsed = 0;
    for (const path of paths) {
      const content = await this.#text(path);
      const within: Within = {
        content,
        path: this.files.spell(path),
        isOwn: Boolean(file) && this.#real(file!)[0] === path,
        isForLocale: locale !== undefined && this.#isFor(path, locale),
      };
      if (!FITS[kind].mayHold(written, within)) continue;
      if (++parsed > MAX_PARSED) break;
      if (!this.#entries.has(path)) this.#entries.set(path, entriesOf(path, content));
      for (const entry of await this.#entries.get(path)!) {
        const fit = FITS[kind].fit(entry, written, within);
        if (fit) found.push({ path, offset: entry.offset, fit });
      }
    }
    return found;
  }

  /** Whether a file or a folder above it is named for a locale: `ko.json`, `ko/cart.yml`, `app.ko.ts`. */
  #isFor(path: string, locale: string): boolean {
    return this.files.spell(path).split(/[/.]/).some((part) => isLocale(part, locale));
  }

  #real(reported: string): string[] {
    try {
      return [this.files.resolve(reported)];
    } catch {
      return [];
    }
  }

  #text(path: string): Promise<string> {
    if (!this.#texts.has(path)) {
      const reading = this.workspace.readText(path).catch(() => "");
      this.#texts.set(path, reading.then((text) => text.length > MAX_LENGTH ? "" : text));
    }
    return this.#texts.get(path)!;
  }

  #all(): Promise<string[]> {
    return this.#paths ??= (async () => {
      const paths: string[] = [];
      for await (const path of projectFiles(this.workspace)) {
        const isSource = SEARCHED.test(path) && !NOT_SOURCE.test(`/${this.files.spell(path)}`);
        if (isSource && paths.push(path) === MAX_FILES) break;
      }
      return paths;
    })();
  }
}
