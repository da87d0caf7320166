/** Words a run that has passed: its steps, what the last ones changed on the screen, and any new trouble. */
import type { TimelineEvent } from "../../protocol/mod.ts";
import { PAGE_REPLY_LIMIT } from "../mcp/budget.ts";
import { isSurprise, observationLines } from "./observations.ts";
import {
  answerIn,
  loneLine,
  openLines,
  troubleIn,
  troubleKey,
  unreachedHosts,
  unreachedLines,
} from "./effects.ts";
import type { Entry } from "./outcome.ts";
import type { Report } from "./report.ts";
import { Room } from "./room.ts";
import { changeLines } from "./screen_texts.ts";
import { folded, indent, summaryLines } from "./summaries.ts";

/** What a pass with no trouble should stay within, after the line that names its tab. */
const SHORT = 800;
const LEAST_CHANGES = 160, MOST_CHANGES = 360;
const TROUBLE_SHARE = 700, FINDINGS_SHARE = 900;
const MAX_REMEMBERED = 500;

/** @param told The trouble that this client has been told of. What is told now is added. */
export function passLines(
  report: Report,
  told: Set<string>,
): string[] {
  const { code = [], findings, files, after } = report;
  const entries = folded(report.entries);
  const room = new Room(PAGE_REPLY_LIMIT - 300);
  room.spend([...code, ...after]);
  const heads = room.spend(summaryLines(entries, room.left - (findings.length ? 400 : 100)));
  const spare = SHORT - (PAGE_REPLY_LIMIT - 300 - room.left);
  const found = room.take(findings, FINDINGS_SHARE, "… more findings: call vue_diagnose");

  const { fresh, known } = sortTrouble(entries, told);
  const below = new Map<Entry, string[]>();
  const troubleRoom = new Room(Math.min(TROUBLE_SHARE, room.left));
  let untold = 0;
  for (const entry of entries.toReversed()) {
    const events = fresh.get(entry) ?? [];
    const lines = troubleRoom.take(indent(events.map((event) => loneLine(event, files))));
    for (const event of events.slice(0, lines.length)) told.add(troubleKey(event));
    untold += events.length - lines.length;
    const surprises = observationLines(entry.observations?.filter(isSurprise) ?? [], files);
    below.set(entry, room.spend([...indent(surprises), ...lines]));
  }
  const hosts = unreachedHosts(entries).filter((host) => !told.has(host));
  for (const host of hosts) told.add(host);
  if (told.size > MAX_REMEMBERED) told.clear();

  // No expectation has vouched for a step that comes last.
  const final = entries.findLast(({ number }) => number);
  const answer = answerIn(final?.aftermath);
  if (answer) below.get(final!)!.push(...room.take(indent([loneLine(answer, files)])));

  const share = Math.min(room.left, MOST_CHANGES, Math.max(LEAST_CHANGES, spare));
  const changesRoom = new Room(share);
  for (const entry of entries.filter((it) => it.aftermath?.changes).slice(-2).reverse()) {
    const lines = changeLines(entry.aftermath!.changes, changesRoom.left - 10);
    below.get(entry)!.push(...changesRoom.spend(indent(lines)));
  }
  const last = entries.findLast(({ aftermath }) => aftermath);
  if (last) below.get(last)!.push(...indent(openLines(last.aftermath!)));

  return [
    ...entries.flatMap((entry, index) => {
      const lines = below.get(entry)!;
      return entry.isHeading && !lines.length ? [] : [heads[index], ...lines];
    }),
    ...untold ? [`… ${untold} more errors, warnings or failed requests: see vue_timeline`] : [],
    ...known.length ? [`Again, as told before: ${counted(known)}.`] : [],
    ...unreachedLines(hosts),
    ...code,
    ...found,
    ...after,
  ];
}

/**
 * Each piece of trouble once. An error or a failed request of a step is told in every run, since
 * it may be what the run is about. A warning, and what each load repeats, is told once and then counted.
 */
function sortTrouble(entries: Entry[], told: Set<string>) {
  const fresh = new Map<Entry, TimelineEvent[]>();
  const known: TimelineEvent[] = [];
  const seen = new Set<string>();
  for (const entry of entries) {
    fresh.set(entry, []);
    for (const event of troubleIn(entry.aftermath)) {
      const key = troubleKey(event);
      if (seen.has(key)) continue;
      seen.add(key);
      const isRoutine = event.kind === "warning" || (entry.loaded && event.kind !== "error");
      (isRoutine && told.has(key) ? known : fresh.get(entry)!).push(event);
    }
  }
  return { fresh, known };
}

function counted(events: TimelineEvent[]): string {
  const nameOf = ({ kind }: TimelineEvent) =>
    kind === "warning" ? "warning" : kind === "console" ? "console error" : "failed request";
  return [...Map.groupBy(events, nameOf)]
    .map(([name, { length }]) => `${length} ${name}${length > 1 ? "s" : ""}`).join(", ");
}
