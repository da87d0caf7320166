/** Selections and pending edits, which a later call names by id, by file, or not at all. */
import { EditorError } from "../error.ts";

/** Something that was made from one version of one file, and is good for that version only. */
export interface Handle {
  id: string;
  /** The file as it was named, which the gate is asked about again at each use. */
  path: string;
  /** The file's real path then. */
  real: string;
  /** The hash of its whole content then. */
  hash: string;
  /** Roughly how many bytes the handle keeps alive. */
  weight: number;
}

const MAX_HANDLES = 500;
const MAX_WEIGHT = 64 * 1024 * 1024;

/** The newest handles of one kind. Those that are not named by id are only a convenience. */
export class Handles<T extends Handle> {
  readonly #argument: string;
  /** Oldest first. */
  readonly #issued = new Set<T>();
  readonly #newestIn = new Map<string, T>();
  #newest: T | undefined;

  /** `argument` is what callers pass the id as. */
  constructor(argument: string) {
    this.#argument = argument;
  }

  add(handle: T): void {
    for (const old of this.#named(handle.id, handle.real)) this.delete(old);
    this.#issued.add(handle);
    this.#newestIn.set(handle.real, this.#newest = handle);
    let weight = [...this.#issued].reduce((sum, { weight }) => sum + weight, 0);
    for (const oldest of this.#issued) {
      if (oldest === handle || (this.#issued.size <= MAX_HANDLES && weight <= MAX_WEIGHT)) break;
      weight -= oldest.weight;
      this.delete(oldest);
    }
  }

  /** The handle that a call means. Where it could mean two, it is refused rather than guessed. */
  find(
    id: string | undefined,
    real: string | undefined,
    current: string | undefined,
  ): T | undefined {
    if (id !== undefined) {
      // A selection's id comes from its text, which two files can share.
      const [handle, other] = this.#named(id, real).slice(-2);
      if (!other) return handle;
      throw new EditorError(
        `The id '${id}' stands for the same lines in '${handle.path}' and '${other.path}'. ` +
          "Pass filepath too.",
      );
    }
    if (real !== undefined) return this.#newestIn.get(real);
    const inCurrent = current === undefined ? undefined : this.#newestIn.get(current);
    if (!inCurrent || !this.#newest || inCurrent === this.#newest) return this.#newest ?? inCurrent;
    const choices = [inCurrent, this.#newest].map(({ id, path }) => `${id} for '${path}'`);
    throw new EditorError(
      `That could mean two files. Pass ${this.#argument}: ${choices.join(" or ")}.`,
    );
  }

  /** Ends a handle. */
  delete(handle: T): void {
    this.#issued.delete(handle);
    if (this.#newestIn.get(handle.real) === handle) this.release((real) => real === handle.real);
  }

  /** Leaves some files' handles to be named by id alone. Returns whether there were any. */
  release(applies: (real: string) => boolean): boolean {
    if (this.#newest && applies(this.#newest.real)) this.#newest = undefined;
    const files = [...this.#newestIn.keys()].filter(applies);
    for (const real of files) this.#newestIn.delete(real);
    return files.length > 0;
  }

  #named(id: string, real: string | undefined): T[] {
    return [...this.#issued].filter((old) => old.id === id && (real ?? old.real) === old.real);
  }
}
