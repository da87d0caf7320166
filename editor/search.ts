/** Finds literal text in a file's bytes. */
import { Buffer } from "node:buffer";
import { around, type Excerpt, excerpt, jsonSize, type Row } from "./rows.ts";
import { NEWLINE, type Range } from "./splice.ts";
import type { Line, TextFile } from "./text_file.ts";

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
/** Lines searched for the nearest text, which has to decode them. */
const NEAREST_LINES = 200_000;

/**
 * Every place where `text` occurs, in order; they may overlap. A line break in `text` matches any
 * line ending.
 */
export async function occurrences(file: TextFile, text: string): Promise<Iterable<Range>> {
  const parts: Uint8Array[] = [];
  for (const line of text.split(NEWLINE)) {
    const bytes = await file.encoding.tryEncode(line);
    if (!bytes) return [];
    parts.push(bytes);
  }
  const [first, ...rest] = parts;
  function* lineEnds() {
    for (const line of file.lines(1, Infinity)) yield line.end;
  }
  function* ranges() {
    candidates: for (const start of first.length > 0 ? file.offsetsOf(first) : lineEnds()) {
      let end = start + first.length;
      for (const part of rest) {
        const terminator = file.terminatorAt(end);
        const from = end + terminator;
        end = from + part.length;
        if (!terminator || Buffer.compare(file.bytes.subarray(from, end), part)) {
          continue candidates;
        }
      }
      yield { start, end };
    }
  }
  return ranges();
}

/** The lines from `first` on that hold all of `text`, within `budget`. Empty text is in every line. */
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
  for (const { start, end } of await occurrences(file, text)) {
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

/** The lines that most resemble `text`, to show what the file has in its place. */
export function nearest(file: TextFile, text: string, budget: number): Excerpt | undefined {
  const wanted = text.split(NEWLINE);
  const probes = wanted.map((line, index) => ({ index, pairs: pairsOf(line) }))
    .sort((a, b) => b.pairs.size - a.pairs.size).slice(0, 3);
  // Each probe votes for the line at which `text` would have to start.
  const votes = new Map<number, number>();
  for (const line of file.lines(1, NEAREST_LINES)) {
    const pairs = pairsOf(file.text(line.start, Math.min(line.end, line.start + REACH)));
    for (const probe of probes) {
      let shared = 0;
      for (const pair of pairs) if (probe.pairs.has(pair)) shared++;
      // Mostly how much of the probe is there, since it may be a part of a line.
      const score = shared / (0.8 * probe.pairs.size + 0.2 * pairs.size);
      const start = Math.max(1, line.number - probe.index);
      if (score > 0.3) votes.set(start, (votes.get(start) ?? 0) + score);
    }
  }
  let best = 0;
  for (const [start, score] of votes) if (score > (votes.get(best) ?? 0)) best = start;
  if (best === 0) return undefined;
  return excerpt(file, best, Math.min(file.lineCount, best + wanted.length - 1), budget);
}

/** The pairs of neighbouring characters in a line, whatever its spacing and letter case. */
function pairsOf(line: string): Set<number> {
  const text = line.slice(0, REACH).replace(/\s+/g, "").toLowerCase();
  const pairs = new Set<number>();
  for (let i = 1; i < text.length; i++) {
    pairs.add(text.charCodeAt(i - 1) << 15 ^ text.charCodeAt(i));
  }
  return pairs;
}
