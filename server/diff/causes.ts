/** Decides which edits could be a cause and which differences need one, and runs the trials. */
import { basename } from "node:path";
import type { Item } from "./account.ts";
import type { Base } from "./base.ts";
import { Bisection } from "./bisection.ts";
import type { ChangedFile } from "./changes.ts";
import { INERT } from "./reach.ts";
import type { Difference } from "./result.ts";

/** Looks for some items in the base as it is now, and gives each with whether it shows. */
export type Trial = (sought: Item[]) => AsyncIterable<[Item, boolean]>;

/** Each trial loads the app, and visits up to this many pages. */
const MAX_TRIALS = 24, MAX_VISITS = 20;
const CONFIG = /\bconfig\b|^package\.json$|^\.env/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

/** The causes of a comparison's differences. */
export class Causes {
  #bisection: Bisection<Item>;
  #untried: ChangedFile[];
  #isDone = false;

  /**
   * @param isModule Whether the app is known to import a file.
   * @param nameOf Gives a file's name as replies write it.
   */
  constructor(
    files: ChangedFile[],
    isModule: (file: ChangedFile) => boolean,
    private readonly nameOf: (path: string) => string,
  ) {
    // A dev server may take in such a file and never give it up, and the base must stay as it is.
    const isForServer = (file: ChangedFile) =>
      !isModule(file) &&
      (CONFIG.test(basename(file.path)) || (SCRIPT.test(file.path) && file.status === "modified"));
    const suspects = files.filter((file) => isModule(file) || !INERT.test(file.path));
    this.#untried = suspects.filter(isForServer);
    this.#bisection = new Bisection(suspects.filter((file) => !isForServer(file)), this.#untried);
  }

  /** What is known by now. */
  of(item: Item): Difference["cause"] {
    if (item.isChanged) return undefined;
    const cause = this.#bisection.causeOf(item);
    if (cause) return cause.map((file) => ({ ...file, path: this.nameOf(file.path) }));
    const untried = this.#bisection.isOfUntried(item) ? this.#untried : [];
    return this.#isDone ? { untried: untried.map(({ path }) => this.nameOf(path)) } : undefined;
  }

  /** Runs the trials, for the items that come first, and then puts the base back. */
  async seek(items: Item[], base: Base, trial: Trial, signal: AbortSignal): Promise<void> {
    const open = items.filter(({ isChanged }) => !isChanged);
    const visits = new Set(new Set(open.map(({ visit }) => visit)).values().take(MAX_VISITS));
    const wanted = open.filter(({ visit }) => visits.has(visit));
    let trials = 0;
    try {
      for (let next; trials < MAX_TRIALS && (next = this.#bisection.next(wanted)); trials++) {
        signal.throwIfAborted();
        await base.mix(next.files);
        for await (const [item, shows] of trial(next.sought)) {
          this.#bisection.learn(item, next.count, shows);
        }
      }
    } finally {
      await base.mix([]);
    }
    this.#isDone = true;
  }
}
