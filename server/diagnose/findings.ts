/** From the page's faults to findings: what was seen, its line, the evidence and the usual fix. */
import { createHash } from "node:crypto";
import type { FaultKind, Faults, Observation } from "../../protocol/mod.ts";
import { eventText, kindText } from "../history/events.ts";
import { where } from "../history/lines.ts";
import { WORDS } from "./words/mod.ts";
import type { Context, Wording } from "./words/wording.ts";

/** One thing that looks wrong. */
export interface Finding {
  kind: FaultKind;
  subject: string;
  /** The first starts with `! `. */
  lines: string[];
  /** The same for the same fault after a reload, and another once its file has been edited. */
  key: string;
  isError?: boolean;
}

export async function findingsIn(faults: Faults, context: Context): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [kind, all] of Object.entries(faults) as [FaultKind, Observation[]][]) {
    for (const fault of all) {
      const wording = await WORDS[kind](fault as never, context, faults);
      if (!wording) continue;
      const [lines, key] = [linesOf(fault, wording, context), keyOf(kind, fault, context)];
      findings.push({ kind, subject: fault.subject, lines, key, isError: wording.isError });
    }
  }
  return findings;
}

function linesOf(fault: Observation, wording: Wording, { page: { files } }: Context): string[] {
  const { count = 1, component } = fault;
  const { seen, location, evidence = [], fix } = wording;
  const place = fault.place ?? (component?.file ? { file: component.file } : undefined);
  const at = location ? `  ${location}` : where(place, files);
  const details = evidence.flatMap((each) => {
    if (!each || typeof each === "string") return each || [];
    const text = "kind" in each ? `${kindText(each)} ${eventText(each)}` : each.text;
    return text + where(each.place, files);
  });
  const head = `! ${seen}${count > 1 ? ` (×${count})` : ""}${at}`;
  return [head, ...[...details, `Usual fix: ${fix}.`].map((line) => `  ${line}`)];
}

function keyOf(kind: string, fault: Observation, { files }: Context): string {
  const { component, place } = fault;
  // A component's id, as in `Cart#1ab4.rows`, is another after each load.
  const subject = fault.subject.replace(/#\d\w+/, "");
  const text = files.get(component?.file ?? place?.file ?? "")?.text;
  const parts = [kind, subject, component?.name, place?.file, place?.line, text];
  return createHash("sha1").update(parts.join()).digest("hex").slice(0, 12);
}
