/** The writes themselves: edit, create, delete, and the undoing of each. */
import { sep } from "node:path";
import { MAX_FILE_BYTES } from "./disk.ts";
import { Encoding } from "./encoding.ts";
import { ConflictError, EditorError, explaining, UnreadableError } from "./error.ts";
import { History } from "./history.ts";
import type { Loaded, Loader } from "./loader.ts";
import { spliceDiff } from "./preview.ts";
import type { BeforeWrite, Undone, Written } from "./results.ts";
import { growth, type Splice, spliced } from "./splice.ts";
import { hashOf } from "./text_file.ts";
import type { Workspace } from "./workspace.ts";

/** Makes changes to files and remembers how to take them back. Calls must not overlap. */
export class Writer {
  readonly #workspace: Workspace;
  readonly #loader: Loader;
  readonly #history = new History();

  constructor(workspace: Workspace, loader: Loader) {
    this.#workspace = workspace;
    this.#loader = loader;
  }

  /** Throws unless the splices could be written, so that a preview is refused and not its confirm. */
  assertFeasible({ path, file }: Loaded, splices: readonly Splice[]): void {
    this.#workspace.assertWritable(path);
    if (file.bytes.length + growth(splices) > MAX_FILE_BYTES) {
      throw new EditorError(`The edit would make '${path}' larger than the limit of 256 MB.`);
    }
  }

  async edit(loaded: Loaded, splices: readonly Splice[], before?: BeforeWrite): Promise<Written> {
    const { path, real, file } = loaded;
    await this.#splice(loaded, splices, before);
    const hash = hashOf(spliced(file.bytes, splices));
    const undoable = this.#history.addEdit({ path, real, hash }, file.bytes, splices);
    this.#loader.free();
    return { path, undoable };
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
      await this.edit(await this.#loader.load(path), [{ start: 0, end: 0, bytes }], before);
      return;
    }
    await before?.(real);
    const folders = await this.#workspace.create(path, { bytes });
    this.#history.add({ kind: "create", path, real, hash: hashOf([bytes]), folders });
  }

  async delete(path: string, before?: BeforeWrite): Promise<Written> {
    this.#loader.free();
    const { location, entry } = await this.#workspace.entry(path);
    await before?.(location);
    await this.#workspace.remove(path, entry);
    return { path, undoable: this.#history.add({ kind: "delete", path, real: location, entry }) };
  }

  /** Takes back the newest change, or the newest to `only`. */
  async undo(only: string | undefined, before?: BeforeWrite): Promise<Undone> {
    const workspace = this.#workspace;
    const change = this.#history.last(
      only === undefined ? undefined : [workspace.resolve(only, "write"), workspace.locate(only)],
    );
    if (!change) throw new EditorError(`Nothing to undo${only ? ` in '${only}'` : ""}.`);
    const { kind, path, real } = change;
    if (kind === "lost") {
      throw new EditorError(`The last change to '${path}' was over 64 MB and cannot be undone.`);
    }
    const changed = new ConflictError(
      `'${path}' has changed since, and undo would destroy that work. Nothing was written.`,
    );
    let diff;
    if (kind === "delete") {
      if (workspace.locate(path) !== real || workspace.exists(path)) throw changed;
      await before?.(real);
      await workspace.create(path, change.entry);
    } else {
      const loaded = await this.#loader.load(path);
      if (loaded.real !== real || loaded.file.hash !== change.hash) throw changed;
      if (kind === "edit") {
        diff = await spliceDiff(loaded.file, change.back);
        await this.#splice(loaded, change.back, before);
      } else {
        await before?.(real);
        await workspace.remove(real, { bytes: loaded.file.bytes });
        await workspace.prune(change.folders);
      }
      this.#loader.free();
    }
    this.#history.delete(change);
    return { path, kind, diff };
  }

  async #splice({ path, real, file }: Loaded, splices: readonly Splice[], before?: BeforeWrite) {
    await before?.(real);
    if (this.#workspace.resolve(path, "write") !== real) {
      throw new ConflictError(`'${path}' now leads to another file, so nothing was written.`);
    }
    await explaining(
      "Error writing to file",
      () => this.#workspace.replace(path, file.bytes, () => spliced(file.bytes, splices)),
    );
  }
}
