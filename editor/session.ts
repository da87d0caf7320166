/** The workflow: select, overwrite, confirm. */
import { type Draft, Drafts, PLACEHOLDER } from "./edits/drafts.ts";
import { ConflictError, EditorError, explaining } from "./error.ts";
import { type Handle, Handles } from "./edits/handles.ts";
import { weigh } from "./edits/history.ts";
import { type Loaded, Loader } from "./files/loader.ts";
import { NO_MASKING } from "./files/masking.ts";
import { BUDGET, factsOf, passage, WIDE_BUDGET } from "./search/passages.ts";
import type * as Result from "./results.ts";
import { type LineMatches, matchingLines } from "./search/literal.ts";
import { assertCurrent, select, type Selection } from "./edits/selection.ts";
import { curlyQuotes } from "./edits/slips.ts";
import { findFunctions } from "./checks/syntax.ts";
import type { Workspace } from "./files/workspace.ts";
import { type PlannedEdit, Writer } from "./edits/writer.ts";

/** How often a replacement starts again when another writer gets in first. */
const ATTEMPTS = 25;

/** As a handle, it goes by the first of its files. */
interface PendingEdit extends Handle {
  plans: PlannedEdit[];
  selection?: Selection;
}

/**
 * One user's view of a workspace: a current file, selections, pending edits and an undo history.
 *
 * Calls run one at a time, in the order that they were made. A refusal is an
 * {@linkcode EditorError}, and leaves both the file and the editor as they were.
 */
export class Editor {
  /** The options in force. */
  readonly options: Readonly<Required<Result.EditorOptions>>;
  readonly #workspace: Workspace;
  readonly #loader: Loader;
  readonly #writer: Writer;
  readonly #drafts: Drafts;
  readonly #selections = new Handles<Selection>("id");
  readonly #edits = new Handles<PendingEdit>("edit_id");
  #current: { path: string; real: string } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** Several editors can share one workspace. */
  constructor(workspace: Workspace, options: Result.EditorOptions = {}) {
    const { maxSelectLines = 50, skimMaxLines = 500, shared = false } = options;
    const { syntax = { python: "refuse", js: "warn" }, masking = NO_MASKING } = options;
    this.options = { maxSelectLines, skimMaxLines, syntax, shared, masking };
    this.#workspace = workspace;
    this.#loader = new Loader(workspace, masking);
    this.#writer = new Writer(workspace, this.#loader);
    this.#drafts = new Drafts(this.#loader, this.#writer, syntax, masking);
  }

  /** The file that calls without a `path` mean, as it was named. */
  get currentFile(): string | undefined {
    return this.#current?.path;
  }

  /** Makes a text file the current one. Without `encoding`, that is detected. */
  open(path: string, encoding?: string): Promise<Result.Opened> {
    // No prefix: callers of set_file match on a reply that starts with "Error: File not found".
    return this.#inTurn("", async () => {
      return this.#makeCurrent(await this.#loader.loadAs(path, encoding));
    });
  }

  /** The first lines of a file. */
  skim({ path }: Result.Target = {}): Promise<Result.Passage> {
    return this.#inTurn("Error reading file", async () => {
      const loaded = await this.#load(path);
      const end = Math.min(loaded.file.lineCount, this.options.skimMaxLines);
      return passage(loaded, 1, end, WIDE_BUDGET);
    });
  }

  /** Lines `start` to `end`, counted from 1. `column` skips into the first, if it is very long. */
  read(
    start: number,
    end: number,
    { path, column = 1 }: Result.Target & { column?: number } = {},
  ): Promise<Result.Passage> {
    return this.#inTurn("Error reading file", async () => {
      const loaded = await this.#load(path);
      if (column < 1) throw new EditorError("column must be at least 1");
      const total = loaded.file.lineCount;
      if (start < 1) throw new EditorError("start must be at least 1");
      end = Math.min(end, total);
      if (start > end) {
        throw new EditorError(
          `start=${start} cannot be greater than end=${end}. The file has ${total} lines.`,
        );
      }
      return passage(loaded, start, end, WIDE_BUDGET, column);
    });
  }

  /** The lines that hold `text`, from line `start` on. */
  findLine(
    text: string,
    { path, start }: Result.Target & { start?: number } = {},
  ): Promise<LineMatches & Result.FileFacts> {
    return this.#inTurn("Error searching file", async () => {
      const loaded = await this.#load(path);
      const wanted = this.options.masking.unmask(text);
      return { ...factsOf(loaded), ...await matchingLines(loaded.file, wanted, BUDGET, start) };
    });
  }

  /** The lines of the function `name`, which may be qualified: `Cart.total`. */
  findFunction(name: string, { path }: Result.Target = {}): Promise<Result.FoundFunction> {
    return this.#inTurn("Error finding function", async () => {
      const loaded = await this.#load(path);
      const [found, ...others] = await findFunctions([loaded.path, loaded.real], loaded.file, name);
      if (!found) throw new EditorError(`Function '${name}' not found in the file. Use find_line.`);
      return { ...passage(loaded, found.start, found.end, BUDGET), parent: found.parent, others };
    });
  }

  /** Selects lines `start` to `end`, for as long as the file stays exactly as it is. */
  select(start: number, end: number, { path }: Result.Target = {}): Promise<Result.Selected> {
    return this.#inTurn("Error selecting lines", async () => {
      return this.#select(await this.#load(path), start, end);
    });
  }

  /** Previews replacing a selection with `lines`. Nothing is written until it is confirmed. */
  overwrite(lines: readonly string[], target: Result.HandleTarget = {}): Promise<Result.Preview> {
    return this.#inTurn("Error reading file", async () => {
      const selection = this.#find(this.#selections, target, "id");
      if (!selection) {
        if (target.id === undefined) this.#pathOf(target.path);
        const which = target.id === undefined ? "" : ` with the id '${target.id}'`;
        throw new EditorError(`No selection has been made${which}. Call select first.`);
      }
      const loaded = await this.#loader.load(selection.path);
      await assertCurrent(selection, loaded);
      const draft = await this.#drafts.ofLines(loaded, selection.start, selection.end, lines);
      return { ...draft.preview, editId: this.#offer([draft], selection) };
    });
  }

  /** Previews, or with `apply` writes, the replacement of literal text. */
  async replaceText(
    request: Result.Replacement,
    before?: Result.BeforeWrite,
  ): Promise<Result.Preview> {
    const draft = async () => [await this.#drafts.ofText(await this.#load(request.path), request)];
    const { files: [preview], ...outcome } = await this.#replace(draft, request.apply, before);
    return { ...preview, ...outcome };
  }

  /** As {@linkcode replaceText}, for all of the edits or none: one confirm, and one undo. */
  replaceInFiles(
    edits: readonly Result.FileReplacement[],
    { apply }: { apply?: boolean } = {},
    before?: Result.BeforeWrite,
  ): Promise<Result.Previews> {
    return this.#replace(() => this.#drafts.ofTexts(edits), apply, before);
  }

  /** Writes a pending edit, if its files are still exactly as they were at the preview. */
  confirm(target: Result.HandleTarget = {}, before?: Result.BeforeWrite): Promise<Result.Written> {
    return this.#inTurn("Error writing to file", async () => {
      const edit = this.#pending(target, "apply");
      const edits = await this.#writer.reload(edit.plans, changedSincePreview);
      const written = await this.#writer.edit(edits, before);
      this.#edits.delete(edit);
      if (edit.selection) this.#selections.delete(edit.selection);
      this.#release((real) => edits.some((each) => each.real === real));
      return written;
    });
  }

  /** Discards a pending edit. Its selection stays. */
  cancel(target: Result.HandleTarget = {}): Promise<void> {
    return this.#inTurn("Error", () => this.#edits.delete(this.#pending(target, "discard")));
  }

  /** Creates a file and its folders. Without `content` it gets a placeholder line, selected. */
  create(path: string, content?: string, before?: Result.BeforeWrite): Promise<Result.Created> {
    return this.#inTurn("Error creating file", async () => {
      const real = this.#workspace.resolve(path, "write");
      content &&= this.options.masking.unmaskEdit(content, "");
      const syntax = content === undefined
        ? {}
        : await this.#drafts.checkNew([path, real], content);
      if (syntax.refused) throw new EditorError(`${syntax.error}. The file was not created.`);
      await this.#writer.create(path, content ?? PLACEHOLDER, before);
      const loaded = await this.#loader.loadAs(path, undefined);
      this.#release((file) => file === real);
      const opened = this.#makeCurrent(loaded);
      const selection = content === undefined ? this.#select(loaded, 1, 1) : undefined;
      return { ...opened, selection, syntax, warning: curlyQuotes("", content ?? "") };
    });
  }

  /** Deletes a file. Of a symbolic link, only the link goes. */
  delete({ path }: Result.Target = {}, before?: Result.BeforeWrite): Promise<Result.Written> {
    return this.#inTurn("Error deleting file", async () => {
      const named = this.#pathOf(path);
      const location = this.#workspace.locate(named);
      const written = await this.#writer.delete(named, before);
      this.#release((real) => real === location);
      this.#closeIfGone();
      return written;
    });
  }

  /** Takes back the last write, or the last to `path`, unless the file has changed since. */
  undo({ path }: Result.Target = {}, before?: Result.BeforeWrite): Promise<Result.Undone> {
    return this.#inTurn("Error writing to file", async () => {
      if (this.options.shared) this.#pathOf(path);
      const undone = await this.#writer.undo(path, before);
      if (undone.kind === "create") this.#closeIfGone();
      return undone;
    });
  }

  /** The names in a folder, after the calls that were made before this one. */
  list(path: string): Promise<string[]> {
    return this.#inTurn("Unexpected error listing the folder", () => this.#workspace.list(path));
  }

  /** Settles when every call made so far has ended. */
  async idle(): Promise<void> {
    await this.#queue;
  }

  #inTurn<T>(failure: string, action: () => T | Promise<T>): Promise<T> {
    const result = this.#queue.then(() => explaining(failure, action));
    this.#queue = result.then(() => {}, () => {});
    return result;
  }

  #pathOf(path: string | undefined): string {
    const known = path ?? this.#current?.path;
    if (known !== undefined) return known;
    const advice = this.options.shared ? SHARED : "Call set_file first, or";
    throw new EditorError(`No file path is set. ${advice} pass filepath.`);
  }

  #load(path: string | undefined): Promise<Loaded> {
    return this.#loader.load(this.#pathOf(path));
  }

  #makeCurrent(loaded: Loaded): Result.Opened {
    if (this.options.shared) return { ...factsOf(loaded), dropped: false };
    const { path, real } = loaded;
    this.#current = { path, real };
    return { ...factsOf(loaded), dropped: this.#release((other) => other !== real) };
  }

  #closeIfGone(): void {
    const current = this.#current;
    if (!current || this.#workspace.exists(current.path)) return;
    this.#release((real) => real === current.real);
    this.#current = undefined;
  }

  #release(applies: (real: string) => boolean): boolean {
    return [this.#selections.release(applies), this.#edits.release(applies)].includes(true);
  }

  #find<T extends Handle>(handles: Handles<T>, { id, path }: Result.HandleTarget, name: string) {
    if (id === undefined && this.options.shared) throw new EditorError(`${SHARED} pass ${name}.`);
    const real = path === undefined ? undefined : this.#workspace.resolve(path, "read");
    return handles.find(id, real, this.#current?.real);
  }

  #pending(target: Result.HandleTarget, verb: string): PendingEdit {
    const edit = this.#find(this.#edits, target, "edit_id");
    if (edit) return edit;
    const which = target.id === undefined ? "" : ` with the edit_id '${target.id}'`;
    throw new EditorError(
      `No pending changes to ${verb}${which}. Preview an edit with overwrite or replace_text first.`,
    );
  }

  #select(loaded: Loaded, start: number, end: number): Result.Selected {
    const selection = select(loaded, start, end, this.options.maxSelectLines);
    this.#selections.add(selection);
    return { ...passage(loaded, start, selection.end, BUDGET), id: selection.id };
  }

  #replace(
    draft: () => Promise<Draft[]>,
    apply: boolean | undefined,
    before?: Result.BeforeWrite,
  ): Promise<Result.Previews> {
    const told = new Set<string>();
    const once = async (real: string) => {
      if (!told.has(real)) await before?.(real);
      told.add(real);
    };
    return this.#inTurn("Error reading file", async () => {
      for (let attempt = 1;; attempt++) {
        const drafts = await draft();
        const files = drafts.map(({ preview }) => preview);
        if (!apply || files.some(({ syntax }) => syntax.error)) {
          return { files, editId: this.#offer(drafts) };
        }
        try {
          return { files, written: await this.#writer.edit(drafts, once) };
        } catch (error) {
          // The text says where the edit belongs, so it can be made again on the other's version.
          if (!(error instanceof ConflictError) || attempt === ATTEMPTS) throw error;
          // Two writers that keep in step would let the same one lose every time.
          await new Promise((resolve) => setTimeout(resolve, Math.random() * attempt * 4));
        }
      }
    });
  }

  /** Makes the drafts one pending edit and returns its id, unless the syntax of one is refused. */
  #offer(drafts: Draft[], selection?: Selection): string | undefined {
    this.#edits.release((real) => drafts.some((draft) => draft.real === real));
    if (drafts.some(({ preview }) => preview.syntax.refused)) return undefined;
    const id = `E-${crypto.randomUUID().slice(-12)}`;
    const plans = drafts.map(({ path, real, file: { hash }, splices }) => {
      return { path, real, hash, splices };
    });
    const weight = weigh(drafts.flatMap(({ splices }) => splices));
    this.#edits.add({ ...plans[0], id, weight, plans, selection });
    return id;
  }
}

const SHARED = "This connection has no session, so nothing is implied:";

function changedSincePreview(path: string): Error {
  return new ConflictError(
    `'${path}' has changed since the preview, so nothing was written. ` +
      "Read it and make the edit again.",
  );
}
