/** What it takes to undo recent writes, within a bound in bytes. */
import { inverse, type Splice } from "./splice.ts";
import type { Entry } from "./workspace.ts";

/** A write that was made. `hash` is that of the content which it left. */
export type Change =
  & { path: string; real: string }
  & (
    | { kind: "edit"; hash: string; back: Splice[] }
    | { kind: "create"; hash: string; folders: string[] }
    | { kind: "delete"; entry: Entry }
    /** Too large to keep. It stays in the list so that undo does not skip to an older change. */
    | { kind: "lost" }
  );

const MAX_BYTES = 64 * 1024 * 1024;
/** What a change, and a splice, cost in memory apart from their content. */
const CHANGE_BYTES = 4096;
const SPLICE_BYTES = 64;

/** Roughly how many bytes of memory splices take. */
export function weigh(splices: readonly Splice[]): number {
  return splices.reduce((sum, { bytes }) => sum + bytes.length + SPLICE_BYTES, 0);
}

/** The newest changes, up to 64 MB of them. */
export class History {
  /** Each change and its weight, oldest first. */
  readonly #changes = new Map<Change, number>();
  #weight = 0;

  /** Returns whether the change could be kept. */
  add(change: Change): boolean {
    const weight = CHANGE_BYTES + contentBytes(change);
    if (weight > MAX_BYTES) return this.add({ kind: "lost", path: change.path, real: change.real });
    this.#changes.set(change, weight);
    this.#weight += weight;
    for (const oldest of this.#changes.keys()) {
      if (this.#weight <= MAX_BYTES) break;
      this.delete(oldest);
    }
    return change.kind !== "lost";
  }

  /** Like {@linkcode add}, for `splices` made to `before`. What cannot be kept is not even copied. */
  addEdit(
    file: { path: string; real: string; hash: string },
    before: Uint8Array,
    splices: readonly Splice[],
  ): boolean {
    const removed = splices.reduce((sum, { start, end }) => sum + end - start, 0);
    if (removed > MAX_BYTES) return this.add({ ...file, kind: "lost" });
    return this.add({ ...file, kind: "edit", back: inverse(before, splices) });
  }

  /** The newest change, or the newest to one of `reals`. */
  last(reals?: string[]): Change | undefined {
    return [...this.#changes.keys()].findLast(({ real }) => reals?.includes(real) ?? true);
  }

  delete(change: Change): void {
    this.#weight -= this.#changes.get(change) ?? 0;
    this.#changes.delete(change);
  }
}

function contentBytes(change: Change): number {
  if (change.kind === "edit") return weigh(change.back);
  return change.kind === "delete" && "bytes" in change.entry ? change.entry.bytes.length : 0;
}
