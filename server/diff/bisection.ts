/**
 * Finds the edit behind each difference, as `git bisect` finds a commit. The edits are put in a row.
 * A trial applies the first so many of them to the base, and sees which differences show. The edit
 * that makes one show is its cause. One trial serves every difference that it can tell about.
 */
import type { ChangedFile, Hunk } from "./changes.ts";
import type { Mixed } from "./keeper.ts";
import type { Cause } from "./result.ts";

/** A hunk of a file. A file that is new, gone or binary is one edit, and has none. */
interface Edit {
  file: ChangedFile;
  hunk?: Hunk;
}

/** The most edits with which a difference did not show, and the fewest with which it did. */
type Bounds = [without: number, shown: number];

/** A file must be there before another imports it, and stay until none does. */
const ORDER: ChangedFile["status"][] = ["added", "modified", "deleted"];

/** The search for the causes of some differences, which are of the type `T`. */
export class Bisection<T> {
  #edits: Edit[];
  #tried = new Set<number>();
  #bounds = new Map<T, Bounds>();
  /** With one changed file there is no other to blame. */
  #hasOneFile: boolean;

  /** @param untried Files that could be a cause, and that no trial applies. */
  constructor(files: ChangedFile[], private readonly untried: ChangedFile[]) {
    this.#hasOneFile = files.length + untried.length === 1;
    this.#edits = [...files, ...this.#hasOneFile ? untried : []]
      .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
      .flatMap((file): Edit[] =>
        file.status === "modified" && file.hunks.length
          ? file.hunks.map((hunk) => ({ file, hunk }))
          : [{ file }]
      );
  }

  /**
   * The next trial: what to put in the base, and which differences to look for. Every difference
   * gets its file before any gets its lines. Gives nothing once no trial could tell more.
   */
  next(differences: T[]): { count: number; files: Mixed[]; sought: T[] } | undefined {
    const edits = this.#edits;
    if (!edits.length || (this.#hasOneFile && (edits.length === 1 || this.untried.length))) return;
    const left = [...edits.keys(), edits.length].filter((count) => !this.#tried.has(count));
    const betweenFiles = left.filter((count) => edits[count - 1]?.file !== edits[count]?.file);
    const tells = (count: number, difference: T) => {
      const [without, shown] = this.#boundsOf(difference);
      return without < count && count < shown;
    };
    for (const counts of this.#hasOneFile ? [left] : [betweenFiles, left]) {
      for (const difference of differences) {
        const open = counts.filter((count) => tells(count, difference));
        if (!open.length) continue;
        const count = open[open.length >> 1];
        this.#tried.add(count);
        const sought = differences.filter((each) => tells(count, each));
        return { count, files: mixOf(edits.slice(0, count)), sought };
      }
    }
  }

  /** Takes what a trial saw. One that broke the page, as half of a rename does, saw nothing. */
  learn(difference: T, count: number, shows: boolean): void {
    const [without, shown] = this.#boundsOf(difference);
    this.#bounds.set(difference, shows ? [without, count] : [count, shown]);
  }

  /** The edits among which the cause is known to be, by now. */
  causeOf(difference: T): Cause | undefined {
    const [without, shown] = this.#boundsOf(difference);
    const isBounded = without >= 0 && shown <= this.#edits.length;
    if (!isBounded && !this.#hasOneFile) return undefined;
    const edits = isBounded ? this.#edits.slice(without, shown) : this.#edits;
    return [...Map.groupBy(edits, ({ file }) => file)].map(([{ path, status }, own]) => {
      return { path, status, hunks: own.flatMap(({ hunk }) => hunk ?? []) };
    });
  }

  /** Whether a difference is known not to come of the edits that can be tried. */
  isOfUntried(difference: T): boolean {
    return !this.#edits.length || this.#boundsOf(difference)[0] === this.#edits.length;
  }

  /**
   * Even the two ends must be tried before the edit beside one is blamed, since a trial comes to a
   * page by a shorter way than the comparison did, and a dev server may not take in a file.
   */
  #boundsOf(difference: T): Bounds {
    return this.#bounds.get(difference) ?? [-1, this.#edits.length + 1];
  }
}

function mixOf(edits: Edit[]): Mixed[] {
  const lastOfEach = new Map(edits.map(({ file, hunk }) => [file, hunk]));
  return [...lastOfEach].map(([{ path, hunks }, hunk]) =>
    hunk && hunk !== hunks.at(-1) ? { path, upTo: [hunk.before[1], hunk.after[1]] } : { path }
  );
}
