/** Chooses how much to say of steps: little of a pass, and the whole story of a failure. */
import type { PageFiles } from "../source/files.ts";
import { failureLines } from "./failure.ts";
import type { Outcome } from "./outcome.ts";
import { passLines } from "./pass.ts";
import { fullLines, type Report } from "./report.ts";

interface Setting {
  /** How many steps the run has. */
  steps: number;
  verbose?: boolean;
  /** The trouble that this client has been told of. */
  told: Set<string>;
}

/** The reply of a run. If it has failed, its last entry has. */
export function runLines(report: Report, { steps, verbose, told }: Setting): string[] {
  const last = report.entries.at(-1);
  if (!last?.failed) return verbose ? fullLines(report) : passLines(report, told);
  const { number, summary, details = [], aftermath, isMistake } = last;
  const headline = number ? `Step ${number} of ${steps} failed: ${summary}` : summary;
  const heading = number ? "Before it failed:" : "As it loaded:";
  const entries = [
    ...report.entries.slice(0, -1),
    ...aftermath ? [{ ...last, summary: heading, isHeading: true, details: [] }] : [],
  ];
  const listed = { ...report, entries: [{ summary: headline, failed: true, details }, ...entries] };
  if (verbose) return fullLines(listed);
  // The app's story would not help to mend a selector.
  if (isMistake) return passLines(listed, told);
  return failureLines(headline, last, { ...report, entries });
}

/** The reply of a lone step. */
export function stepLines(outcome: Outcome, findings: string[], files: PageFiles): string[] {
  return fullLines({ entries: [outcome], findings, files, after: [] }, true);
}
