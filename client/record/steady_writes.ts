/**
 * An animation writes the same places in the same order, frame after frame. So the places that are
 * only being counted are kept in that order, and the next one is found with no look-up at all.
 * They are handed back to their series within a second, which also lets go of the app's objects.
 */
import { extendTick, tick } from "./tick.ts";
import { knownCause } from "./cause.ts";
import { tidySoon } from "../source/stacks.ts";

/** The writes to one place, as far as they are counted here. */
export interface Counted {
  value: unknown;
  /** Its position in the order, or -1. */
  position: number;
  count(value: unknown, times: number): void;
  keepHot(time: number): void;
}

/** For each place in turn: its holder, its key, its latest value, its count and its series. */
const order: unknown[] = [];
const STRIDE = 5;

let next = 0;
let tickNumber = -1;
let latestTime = 0;
let wasNotable = false;

/** Counts a write if it is the one that is expected next. */
export function countExpected(target: object, key: unknown, value: unknown): boolean {
  if (tickNumber !== tick.number) beginTick();
  const at = next < order.length ? next : 0;
  if (order[at] !== target || order[at + 1] !== key) return false;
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
  if (series.position < 0) {
    series.position = order.push(target, key, series.value, 0, series) - STRIDE;
    tidySoon();
  }
  countAt(series.position, value);
}

function countAt(at: number, value: unknown): void {
  next = at + STRIDE;
  if (order[at + 2] === value) return;
  order[at + 2] = value;
  (order[at + 3] as number)++;
}

/** Hands a place's count and its latest value back to its series. */
export function leaveOrder(series: Counted): void {
  const at = series.position;
  const [value, times] = [order[at + 2], order[at + 3] as number];
  order.fill(undefined, at, at + STRIDE);
  series.position = -1;
  if (!times) return;
  series.count(value, times);
  series.keepHot(latestTime);
}

/** Hands every place back, and forgets their order. */
export function forgetOrder(): void {
  for (let at = 4; at < order.length; at += STRIDE) if (order[at]) leaveOrder(order[at] as Counted);
  order.length = 0;
}

function beginTick(): void {
  extendTick();
  // What an input or a reply writes gets entries of its own, and so does what first follows it.
  const notable = knownCause()?.notable === true;
  if (notable || wasNotable) forgetOrder();
  [tickNumber, latestTime, wasNotable] = [tick.number, tick.time, notable];
}
