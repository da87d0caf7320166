/** Finds the lines that hold some text in all the files of a project. */
import { normalForms } from "../edits/characters.ts";
import { readStart } from "../files/disk.ts";
import { EditorError, reasonOf, UnreadableError } from "../error.ts";
import { kindOf } from "../languages/mod.ts";
import { type FileMasking, MAX_LEARNT_BYTES } from "../files/masking.ts";
import { elide, jsonSize } from "./rows.ts";
import { NEWLINE } from "../edits/splice.ts";
import { TextFile } from "../files/text_file.ts";
import { pause, TimeLimitError, withinTime } from "../time_limit.ts";
import type { Workspace } from "../files/workspace.ts";

/** What {@linkcode searchFiles} looks for. */
export interface SearchRequest {
  /** Part of one line. Letter case counts, but not whether accents are composed. */
  text: string;
  /** Takes `text` as a JavaScript regular expression. With `(?i)` in front, it ignores case. */
  regex?: boolean;
  /** Which files, as in `.gitignore`, with `{a,b}` for a choice and `!` in front for all others. */
  glob?: string;
  /** The folder to search. By default, every root. */
  folder?: string;
  /** How many matches to skip. */
  offset?: number;
  /** Ends the search. */
  signal?: AbortSignal;
  /** Learns from each file that is quoted. The result is not masked here. */
  masking?: FileMasking;
}

/** A line that matches. */
export interface SearchMatch {
  /** Relative to the workspace's base, if it lies inside. */
  path: string;
  /** Counted from 1. */
  line: number;
  /** Of a long line, only the part around the match, with `…` where it goes on. */
  text: string;
}

/** What a search found. */
export interface SearchResult {
  /** Those from `offset` on that fit in a reply. */
  matches: SearchMatch[];
  /** How many lines match, shown or not. */
  total: number;
  /** How many text files were searched. */
  searched: number;
  /** Files that are over 8 MB, source files that are binary, and what could not be read. */
  skipped: string[];
  /** Whether the search ran out of time before it had seen every file. */
  stopped: boolean;
  /** Set if git's index could not be read, so that a file both tracked and ignored was left out. */
  indexUnread?: true;
}

/** The index of the first match in a line, or -1. */
type Finder = (line: string) => number;

const BUDGET = 8_000;
const LINE_LENGTH = 240;
const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** As for git, a file is binary if it has a NUL this early. */
const SNIFFED_BYTES = 8000;
const MAX_PATTERN_LENGTH = 2000;
const SEARCH_MS = 30_000;
/** Other calls get a turn after each batch of this many files. */
const BATCH_FILES = 200;
/** A batch's texts are matched once they have this many characters, and within `MATCH_MS`. */
const BATCH_LENGTH = 2_000_000;
const MATCH_MS = 500;

/**
 * Searches the text files that pass the gate and that git tracks or does not ignore. It waits for no
 * editor, and pauses often enough that none waits for it.
 *
 * @throws {EditorError} if the request is refused, or its pattern takes too long.
 */
export async function searchFiles(
  workspace: Workspace,
  request: SearchRequest,
): Promise<SearchResult> {
  const text = request.regex ? request.text : request.masking?.unmask(request.text) ?? request.text;
  const search = new Search(workspace, { ...request, text });
  const { result } = search;
  const { globTest, walk } = await import("../files/walk.ts");
  const isWanted = request.glob ? globTest(request.glob) : undefined;
  const deadline = Date.now() + SEARCH_MS;
  const failures = {
    folder: (path: string) => result.skipped.push(workspace.shorten(path)),
    index: () => result.indexUnread = true,
  };

  for (const folder of request.folder === undefined ? workspace.roots : [request.folder]) {
    const top = workspace.resolve(folder, "read");
    // A glob may start from the project, or from the folder that is searched.
    const fits = (path: string) =>
      isWanted!(workspace.shorten(path), path.slice(top.length + 1).replaceAll("\\", "/"));
    for await (const batch of batches(walk(workspace, folder, failures))) {
      await search.through(isWanted ? await limited("glob", () => batch.filter(fits)) : batch);
      await pause();
      request.signal?.throwIfAborted();
      if (Date.now() > deadline) return { ...result, stopped: true };
    }
  }
  return result;
}

/** The real path of each file that {@linkcode searchFiles} would look into. */
export async function* projectFiles(workspace: Workspace): AsyncGenerator<string> {
  const { walk } = await import("../files/walk.ts");
  for (const root of workspace.roots) {
    for await (const paths of walk(workspace, root)) yield* paths;
  }
}

class Search {
  readonly result: SearchResult = {
    matches: [],
    total: 0,
    searched: 0,
    skipped: [],
    stopped: false,
  };
  readonly #workspace: Workspace;
  readonly #request: SearchRequest;
  readonly #find: Finder;
  readonly #buffer = new Uint8Array(MAX_FILE_BYTES + 1);
  readonly #utf8 = new TextDecoder();
  #room = BUDGET;

  constructor(workspace: Workspace, request: SearchRequest) {
    this.#workspace = workspace;
    this.#request = request;
    this.#find = finderOf(request);
  }

  async through(paths: string[]): Promise<void> {
    const { regex } = this.#request;
    const forms = normalForms(this.#request.text);
    let texts: [path: string, text: string][] = [];
    let length = 0;
    for (const path of paths) {
      const bytes = this.#read(path);
      if (!bytes) continue;
      let text: string | undefined = this.#utf8.decode(bytes);
      if (text.includes("\ufffd") || text.includes("\0")) text = await decoded(path, bytes);
      if (text === undefined) {
        // Nobody looks for text in a picture, but one stray NUL must not hide a script.
        if (kindOf(path)) this.result.skipped.push(this.#workspace.shorten(path));
        continue;
      }
      this.result.searched++;
      if (regex || forms.some((form) => text.includes(form))) texts.push([path, text]);
      if ((length += text.length) < BATCH_LENGTH) continue;
      await this.#match(texts);
      await pause();
      [texts, length] = [[], 0];
    }
    await this.#match(texts);
  }

  #read(path: string): Uint8Array | undefined {
    try {
      const bytes = readStart(path, this.#buffer);
      if (bytes.length <= MAX_FILE_BYTES) return bytes;
      // A large picture or archive is no text that was missed.
      if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
    } catch (error) {
      if (error instanceof Deno.errors.NotCapable) return undefined;
    }
    if (!this.#workspace.protects(path)) this.result.skipped.push(this.#workspace.shorten(path));
  }

  async #match(texts: [path: string, text: string][]): Promise<void> {
    if (texts.length === 0) return;
    const { result } = this;
    const scan = () => texts.map(([, text]) => hitsIn(text, this.#find));
    const hits = this.#request.regex ? await limited("regex", scan) : scan();
    for (const [i, [path, content]] of texts.entries()) {
      if (hits[i].length === 0 || this.#workspace.protects(path)) continue;
      const before = result.matches.length;
      for (const { line, text, at } of hits[i]) {
        if (result.total++ < (this.#request.offset ?? 0) || this.#room < 0) continue;
        const match = { path: this.#workspace.shorten(path), line, text: shown(text, at) };
        if ((this.#room -= jsonSize(match)) >= 0) result.matches.push(match);
      }
      if (result.matches.length > before && content.length <= MAX_LEARNT_BYTES) {
        this.#request.masking?.learn(path, content);
      }
    }
  }
}

function finderOf({ text, regex, glob = "" }: SearchRequest): Finder {
  if (text === "") throw new EditorError("text is empty. listdir shows the names in a folder.");
  if (NEWLINE.test(text)) {
    throw new EditorError("Each line is searched alone. Search for one line of that text.");
  }
  if (Math.max(text.length, glob.length) > MAX_PATTERN_LENGTH) {
    throw new EditorError(`text and glob can have ${MAX_PATTERN_LENGTH} characters at most.`);
  }
  if (!regex) {
    const forms = normalForms(text);
    return (line) => forms.reduce((at, form) => at < 0 ? line.indexOf(form) : at, -1);
  }
  const source = text.replace(/^\(\?i\)/, "");
  // The Unicode mode refuses harmless escapes such as `\-`, so it is used only where it is needed.
  const flags = (source === text ? "" : "i") + (/\\[pPu]\{|[^\0-\uffff]/u.test(source) ? "u" : "");
  try {
    const pattern = new RegExp(source, flags);
    return (line) => line.search(pattern);
  } catch (error) {
    throw new EditorError(`${reasonOf(error)}. Correct it, or leave regex out for literal text.`);
  }
}

function hitsIn(content: string, find: Finder): { line: number; text: string; at: number }[] {
  const lines = content.split(content.includes("\r") ? NEWLINE : "\n");
  if (lines.at(-1) === "") lines.pop();
  const hits = [];
  for (let i = 0; i < lines.length; i++) {
    const at = find(lines[i]);
    if (at >= 0) hits.push({ line: i + 1, text: lines[i], at });
  }
  return hits;
}

/** The text of a file that is not plain UTF-8, or undefined if it is binary. */
async function decoded(path: string, bytes: Uint8Array): Promise<string | undefined> {
  const isUtf16 = bytes[0] + bytes[1] === 0xff + 0xfe;
  const nul = isUtf16 ? -1 : bytes.indexOf(0);
  if (nul >= 0) return nul < SNIFFED_BYTES ? undefined : new TextDecoder().decode(bytes);
  try {
    return (await TextFile.of(path, bytes)).text();
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
  }
}

function shown(line: string, at: number): string {
  if (line.length <= LINE_LENGTH) return line;
  const from = Math.max(0, at - LINE_LENGTH / 3);
  const part = line.slice(from, from + LINE_LENGTH).toWellFormed();
  return elide(part, from > 0, from + LINE_LENGTH < line.length);
}

async function limited<T>(argument: string, job: () => T): Promise<T> {
  try {
    return await withinTime(MATCH_MS, job);
  } catch (error) {
    if (!(error instanceof TimeLimitError)) throw error;
    throw new EditorError(
      `The ${argument} was stopped, since it backtracks too much. Simplify it: avoid nested or ` +
        "leading repeats such as (a+)+ and .*, or leave out files with very long lines by glob.",
    );
  }
}

async function* batches(folders: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  let batch: string[] = [];
  let cost = 0;
  for await (const files of folders) {
    batch = batch.concat(files);
    // A folder counts too, so that a tree of empty ones still pauses.
    if ((cost += files.length + 1) < BATCH_FILES) continue;
    for (let i = 0; i === 0 || i < batch.length; i += 2 * BATCH_FILES) {
      yield batch.slice(i, i + 2 * BATCH_FILES);
    }
    [batch, cost] = [[], 0];
  }
  yield batch;
}
