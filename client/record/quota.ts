/**
 * What keeps recording cheap. An entry costs as much as a hundred writes, so something that goes on
 * happening is only counted, and what is rare keeps its entry beside it.
 */
import { extendTick, tick } from "./tick.ts";
import { knownCause, nextSeq } from "./cause.ts";
import type { Entry } from "./entry.ts";

/** An allowance that refills with time. */
export class Quota {
  #left: number;
  #at = 0;

  constructor(readonly size: number, private readonly perSecond: number) {
    this.#left = size;
  }

  /** Takes some, unless less than `reserve` would be left. It tells the time by the open tick. */
  take(amount = 1, reserve = 0): boolean {
    this.give((tick.time - this.#at) * this.perSecond / 1000);
    this.#at = tick.time;
    if (this.#left - amount < reserve) return false;
    this.#left -= amount;
    return true;
  }

  give(amount: number): void {
    this.#left = Math.min(this.size, this.#left + amount);
  }
}

/** The entries that all logs together may make. */
export const entries: Quota = new Quota(1600, 60);

/** How many in a row get an entry each. */
export const IN_A_ROW = 5;
/** The pause after which that begins anew. */
const IDLE_MS = 700;

const notable = new Quota(30, 4);

/** Lets an input or a reply have entries even for what is going on all the time, unless it is too. */
export function makeNotable(entry: Entry): void {
  entry.notable = notable.take();
  if (entry.notable) entries.give(entry.kind === "input" ? 300 : 20);
}

/** The occurrences of one thing, such as the writes to one place. */
export class Series<E extends Entry> {
  /** The entries that its log still has, oldest first. */
  readonly entries: E[] = [];
  /** The entry on which the next occurrence is counted, unless it gets its own. */
  last: E | undefined = undefined;
  #left = IN_A_ROW;
  #tick = -1;
  #time = 0;
  #notable = false;

  /** Whether an occurrence now is only counted. */
  isHot(): boolean {
    if (this.#tick !== tick.number) this.#resume();
    return this.#left === 0;
  }

  #resume(): void {
    extendTick();
    const notable = knownCause()?.notable === true;
    if (notable || tick.time - this.#time > IDLE_MS) this.#left = IN_A_ROW;
    // What merely follows a click must not be counted on the click's entry.
    else if (this.#notable || this.last?.dropped) this.#left ||= 1;
    this.#tick = tick.number;
    this.#time = tick.time;
    this.#notable = notable;
  }

  /**
   * Whether this occurrence gets an entry. Repeats leave half of the quota to first occurrences.
   * @param also A further quota to take from.
   */
  admits(also?: Quota): boolean {
    if (this.isHot()) return false;
    const reserve = this.#left < IN_A_ROW ? entries.size / 2 : 0;
    const admitted = also?.take() !== false && entries.take(1, reserve);
    // An entry from an earlier time has another cause, and cannot stand for this one.
    if (!admitted && this.#left === IN_A_ROW) this.last = undefined;
    this.#left = admitted ? this.#left - 1 : 0;
    return admitted;
  }

  /** Notes that it went on until some time, though nobody asked whether it was hot. */
  keepHot(time: number): void {
    this.#time = time;
  }

  /** Counts occurrences on the last entry, if there is one. */
  repeat(times = 1): E | undefined {
    const { last } = this;
    if (!last) return;
    last.count += times;
    last.seq = nextSeq();
    return last;
  }
}
