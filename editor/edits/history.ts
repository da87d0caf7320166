/** What it takes to undo recent writes, within a bound. */
import type { HeldFile } from "../files/disk.ts";
import { inverse, type Splice } from "./splice.ts";
import type { Entry } from "../files/workspace.ts";

/** A file as it was named, and where it really is. */
export interface Named {
  path: string;
  real: string;
}

/** `back` takes the content whose hash is `hash` to what it was before. */
export interface Reversal extends Named {
  hash: string;
  back: Splice[];
}

/** A write that was made, to `files`. Only an edit can have several. */
export type Change =
  | { kind: "edit"; files: Reversal[] }
  | { kind: "create"; files: [Named]; hash: string; folders: string[] }
  /** The content of a large file is in `held`, and not in `entry`. */
  | { kind: "delete"; files: [Named]; entry: Entry; held?: HeldFile }
  /** Too large to keep. It stays in the list so that undo does not skip to an older change. */
  | { kind: "lost"; files: Named[] };

/** Of edits and creations. Deletions are counted apart, so that no edit can push one out. */
const MAX_BYTES = 64 * 1024 * 1024;
export const MAX_DELETIONS = 250;
/** A deleted file that is larger stays on the disk, held open. */
export const MAX_DELETED_BYTES = 256 * 1024;
/** What a change, and a splice, cost in memory apart from their content. */
const CHANGE_BYTES = 4096;
const SPLICE_BYTES = 64;

/** Roughly how many bytes of memory splices take. */
export function weigh(splices: readonly Splice[]): number {
  return splices.reduce((sum, { bytes }) => sum + bytes.length + SPLICE_BYTES, 0);
}

/** The newest changes. */
export class History {
  /** How many older changes have been pushed out. */
  forgotten = 0;
  /** Each change and its weight, oldest first. */
  readonly #changes = new Map<Change, number>();
  #weight = 0;

  /** Returns whether the change could be kept. */
  add(change: Change): boolean {
    const weight = weightOf(change);
    if (weight > MAX_BYTES) return this.#addLost(change.files);
    this.#changes.set(change, weight);
    this.#weight += weight;
    for (const oldest of this.#changes.keys()) {
      if (this.#weight <= MAX_BYTES) break;
      if (oldest.kind !== "delete") this.#forget(oldest);
    }
    const displaced = change.kind === "delete" && this.#deletions().at(-MAX_DELETIONS - 1);
    if (displaced) this.#forget(displaced);
    return change.kind !== "lost";
  }

  /** Like {@linkcode add}, for `splices` made to `before`. What cannot be kept is not even copied. */
  addEdit(
    edits: (Named & { hash: string; before: Uint8Array; splices: readonly Splice[] })[],
  ): boolean {
    const removed = edits.flatMap(({ splices }) => splices)
      .reduce((sum, { start, end }) => sum + end - start, 0);
    if (removed > MAX_BYTES) return this.#addLost(edits);
    const files = edits.map(({ before, splices, ...file }) => ({
      ...file,
      back: inverse(before, splices),
    }));
    return this.add({ kind: "edit", files });
  }

  /** The newest change, or the newest to one of `reals`. */
  last(reals?: string[]): Change | undefined {
    return [...this.#changes.keys()]
      .findLast(({ files }) => !reals || files.some(({ real }) => reals.includes(real)));
  }

  /** The deletion that one more would push out. */
  get expiring(): Named | undefined {
    return this.#deletions().at(-MAX_DELETIONS)?.files[0];
  }

  delete(change: Change): void {
    this.#weight -= this.#changes.get(change) ?? 0;
    this.#changes.delete(change);
    if (change.kind === "delete") change.held?.close();
  }

  #addLost(files: Named[]): boolean {
    return this.add({ kind: "lost", files: files.map(({ path, real }) => ({ path, real })) });
  }

  #deletions(): Change[] {
    return [...this.#changes.keys()].filter(({ kind }) => kind === "delete");
  }

  #forget(change: Change): void {
    this.delete(change);
    this.forgotten++;
  }
}

function weightOf(change: Change): number {
  if (change.kind === "delete") return 0;
  if (change.kind !== "edit") return CHANGE_BYTES;
  return change.files.reduce((sum, { back }) => sum + CHANGE_BYTES + weigh(back), 0);
}
