import type { Params, Timeline, TimelineEvent } from "../../protocol/mod.ts";
import { endBurst } from "../record/burst.ts";
import { findSites, pathOfSite } from "../record/identity.ts";
import { cursorAt, type Entry, lastSeq, logs, readCursor } from "../record/log.ts";
import { followAllRoots, startedLate } from "../record/mod.ts";
import { WriteEntry } from "../record/writes.ts";
import { locateStack } from "../evidence/source_maps.ts";
import { inSlices } from "../connection/tasks.ts";
import { formatPath } from "../../protocol/paths.ts";
import { ABSENT } from "../values/path.ts";
import { sizeOf, type View } from "../values/view.ts";
import { coverage } from "../patches/writes.ts";

/** What a line takes beyond its text: the time, the kind and a location. */
const LINE_OVERHEAD = 60;
/** The latest errors and warnings are listed even when newer events fill the reply. */
const RESERVED_PROBLEMS = 4;

export async function timeline(
  { kind, filter, since }: Params<"timeline">,
  view: View,
  budget = 3300,
): Promise<Timeline> {
  followAllRoots();
  endBurst();
  const notes: string[] = [];
  const [from, to] = [readCursor(since, notes), lastSeq()];
  const sources = logs.filter((log) => !kind || log.kind === kind);
  const entries = sources.flatMap((log) => [...log.entries]).filter(({ seq }) => seq > from)
    .sort((a, b) => a.seq - b.seq);
  await findSites(entries.flatMap((entry) => entry instanceof WriteEntry ? [entry.site] : []));

  const matching: [Entry, string][] = [];
  await inSlices(entries, (entry) => {
    if (entry instanceof WriteEntry && !concernsApp(entry)) return;
    const text = entry.text(view);
    if (!filter || matches(entry, text, filter)) matching.push([entry, text]);
  });
  foldArrayWrites(matching);

  // A cursor reads on from where it stands. Without one, the latest events matter most.
  const isProblem = ([{ kind }]: [Entry, string]) => kind === "error" || kind === "warning";
  const order = since
    ? matching
    : [...matching.filter(isProblem).slice(-RESERVED_PROBLEMS), ...matching.toReversed()];
  const chosen = new Map<Entry, TimelineEvent>();
  let skipped = 0;
  for (const [entry, text] of order) {
    if (chosen.has(entry)) continue;
    const event = await toEvent(entry, text);
    // In a bundle, only the source map tells a package's write from the app's.
    if (entry instanceof WriteEntry && !event.place && !pathOfSite(entry.site)) skipped++;
    else if ((budget -= sizeOf(text) + LINE_OVERHEAD) < 0) break;
    else chosen.set(entry, event);
  }
  const left = matching.length - chosen.size - skipped;
  const listed = [...chosen].sort(([a], [b]) => a.seq - b.seq);

  if (startedLate && !from) {
    notes.push("Recording began after Vue had started: load the client ahead of the app.");
  }
  if (!coverage.objects && (!kind || kind === "write")) {
    notes.push("No reactive state has been seen, so no writes are recorded.");
  }
  return {
    events: listed.map(([, event]) => event),
    earlier: since ? 0 : left,
    later: since ? left : 0,
    dropped: sources.filter(({ dropped }) => dropped.seq > from).map((
      { kind, dropped },
    ) => [kind, dropped.count]),
    cursor: cursorAt(since && left ? listed.at(-1)![0].seq : to),
    notes,
  };
}

/** An entry as a reply gives it. */
export async function toEvent(entry: Entry, text: string): Promise<TimelineEvent> {
  const { kind, time, count, stack = "" } = entry;
  return { kind, time, count, text, place: await (entry.place?.() ?? locateStack(stack)) };
}

/** Packages keep reactive state of their own, and Pinia builds each store with writes. */
function concernsApp({ site, before, stack }: WriteEntry): boolean {
  if (pathOfSite(site)) return !(before === ABSENT && site.identity.path?.length === 1);
  // The writer is the first frame outside Vue's reactivity and our own.
  const [writer] =
    stack?.split("\n").filter((frame) => /:\d+:\d+/.test(frame) && !NOT_A_WRITER.test(frame)) ?? [];
  return writer !== undefined && !/node_modules|\/deps\/|\/lib-\w+\.js/.test(writer);
}
const NOT_A_WRITER =
  /vuesonde[-/]client|at (Proxy\.|Object\.|\w*(Impl|Handler)\.)?(set( value)?|noTracking|push|pop|shift|unshift|splice|instrumentations\S*) /;

/** One `shift` or `sort` writes every index. The first two stand for the rest. */
function foldArrayWrites(lines: [Entry, string][]): void {
  const arrayOf = (entry?: Entry) =>
    entry instanceof WriteEntry && typeof entry.site.key === "number" && entry.site.identity;
  for (let start = 0; start < lines.length; start++) {
    const [first] = lines[start];
    let end = start + 1;
    const continues = (entry?: Entry) =>
      arrayOf(entry) === arrayOf(first) && (!entry!.stack || entry!.stack === first.stack);
    while (arrayOf(first) && continues(lines[end]?.[0])) end++;
    const folded = end - start > 3 ? lines.splice(start + 2, end - start - 2).length : 0;
    if (folded) lines[++start][1] += `, and ${folded} more of its items`;
  }
}

/** A filter matches any part of the text. A write also matches the paths below what it replaced. */
function matches(entry: Entry, text: string, filter: string): boolean {
  const fold = (words: string) => words.replace(/#\w+/g, "").toLowerCase();
  if (text.toLowerCase().includes(filter.toLowerCase())) return true;
  if (!filter.includes("#") && fold(text).includes(fold(filter))) return true;
  const keys = entry instanceof WriteEntry && pathOfSite(entry.site);
  return Boolean(
    keys &&
      fold(filter).replaceAll("[", ".[").startsWith(
        `${fold(formatPath(keys)).replaceAll("[", ".[")}.`,
      ),
  );
}
