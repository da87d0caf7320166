/** Words all that followed each step, within the bytes of one reply: for a lone step, or a verbose run. */
import { PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import type { PageFiles } from "../source/files.ts";
import { observationLines } from "./observations.ts";
import { CUT_NOTE, effectLines, openLines } from "./effects.ts";
import type { Entry } from "./outcome.ts";
import { Room } from "./room.ts";
import { changeLines } from "./screen_texts.ts";
import { indent, summaryLines } from "./summaries.ts";

/** What is left of a reply after its first line. */
const BUDGET = PAGE_REPLY_LIMIT - 300;
/** The bytes for what followed the last step of a run that did anything, the one before, and any other. */
const SHARES = [1100, 650], LEAST_SHARE = 400;
/** The bytes that summaries leave for the cause of a failure. */
const CAUSE_SHARE = 600;
const LONE_SHARE = 1800;
const CHANGES_SHARE = 400;

/** What a reply about steps is made from. */
export interface Report {
  entries: Entry[];
  /** What code the steps ran, and why one was slow. */
  code?: string[];
  findings: string[];
  files: PageFiles;
  /** The lines that end it. */
  after: string[];
}

/**
 * Every summary, then findings and the cause of a failure, and as many of the effects as still fit.
 * @param isAlone For a lone step, which has a larger share.
 */
export function fullLines(report: Report, isAlone = false): string[] {
  const { entries, code = [], findings, files, after } = report;
  const room = new Room(BUDGET);
  room.spend([...code, ...after]);
  const cause = entries.flatMap(({ details = [] }) => details);
  const heads = room.spend(summaryLines(entries, room.left - (cause.length ? CAUSE_SHARE : 0)));
  const found = room.take(findings, room.left * 0.6, "… more findings: call vue_diagnose");
  const details = room.take(cause, room.left * 0.7, "… the rest: call vue_explain");

  // The later a step, the nearer it is to the symptom. The first ones only lead up to it.
  const latest = entries.filter(({ aftermath }) => aftermath).reverse();
  const busy = latest.filter(({ aftermath, loaded }) =>
    !loaded && aftermath!.timeline.events.length
  );
  const below = new Map(latest.map((entry, index) => {
    const { aftermath, observations = [], loaded } = entry;
    const rank = busy.indexOf(entry);
    const free = room.left - CUT_NOTE * (latest.length - 1 - index);
    const own = new Room(
      Math.min(free, isAlone ? LONE_SHARE : SHARES[loaded ? 1 : rank] ?? LEAST_SHARE),
    );
    const first = own.take(observationLines(observations, files));
    const last = own.spend([
      ...changeLines(aftermath!.changes, Math.min(CHANGES_SHARE, own.left / 3)),
      ...openLines(aftermath!),
    ]);
    const detail = loaded ? "trouble" : rank > 0 ? "gist" : "all";
    const lines = [...first, ...effectLines(aftermath!, detail, own.left, files), ...last];
    if (!lines.length && !loaded && !entry.isHeading) lines.push(nothingAfter(entry, isAlone));
    return [entry, room.take(indent(lines))];
  }));
  return [
    ...entries.flatMap((entry, index) => {
      const lines = below.get(entry) ?? [];
      return entry.isHeading && !lines.length ? [] : [heads[index], ...lines];
    }),
    ...code,
    ...details,
    ...found,
    ...after,
  ];
}

function nothingAfter({ aftermath }: Entry, isAlone: boolean): string {
  return isAlone
    ? `Nothing followed. For what comes later: vue_timeline with since=${
      aftermath!.timeline.cursor
    }`
    : "Nothing followed.";
}
