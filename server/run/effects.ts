/** Words what followed one step, within its share of a reply. */
import { WEIGHTS } from "../../protocol/history.ts";
import type { Aftermath, TimelineEvent } from "../../protocol/mod.ts";
import { eventLine, renderLines } from "../history/lines.ts";
import { bytes, countFitting } from "../mcp/budget.ts";
import type { PageFiles } from "../source/files.ts";

/** What the line that stands for cut effects may take. */
export const CUT_NOTE = 50;

/**
 * How much is told: `all` of a lone step; `most` of a run's last step, without times or
 * re-renders; the `gist` of its earlier ones; and only the `trouble` of an app that has just started.
 */
export type Detail = "all" | "most" | "gist" | "trouble";

/** The lines for an aftermath. They are empty only for an app that has started well. */
export function effectLines(
  { timeline, renders, open, since }: Aftermath,
  detail: Detail,
  share: number,
  files: PageFiles,
): string[] {
  const later = `vue_timeline with since=${timeline.cursor}`;
  const events = eventsAt(detail, timeline.events);
  const isWhole = detail === "all" || (detail !== "trouble" && !events.length);
  const closing = [
    ...detail === "trouble" ? [] : timeline.notes,
    ...isWhole && renders.groups.length ? ["re-rendered:"] : [],
    ...isWhole ? renderLines(renders, files) : [],
    ...open.length ? [`Still open: ${open.join(", ")}. For the rest: ${later}`] : [],
  ];
  const wording = (event: TimelineEvent) => eventLine(event, files, detail === "all");
  const gist = events.filter(({ weight = 0 }) => weight > WEIGHTS.detail);
  const wanted = new Set(detail === "gist" && gist.length ? gist : events);
  const order = [...wanted].sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0));
  const fitting = countFitting(order.map(wording), share - CUT_NOTE - bytes(closing.join("\n")));
  const kept = new Set(order.slice(0, Math.max(fitting, Number(order[0]?.kind === "error"))));
  const left = events.filter((event) => !kept.has(event) && event.kind !== "render").length +
    (detail === "trouble" ? 0 : timeline.later);
  const lines = [
    ...indented(events, kept).map(wording),
    ...left ? [`… ${left} more: vue_timeline with since=${since}`] : [],
    ...closing,
  ];
  if (lines.length || detail === "trouble") return lines;
  return detail === "all"
    ? [`No write or render followed. For what comes later: ${later}`]
    : ["Nothing followed."];
}

function eventsAt(detail: Detail, events: TimelineEvent[]): TimelineEvent[] {
  if (detail === "trouble") {
    // The line of a reply repeats its request, and names its own cause.
    return events.filter(({ kind, weight }) =>
      weight === WEIGHTS.trouble && !/timer|request/.test(kind)
    );
  }
  const effects = events.filter(({ kind }) => kind !== "input");
  if (detail === "all") return effects.length ? events : [];
  // The step's summary has told of the input, and a reply's line repeats all of its GET.
  const isAnswered = ({ kind, text }: TimelineEvent) =>
    kind === "request" && text.startsWith("GET ") &&
    events.some((each) => each.kind === "reply" && each.text.startsWith(`${text} -> `));
  return effects.filter((event) => !isAnswered(event)).map((event) => ({
    ...event,
    because: event.because?.filter(({ text }) => !text.endsWith(" by vuesonde")),
  }));
}

/** The events that are kept, in their order, each below those of its causes that are kept too. */
function indented(events: TimelineEvent[], kept: Set<TimelineEvent>): TimelineEvent[] {
  const above: TimelineEvent[] = [];
  return events.flatMap((event) => {
    while (above.length && (above.at(-1)!.depth ?? 0) >= (event.depth ?? 0)) above.pop();
    const depth = above.filter((each) => kept.has(each)).length;
    above.push(event);
    return kept.has(event) ? { ...event, depth } : [];
  });
}
