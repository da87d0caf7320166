/** Words all that followed each step, within the bytes of one reply: for a lone step, or a verbose run. */
import { PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import type { PageFiles } from "../source/files.ts";
import { browserLines } from "./browser_events.ts";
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
const CHANGES_SHARE = 400;

/** What a reply about steps is made from. */
export interface Report {
  entries: Entry[];
  findings: string[];
  files: PageFiles;
  /** The lines that end it. */
  after: string[];
}

/**
 * Every summary, then findings and the cause of a failure, and as many of the effects as still fit.
 * @param isAlone A lone step has its times and renders told too, and all of the room.
 */
export function fullLines({ entries, findings, files, after }: Report, isAlone = false): string[] {
  const room = new Room(BUDGET);
  room.spend(after);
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
    const { aftermath, browser = [], loaded } = entry;
    const rank = busy.indexOf(entry);
    const free = room.left - CUT_NOTE * (latest.length - 1 - index);
    const own = new Room(isAlone ? free : Math.min(free, SHARES[loaded ? 1 : rank] ?? LEAST_SHARE));
    const first = own.take(browserLines(browser, files));
    const last = own.spend([
      ...changeLines(aftermath!.changes, Math.min(CHANGES_SHARE, own.left / 3)),
      ...openLines(aftermath!),
    ]);
    const detail = loaded ? "trouble" : isAlone ? "all" : rank ? "gist" : "most";
    const lines = [...first, ...effectLines(aftermath!, detail, own.left, files), ...last];
    if (!lines.length && !loaded && !entry.isLate) lines.push(nothingAfter(entry, isAlone));
    return [entry, room.take(isAlone ? lines : indent(lines))];
  }));
  return [
    ...entries.flatMap((entry, index) => {
      const lines = below.get(entry) ?? [];
      return entry.isLate && !lines.length ? [] : [heads[index], ...lines];
    }),
    ...details,
    ...found,
    ...after,
  ];
}

function nothingAfter({ aftermath }: Entry, isAlone: boolean): string {
  return isAlone
    ? `No write or render followed. For what comes later: vue_timeline with since=${
      aftermath!.timeline.cursor
    }`
    : "Nothing followed.";
}
