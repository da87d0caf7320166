/**
 * A burst is all that one task of the app does. Recording is rationed by the burst, so that a loop
 * of 100,000 writes costs little more than it would without us.
 */
import type { Entry } from "./log.ts";

const MAX_STACKS = 150;
const MAX_ENTRIES = 500;

const later = setTimeout.bind(globalThis);
const V8Error = Error as { stackTraceLimit?: number };

let number = 0;
let open = false;
let entries = 0;
let traces: [Entry, Error][] = [];
const closers: (() => void)[] = [];

/** Names the current burst, and opens one if none is. */
export function currentBurst(): number {
  if (!open) {
    open = true;
    later(endBurst);
  }
  return number;
}

/** Runs a function at the end of every burst. */
export function onBurstEnd(closer: () => void): void {
  closers.push(closer);
}

/** Ends the burst now. A reader calls it first, to find every entry complete. */
export function endBurst(): void {
  // Until its trace is formatted, an error keeps every function and receiver in it alive.
  for (const [entry, error] of traces) entry.stack = error.stack;
  traces = [];
  entries = 0;
  open = false;
  number++;
  for (const closer of closers) closer();
}

/** Whether this burst has room for one more entry. */
export function admitted(): boolean {
  if (entries >= MAX_ENTRIES) return false;
  currentBurst();
  entries++;
  return true;
}

/** Gives an entry the current stack, while the burst's ration lasts. */
export function attachStack(entry: Entry): void {
  if (traces.length < MAX_STACKS) traces.push([entry, deepError(15)]);
}

/** An error with a trace of a given depth: the app's frame lies below several of Vue's. */
export function deepError(frames: number): Error {
  const limit = V8Error.stackTraceLimit;
  V8Error.stackTraceLimit = frames + 2;
  const error = new Error();
  V8Error.stackTraceLimit = limit;
  return error;
}
