/**
 * An animation writes the same places in the same order, frame after frame. So the places that are
 * only being counted are kept in that order, and the next one is found with no look-up at all.
 * They are handed back to their series within a second, which also lets go of the app's objects.
 */
import { burst, extendBurst } from "./burst.ts";
import { knownCause } from "./cause.ts";
import { tidySoon } from "../source/stacks.ts";

/** The writes to one place, as far as they are counted here. */
export interface Counted {
  value: unknown;
  /** Its position in the order, or -1. */
  turn: number;
  count(value: unknown, times: number): void;
  keepHot(time: number): void;
}

/** For each place in turn: its holder, its key, its latest value, its count and its series. */
const round: unknown[] = [];
const STRIDE = 5;

let next = 0;
let burstNumber = -1;
let latestTime = 0;
let wasNotable = false;

/** Counts a write if it is the one that is expected next. */
export function countExpected(target: object, key: unknown, value: unknown): boolean {
  if (burstNumber !== burst.number) beginBurst();
  const at = next < round.length ? next : 0;
  if (round[at] !== target || round[at + 1] !== key) return false;
  countAt(at, value);
  return true;
}

/** Counts a write that was not expected, and expects the one that came after it last time. */
export function countUnexpected(
  target: object,
  key: unknown,
  value: unknown,
  series: Counted,
): void {
  if (series.turn < 0) {
    series.turn = round.push(target, key, series.value, 0, series) - STRIDE;
    tidySoon();
  }
  countAt(series.turn, value);
}

function countAt(at: number, value: unknown): void {
  next = at + STRIDE;
  if (round[at + 2] === value) return;
  round[at + 2] = value;
  (round[at + 3] as number)++;
}

/** Hands a place's count and its latest value back to its series. */
export function leaveRound(series: Counted): void {
  const at = series.turn;
  const [value, times] = [round[at + 2], round[at + 3] as number];
  round.fill(undefined, at, at + STRIDE);
  series.turn = -1;
  if (!times) return;
  series.count(value, times);
  series.keepHot(latestTime);
}

/** Hands every place back, and forgets their order. */
export function endRound(): void {
  for (let at = 4; at < round.length; at += STRIDE) if (round[at]) leaveRound(round[at] as Counted);
  round.length = 0;
}

function beginBurst(): void {
  extendBurst();
  // What an input or a reply writes gets entries of its own, and so does what first follows it.
  const notable = knownCause()?.notable === true;
  if (notable || wasNotable) endRound();
  [burstNumber, latestTime, wasNotable] = [burst.number, burst.time, notable];
}
