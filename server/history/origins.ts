/** The words for how a piece of state came by its value. */
import type { OriginData } from "../../protocol/mod.ts";
import {
  causeText,
  changeText,
  eventText,
  lateText,
  requestText,
  seconds,
  writerText,
} from "./events.ts";

/** One step at the end of a trail. */
export function originText(step: OriginData): string {
  switch (step.kind) {
    case "written":
      return writtenText(step);
    case "lost":
      return "written too often, or too long ago, for the log to say where";
    case "absent":
      return "nothing has set it: its object has no such key";
    case "caller":
      return "called from";
    case "candidate":
      return "perhaps by";
    case "cause":
      return `${step.nearest ? "run by" : "after"} ${causeText(step.event)}` +
        (step.loops ? ", in a loop" : "");
    case "source":
      return sourceText(step);
    case "request":
      return `${eventText(step.event)} (inferred: the last request that its function made)`;
    case "outdated":
      return `older than ${requestText(step.request)} at ${seconds(step.time)}, ` +
        "and not fetched since";
    case "stored":
      if (step.time === "unseen") return "stored before this page loaded, or by another tab";
      if (step.time === "earlier page") return "stored by an earlier page of this tab";
      return `stored at ${seconds(step.time)}`;
    case "replaced":
      return `${step.path} held this array until ${seconds(step.time)}, and now holds another`;
    case "shared":
      return step.holders.length
        ? `shared: the same object is ${step.holders.join(", ")}`
        : "shared: the write was made before this component was, so the object lives outside it";
  }
}

function writtenText(step: OriginData & { kind: "written" }): string {
  const { write, above, time, count, ambiguous, changedSince } = step;
  const line = ambiguous
    ? "the last one's line was not kept"
    : "the line is inferred from the first";
  const when = count > 1
    ? `${count} times since ${seconds(time)} (${line})`
    : `at ${seconds(time)}`;
  const withHolder = write.change.how === "triggered"
    ? "the ref that holds it was triggered by hand"
    : `set with ${write.path}`;
  return `${above ? withHolder : "written"} ${when}${writerText(write)}` +
    (above ? "" : `: ${changeText(write)}`) +
    (write.late ? `; a late reply: ${lateText(write.late)}` : "") +
    (changedSince ? "; it has been changed since, without triggering effects" : "");
}

function sourceText({ event, path, value, lacks, ambiguous }: OriginData & { kind: "source" }) {
  const source = event.kind === "storage"
    ? `${event.area} ${JSON.stringify(event.key)}`
    : causeText(event);
  return `${lacks ? `${lacks} was not in its object when that came ` : ""}from ${source}` +
    (path ? `: ${path}` : "") + (value ? ` = ${value}` : "") +
    (ambiguous ? ", which several lines read" : "");
}
