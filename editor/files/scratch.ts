/**
 * The temporary files of a write. They lie where no watcher looks, and never beside the file: a
 * plugin that watches a folder of pages takes anything that appears there for one.
 */
import { dirname, join } from "node:path";
import * as disk from "./disk.ts";
import { EditorError } from "../error.ts";
import { hashOf } from "./text_file.ts";

/** The name of their folder. It is there only during a write, or after a kill. */
export const SCRATCH = ".vuesonde-tmp";

/** A write's id starts with its time, so that ids sort by age. */
const ID = /^\d{13}-[\da-f]{8}$/;
/** Where there are no locks, age alone tells that a write's process is gone. */
const ABANDONED_AFTER_MS = 10 * 60_000;
/** Another process may remove the folder, or the journal that is not yet locked, as we make it. */
const TRIES = 10;

/**
 * The folders that can hold the temporary files of `root`, best first. Watchers leave out `.git`
 * and `node_modules`. `outside` are folders of our own, which need not exist.
 */
export function scratchFolders(root: string, outside: readonly string[]): string[] {
  const unwatched = [".git", "node_modules"].map((name) => join(root, name))
    .filter((host) => disk.infoOf(host)?.isDirectory);
  return [
    ...unwatched.map((host) => join(host, SCRATCH)),
    ...outside.map((host) => join(host, `${SCRATCH}-${hashOf([root]).slice(0, 12)}`)),
    join(root, SCRATCH),
  ].filter((folder) => disk.granted("write", folder) && disk.granted("read", folder));
}

/**
 * One write's journal and files. The journal stays locked for as long as the process lives, which is
 * how others tell a write that is under way from one that was killed.
 */
export class Scratch implements Disposable {
  readonly folder: string;
  readonly #id: string;
  readonly #journal: Deno.FsFile;
  #kept = false;

  private constructor(folder: string, id: string, journal: Deno.FsFile) {
    this.folder = folder;
    this.#id = id;
    this.#journal = journal;
  }

  /** Takes the first of `folders` that works, and prefers one from which a rename reaches `target`. */
  static open(folders: readonly string[], target: string): Scratch {
    const device = deviceOf(dirname(target));
    const isFar = (folder: string) => Number((deviceOf(folder) ?? device) !== device);
    let failure: unknown = new EditorError(
      `Writing safely needs --allow-write for the folder '${dirname(target)}'.`,
    );
    for (const folder of folders.toSorted((a, b) => isFar(a) - isFar(b))) {
      for (let i = 0; i < TRIES; i++) {
        try {
          const scratch = Scratch.#create(folder);
          if (scratch) return scratch;
        } catch (error) {
          failure = error;
        }
      }
    }
    throw failure;
  }

  static #create(folder: string): Scratch | undefined {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!disk.infoOf(folder)?.isDirectory) return undefined;
    const id = `${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
    const path = join(folder, id);
    const journal = Deno.openSync(path, { read: true, write: true, createNew: true, mode: 0o600 });
    if ((disk.tryLock(journal, true) ?? true) && disk.exists(path)) {
      return new Scratch(folder, id, journal);
    }
    journal.close();
  }

  /** What killed processes left in `folders`, newest first. Each is ours until it is disposed of. */
  static *abandoned(folders: readonly string[]): Generator<Scratch> {
    const present = folders.filter((folder) => disk.infoOf(folder)?.isDirectory);
    const journals = present.flatMap((folder) =>
      disk.entriesOf(folder).filter(({ name, isFile }) => isFile && ID.test(name))
        .map(({ name }) => ({ folder, id: name }))
    );
    for (const { folder, id } of journals.sort((a, b) => a.id < b.id ? 1 : -1)) {
      let journal;
      try {
        journal = Deno.openSync(join(folder, id), { read: true, write: true });
      } catch {
        continue; // Its write has just ended.
      }
      const isOld = Date.now() - parseInt(id) > ABANDONED_AFTER_MS;
      if (disk.tryLock(journal, true) ?? isOld) yield new Scratch(folder, id, journal);
      else journal.close();
    }
    present.forEach(removeIfEmpty);
  }

  /** The path of one of this write's files. */
  path(name: string): string {
    return join(this.folder, `${this.#id}.${name}`);
  }

  /** Puts `value` in the journal, and waits until it is on the disk. */
  async record(value: unknown): Promise<void> {
    await disk.overwrite(this.#journal, [new TextEncoder().encode(JSON.stringify(value))]);
  }

  /** What the journal holds, if it was written whole. */
  recorded(): unknown {
    try {
      return JSON.parse(new TextDecoder().decode(disk.readAll(this.#journal)));
    } catch {
      return undefined;
    }
  }

  /** Leaves everything as a kill would, for a later try. */
  keep(): void {
    this.#kept = true;
  }

  [Symbol.dispose](): void {
    using journal = this.#journal;
    if (this.#kept) return;
    try {
      // Which files are there says how far the write got, so none goes while the journal counts.
      journal.truncateSync();
      for (const { name } of disk.entriesOf(this.folder)) {
        if (name.startsWith(`${this.#id}.`)) Deno.removeSync(join(this.folder, name));
      }
      Deno.removeSync(join(this.folder, this.#id));
      removeIfEmpty(this.folder);
    } catch {
      // Litter is no reason to fail a write, and the next one clears it.
    }
  }
}

/** That of the nearest folder that exists and may be read. */
function deviceOf(folder: string): number | undefined {
  return disk.infoOf(folder)?.dev ??
    (folder === dirname(folder) ? undefined : deviceOf(dirname(folder)));
}

function removeIfEmpty(folder: string): void {
  try {
    Deno.removeSync(folder);
  } catch {
    // Another write is using it.
  }
}
