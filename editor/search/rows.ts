/** Lines for a reader with a small context: as many as fit a budget, and a count of the rest. */
import { Buffer } from "node:buffer";
import type { Line, TextFile } from "../files/text_file.ts";

/** A line's number and its text, without the terminator. */
export type Row = [line: number, text: string];

/** The part of some lines that fits in a reply. */
export interface Excerpt {
  /** The first of the lines, in order. */
  rows: Row[];
  /** How many lines after the last row were left out. */
  omitted: number;
  /** The first row whose text is cut short, and the column of the first character not shown. */
  cut?: { line: number; column: number };
}

/** The size of a value as JSON, which is what budgets are counted in. */
export function jsonSize(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}

/** The first of `items` that fit in `budget` together. */
export function fitting<T>(items: Iterable<T>, budget: number): T[] {
  const kept: T[] = [];
  for (const item of items) {
    if ((budget -= jsonSize(item)) < 0) break;
    kept.push(item);
  }
  return kept;
}

/** The first `length` UTF-16 units of `text`, less one if that would split a pair. */
export function head(text: string, length: number): string {
  return text.slice(0, text.codePointAt(length - 1)! > 0xffff ? length - 1 : length);
}

/** The text of a line from `column` on, within `budget`. `shown` is set if there is more. */
export function lineText(
  file: TextFile,
  line: Line,
  budget: number,
  column = 1,
): { text: string; shown?: number } {
  // No character takes more than four bytes, so what follows these cannot be shown.
  const end = Math.min(line.end, line.start + 4 * (column + budget));
  const text = file.text(line.start, end).slice(column - 1).toWellFormed();
  if (end === line.end && (text.length * 6 < budget || jsonSize(text) <= budget)) return { text };
  let shown = head(text, budget);
  while (jsonSize(shown) > budget - 64) shown = head(shown, Math.floor(shown.length * 0.95));
  return {
    text: `${shown}…[cut: the line has ${line.end - line.start} bytes]`,
    shown: shown.length,
  };
}

/** Lines `first` to `last`, which must exist, within `budget`. `column` applies to the first. */
export function excerpt(
  file: TextFile,
  first: number,
  last: number,
  budget: number,
  column = 1,
): Excerpt {
  // One long line may not crowd out all of its neighbours.
  const share = first === last ? budget - 32 : budget >> 1;
  let cut: Excerpt["cut"];
  function* all(): Generator<Row> {
    for (const line of file.lines(first, last)) {
      const from = line.number === first ? column : 1;
      const { text, shown } = lineText(file, line, share, from);
      if (shown !== undefined) cut ??= { line: line.number, column: from + shown };
      yield [line.number, text];
    }
  }
  const rows = fitting(all(), budget);
  const omitted = Math.max(0, last - first + 1 - rows.length);
  return cut && cut.line < first + rows.length ? { rows, omitted, cut } : { rows, omitted };
}

/** The text of `line` around the bytes `start` to `end`, with `…` where it goes on. */
export function around(
  file: TextFile,
  line: Line,
  start: number,
  end: number,
  reach: number,
): string {
  const from = Math.max(line.start, start - reach);
  const to = Math.min(line.end, end + reach);
  return elide(file.text(from, to), from > line.start, to < line.end);
}

/** Marks the ends at which `text` was cut, dropping a character that the cut broke. */
export function elide(text: string, atStart: boolean, atEnd: boolean): string {
  if (atStart) text = text.replace(/^\ufffd{0,3}/, "…");
  return atEnd ? `${text.endsWith("\ufffd") ? text.slice(0, -1) : text}…` : text;
}
