/** Mistakes that models make in new text, and that no parser reports. Each is only a warning. */
import type { TextFile } from "../files/text_file.ts";

/** How many lines on either side of a selection are compared with the new ones. */
const REACH = 5;

/** Warns of an attribute in typographic quotes, which become part of its value. */
export function curlyQuotes(oldText: string, newText: string): string | undefined {
  const attribute = /\w=[“”‘’][^\n]{0,30}/u;
  const found = attribute.test(oldText) ? null : attribute.exec(newText);
  if (!found) return undefined;
  const name = newText.slice(Math.max(0, found.index - 30), found.index).match(/[\w:@.-]*$/)![0];
  return `The new text has curly quotes where code takes straight ones: ${name}${found[0]}`;
}

/** Warns when `lines` start with the lines above `first` to `last`, or end with those below. */
export function repeatedContext(
  file: TextFile,
  first: number,
  last: number,
  lines: readonly string[],
): string | undefined {
  const textsOf = (from: number, to: number) =>
    [...file.lines(from, to)].map(({ start, end }) =>
      file.text(start, Math.min(end, start + 4000))
    );
  const old = textsOf(first, last);
  const above = textsOf(first - REACH, first - 1);
  const below = textsOf(last + 1, last + REACH);
  // A repeat that the old lines had too is the file's own.
  const top = overlap(above, old) ? 0 : overlap(above, lines);
  const bottom = overlap(old, below) ? 0 : overlap(lines, below);
  // A lone closing bracket is often right twice, so a repeat counts with a word, or on both sides.
  const repeated = [...lines.slice(0, top), ...lines.slice(lines.length - bottom)].join("");
  if (!(top && bottom ? /\S/ : /[\p{L}\d]/u).test(repeated)) return undefined;
  const sides = [
    top && `${span(first - top, first - 1)} above`,
    bottom && `${span(last + 1, last + bottom)} below`,
  ];
  return `new_lines repeats ${sides.filter(Boolean).join(" and ")} the selection, so that text ` +
    "would stand twice. Give only the lines that replace the selection.";
}

/** The most lines that both end `upper` and start `lower`. */
function overlap(upper: readonly string[], lower: readonly string[]): number {
  for (let count = Math.min(upper.length, lower.length, REACH); count > 0; count--) {
    if (upper.slice(-count).every((line, i) => line === lower[i])) return count;
  }
  return 0;
}

function span(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first} to ${last}`;
}
