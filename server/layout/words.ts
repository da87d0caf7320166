/** The words for a fault. */
import type { LayoutFault, Place } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";

/** A fault with its tag's line, and after `←` the rules that have a part in it. */
export function faultLine(
  fault: LayoutFault,
  rules: (string | undefined)[],
  files: PageFiles,
): string {
  const { count, place } = fault;
  const known = [...new Set(rules)].filter(Boolean);
  const line = `! ${faultWords(fault)}${count > 1 ? ` (×${count})` : ""}${at(place, files)}` +
    (known.length ? ` ← ${known.join("; ")}` : "");
  return line.replace(/\s+/g, " ");
}

/** What was seen, without any place. */
function faultWords(fault: LayoutFault): string {
  const { element: { label, handle }, text } = fault;
  const subject = `${label} ${handle}${text ? ` ${JSON.stringify(text)}` : ""}`;
  switch (fault.kind) {
    case "contrast":
      return `${subject} has almost no contrast: ${fault.color} on ${fault.background}, ${fault.ratio}:1`;
    case "cut off": {
      const by = fault.by?.handle === handle ? "its own box" : fault.by?.label ?? "the screen";
      const size = fault.axis === "x" ? "width" : "height";
      return `${subject} is cut off by ${by}: ${
        fault.whole ? "none of it shows" : `${fault.hidden} px of its ${size} are hidden`
      }`;
    }
    case "squeezed":
      return `${subject} is squeezed into ${fault.lines} lines of ${fault.width} px`;
    case "wide page":
      return `The page is ${fault.width} px wide on a screen of ${fault.screen}: ${subject} sticks out`;
    case "out of reach":
      return `${subject} is ${fault.obstacle}`;
    case "broken image":
      return `${subject} is a broken image: ${JSON.stringify(fault.url)} did not load`;
  }
}

export function at(place: Place | undefined, files: PageFiles): string {
  return place ? ` ${files.location(place.file, place.line)}` : "";
}
