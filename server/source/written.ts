/**
 * Finds the line of a translation or of a form's rule. The page cannot tell it: a bundler merges and
 * compiles locale files, and a schema keeps no position. So the project is searched by key and text.
 */
import { projectFiles, type Workspace } from "../../editor/mod.ts";
import type { Written } from "../../protocol/mod.ts";
import { entriesOf, type Entry } from "./entries.ts";
import type { PageFiles } from "./files.ts";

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
    const { keys, text, locale, file } = written;
    const clues = [keys.at(-1) ?? "", ...!locale && text ? [text] : []];
    const found: Found[] = [];
    let parsed = 0;
    for (const path of paths) {
      const content = await this.#text(path);
      const isOwn = Boolean(file) && this.#real(file!)[0] === path;
      // Outside its form's own file, only its message marks a rule.
      if (!(locale || isOwn ? clues : clues.slice(1)).some((clue) => content.includes(clue))) {
        continue;
      }
      if (locale && !this.#isFor(path, locale) && !content.includes(locale)) continue;
      if (++parsed > MAX_PARSED) break;
      if (!this.#entries.has(path)) this.#entries.set(path, entriesOf(path, content));
      const inLocale = locale !== undefined && this.#isFor(path, locale);
      for (const entry of await this.#entries.get(path)!) {
        const fit = locale ? messageFit(entry, written, inLocale) : ruleFit(entry, written, isOwn);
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

function isLocale(name: string, locale: string): boolean {
  const fold = (text: string) => text.replace(/[-_]/g, "").toLowerCase();
  return fold(name) === fold(locale);
}

/** The page cuts a long text, and masks a secret in it. */
function isSameText(source: string, shown: string): boolean {
  const [start] = shown.split(/…$|<masked/);
  return start === shown ? source === shown : source.startsWith(start);
}

/** A file may hold all locales, one, or one part of one, so either path may be the end of the other. */
function messageFit(entry: Entry, { keys, text, locale }: Written, inLocale: boolean): number {
  if (entry.text === undefined || (text !== undefined && !isSameText(entry.text, text))) return 0;
  const [own, wanted] = [entry.keys, keys].map((each) => `.${each.join(".")}`);
  if (!own.endsWith(wanted) && !wanted.endsWith(own)) return 0;
  const isOfLocale = inLocale || entry.keys.some((key) => isLocale(key, locale!));
  if (!isOfLocale && text === undefined) return 0;
  return 1 + 2 * Number(isOfLocale) + Number(own.endsWith(wanted));
}

/** Best is the message under the field's key; then the message alone; then the code under that key. */
function ruleFit(entry: Entry, { keys, text }: Written, isOwnFile: boolean): number {
  const field = keys.findLast((key) => !/^\d+$/.test(key)) ?? "";
  if (entry.text === undefined) return Number(isOwnFile && entry.keys.at(-1) === field);
  if (text === undefined || !isSameText(entry.text, text)) return 0;
  return entry.keys.includes(field) ? 3 : 2;
}
