/** The writes themselves: edit, create, delete, and the undoing of each. */
import { sep } from "node:path";
import { HeldFile, MAX_FILE_BYTES } from "../files/disk.ts";
import { Encoding } from "../files/encoding.ts";
import { ConflictError, EditorError, explaining, UnreadableError } from "../error.ts";
import { History, MAX_DELETED_BYTES, type Named } from "./history.ts";
import type { Loaded, Loader } from "../files/loader.ts";
import { spliceDiff } from "./preview.ts";
import type { BeforeWrite, Undone, Written } from "../results.ts";
import { growth, type Splice, spliced } from "./splice.ts";
import { hashOf } from "../files/text_file.ts";
import type { Workspace } from "../files/workspace.ts";

/** Splices for a file that is loaded. */
export interface FileEdit extends Loaded {
  splices: readonly Splice[];
}

/** Splices for the version of a file whose hash is `hash`. */
export interface PlannedEdit extends Named {
  hash: string;
  splices: readonly Splice[];
}

/** Makes changes to files and remembers how to take them back. Calls must not overlap. */
export class Writer {
  readonly #workspace: Workspace;
  readonly #loader: Loader;
  readonly #history = new History();

  constructor(workspace: Workspace, loader: Loader) {
    this.#workspace = workspace;
    this.#loader = loader;
  }

  /** The real path of a file that may be written. */
  resolve(path: string): string {
    return this.#workspace.resolve(path, "write");
  }

  /** Throws unless the splices could be written, so that a preview is refused and not its confirm. */
  async assertFeasible({ path, file }: Loaded, splices: readonly Splice[]): Promise<void> {
    await explaining("Error writing to file", () => this.#workspace.assertWritable(path));
    if (file.bytes.length + growth(splices) > MAX_FILE_BYTES) {
      throw new EditorError(`The edit would make '${path}' larger than the limit of 256 MB.`);
    }
  }

  /** Makes all of the edits or none, as one change. */
  async edit(edits: readonly FileEdit[], before?: BeforeWrite): Promise<Written> {
    await this.#splice(edits, before);
    const undoable = this.#history.addEdit(edits.map(({ path, real, file, splices }) => {
      return {
        path,
        real,
        hash: hashOf(spliced(file.bytes, splices)),
        before: file.bytes,
        splices,
      };
    }));
    this.#loader.free();
    return { path: edits[0].path, paths: edits.map(({ path }) => path), undoable };
  }

  /** Writes `text` as UTF-8 where there is no file, or an empty one. */
  async create(path: string, text: string, before?: BeforeWrite): Promise<void> {
    const real = this.#workspace.resolve(path, "write");
    const bytes = await new Encoding("utf-8").encode(text);
    const refusal = (why: string) => new EditorError(`Cannot create new file: ${why}`);
    if (path.endsWith("/") || path.endsWith(sep)) {
      throw refusal(`'${path}' names a folder. Name a file in it, and the folder is made too.`);
    }
    if (bytes.length > MAX_FILE_BYTES) throw refusal("the content is over the limit of 256 MB.");
    if (this.#workspace.exists(path)) {
      const empty = await this.#workspace.holds(path, new Uint8Array()).catch((error) => {
        if (!(error instanceof UnreadableError)) throw error;
        throw refusal(`'${path}' exists, and is no file that can be edited. Choose another name.`);
      });
      if (!empty) {
        throw refusal(
          `'${path}' exists and is not empty. Open it with set_file, or remove it with delete_file.`,
        );
      }
      const splices = [{ start: 0, end: 0, bytes }];
      await this.edit([{ ...await this.#loader.load(path), splices }], before);
      return;
    }
    await before?.(real);
    const folders = await this.#workspace.create(path, { bytes });
    this.#history.add({ kind: "create", files: [{ path, real }], hash: hashOf([bytes]), folders });
  }

  async delete(path: string, before?: BeforeWrite): Promise<Written> {
    this.#loader.free();
    const { location, entry } = await this.#workspace.entry(path);
    const isLarge = "bytes" in entry && entry.bytes.length > MAX_DELETED_BYTES;
    await before?.(location);
    const held = isLarge ? new HeldFile(location) : undefined;
    await this.#workspace.remove(path, entry).catch((error) => {
      held?.close();
      throw error;
    });
    const kept = held ? { ...entry, bytes: new Uint8Array() } : entry;
    this.#history.add({ kind: "delete", files: [{ path, real: location }], entry: kept, held });
    return { path, paths: [path], undoable: true, expiring: this.#history.expiring?.path };
  }

  /** Takes back the newest change, or the newest to `only`. */
  async undo(only: string | undefined, before?: BeforeWrite): Promise<Undone> {
    const workspace = this.#workspace;
    const change = this.#history.last(
      only === undefined ? undefined : [workspace.resolve(only, "write"), workspace.locate(only)],
    );
    if (!change) {
      const { forgotten } = this.#history;
      const older = forgotten ? ` ${forgotten} older changes no longer fit in the history.` : "";
      throw new EditorError(`Nothing to undo${only ? ` in '${only}'` : ""}.${older}`);
    }
    const { kind, files: [{ path, real }] } = change;
    if (kind === "lost") {
      throw new EditorError(`The last change to '${path}' was over 64 MB and cannot be undone.`);
    }
    let diff;
    if (kind === "delete") {
      if (workspace.locate(path) !== real || workspace.exists(path)) throw changedSince(path);
      await before?.(real);
      const { entry, held } = change;
      await workspace.create(path, held ? { ...entry, bytes: held.read() } : entry);
    } else if (kind === "edit") {
      const reversals = change.files.map(({ back, ...file }) => ({ ...file, splices: back }));
      const edits = await this.reload(reversals, changedSince);
      if (edits.length === 1) diff = await spliceDiff(edits[0].file, edits[0].splices);
      await this.#splice(edits, before);
    } else {
      const created = { path, real, hash: change.hash, splices: [] };
      const [{ file }] = await this.reload([created], changedSince);
      await before?.(real);
      await workspace.remove(real, { bytes: file.bytes });
      await workspace.prune(change.folders);
    }
    this.#loader.free();
    this.#history.delete(change);
    return { path, paths: change.files.map(({ path }) => path), kind, diff };
  }

  /** Loads the files of planned edits. Throws `conflict` for one that is not as it was then. */
  async reload(
    plans: readonly PlannedEdit[],
    conflict: (path: string) => Error,
  ): Promise<FileEdit[]> {
    const edits = [];
    for (const { path, real, hash, splices } of plans) {
      const loaded = await this.#loader[plans.length > 1 ? "loadApart" : "load"](path);
      if (loaded.real !== real || loaded.file.hash !== hash) throw conflict(path);
      edits.push({ ...loaded, splices });
    }
    return edits;
  }

  async #splice(edits: readonly FileEdit[], before?: BeforeWrite): Promise<void> {
    for (const { real } of edits) await before?.(real);
    for (const { path, real } of edits) {
      if (this.resolve(path) === real) continue;
      throw new ConflictError(`'${path}' now leads to another file, so nothing was written.`);
    }
    const files = edits.map(({ path, file: { bytes }, splices }) => {
      return { path, expected: bytes, content: () => spliced(bytes, splices) };
    });
    await explaining("Error writing to file", () => this.#workspace.replaceAll(files));
  }
}

function changedSince(path: string): Error {
  return new ConflictError(
    `'${path}' has changed since, and undo would destroy that work. Nothing was written.`,
  );
}
