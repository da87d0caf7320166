/** Stack traces, which are cheap to take and costly to put into words. */
import { later } from "../dom/tasks.ts";

/** An error, or the text of its stack. */
export interface Stacked {
  stack?: string;
}

const TIDY_MS = 1000;

const V8Error = Error as { stackTraceLimit?: number };
const tidiers: (() => void)[] = [];
const traces: [Stacked, Error][] = [];
let due = false;

/** An error with a trace of a given depth: the app's frame lies below several of Vue's. */
export function deepError(frames: number): Error {
  const limit = V8Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", frames + 2);
  const error = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  return error;
}

/** Takes the current stack for a record, which has it after the next `tidy`. */
export function attachStack(record: Stacked, frames = 18): void {
  traces.push([record, deepError(frames)]);
  tidySoon();
}

/** Runs a function at every `tidy`. */
export function onTidy(tidier: () => void): void {
  tidiers.push(tidier);
}

/** Has `tidy` run within a second. */
export function tidySoon(): void {
  if (due) return;
  due = true;
  later(() => {
    due = false;
    tidy();
  }, TIDY_MS);
}

/** Completes every entry, and lets go of what is the app's. Whoever reads a log calls it first. */
export function tidy(): void {
  // Until its trace is formatted, an error keeps every function and receiver in it alive.
  for (const [record, error] of traces.splice(0)) record.stack = String(error.stack);
  for (const tidier of tidiers) tidier();
}
