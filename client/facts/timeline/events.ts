/** The lines of a story as the protocol carries them. */
import type { EventData, TimelineEvent } from "../../../protocol/mod.ts";
import type { Entry } from "../../record/log.ts";
import type { MountEntry } from "../../record/mounts.ts";
import type { WriteEntry } from "../../record/writes.ts";
import type { View } from "../view.ts";
import { causesOf, isReply, isRequest } from "./causes.ts";
import { placeOf } from "./places.ts";
import { pathOfProperty } from "./properties.ts";
import type { Line } from "./story.ts";
import { describeEntry, placedEvent } from "./describe.ts";
import { outcomeOf } from "./describe_request.ts";
import { describeWrite } from "./describe_write.ts";

const MAX_OTHERS = 3;

/**
 * Joins the lines that read better as one: a request and the reply that follows it, and a run of
 * mounts. Returns those that are left, and what describes each when it is wanted.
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
    const place = await placeOf(first);
    // In a bundle, only the source map tells a package's write from the app's.
    if (first.kind === "write" && !place && !pathOfProperty((first as WriteEntry).property)) {
      return [];
    }
    return [{
      ...dataOf(line, joined.get(line) ?? [], !nested, view),
      place,
      time: first.time,
      others: othersIn(line, view),
      loops: line.loops && !line.parent?.loops && first.kind !== "timer",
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
  const follows = isBareMount(entry) && isBareMount(other) && other!.tick === entry.tick &&
    other!.what === (entry as MountEntry).what;
  return follows ? previous : undefined;
}

function lastReply(line: Line | undefined): Entry | undefined {
  return line?.entries.flatMap((entry) => isRequest(entry) && entry.reply || []).at(-1);
}

function dataOf(line: Line, joined: Line[], withBody: boolean, view: View): EventData {
  const [first, last] = [line.entries[0], line.entries.at(-1)!];
  if (first.kind === "write") return describeWrite(first as WriteEntry, view, last as WriteEntry);
  const reply = joined[0]?.entries.at(-1);
  const data = describeEntry(isReply(reply) ? reply.request : last, view);
  if (data.kind === "request" && isReply(reply)) data.outcome = outcomeOf(reply, view, withBody);
  if (data.kind === "mount" && isBareMount(first)) {
    data.components = [line, ...joined].map((each) => ({
      name: each.entries[0].owner!.kind.name,
      count: countOf(each),
    }));
  }
  return data;
}

/** The first few of a line's calls that were given something else than its last. */
function othersIn({ entries }: Line, view: View): EventData[] | undefined {
  const calls = entries.map((entry) => isReply(entry) && !entry.message ? entry.request : entry);
  if (calls.length < 2 || !(isRequest(calls[0]) || "args" in calls[0])) return;
  const given = (data: EventData) => JSON.stringify(data, ["request", "url", "sent", "args"]);
  const all = calls.map((call) => describeEntry(call, view));
  const distinct = new Map(all.map((data) => [given(data), data]));
  distinct.delete(given(all.at(-1)!));
  return distinct.size ? [...distinct.values()].slice(0, MAX_OTHERS) : undefined;
}

/** For the last write of each task, the components that the task's writes made render. */
function rendersAfter(lines: Line[]): Map<Line, TimelineEvent> {
  const renders = new Map<Line, TimelineEvent>();
  const writes = lines.filter(({ entries }) => entries[0].kind === "write");
  for (const task of Map.groupBy(writes, ({ entries }) => entries[0].tick).values()) {
    const kinds = task.flatMap(({ entries }) => (entries[0] as WriteEntry).rendered ?? []);
    const names = [...new Set(kinds.filter(({ library }) => !library).map(({ name }) => name))];
    const { depth, entries: [{ time }] } = task[0];
    if (!names.length) continue;
    const rest = lines.slice(lines.indexOf(task.at(-1)!));
    // What the last write led to comes before, to stay under it.
    const end = rest.findIndex((line, index) => index > 0 && line.depth <= rest[0].depth);
    const after = rest[(end < 0 ? rest.length : end) - 1];
    const line = after.entries[0].tick === task[0].entries[0].tick ? after : undefined;
    if (line) renders.set(line, { kind: "render", time, count: 1, components: names, depth });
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
  return await Promise.all([...told].map((cause) => placedEvent(cause, view)));
}
