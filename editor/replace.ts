/** Replaces the content of files: each whole or not at all, and all of them or none. */
import { Buffer } from "node:buffer";
import { basename, dirname, join } from "node:path";
import * as disk from "./disk.ts";
import { ConflictError, EditorError, reasonOf } from "./error.ts";

/** New content for the real `path`, which messages call `name`, if it still holds `expected`. */
export interface Rewrite {
  path: string;
  name: string;
  expected: Uint8Array;
  content: disk.Content;
}

/** A rewrite whose file is locked, and whose new content is on the disk beside it. */
interface Staged extends Rewrite {
  /** @throws {ConflictError} if the file has changed. */
  verify(): void;
  commit(): Promise<void>;
}

/**
 * Every file is locked, staged and compared before any is replaced, so the renames come back to
 * back, and a dev server sees them as one change. Other servers respect the locks, so two of them
 * never both succeed from the same version.
 */
export async function replaceAll(rewrites: readonly Rewrite[]): Promise<void> {
  assertDistinct(rewrites);
  const written: Rewrite[] = [];
  try {
    using open = new DisposableStack();
    const staged = [];
    // Locks that are taken in one order cannot deadlock.
    for (const rewrite of rewrites.toSorted((a, b) => a.path < b.path ? -1 : 1)) {
      staged.push(await prepare(rewrite, open));
    }
    // Staging came first, to leave an editor that takes no lock the least time to slip in.
    for (const each of staged) each.verify();
    for (const each of staged) {
      await each.commit();
      written.push(each);
    }
  } catch (error) {
    if (written.length === 0) throw error;
    const reason = reasonOf(error).replace(/(, so nothing was written)?\.?$/, ".");
    throw new EditorError(`Error writing to file: ${reason} ${await putBack(written)}`);
  }
}

/** The second name of a hard link would wait for the lock of the first. */
function assertDistinct(rewrites: readonly Rewrite[]): void {
  const names = new Map<string, string>();
  for (const { path, name } of rewrites) {
    const { dev, ino, nlink } = disk.statFile(path, name);
    if ((nlink ?? 1) <= 1) continue;
    const twin = names.get(`${dev} ${ino}`);
    if (twin) throw new EditorError(`'${twin}' and '${name}' are one file. Use one of the names.`);
    names.set(`${dev} ${ino}`, name);
  }
}

/** Takes back rewrites that were made, and says how that went. */
async function putBack(written: Rewrite[]): Promise<string> {
  const left = [];
  for (const { path, name, expected, content } of written) {
    try {
      const now = Buffer.concat([...content()]);
      await replaceAll([{ path, name, expected: now, content: () => [expected] }]);
    } catch (error) {
      left.push(`'${name}' (${reasonOf(error)})`);
    }
  }
  return left.length === 0
    ? "The files that were already written have been put back."
    : `These were already written, and could not be put back: ${left.join(", ")}.`;
}

async function prepare(rewrite: Rewrite, open: DisposableStack): Promise<Staged> {
  const { path, name, expected, content } = rewrite;
  disk.assertWritable(path, name);
  const file = open.use(await Deno.open(path, { read: true, write: true }));
  await disk.lock(file, true);
  const info = file.statSync();
  disk.sweep(dirname(path));
  const temporary = (info.nlink ?? 1) > 1
    ? undefined
    : open.use(await disk.stage(path, info, content));

  function verify(): void {
    // Whoever held the lock may have renamed a new file into place; then ours is a dead one.
    if (disk.same(file, expected) && Deno.lstatSync(path).ino === info.ino) return;
    throw new ConflictError(`'${name}' was changed by someone else, so nothing was written.`);
  }

  async function commit(): Promise<void> {
    try {
      if (temporary?.faithful) return await Deno.rename(temporary.path, path);
    } catch (error) {
      // A file that is mounted into a container, or held open on Windows, cannot be renamed over.
      const code = (error as { code?: string }).code ?? "";
      if (!["EBUSY", "EPERM", "EACCES", "EXDEV"].includes(code)) throw error;
    }
    await writeInPlace(rewrite, file, verify);
  }

  return { ...rewrite, verify, commit };
}

/** A crash can tear such a write, so a copy of the old content lies beside the file meanwhile. */
async function writeInPlace(
  { path, name, expected, content }: Rewrite,
  file: Deno.FsFile,
  verify: () => void,
): Promise<void> {
  const recovery = recoveryPath(path);
  if (disk.exists(recovery)) {
    throw new EditorError(
      `An earlier write to '${name}' was interrupted, and its content from before is in ` +
        `'${recovery}'. Restore the file from that copy if need be, then delete the copy.`,
    );
  }
  using copy = await disk.stage(path, file.statSync(), () => [expected]);
  verify();
  await Deno.rename(copy.path, recovery);
  try {
    await disk.overwrite(file, content());
  } catch (error) {
    await disk.overwrite(file, [expected]).catch(() => {
      throw new EditorError(
        `Error writing to file: ${reasonOf(error)}. Its content from before is in '${recovery}'.`,
      );
    });
    await Deno.remove(recovery);
    throw error;
  }
  await Deno.remove(recovery);
}

/** Where the old content of `path` is kept while it is written in place. */
function recoveryPath(path: string): string {
  const short = [...basename(path)].slice(0, 50).join("");
  return join(dirname(path), `.${short}.vuesonde-recovery`);
}
