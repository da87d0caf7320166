/** Shows an edit as a diff. Only the edited lines and their neighbours are looked at. */
import { Buffer } from "node:buffer";
import { elide, fitting, head, lineText } from "../search/rows.ts";
import { NEWLINE, type Splice, spliced } from "./splice.ts";
import type { Line, TextFile } from "../files/text_file.ts";

/** `[n, text]` is unchanged, `["-n", text]` is removed, and `["+n", text]` is added as line n. */
export type DiffRow = [line: number | string, text: string];

/** The first rows of a diff. */
export interface Diff {
  /** Unchanged and removed rows have their old numbers. */
  rows: DiffRow[];
  /** Whether the edit goes on past the last row. */
  truncated: boolean;
}

const CONTEXT = 3;
const BUDGET = 16_000;
const ROW_LENGTH = 2_000;
/** Bytes of a long line that are shown on either side of a change. */
const REACH = 600;
/** More than these would not fit the budget, so they are not diffed. */
const MAX_SPLICES = 300;
const MAX_HUNK_BYTES = 200_000;

/** Every old line, then every new one: a replaced selection is shown whole. */
export function lineDiff(
  file: TextFile,
  first: number,
  last: number,
  lines: readonly string[],
): Diff {
  return bounded(function* () {
    yield* context(file, first - CONTEXT, first - 1);
    for (const [number, text] of context(file, first, last)) yield [`-${number}`, text];
    for (const [i, text] of lines.entries()) yield [`+${first + i}`, clip(text)];
    yield* context(file, last + 1, last + CONTEXT);
  });
}

/** The lines that the splices change, and no others but context. */
export async function spliceDiff(file: TextFile, splices: readonly Splice[]): Promise<Diff> {
  const { diffArrays } = await import("diff");
  const hunks = hunksOf(file, splices);
  let whole = splices.length <= MAX_SPLICES;
  const diff = bounded(function* () {
    let shownTo = 0;
    let shift = 0;
    for (const [index, hunk] of hunks.entries()) {
      yield* context(
        file,
        Math.max(shownTo + 1, hunk.first.number - CONTEXT),
        hunk.first.number - 1,
      );
      const [before, after] = [[], hunk.splices].map((edit) => linesOf(file, hunk, edit));
      const changes = diffArrays(before.lines, after.lines, { maxEditLength: 1000 }) ?? [
        { value: before.lines, removed: true, added: false },
        { value: after.lines, removed: false, added: true },
      ];
      let old = hunk.first.number;
      let fresh = old + shift;
      for (const { value, added, removed } of changes) {
        for (const [i, text] of value.entries()) {
          if (added) yield [`+${fresh + i}`, clip(text)];
          else if (removed) yield [`-${old + i}`, clip(text)];
          else if (i < CONTEXT || i >= value.length - CONTEXT) yield [old + i, clip(text)];
        }
        if (!added) old += value.length;
        if (!removed) fresh += value.length;
      }
      if (!before.whole || !after.whole) return void (whole = false);
      shift += after.breaks - before.breaks;
      const next = hunks[index + 1]?.first.number ?? Infinity;
      const reach = hunk.last.start === hunk.splices.at(-1)!.end ? CONTEXT - 1 : CONTEXT;
      shownTo = Math.max(hunk.last.number, Math.min(hunk.last.number + reach, next - 1));
      yield* context(file, hunk.last.number + 1, shownTo);
    }
  });
  return { rows: diff.rows, truncated: diff.truncated || !whole };
}

/** Splices that are shown together, and the bytes that are shown with them. */
interface Hunk {
  splices: Splice[];
  first: Line;
  last: Line;
  start: number;
  end: number;
}

function hunksOf(file: TextFile, splices: readonly Splice[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const splice of splices.slice(0, MAX_SPLICES)) {
    const open = hunks.at(-1);
    const first = file.lineAt(splice.start, open?.last);
    const last = file.lineAt(splice.end, first);
    const start = Math.max(first.start, splice.start - REACH);
    const end = Math.min(last.end, splice.end + REACH, splices[MAX_SPLICES]?.start ?? Infinity);
    if (open && start <= open.end) {
      open.splices.push(splice);
      Object.assign(open, { last, end: Math.max(end, splice.end) });
    } else {
      hunks.push({ splices: [splice], first, last, start, end: Math.max(end, splice.end) });
    }
  }
  return hunks;
}

/** The lines of a hunk once `splices` are applied. */
function linesOf(file: TextFile, hunk: Hunk, splices: Splice[]) {
  const pieces = [...spliced(file.bytes, splices, hunk)];
  const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const text = file.encoding.decode(Buffer.concat(pieces, Math.min(size, MAX_HUNK_BYTES)));
  const lines = elide(text, hunk.start > hunk.first.start, hunk.end < hunk.last.end).split(NEWLINE);
  const breaks = lines.length - 1;
  // What follows the file's final terminator is not a line.
  if (hunk.end === file.bytes.length && lines.at(-1) === "") lines.pop();
  return { lines, breaks, whole: size <= MAX_HUNK_BYTES };
}

function* context(file: TextFile, first: number, last: number): Generator<DiffRow> {
  for (const line of file.lines(first, last)) {
    yield [line.number, lineText(file, line, ROW_LENGTH).text];
  }
}

function clip(text: string): string {
  if (text.length <= ROW_LENGTH) return text;
  return `${head(text, ROW_LENGTH)}…[cut: the line has ${text.length} characters]`;
}

function bounded(all: () => Generator<DiffRow>): Diff {
  let truncated = true;
  function* watched() {
    yield* all();
    truncated = false;
  }
  return { rows: fitting(watched(), BUDGET), truncated };
}
