import type { Aftermath, Target } from "../../protocol/mod.ts";

/** What came of one step. */
export interface Outcome {
  /** What was done, or why it was not. */
  summary: string;
  failed?: boolean;
  /** The cause of a failure. */
  details?: string[];
  aftermath?: Aftermath;
  /** The aftermath is of a new page load. */
  loaded?: boolean;
  target?: Target;
  /** Where a drag was to end. */
  destination?: Target;
}
