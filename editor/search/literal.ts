/** Finds literal text in a file's bytes. */
import { normalForms } from "../edits/characters.ts";
import { around, jsonSize, type Row } from "./rows.ts";
import { NEWLINE, type Range } from "../edits/splice.ts";
import type { Line, TextFile } from "../files/text_file.ts";

/** The lines that hold some text. */
export interface LineMatches {
  /** The first of them. A row ends in LF if its line has a terminator. */
  rows: Row[];
  /** How many lines match, shown or not. */
  total: number;
  /** Whether any row is only a part of its line. */
  elided: boolean;
}

/** Bytes shown on either side of a match in a long line. */
const REACH = 300;
/** The start of a text that the engine's own search finds. That is not linear for a long one. */
const ANCHOR_BYTES = 64;
/** Stands for any line ending among characters. */
const BREAK = -1;

/**
 * Every place where `text` occurs, in order; they may overlap. A line break in `text` matches any
 * line ending. Takes time in proportion to the file and the text together.
 */
export async function occurrences(file: TextFile, text: string): Promise<Iterable<Range>> {
  const parts: Uint8Array[] = [];
  for (const line of text.split(NEWLINE)) {
    const bytes = await file.encoding.tryEncode(line);
    if (!bytes) return [];
    parts.push(bytes);
  }
  const anchor = parts[0].subarray(0, ANCHOR_BYTES);
  function* lineEnds() {
    for (const line of file.lines(1, Infinity)) yield line.end;
  }
  const starts = anchor.length > 0 ? file.offsetsOf(anchor) : lineEnds();
  return parts.length === 1 && anchor.length === parts[0].length
    ? starts.map((start) => ({ start, end: start + anchor.length }))
    : matches(file, parts, starts);
}

/** Knuth–Morris–Pratt over characters, which skips to the next of `starts` while nothing matches. */
function* matches(file: TextFile, parts: Uint8Array[], starts: Iterable<number>): Generator<Range> {
  const { bytes, encoding } = file;
  const widthAt = (source: Uint8Array, at: number) =>
    encoding.overlaps ? encoding.stride(source[at]) : encoding.width;
  const wanted: number[] = [];
  for (const [index, part] of parts.entries()) {
    if (index > 0) wanted.push(BREAK);
    for (let at = 0; at < part.length; at += widthAt(part, at)) {
      wanted.push(numberOf(part, at, widthAt(part, at)));
    }
  }
  /** For each count of matched characters, how many of the last of them also start `wanted`. */
  const fallback = new Int32Array(wanted.length + 1);
  const advance = (matched: number, character: number) => {
    while (matched > 0 && wanted[matched] !== character) matched = fallback[matched];
    return wanted[matched] === character ? matched + 1 : 0;
  };
  for (let i = 1; i < wanted.length; i++) fallback[i + 1] = advance(fallback[i], wanted[i]);

  /** The offsets of the last characters that were read, as a ring. */
  const offsets = new Int32Array(wanted.length);
  let count = 0;
  let at = 0;
  for (const start of starts) {
    if (start < at) continue;
    at = start;
    let matched = 0;
    do {
      offsets[count++ % wanted.length] = at;
      const terminator = file.terminatorAt(at);
      const width = terminator || widthAt(bytes, at);
      matched = advance(matched, terminator ? BREAK : numberOf(bytes, at, width));
      at += width;
      if (matched === wanted.length) yield { start: offsets[count % wanted.length], end: at };
    } while (matched > 0 && at < bytes.length);
  }
}

function numberOf(bytes: Uint8Array, at: number, width: number): number {
  let number = 0;
  for (let i = 0; i < width; i++) number = number * 256 + bytes[at + i];
  return number;
}

/** The ranges of two lists that are each in order, in order. */
function* merged(first: Iterable<Range>, second: Iterable<Range>): Generator<Range> {
  const others = Iterator.from(second);
  let other = others.next();
  for (const range of first) {
    for (; !other.done && other.value.start < range.start; other = others.next()) yield other.value;
    yield range;
  }
  for (; !other.done; other = others.next()) yield other.value;
}

/**
 * The lines from `first` on that hold all of `text`, composed or decomposed, within `budget`. Empty
 * text is in every line.
 */
export async function matchingLines(
  file: TextFile,
  text: string,
  budget: number,
  first = 1,
): Promise<LineMatches> {
  const rows: Row[] = [];
  let total = 0;
  let elided = false;
  let line: Line | undefined;
  const found = await Promise.all(normalForms(text).map((form) => occurrences(file, form)));
  for (const { start, end } of found.reduce(merged)) {
    line = file.lineAt(start, line);
    if (line.number < first || end > line.next) continue;
    first = line.number + 1;
    total++;
    if (budget < 0) continue;
    const long = line.end - line.start > 6 * REACH;
    const from = text === "" ? line.start : start;
    const shown = long
      ? around(file, line, from, Math.min(end, from + 2 * REACH), REACH)
      : file.text(line.start, line.end);
    elided ||= long;
    const row: Row = [line.number, line.next > line.end ? `${shown}\n` : shown];
    if ((budget -= jsonSize(row)) >= 0) rows.push(row);
  }
  return { rows, total, elided };
}
