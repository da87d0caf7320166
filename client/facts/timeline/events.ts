/** The lines of a story as the protocol carries them. */
import type { TimelineEvent } from "../../../protocol/mod.ts";
import type { Entry } from "../../record/log.ts";
import type { MountEntry } from "../../record/mounts.ts";
import { tidy } from "../../source/stacks.ts";
import type { WriteEntry } from "../../record/writes.ts";
import type { View } from "../view.ts";
import { causesOf, isReply, isRequest } from "./causes.ts";
import { placeOf } from "./places.ts";
import { pathOfSite } from "./sites.ts";
import type { Line } from "./story.ts";
import { causeWords, outcomeWords, raceWords, wordsOf } from "./words.ts";
import { writeWords } from "./write_words.ts";

const MAX_NAMES = 8;

/** One entry as a reply gives it. */
export async function toEvent(entry: Entry, text: string): Promise<TimelineEvent> {
  const { kind, time, count } = entry;
  tidy();
  return { kind, time, count, text, place: await placeOf(entry) };
}

/**
 * Joins the lines that read better as one: a request and the reply that follows it, and a run of
 * mounts. Returns those that are left, and what words each when it is wanted.
 */
export function eventsOf(
  lines: Line[],
  nested: boolean,
  view: View,
): { shown: Line[]; eventsFor(line: Line): Promise<TimelineEvent[]> } {
  const lineOf = new Map(lines.flatMap((line) => line.entries.map((entry) => [entry, line])));
  const joined = new Map<Line, Line[]>();
  const shown: Line[] = [];
  /** How many levels a line's children move up, since it or a line above it has been joined. */
  const lifted = new Map<Line | undefined, number>();
  for (const line of lines) {
    const host = hostFor(line, shown.at(-1), nested, lineOf);
    const lift = Math.min(line.depth, lifted.get(line.parent) ?? 0);
    line.depth -= lift;
    lifted.set(line, lift + (host ? line.depth - host.depth : 0));
    if (host) joined.set(host, [...joined.get(host) ?? [], line]);
    else shown.push(line);
  }
  const renders = nested ? rendersAfter(shown) : new Map<Line, TimelineEvent>();

  async function eventsFor(line: Line): Promise<TimelineEvent[]> {
    const { entries, depth } = line;
    const [first, last] = [entries[0], entries.at(-1)!];
    const event = await toEvent(first, textOf(line, joined.get(line) ?? [], !nested, view));
    // In a bundle, only the source map tells a package's write from the app's.
    if (first.kind === "write" && !event.place && !pathOfSite((first as WriteEntry).site)) {
      return [];
    }
    return [{
      ...event,
      kind: isReply(first) && !first.message ? "reply" : first.kind,
      count: isBareMount(first) ? 1 : countOf(line),
      until: last.time - first.time > 100 ? last.time : undefined,
      depth,
      because: depth ? undefined : await becauseOf(last, view),
    }, ...renders.has(line) ? [renders.get(line)!] : []];
  }
  return { shown, eventsFor };
}

function isBareMount(entry: Entry | undefined): boolean {
  return entry?.kind === "mount" && /mounted$/.test((entry as MountEntry).what);
}

function countOf({ entries }: Line): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

/** The earlier line that a line becomes a part of. */
function hostFor(
  line: Line,
  previous: Line | undefined,
  nested: boolean,
  lineOf: Map<Entry, Line>,
): Line | undefined {
  const [entry] = line.entries;
  if (isReply(entry) && !entry.message) {
    const host = lineOf.get(entry.request);
    const alike = host?.entries.length === 1 || line.entries.at(-1) === lastReply(host);
    return alike && (!nested || host === previous) ? host : undefined;
  }
  const other = previous?.entries[0] as MountEntry | undefined;
  const follows = isBareMount(entry) && isBareMount(other) && other!.burst === entry.burst &&
    other!.what === (entry as MountEntry).what;
  return follows ? previous : undefined;
}

function lastReply(line: Line | undefined): Entry | undefined {
  return line?.entries.flatMap((entry) => isRequest(entry) && entry.reply || []).at(-1);
}

function textOf(line: Line, joined: Line[], withBody: boolean, view: View): string {
  const [first, last] = [line.entries[0], line.entries.at(-1)!];
  if (isBareMount(first)) {
    const names = [line, ...joined].map((each) =>
      each.entries[0].owner!.kind.name + (countOf(each) > 1 ? ` ×${countOf(each)}` : "")
    );
    return ((first as MountEntry).what === "unmounted" ? "removed " : "") + some(names);
  }
  const reply = joined[0]?.entries.at(-1);
  const text = isReply(reply)
    ? `${wordsOf(reply.request, view)} -> ${outcomeWords(reply, view, withBody)}`
    : first.kind === "write"
    ? writeWords(first as WriteEntry, view, last as WriteEntry) +
      raceWords(last as WriteEntry, view)
    : wordsOf(last, view);
  return line.loops && !line.parent?.loops && first.kind !== "timer"
    ? `${text} (a loop: what follows leads back to this)`
    : text;
}

function some(names: string[]): string {
  const more = names.length - MAX_NAMES;
  return names.slice(0, MAX_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** For the last write of each task, the components that the task's writes made render. */
function rendersAfter(lines: Line[]): Map<Line, TimelineEvent> {
  const renders = new Map<Line, TimelineEvent>();
  const writes = lines.filter(({ entries }) => entries[0].kind === "write");
  for (const task of Map.groupBy(writes, ({ entries }) => entries[0].burst).values()) {
    const kinds = task.flatMap(({ entries }) => (entries[0] as WriteEntry).rendered ?? []);
    const names = [...new Set(kinds.filter(({ library }) => !library).map(({ name }) => name))];
    const { depth, entries: [{ time }] } = task[0];
    if (!names.length) continue;
    const rest = lines.slice(lines.indexOf(task.at(-1)!));
    // What the last write led to comes before, to stay under it.
    const end = rest.findIndex((line, index) => index > 0 && line.depth <= rest[0].depth);
    const after = rest[(end < 0 ? rest.length : end) - 1];
    const line = after.entries[0].burst === task[0].entries[0].burst ? after : undefined;
    if (line) renders.set(line, { kind: "render", time, count: 1, text: some(names), depth });
  }
  return renders;
}

/** What led to an entry whose causes have no lines above it: the nearest, and the input behind all. */
async function becauseOf(entry: Entry, view: View): Promise<TimelineEvent["because"]> {
  const causes = causesOf(entry).filter((cause) => !isRequest(cause) && cause.kind !== "mount");
  const [nearest] = causes;
  const direct = !isReply(entry) && entry.kind !== "timer" && nearest?.kind === "input";
  if (!nearest || direct || /^(error|warning|mount)$/.test(entry.kind)) return;
  const told = new Set([nearest, ...causes.filter(({ kind }) => kind === "input")]);
  return await Promise.all([...told].map(async (cause) => ({
    text: causeWords(cause, view),
    place: cause.kind === "hook" ? undefined : await placeOf(cause),
  })));
}
