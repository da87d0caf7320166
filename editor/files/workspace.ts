/** All reading and writing of a project's files. Every path goes through the gate. */
import { Buffer } from "node:buffer";
import { basename, dirname, join, resolve, sep } from "node:path";
import { EditorError } from "../error.ts";
import { HEAD_BYTES, isSession, sessionFault } from "./credentials.ts";
import * as disk from "./disk.ts";
import { type Access, contains, Gate, realPathOrSelf, type WorkspaceOptions } from "./gate.ts";
import { recover } from "./recovery.ts";
import { replaceAll } from "./replace.ts";
import { Scratch, scratchFolders } from "./scratch.ts";
import { absolute, below } from "./spelling.ts";
import { TextFile } from "./text_file.ts";

/** All that it takes to make a file, or a symbolic link, again. */
export type Entry =
  | { bytes: Uint8Array; mode?: number | null; uid?: number | null; gid?: number | null }
  | { link: string };

/** Resolves paths, decides whether they may be touched, and does the I/O itself. */
export class Workspace {
  /** The real folder that relative paths start from: the first root, the project or the cwd. */
  readonly base: string;
  /** The real folders that make up the project. None lies inside another. */
  readonly roots: readonly string[];
  readonly #gate: Gate;
  readonly #readOnly: boolean;
  readonly #sealed: readonly string[];
  readonly #onRecovery: WorkspaceOptions["onRecovery"];

  /** Resolves the roots once. Never throws for a missing permission. */
  constructor(options: WorkspaceOptions) {
    this.#gate = new Gate(options);
    this.base = this.#gate.base;
    this.roots = this.#gate.roots;
    this.#readOnly = options.readOnly ?? false;
    this.#sealed = options.sealed.map((dir) => resolve(dir));
    this.#onRecovery = options.onRecovery;
  }

  /**
   * The real absolute path of `path`, which need not exist. Nothing is remembered between calls,
   * so a link that was swapped in since the last one is caught.
   *
   * @throws {EditorError} saying why, if the path is refused.
   */
  resolve(path: string, access: Access): string {
    return this.#gate.resolve(path, access);
  }

  /**
   * The text of a file that the built-in protection may cover, such as a saved browser session.
   * It is for the server's own use, and no reply may quote it.
   */
  async readCredentials(path: string): Promise<string> {
    const real = this.#gate.resolveCredentials(path, "read");
    return (await TextFile.of(path, await disk.read(real, path))).text();
  }

  /**
   * The real path at which a browser's session may be saved: one where no tool can read it back,
   * and where nothing but an older session is lost.
   */
  resolveSession(path: string): string {
    const real = this.#gate.resolveCredentials(path, "write");
    const fault = sessionFault(this.shorten(real).toLowerCase());
    if (fault) throw new EditorError(`A session cannot be saved as '${path}': ${fault}.`);
    if (disk.exists(real) && !isSession(disk.readStart(real, new Uint8Array(HEAD_BYTES)))) {
      throw new EditorError(`'${path}' exists, and is not a saved session. Name another file.`);
    }
    return real;
  }

  /** Saves a browser's session, for its owner alone to read. */
  async writeSession(path: string, text: string): Promise<void> {
    const real = this.resolveSession(path);
    await Deno.mkdir(dirname(real), { recursive: true });
    using scratch = Scratch.open(await this.#scratchFor(real), real);
    if (disk.exists(real)) await Deno.remove(real);
    await disk.create(real, scratch.path("new"), { bytes: Buffer.from(text), mode: 0o600 });
  }

  /** Whether `path` exists and may be read. */
  exists(path: string): boolean {
    try {
      Deno.statSync(this.resolve(path, "read"));
      return true;
    } catch {
      return false;
    }
  }

  /** The whole text of a file, in whatever encoding it has, without a byte order mark. */
  async readText(path: string): Promise<string> {
    return (await TextFile.of(path, await this.readBytes(path))).text();
  }

  /** The content of a regular file of at most 256 MB. */
  async readBytes(path: string): Promise<Uint8Array> {
    return await disk.read(this.resolve(path, "read"), path);
  }

  /** Whether a file holds exactly `bytes`. Takes next to no memory. */
  async holds(path: string, bytes: Uint8Array): Promise<boolean> {
    return await disk.holds(this.resolve(path, "read"), path, bytes);
  }

  /** The names in a folder, sorted, without the protected ones. */
  async list(path: string): Promise<string[]> {
    const real = this.resolve(path, "read");
    if (!(await Deno.stat(real)).isDirectory) {
      throw new EditorError(`'${path}' is not a directory. skim shows a file.`, { path });
    }
    const folders = new Set([real, absolute(this.base, path)]);
    const names = [];
    for await (const { name, isSymlink } of Deno.readDir(real)) {
      const spellings = [...folders].map((folder) => join(folder, name));
      if (isSymlink) spellings.push(realPathOrSelf(spellings[0]));
      if (spellings.some((each) => this.#gate.protectsName(each))) continue;
      const target = isSymlink ? spellings.at(-1)! : spellings[0];
      if (disk.granted("read", spellings[0]) && !this.#gate.reasonOfFile(target)) names.push(name);
    }
    return names.sort();
  }

  /**
   * For walking below a folder: its real path, and the unprotected files and folders in it or in one
   * that it gave, sorted. Links are left out, so no entry can lead outside. They are judged by name
   * alone: ask {@linkcode protects} before showing anything of a file.
   */
  tree(path: string): {
    real: string;
    entriesOf(folder: string): { name: string; path: string; isDirectory: boolean }[];
  } {
    const real = this.resolve(path, "read");
    if (!this.exists(path) || !Deno.statSync(real).isDirectory) {
      throw new EditorError(`'${path}' is not a directory. find_line searches one file.`, { path });
    }
    const typed = absolute(this.base, path);
    const isOpen = (entry: string, isDirectory: boolean) =>
      (typed === real ? [entry] : [entry, typed + entry.slice(real.length)])
        .every((spelling) => !this.#gate.protectsName(spelling, () => isDirectory));
    const entriesOf = (folder: string) => {
      const prefix = join(folder, sep);
      if (!prefix.startsWith(join(real, sep)) || !disk.granted("read", folder)) return [];
      return [...Deno.readDirSync(folder)]
        .filter(({ isFile, isDirectory }) => isFile || isDirectory)
        .map(({ name, isDirectory }) => ({ name, path: prefix + name, isDirectory }))
        .filter(({ path, isDirectory }) => isOpen(path, isDirectory))
        .sort((a, b) => a.name < b.name ? -1 : 1);
    };
    return { real, entriesOf };
  }

  /** Whether a file that {@linkcode tree} gave is protected by its content or by another name. */
  protects(real: string): boolean {
    return this.#gate.reasonOfFile(real) !== undefined;
  }

  /** A real path as replies give it: from the base with `/`, if it lies inside. */
  shorten(real: string): string {
    return below(this.base, real)?.replaceAll(sep, "/") ?? real;
  }

  /** Throws unless `path` is a file that may be written. Returns its real path. */
  assertWritable(path: string): string {
    const real = this.resolve(path, "write");
    disk.assertWritable(real, path);
    return real;
  }

  /**
   * Replaces a file's content, whole or not at all, keeping its mode, owner and links.
   *
   * @throws {ConflictError} if it no longer holds `expected`.
   */
  async replace(
    path: string,
    expected: Uint8Array,
    content: () => Iterable<Uint8Array>,
  ): Promise<void> {
    await this.replaceAll([{ path, expected, content }]);
  }

  /** Like {@linkcode replace}, for all of the files or none. A failure puts back those written. */
  async replaceAll(
    files: readonly { path: string; expected: Uint8Array; content(): Iterable<Uint8Array> }[],
  ): Promise<void> {
    const rewrites = files.map((file) => {
      return {
        ...file,
        name: file.path,
        path: this.#gate.resolveForContent(file.path, file.content),
      };
    });
    if (rewrites.length > 0) await replaceAll(rewrites, await this.#scratchFor(rewrites[0].path));
  }

  /**
   * Ends as all or none each write that a killed process left half done, and removes its temporary
   * files. A file that was edited since is left alone. Every write does this first. Never rejects.
   */
  async recover(): Promise<void> {
    if (this.#readOnly) return;
    for (const root of this.roots) await this.#recoverIn(root);
  }

  /**
   * Creates a file, or a symbolic link, where nothing is. Returns the folders that had to be made
   * for it, innermost first.
   */
  async create(path: string, entry: Entry): Promise<string[]> {
    const real = this.#gate.resolveForContent(path, () => "link" in entry ? [] : [entry.bytes]);
    const folders = [];
    for (
      let dir = dirname(real);
      disk.granted("write", dir) && !disk.exists(dir);
      dir = dirname(dir)
    ) {
      folders.push(dir);
    }
    if (folders.length > 0) await Deno.mkdir(folders[0], { recursive: true });
    try {
      if ("link" in entry) await Deno.symlink(entry.link, real);
      else {
        using scratch = Scratch.open(await this.#scratchFor(real), real);
        await disk.create(real, scratch.path("new"), entry);
      }
    } catch (error) {
      await this.prune(folders);
      throw error;
    }
    return folders;
  }

  /** What is at `path` itself, and where that really is. A symbolic link is not followed. */
  async entry(path: string): Promise<{ location: string; entry: Entry }> {
    const location = this.locate(path);
    if (disk.exists(location) && Deno.lstatSync(location).isSymlink) {
      return { location, entry: { link: await Deno.readLink(location) } };
    }
    const { mode, uid, gid } = disk.statFile(location, path);
    return { location, entry: { bytes: await disk.read(location, path), mode, uid, gid } };
  }

  /** Like {@linkcode resolve} for writing, except that a link as the last name is not followed. */
  locate(path: string): string {
    const real = this.resolve(path, "write");
    const typed = absolute(this.base, path);
    if (!disk.exists(typed) || !Deno.lstatSync(typed).isSymlink) return real;
    const location = join(this.resolve(dirname(typed), "write"), basename(typed));
    this.resolve(location, "write");
    return location;
  }

  /**
   * Removes a file or a symbolic link.
   *
   * @throws {ConflictError} if it is a file that no longer holds the entry's bytes.
   */
  async remove(path: string, expected: Entry): Promise<void> {
    const location = this.locate(path);
    if ("link" in expected) await Deno.remove(location);
    else await disk.remove(location, path, expected.bytes);
  }

  /** Removes folders in turn, until one is not empty. */
  async prune(folders: readonly string[]): Promise<void> {
    try {
      for (const folder of folders) await Deno.remove(this.resolve(folder, "write"));
    } catch {
      // Something else lives there now.
    }
  }

  /** The folders for the temporary files of a write, cleared of what was abandoned there. */
  #scratchFor(real: string): Promise<string[]> {
    const isProject = (root: string) => root !== dirname(root) && disk.granted("write", root);
    return this.#recoverIn(
      this.roots.find((root) => contains([root], real) && isProject(root)) ?? dirname(real),
    );
  }

  async #recoverIn(root: string): Promise<string[]> {
    const folders = scratchFolders(root, this.#sealed);
    const news = await recover(folders, (path) => this.resolve(path, "write"));
    for (const message of news) this.#onRecovery?.(message);
    return folders;
  }
}
