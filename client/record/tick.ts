/**
 * A tick is all that one task of the app does, its promise callbacks included.
 *
 * Nothing tells when a task's microtasks have run out, so a tick ends after a chain of our own.
 * The chain cannot outlast its task: a tick may end early, but never takes in another task's work.
 */

/** The current tick. `time` is when it began. */
export const tick = { number: 0, time: 0, open: false };

/** Enough for Vue's flush and a few `await`s. */
const HOPS = 12;

const soon: (run: () => void) => void = Promise.prototype.then.bind(Promise.resolve());
const closers: (() => void)[] = [];
let left = 0;
let chained = false;

/** Opens a tick if none is open, and keeps it open for so many more microtasks. */
export function extendTick(hops = HOPS): void {
  if (hops > left) left = hops;
  if (tick.open) return;
  tick.open = true;
  tick.time = performance.now();
  if (!chained) soon(hop);
  chained = true;
}

function hop(): void {
  if (--left > 0) return soon(hop);
  chained = false;
  endTick();
}

/** Runs a function at the end of every tick. */
export function onTickEnd(closer: () => void): void {
  closers.push(closer);
}

/** Ends the tick now, so that what comes next is not taken for a part of it. */
export function endTick(): void {
  tick.open = false;
  tick.number++;
  for (const closer of closers) closer();
}
