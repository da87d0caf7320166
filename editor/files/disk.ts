/**
 * Reading and replacing files so that a crash or a second writer costs nothing. Only the workspace
 * calls this, with real paths that it has authorised.
 */
import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { ConflictError, EditorError, MissingError, UnreadableError } from "../error.ts";

/** The largest file that is read or written. */
export const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** New content, in pieces. It may be asked for more than once. */
export type Content = () => Iterable<Uint8Array>;

const CHUNK_BYTES = 1024 * 1024;
/** Small enough to stay in the processor's cache. */
const COMPARED_BYTES = 128 * 1024;
const LOCK_WAIT_MS = 10_000;
/** A folder with this bit gives its group to the files that are made in it. */
const SETGID = 0o2000;

/** Facts about a regular file of a size that we handle. Opening a FIFO would hang, so this is first. */
export function statFile(path: string, name: string): Deno.FileInfo {
  let info: Deno.FileInfo;
  try {
    info = Deno.statSync(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
    // The real path shows which folder a relative one was taken from.
    const what = path === name ? "it" : `'${path}'`;
    throw new MissingError(`File not found at '${name}': ${what} does not exist.`);
  }
  if (!info.isFile) {
    const kind = info.isDirectory
      ? "a folder; listdir shows what it holds"
      : info.isFifo
      ? "a FIFO"
      : info.isSocket
      ? "a socket"
      : "a device";
    throw new UnreadableError(`File not found at '${name}': it is ${kind}.`);
  }
  if (info.size > MAX_FILE_BYTES) {
    const size = Math.ceil(info.size / 2 ** 20);
    throw new UnreadableError(`'${name}' is too large: ${size} MB, and the limit is 256 MB.`);
  }
  return info;
}

/** Whether an error says that a path leads nowhere. */
export function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** The content, in a buffer of its own that is no larger than it. */
export async function read(path: string, name: string): Promise<Uint8Array> {
  statFile(path, name);
  using file = await Deno.open(path);
  // Only a file with several names is written in place, and so can be caught half-written.
  if ((file.statSync().nlink ?? 1) > 1) await lock(file, false);
  return readAll(file);
}

/** As much of a regular file as fits in `buffer`. */
export function readStart(path: string, buffer: Uint8Array): Uint8Array {
  using file = Deno.openSync(path);
  return buffer.subarray(0, fill(file, buffer));
}

/** The rest of an open file. */
export function readAll(file: Deno.FsFile): Uint8Array {
  const bytes = new Uint8Array(Math.min(file.statSync().size, MAX_FILE_BYTES));
  return bytes.subarray(0, fill(file, bytes));
}

/** Whether the file holds exactly `bytes`. Timestamps are too coarse to be trusted with this. */
export async function holds(path: string, name: string, bytes: Uint8Array): Promise<boolean> {
  if (statFile(path, name).size !== bytes.length) return false;
  using file = await Deno.open(path);
  return same(file, bytes);
}

/** Throws unless the file may be written. Renaming over it would ignore its mode, as root does. */
export function assertWritable(path: string, name: string): void {
  const readOnly = new EditorError(
    `'${name}' is read-only. Its owner must make it writable first.`,
  );
  if (((statFile(path, name).mode ?? 0o200) & 0o222) === 0) throw readOnly;
  try {
    Deno.openSync(path, { write: true }).close();
  } catch (error) {
    throw error instanceof Deno.errors.PermissionDenied ? readOnly : error;
  }
}

/** Creates a file where nothing is, by way of `temporary`. A crash leaves it whole, or not there. */
export async function create(
  path: string,
  temporary: string,
  { bytes, mode, uid, gid }: { bytes: Uint8Array } & Partial<Deno.FileInfo>,
): Promise<void> {
  const folder = infoOf(dirname(path));
  const group = gid ?? ((folder?.mode ?? 0) & SETGID ? folder!.gid : null);
  const make = async (at: string) => {
    await stage(at, mode ? 0o600 : 0o666, [bytes]);
    if (Deno.build.os === "windows") return;
    // Only root may give a file away; anyone else keeps it.
    if (group !== null) await Deno.chown(at, uid ?? null, group).catch(() => {});
    if (mode) await Deno.chmod(at, mode & 0o7777);
  };
  await make(temporary);
  try {
    // Unlike a rename, a link never replaces a file that has just appeared.
    Deno.linkSync(temporary, path);
  } catch {
    // Where there are no links, the name is claimed first, and is empty for an instant.
    Deno.openSync(path, { write: true, createNew: true }).close();
    await Deno.rename(temporary, path).catch(() => {
      Deno.removeSync(path);
      return make(path); // It lies on another mount.
    });
  }
}

/** Removes a file, if it still holds `expected`. */
export async function remove(path: string, name: string, expected: Uint8Array): Promise<void> {
  using file = await Deno.open(path);
  await lock(file, true);
  if (!same(file, expected) || Deno.lstatSync(path).ino !== file.statSync().ino) {
    throw new ConflictError(`'${name}' was changed by someone else, so it was not deleted.`);
  }
  await Deno.remove(path);
}

/** Closes the held files of a history that is itself gone. */
const abandoned = new FinalizationRegistry((file: Deno.FsFile) => file.close());

/** An open file. Once its name is removed, its content stays on the disk until it is closed. */
export class HeldFile {
  readonly #file: Deno.FsFile;

  constructor(path: string) {
    abandoned.register(this, this.#file = Deno.openSync(path), this);
  }

  read(): Uint8Array {
    this.#file.seekSync(0, Deno.SeekMode.Start);
    return readAll(this.#file);
  }

  close(): void {
    if (abandoned.unregister(this)) this.#file.close();
  }
}

/**
 * Writes a new file, which has the owner and mode of `like` before it has any content. If it cannot,
 * it stays private, and the result is false. A number is the mode for a file that is like no other.
 */
export async function stage(
  path: string,
  like: Deno.FileInfo | number,
  pieces: Iterable<Uint8Array>,
): Promise<boolean> {
  const fresh = typeof like === "number";
  using file = await Deno.open(path, { write: true, createNew: true, mode: fresh ? like : 0o600 });
  const faithful = !fresh && imitate(file, path, like);
  try {
    await overwrite(file, pieces);
  } catch (error) {
    Deno.removeSync(path);
    throw error;
  }
  // Writing drops the setuid bit.
  return faithful && imitate(file, path, like);
}

/** Gives a new file the owner and mode of another. Returns whether that was allowed. */
function imitate(file: Deno.FsFile, path: string, like: Deno.FileInfo): boolean {
  if (Deno.build.os === "windows") return true;
  try {
    const { uid, gid, mode } = file.statSync();
    if (uid !== like.uid || gid !== like.gid) Deno.chownSync(path, like.uid, like.gid);
    if (mode !== like.mode) Deno.chmodSync(path, like.mode! & 0o7777);
    return true;
  } catch {
    return false;
  }
}

/** Writes an open file anew from its start, and waits until that is on the disk. */
export async function overwrite(file: Deno.FsFile, pieces: Iterable<Uint8Array>): Promise<void> {
  let size = file.seekSync(0, Deno.SeekMode.Start);
  for (const piece of pieces) {
    // Deno copies what it is handed, so it is handed little at a time.
    for (let at = 0; at < piece.length;) {
      at += await file.write(piece.subarray(at, at + CHUNK_BYTES));
    }
    size += piece.length;
  }
  file.truncateSync(size);
  await file.syncData();
}

/** An asynchronous read would go through a copy and another thread. */
function fill(file: Deno.FsFile, buffer: Uint8Array): number {
  let size = 0;
  while (size < buffer.length) {
    const count = file.readSync(buffer.subarray(size));
    if (count === null) break;
    size += count;
  }
  return size;
}

/** Whether an open file holds exactly `bytes`. */
export function same(file: Deno.FsFile, bytes: Uint8Array): boolean {
  file.seekSync(0, Deno.SeekMode.Start);
  const buffer = new Uint8Array(Math.min(COMPARED_BYTES, bytes.length + 1));
  for (let at = 0;; at += buffer.length) {
    const chunk = buffer.subarray(0, fill(file, buffer));
    if (Buffer.compare(chunk, bytes.subarray(at, at + buffer.length)) !== 0) return false;
    if (chunk.length < buffer.length) return true;
  }
}

/** The lock ends when the file is closed or the process dies, so none is ever left behind. */
export async function lock(file: Deno.FsFile, exclusive: boolean): Promise<void> {
  for (const deadline = Date.now() + LOCK_WAIT_MS; Date.now() < deadline;) {
    // Where there are no locks, the comparison before the write still stands.
    if (tryLock(file, exclusive) ?? true) return;
    await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * 5));
  }
  throw new EditorError("Another process has kept the file locked for 10 s. Try again later.");
}

/** Whether the lock was free, or undefined if this file system has no locks. */
export function tryLock(file: Deno.FsFile, exclusive: boolean): boolean | undefined {
  try {
    return file.tryLockSync(exclusive);
  } catch {
    return undefined;
  }
}

/** Whether Deno allows it. Asking first keeps Deno from prompting when there is a terminal. */
export function granted(name: "read" | "write", path: string): boolean {
  return Deno.permissions.querySync({ name, path }).state === "granted";
}

/** What is at `path` itself, if anything is and it may be read. A link is not followed. */
export function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return granted("read", path) ? Deno.lstatSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether anything, even a broken link, is at `path`. */
export function exists(path: string): boolean {
  return infoOf(path) !== undefined;
}

/** What a folder holds. Nothing, if it cannot be listed. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return granted("read", folder) ? [...Deno.readDirSync(folder)] : [];
  } catch {
    return [];
  }
}
