/**
 * Replaces the content of files: each whole or not at all, and all of them or none.
 *
 * A write that a kill could leave half done has a journal, for `recovery.ts`. The scratch then has
 * `N.old` for the Nth file, and `N.new` until that is in place. While it is being copied over the
 * file, `N.new` is called `N.writing`.
 */
import { Buffer } from "node:buffer";
import { relative } from "node:path";
import * as disk from "./disk.ts";
import { ConflictError, EditorError, reasonOf } from "../error.ts";
import { Scratch } from "./scratch.ts";
import { hashOf } from "./text_file.ts";

/** New content for the real `path`, which messages call `name`, if it still holds `expected`. */
export interface Rewrite {
  path: string;
  name: string;
  expected: Uint8Array;
  content: disk.Content;
}

/** A journal's entry: a file's path from the scratch folder, and the hash of its new content. */
export interface Intent {
  path: string;
  hash: string;
}

/** A rewrite whose file is locked, and whose new content is on the disk. */
interface Staged extends Rewrite {
  file: Deno.FsFile;
  ino: number | null;
  fresh: string;
  writing: string;
  /** Whether `fresh` can take the file's place, with no link or owner lost. */
  movable: boolean;
}

/** Why a rename may fail where a write does not: a mount, a closed folder, a file open on Windows. */
const UNMOVABLE = ["EBUSY", "EPERM", "EACCES", "EXDEV"];

/**
 * Every file is locked, staged and compared before any is replaced, so the renames come back to
 * back, and a dev server sees them as one change. Other servers respect the locks, so two of them
 * never both succeed from the same version. `folders` are those that can be the scratch.
 */
export async function replaceAll(
  rewrites: readonly Rewrite[],
  folders: readonly string[],
): Promise<void> {
  if (rewrites.length === 0) return;
  assertDistinct(rewrites);
  // Locks that are taken in one order cannot deadlock.
  const ordered = rewrites.toSorted((a, b) => a.path < b.path ? -1 : 1);
  using scratch = Scratch.open(folders, ordered[0].path);
  const written: Rewrite[] = [];
  try {
    using open = new DisposableStack();
    const staged = [];
    for (const [i, rewrite] of ordered.entries()) {
      staged.push(await prepare(rewrite, scratch, i, open));
    }
    const several = staged.length > 1;
    if (several) {
      await journal(ordered, scratch);
      staged.forEach(verify);
    }
    for (const each of staged) {
      if (!moveIntoPlace(each)) {
        if (!several) await journal(ordered, scratch);
        await writeInPlace(each, scratch);
      }
      written.push(each);
    }
  } catch (error) {
    if (written.length === 0) throw error;
    const reason = reasonOf(error).replace(/(, so nothing was written)?\.?$/, ".");
    throw new EditorError(`Error writing to file: ${reason} ${await putBack(written, folders)}`);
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
async function putBack(written: Rewrite[], folders: readonly string[]): Promise<string> {
  const left = [];
  for (const { path, name, expected, content } of written) {
    try {
      const now = Buffer.concat([...content()]);
      await replaceAll([{ path, name, expected: now, content: () => [expected] }], folders);
    } catch (error) {
      left.push(`'${name}' (${reasonOf(error)})`);
    }
  }
  return left.length === 0
    ? "The files that were already written have been put back."
    : `These were already written, and could not be put back: ${left.join(", ")}.`;
}

async function prepare(
  rewrite: Rewrite,
  scratch: Scratch,
  index: number,
  open: DisposableStack,
): Promise<Staged> {
  const { path, name, content } = rewrite;
  disk.assertWritable(path, name);
  const file = open.use(await Deno.open(path, { read: true, write: true }));
  await disk.lock(file, true);
  const info = file.statSync();
  const [fresh, writing] = ["new", "writing"].map((stage) => scratch.path(`${index}.${stage}`));
  const movable = await disk.stage(fresh, info, content()) && (info.nlink ?? 1) <= 1;
  return { ...rewrite, file, ino: info.ino, fresh, writing, movable };
}

async function journal(rewrites: readonly Rewrite[], scratch: Scratch): Promise<void> {
  const intents: Intent[] = [];
  for (const [i, { path, expected, content }] of rewrites.entries()) {
    await disk.stage(scratch.path(`${i}.old`), 0o600, [expected]);
    intents.push({ path: relative(scratch.folder, path), hash: hashOf(content()) });
  }
  await scratch.record(intents);
}

function verify({ path, name, expected, file, ino }: Staged): void {
  // Whoever held the lock may have renamed a new file into place; then ours is a dead one.
  if (disk.same(file, expected) && Deno.lstatSync(path).ino === ino) return;
  throw new ConflictError(`'${name}' was changed by someone else, so nothing was written.`);
}

/** Compares and renames in one go, to leave an editor that takes no lock the least time to slip in. */
function moveIntoPlace(staged: Staged): boolean {
  if (!staged.movable) return false;
  verify(staged);
  try {
    Deno.renameSync(staged.fresh, staged.path);
    return true;
  } catch (error) {
    if (UNMOVABLE.includes((error as { code?: string }).code ?? "")) return false;
    throw error;
  }
}

async function writeInPlace(staged: Staged, scratch: Scratch): Promise<void> {
  const { file, fresh, writing, expected, content } = staged;
  verify(staged);
  Deno.renameSync(fresh, writing);
  try {
    await disk.overwrite(file, content());
  } catch (error) {
    await disk.overwrite(file, [expected]).catch(() => {
      scratch.keep();
      throw new EditorError(
        `Error writing to file: ${reasonOf(error)}. '${staged.name}' is half written, and is ` +
          "restored before the next write.",
      );
    });
    throw error;
  }
  Deno.removeSync(writing);
}
