/** Words what came of steps, within the bytes of one reply. */
import type { Aftermath } from "../../protocol/mod.ts";
import { eventLine, renderLines, timelineLines } from "../history/lines.ts";
import { bytes, countFitting } from "../mcp/budget.ts";
import { PAGE_REPLY_LIMIT } from "../mcp/page_tool.ts";
import type { PageFiles } from "../source/files.ts";
import type { Outcome } from "./runner.ts";

/** What is left of a reply after its first line. */
const BUDGET = PAGE_REPLY_LIMIT - 300;
/** What the line that stands for cut effects may take. */
const CUT_NOTE = 80;

/** An outcome, with what precedes its summary: `3. `. */
export interface Entry extends Outcome {
  prefix?: string;
}

/**
 * Every summary, then findings and the cause of a failure, and as many of the effects as still fit.
 * @param brief Leaves out the renders, and that nothing followed is said in fewer words.
 */
export function reportLines(
  entries: Entry[],
  findings: string[],
  files: PageFiles,
  brief = false,
): string[] {
  const heads = entries.map(({ prefix = "", summary }) => prefix + summary);
  let room = BUDGET - bytes(heads.join("\n"));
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

  const indent = brief ? "  " : "";
  const effects = entries.map((entry) =>
    effectLines(entry, files, brief).map((line) => indent + line)
  );
  // The shortest go first, and leave what they do not need to the others.
  const order = [...effects.keys()].sort((a, b) => bytes(`${effects[a]}`) - bytes(`${effects[b]}`));
  order.forEach((index, done) => {
    const [all, share] = [effects[index], room / (order.length - done)];
    if (countFitting(all, share) === all.length) return take(all, share);
    const { timeline, since } = entries[index].aftermath!;
    const errors = timeline.events.filter(({ kind }) => kind === "error");
    const first = errors.map((event) => indent + eventLine(event, files));
    const kept = take(first.length ? first : all, Math.max(share - CUT_NOTE, first.length && 300));
    const note = `${indent}… ${all.length - kept.length} more: vue_timeline with since=${since}`;
    effects[index] = [...kept, ...take([note], room)];
  });
  return [...heads.flatMap((head, index) => [head, ...effects[index]]), ...details, ...found];
}

function effectLines({ aftermath, loaded }: Outcome, files: PageFiles, brief: boolean): string[] {
  if (!aftermath) return [];
  const { timeline, renders, open } = aftermath;
  const later = `vue_timeline with since=${timeline.cursor}`;
  const still = open.length ? [`Still open: ${open.join(", ")}. For the rest: ${later}`] : [];
  // All that an app does as it starts would bury the steps.
  if (loaded) return [...troubleLines(aftermath, files), ...still];
  // The summary has said what the step itself did.
  const caused = timeline.events.filter(({ kind }) => kind !== "input");
  const events = timelineLines(
    brief || !caused.length ? { ...timeline, events: caused } : timeline,
    files,
  );
  const rendered = renders.groups.length ? ["re-rendered:"] : [];
  const effects = brief && events.length
    ? events
    : [...events, ...rendered, ...renderLines(renders, files)];
  const nothing = brief
    ? "Nothing followed."
    : `No write or render followed. For what comes later: ${later}`;
  return effects.length || still.length ? [...effects, ...still] : [nothing];
}

function troubleLines({ timeline }: Aftermath, files: PageFiles): string[] {
  return timeline.events.filter(({ kind }) => kind === "error" || kind === "warning")
    .map((event) => eventLine(event, files));
}
