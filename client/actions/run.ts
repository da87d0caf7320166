/** What the page keeps from one step of a run to the next. It holds elements, so it ends with the run. */
import { cancel, later } from "../dom/tasks.ts";
import type { Targets } from "./reuse.ts";
import { readScreen, type ScreenTexts } from "./screen_texts.ts";

/** A run that has not gone on for this long has been given up. */
const ABANDONED_MS = 60_000;

export interface Run {
  /** Up to where it has been reported. */
  cursor?: string;
  /** The screen at that time. */
  screen?: ScreenTexts;
  targets: Targets;
}

let run: Run | undefined;
let expiry: ReturnType<typeof later> | undefined;

/** The run that is going on, if any. */
export function currentRun(): Run | undefined {
  return run;
}

/** The run that has been reported up to a cursor, or else a new one. */
export function runAt(cursor: string | undefined): Run {
  if (!cursor || run?.cursor !== cursor) keepRun({ screen: readScreen(), targets: new Map() });
  return run!;
}

/** Keeps a run for its next step. Without one, ends the present one. */
export function keepRun(next: Run | undefined): void {
  cancel(expiry);
  run = next;
  if (next) expiry = later(() => run = undefined, ABANDONED_MS);
}
