/**
 * A burst is all that one task of the app does, its promise callbacks included.
 *
 * Nothing tells when a task's microtasks have run out, so a burst ends after a chain of our own.
 * The chain cannot outlast its task: a burst may end early, but never takes in another task's work.
 */

/** The current burst. `time` is when it began. */
export const burst = { number: 0, time: 0, open: false };

/** Enough for Vue's flush and a few `await`s. */
const HOPS = 12;

const soon: (run: () => void) => void = Promise.prototype.then.bind(Promise.resolve());
const closers: (() => void)[] = [];
let left = 0;
let chained = false;

/** Opens a burst if none is open, and keeps it open for so many more microtasks. */
export function extendBurst(hops = HOPS): void {
  if (hops > left) left = hops;
  if (burst.open) return;
  burst.open = true;
  burst.time = performance.now();
  if (!chained) soon(hop);
  chained = true;
}

function hop(): void {
  if (--left > 0) return soon(hop);
  chained = false;
  endBurst();
}

/** Runs a function at the end of every burst. */
export function onBurstEnd(closer: () => void): void {
  closers.push(closer);
}

/** Ends the burst now, so that what comes next is not taken for a part of it. */
export function endBurst(): void {
  burst.open = false;
  burst.number++;
  for (const closer of closers) closer();
}
