/** Words what came of steps, within the bytes of one reply. */
import { bytes, countFitting, PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import type { PageFiles } from "../source/files.ts";
import { CUT_NOTE, effectLines } from "./effects.ts";
import type { Outcome } from "./outcome.ts";

/** What is left of a reply after its first line. */
const BUDGET = PAGE_REPLY_LIMIT - 300;
/** The bytes for what followed the last step of a run that did anything, the one before, and any other. */
const SHARES = [1100, 650], LEAST_SHARE = 400;
/** The bytes that summaries leave for the cause of a failure. */
const CAUSE_SHARE = 600;
const SHORTEST_HEAD = 30;

/** An outcome, with what precedes its summary: `3. `. */
export interface Entry extends Outcome {
  prefix?: string;
}

/**
 * Every summary, then findings and the cause of a failure, and as many of the effects as still fit.
 * @param brief For a run: leaves out the times and the renders, and gives each step only its share.
 * @param after The lines that will follow in the same reply.
 */
export function reportLines(
  entries: Entry[],
  findings: string[],
  files: PageFiles,
  brief = false,
  after: string[] = [],
): string[] {
  const heads = headsOf(entries, BUDGET - bytes(after.join("\n")));
  let room = BUDGET - bytes([...heads, ...after].join("\n"));
  const take = (lines: string[], share: number) => {
    const taken = lines.slice(0, countFitting(lines, share));
    room -= taken.reduce((sum, line) => sum + bytes(line) + 1, 0);
    return taken;
  };
  const found = take(findings, room * 0.6);
  if (found.length < findings.length) found.push("… more findings: call vue_diagnose");
  const cause = entries.flatMap(({ details = [] }) => details);
  const details = take(cause, room * 0.7);
  if (details.length < cause.length) details.push("… the rest: call vue_explain");

  // The later a step, the nearer it is to the symptom. The first ones only lead up to it.
  const latest = entries.filter(({ aftermath }) => aftermath).reverse();
  const busy = latest.filter(({ aftermath, loaded }) =>
    !loaded && aftermath!.timeline.events.length
  );
  const effects = new Map(latest.map((entry, index) => {
    const rank = busy.indexOf(entry);
    const detail = entry.loaded ? "trouble" : !brief ? "all" : rank ? "gist" : "most";
    const free = room - CUT_NOTE * (latest.length - 1 - index);
    const share = Math.min(free, brief ? SHARES[entry.loaded ? 1 : rank] ?? LEAST_SHARE : Infinity);
    const lines = effectLines(entry.aftermath!, detail, share, files);
    return [entry, take(lines.map((line) => brief ? `  ${line}` : line), room)];
  }));
  return [
    ...entries.flatMap((entry, index) => [heads[index], ...effects.get(entry) ?? []]),
    ...details,
    ...found,
    ...after,
  ];
}

/** The summaries. Where they are too long, the longest of the steps that passed give way. */
function headsOf(entries: Entry[], budget: number): string[] {
  const room = budget - (entries.at(-1)?.details?.length ? CAUSE_SHARE : 0);
  for (let most = room;; most = Math.floor(most * 0.9)) {
    const heads = entries.map(({ prefix = "", summary, failed }) => {
      if (failed || summary.length <= most) return prefix + summary;
      // Whole words only, since half of a secret would no longer be known as one.
      return `${prefix}${summary.slice(0, most).replace(/\w*$/, "")}… (cut: do it alone)`;
    });
    if (bytes(heads.join("\n")) <= room || most < SHORTEST_HEAD) return heads;
  }
}
