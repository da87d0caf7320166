/** Works out edits without writing them: their splices, their diffs and what is wrong with them. */
import { Buffer } from "node:buffer";
import { Encoding } from "../files/encoding.ts";
import { EditorError, explaining } from "../error.ts";
import type { Loaded, Loader } from "../files/loader.ts";
import type { FileMasking } from "../files/masking.ts";
import { factsOf, rangesOf } from "../search/passages.ts";
import { lineDiff, spliceDiff } from "./preview.ts";
import type { FileReplacement, Preview } from "../results.ts";
import { curlyQuotes, repeatedContext } from "./slips.ts";
import { compose, NEWLINE, replaceLines, replaceRanges, type Splice, spliced } from "./splice.ts";
import { checkEdit, type SyntaxPolicies, type SyntaxVerdict } from "../checks/syntax.ts";
import { TextFile } from "../files/text_file.ts";
import { pause } from "../time_limit.ts";
import type { FileEdit, Writer } from "./writer.ts";

/** The one line of a file that is created without content. */
export const PLACEHOLDER = "# NEW_FILE - REMOVE THIS HEADER";

/** An edit of one file that could be written, and how it is shown. */
export interface Draft extends FileEdit {
  preview: Preview;
}

const MAX_EDITS = 500;
/** Of the files in one batch, each counted once for every edit to it. */
const MAX_BATCH_BYTES = 64 * 1024 * 1024;

/** Makes drafts under one syntax policy. */
export class Drafts {
  readonly #loader: Loader;
  readonly #writer: Writer;
  readonly #policies: SyntaxPolicies;
  readonly #masking: FileMasking;

  constructor(loader: Loader, writer: Writer, policies: SyntaxPolicies, masking: FileMasking) {
    this.#loader = loader;
    this.#writer = writer;
    this.#policies = policies;
    this.#masking = masking;
  }

  /** Replaces lines `start` to `end`. */
  async ofLines(
    loaded: Loaded,
    start: number,
    end: number,
    lines: readonly string[],
  ): Promise<Draft> {
    const { file } = loaded;
    const given = lines.map((line) => line.replace(/(\r\n|\r|\n)$/, "")).join("\n");
    const old = file.text(file.line(start).start, file.line(Math.max(start, end)).end);
    const texts = lines.length
      ? this.#masking.unmaskEdit(given, old, () => file.text()).split(NEWLINE)
      : [];
    // The placeholder has no final newline, but that is nobody's choice to be kept.
    const ended = isPlaceholder(file) && texts.length > 0 ? [...texts, ""] : texts;
    const splice = await replaceLines(file, start, end, ended);
    const syntax = await this.#check(loaded, [splice]);
    const warning = repeatedContext(file, start, end, texts) ??
      curlyQuotes(file.text(splice.start, splice.end), texts.join("\n"));
    const diff = lineDiff(file, start, end, texts);
    const preview = { ...factsOf(loaded), start, end, diff, syntax, warning };
    return { ...loaded, splices: [splice], preview };
  }

  /** Replaces literal text. */
  async ofText(loaded: Loaded, edit: Omit<FileReplacement, "path">): Promise<Draft> {
    const splices = await splicesOf(loaded, this.#unmasked(edit, loaded));
    return this.#finish(loaded, splices, splices.length, curlyQuotes(edit.oldText, edit.newText));
  }

  /** One draft for each file. Edits to the same file follow one another, in their order. */
  async ofTexts(edits: readonly FileReplacement[]): Promise<Draft[]> {
    if (edits.length === 0) throw new EditorError("edits is empty. Give at least one.");
    if (edits.length > MAX_EDITS) throw new EditorError(`Give at most ${MAX_EDITS} edits at once.`);
    const files = new Map<string, Progress>();
    let bytes = 0;
    for (const [index, edit] of edits.entries()) {
      await blaming(index, async () => {
        const real = this.#writer.resolve(edit.path);
        const state = files.get(real) ?? started(await this.#loader.loadApart(edit.path));
        files.set(real, state);
        if ((bytes += state.current.bytes.length) > MAX_BATCH_BYTES) {
          throw new EditorError("The edits cover over 64 MB of files. Send fewer at once.");
        }
        await advance(state, this.#unmasked(edit, state.loaded));
      });
    }
    const drafts = [];
    for (const { loaded, splices, replacements, warning } of files.values()) {
      drafts.push(await this.#finish(loaded, splices, replacements, warning));
      await pause();
    }
    return drafts;
  }

  /** Checks the whole content of a new file. `paths` are its names. */
  async checkNew(paths: string[], content: string): Promise<SyntaxVerdict> {
    const bytes = await new Encoding("utf-8").encode(content.replace(/^\ufeff/, ""));
    const empty = await TextFile.of(paths[0], new Uint8Array());
    return await checkEdit(paths, empty, [{ start: 0, end: 0, bytes }], this.#policies);
  }

  #unmasked<Edit extends Omit<FileReplacement, "path">>(edit: Edit, { file }: Loaded): Edit {
    const oldText = this.#masking.unmask(edit.oldText);
    const newText = this.#masking.unmaskEdit(edit.newText, oldText, () => file.text());
    return { ...edit, oldText, newText };
  }

  async #finish(loaded: Loaded, splices: Splice[], replacements: number, warning?: string) {
    const { file } = loaded;
    const [first, last] = [splices[0], splices.at(-1)!];
    const preview = {
      ...factsOf(loaded),
      syntax: await this.#check(loaded, splices),
      start: file.lineAt(first.start).number,
      end: file.lineAt(last.end - 1).number,
      diff: await spliceDiff(file, splices),
      replacements,
      warning,
    };
    return { ...loaded, splices, preview };
  }

  async #check(loaded: Loaded, splices: Splice[]): Promise<SyntaxVerdict> {
    const { path, real, file } = loaded;
    await this.#writer.assertFeasible(loaded, splices);
    // In most languages the placeholder is a syntax error, which must not excuse the next one.
    if (isPlaceholder(file) && splices[0].start === 0 && splices[0].end >= PLACEHOLDER.length) {
      return this.checkNew([path, real], file.encoding.decode(splices[0].bytes));
    }
    return checkEdit([path, real], file, splices, this.#policies);
  }
}

/** A file part-way through a batch: `splices` take `loaded` to `current`. */
interface Progress {
  loaded: Loaded;
  current: TextFile;
  splices: Splice[];
  replacements: number;
  warning?: string;
}

function started(loaded: Loaded): Progress {
  return { loaded, current: loaded.file, splices: [], replacements: 0 };
}

async function advance(state: Progress, edit: FileReplacement): Promise<void> {
  const { loaded, current } = state;
  const next = await splicesOf({ ...loaded, file: current }, edit);
  state.splices = compose(state.splices, next, current.bytes);
  state.current = current.with(Buffer.concat([...spliced(current.bytes, next)]));
  state.replacements += next.length;
  state.warning ??= curlyQuotes(edit.oldText, edit.newText);
}

async function splicesOf(loaded: Loaded, edit: Omit<FileReplacement, "path">): Promise<Splice[]> {
  const ranges = await rangesOf(loaded, edit.oldText, edit.all ?? false);
  return await replaceRanges(loaded.file, ranges, edit.newText);
}

/** Says which edit a refusal is about. */
async function blaming(index: number, action: () => Promise<void>): Promise<void> {
  try {
    await explaining("Error reading file", action);
  } catch (error) {
    const { message, details } = error as EditorError;
    throw new EditorError(`edits[${index}]: ${message} No file was written.`, details);
  }
}

function isPlaceholder(file: TextFile): boolean {
  return file.bytes.length === PLACEHOLDER.length && file.text() === PLACEHOLDER;
}
