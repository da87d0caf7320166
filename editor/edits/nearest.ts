/** For text that a file does not hold: the lines that most resemble it, and how they differ. */
import { distance } from "fastest-levenshtein";
import { characterAt } from "./characters.ts";
import { NEWLINE } from "./splice.ts";
import type { TextFile } from "../files/text_file.ts";

/** Lines `first` to `last` are the nearest. */
export interface Nearest {
  first: number;
  last: number;
  /** A sentence that names the first character which differs. */
  difference?: string;
  /** The first lines of other places that are just as near. */
  ties: number[];
}

/** Only this much of a file, and of the text, is compared. */
export const NEAREST_BYTES = 8 * 1024 * 1024;
const WANTED_LENGTH = 100_000;

/** Places are found by the runs of this many characters that they share with the text. */
const GRAM = 3;
const CANDIDATES = 12;
/** How many characters either end of a place may move, to fit the text better. */
const SLACK = 8;
/** Edit distance is quadratic, so it is taken of at most this much at a time. */
const COMPARED = 500;
/** A `\n` or `\t` that was escaped once too often stands for spacing too. */
const SPACING = /[^\S\n]+|\\[nrt]/g;

/** Takes time in proportion to the file and the text together. */
export function nearest(file: TextFile, text: string): Nearest | undefined {
  const source = file.text(file.origin, NEAREST_BYTES).replace(/\r\n?/g, "\n");
  const typed = text.slice(0, WANTED_LENGTH).split(NEWLINE).join("\n");
  const wanted = squash(typed).replaceAll("\n", "");
  if (!wanted) return undefined;
  const squashed = squash(source).split("\n");
  const joined = squashed.join("");
  const lines = source.split("\n");
  let total = 0;
  const ends = squashed.map((line) => total += line.length);
  const lineEnds = new Set(ends);
  const lineOf = (offset: number) => ends.findIndex((end) => end > offset);

  const places = likelyStarts(joined, wanted).map((near) => {
    const { start, end, cost } = fit(joined, wanted, near, lineEnds);
    const [first, last] = [lineOf(start), lineOf(end - 1)];
    const column = columnOf(lines[first], start - (ends[first - 1] ?? 0));
    return { first, last, cost, ...firstDifference(lines, first, column, typed) };
  }).sort((a, b) => a.cost - b.cost || b.agreed - a.agreed || a.first - b.first);
  const [best] = places;
  if (!best || best.cost > Math.min(wanted.length, 2 * COMPARED) / 2) return undefined;
  const ties = places.filter(({ first, cost, agreed }) =>
    first !== best.first && cost === best.cost && agreed === best.agreed
  );
  return {
    first: best.first + 1,
    last: best.last + 1,
    difference: best.difference,
    ties: [...new Set(ties.map(({ first }) => first + 1))],
  };
}

/** Text as it is compared: without spacing, and in one Unicode form. Line feeds stay. */
function squash(text: string): string {
  return text.replace(SPACING, "").normalize("NFD");
}

/** The index in `line` of the character that `squash` puts at `offset`. */
function columnOf(line: string, offset: number): number {
  for (const { 0: piece, index } of line.matchAll(/\\[nrt]|\s+|[!-[\]-~]{1,4096}|[^]/gu)) {
    const { length } = squash(piece);
    if (offset < length) return index + (length === piece.length ? offset : 0);
    offset -= length;
  }
  return line.length;
}

/** Slides a window as long as `wanted` over `text`, and gives the starts of those that share most. */
function likelyStarts(text: string, wanted: string): number[] {
  const size = Math.min(GRAM, Math.ceil(wanted.length / 3));
  const gramAt = (source: string, at: number) => {
    let hash = 0;
    for (let i = 0; i < size; i++) hash = Math.imul(hash + source.charCodeAt(at + i), 0x9e3779b1);
    return hash >>> 14;
  };
  /** For each gram, how many more of it the window could use. */
  const missing = new Int32Array(1 << 18);
  const width = wanted.length - size + 1;
  for (let at = 0; at < width; at++) missing[gramAt(wanted, at)]++;

  const best: { start: number; shared: number }[] = [];
  let peak = { start: 0, shared: 0 };
  const keepPeak = () => {
    if (peak.shared <= (best[CANDIDATES - 1]?.shared ?? width / 4)) return;
    best.push(peak);
    best.sort((a, b) => b.shared - a.shared).splice(CANDIDATES);
  };
  let shared = 0;
  for (let at = 0; at + size <= text.length; at++) {
    if (at >= width && ++missing[gramAt(text, at - width)] > 0) shared--;
    if (missing[gramAt(text, at)]-- > 0) shared++;
    const start = Math.max(0, at - width + 1);
    // One start stands for all those that `fit` can reach from it.
    const apart = start - peak.start > SLACK;
    if (apart) keepPeak();
    if (apart || shared > peak.shared) peak = { start, shared };
  }
  keepPeak();
  return best.map(({ start }) => start);
}

/** The stretch of `text` near `near` that is fewest edits from `wanted`, and how many that is. */
function fit(text: string, wanted: string, near: number, lineEnds: Set<number>) {
  /** The cheapest offset around `from`. Of equals, one at the end of a line, or else the closest. */
  function cheapest(from: number, low: number, high: number, costAt: (at: number) => number) {
    let best = { at: low, cost: Infinity };
    for (let step = 0; step <= 2 * SLACK; step++) {
      const at = Math.max(low, Math.min(high, from + (step % 2 ? (step + 1) / 2 : -step / 2)));
      const cost = costAt(at) + (at === 0 || lineEnds.has(at) ? 0 : 0.5);
      if (cost < best.cost) best = { at, cost };
    }
    return best.at;
  }

  const [head, tail] = [wanted.slice(0, COMPARED), wanted.slice(-COMPARED)];
  const isLong = wanted.length > COMPARED;
  const headCost = (start: number, end: number) =>
    distance(text.slice(start, isLong ? start + COMPARED : end), head);
  const tailCost = (start: number, end: number) =>
    distance(text.slice(isLong ? Math.max(start, end - COMPARED) : start, end), tail);
  let start = near;
  let end = Math.min(text.length, near + wanted.length);
  for (let round = 0; round < 2; round++) {
    start = cheapest(start, 0, end - 1, (at) => headCost(at, end));
    end = cheapest(end, start + 1, text.length, (at) => tailCost(start, at));
  }
  return { start, end, cost: tailCost(start, end) + (isLong ? headCost(start, end) : 0) };
}

/** Compares `typed` with the file, given where its first character other than spacing belongs. */
function firstDifference(lines: string[], index: number, column: number, typed: string) {
  const indent = typed.match(/^\s*/)![0].split("\n");
  const before = lines[index].slice(0, column);
  const from = before.endsWith(indent.at(-1)!)
    ? column - indent.at(-1)!.length
    : before.trimEnd().length;
  const typedLines = typed.split("\n").slice(indent.length - 1);
  let agreed = 0;
  for (const [i, ours] of typedLines.entries()) {
    const skipped = i === 0 ? from : 0;
    const given = i < typedLines.length - 1 ? `${ours}\n` : ours;
    const line = lines[index + i] ?? "";
    const actual = line.slice(skipped) + (index + i < lines.length - 1 ? "\n" : "");
    let at = 0;
    while (at < given.length && given[at] === actual[at]) at++;
    agreed += at;
    if (at === given.length) continue;
    // A difference inside a letter, such as a missing accent, is shown as the whole letter.
    while (at > 0 && /[\p{M}\udc00-\udfff]/u.test((given[at] ?? "") + (actual[at] ?? ""))) at--;
    const difference = `At line ${index + i + 1}, column ${skipped + at + 1}, the file has ` +
      `${characterAt(actual, at)} where old_text has ${characterAt(given, at)}.`;
    return { agreed, difference };
  }
  return { agreed };
}
