import type { ScriptCounts } from "../browser/counts.ts";
import type { Outcome } from "../run/outcome.ts";
import type { Step } from "../run/steps.ts";

/** The script time, in ms, from which a person no longer feels an answer as immediate. */
export const SLOW_MS = 100;

/** A step that has been done. */
export interface DoneStep extends Step {
  number: number;
  /** It does more than look or wait. */
  acts: boolean;
  /** The page was loaded anew during it. */
  hasLoaded: boolean;
  outcome: Outcome;
}

/** What ran from the start of one step, or from the page's load at 0, until the next period. */
export interface Period {
  from: number;
  counts: ScriptCounts[];
}
