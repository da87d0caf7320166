/** The words for what the page has recorded. */
import type { Place, RenderGroup, Renders, Timeline, TimelineEvent } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";
import { causeText, eventText, kindText, seconds } from "./events.ts";

const MAX_INDENT = 8;

/** A place as it follows a line of a reply. */
export function where(place: Place | undefined, files: PageFiles): string {
  return place ? `  ${files.location(place.file, place.line)}` : "";
}

/** One event as a line. */
export function eventLine(event: TimelineEvent, files: PageFiles, timed = true): string {
  const { time, count, until, others, place, depth = 0, because = [] } = event;
  const start = (timed ? `${seconds(time)} ` : "") + "  ".repeat(Math.min(depth, MAX_INDENT));
  const loop = event.loops ? " (a loop: what follows leads back to this)" : "";
  const times = others ? `, the last of ${count} that differ` : ` ×${count}`;
  const repeats = count > 1 ? times + (until ? ` until ${seconds(until)}` : "") : "";
  const before = others ? ` (the first: ${others.map(eventText).join("; ")})` : "";
  const causes = because.map((cause) => `  ← ${causeText(cause)}${where(cause.place, files)}`);
  return `${start}${kindText(event)} ${eventText(event)}` +
    `${loop}${repeats}${before}${where(place, files)}${causes.join("")}`;
}

/** A timeline as lines, with what it leaves out. */
export function timelineLines(
  { events, earlier, later, dropped, cursor, notes }: Timeline,
  files: PageFiles,
): string[] {
  const lost = dropped.map(([kind, count]) => `${count} ${kind} events`).join(", ");
  return [
    ...earlier
      ? [`… ${earlier} earlier events: narrow with kind or filter, or read on from since=0`]
      : [],
    ...events.map((event) => eventLine(event, files)),
    ...later ? [`… ${later} later events: vue_timeline with since=${cursor}`] : [],
    ...lost ? [`The log is bounded, and has dropped ${lost} since the page loaded.`] : [],
    ...notes,
  ];
}

/** Re-renders as lines, busiest first. */
export function renderLines(
  { groups, moreGroups, library, dropped, notes }: Renders,
  files: PageFiles,
): string[] {
  return [
    ...groups.flatMap((group) => groupLines(group, files)),
    ...moreGroups ? [`… ${moreGroups} more components: vue_renders with uid shows one`] : [],
    ...library ? [`${library} re-renders inside library components are not listed.`] : [],
    ...dropped ? [`The log is bounded, and has dropped ${dropped} earlier re-renders.`] : [],
    ...notes,
  ];
}

function groupLines(group: RenderGroup, files: PageFiles): string[] {
  const { name, uid, file, instances, count, sampled, ownMs, causes, moreCauses } = group;
  const label = uid ? `${name}#${uid}` : `${name} (unmounted)`;
  const others = instances > 1 ? ` and ${instances - 1} more` : "";
  const hosts = group.slotsIn?.slice(0, 3).join(", ");
  const slots = hosts ? `, its slots in ${hosts}${group.slotsIn![3] ? " and others" : ""}` : "";
  const of = sampled < count ? ` of the last ${sampled}` : "";
  return [
    `${label}${others}${slots} ×${count}, ${ownMs.toFixed(1)} ms${
      where(file ? { file } : undefined, files)
    }`,
    ...causes.map(({ text, count }) => `  ×${count}${of} ${text}`),
    ...moreCauses ? [`  … ${moreCauses} more causes: vue_renders with uid lists up to 20`] : [],
  ];
}
