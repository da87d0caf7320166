/** Turns a loaded file and a request for some of its lines into a bounded result. */
import { EditorError } from "./error.ts";
import type { Loaded } from "./loader.ts";
import type { FileFacts, Passage } from "./results.ts";
import { excerpt } from "./rows.ts";
import { nearest, occurrences } from "./search.ts";
import type { Range } from "./splice.ts";
import { hashOf, type Line, type TextFile } from "./text_file.ts";

/** Bytes of lines in a result whose whole point is lines, and in any other. */
export const WIDE_BUDGET = 58_000;
export const BUDGET = 16_000;

const MAX_REPLACEMENTS = 1_000_000;
const LINES_LISTED = 30;

export function factsOf({ path, file }: Loaded): FileFacts {
  const { name, certain } = file.encoding;
  return { path, totalLines: file.lineCount, encoding: name, encodingCertain: certain };
}

/** Lines `start` to `end`, which exist. */
export function passage(
  loaded: Loaded,
  start: number,
  end: number,
  budget: number,
  column = 1,
): Passage {
  return { ...factsOf(loaded), start, end, ...excerpt(loaded.file, start, end, budget, column) };
}

/** `L4-5-` and the start of the SHA-256 of those lines, as UTF-8 with LF endings. */
export function selectionId(file: TextFile, start: number, end: number): string {
  function* text() {
    for (const line of file.lines(start, end)) {
      const plain = file.encoding.name === "utf-8";
      yield plain ? file.bytes.subarray(line.start, line.end) : file.text(line.start, line.end);
      if (line.next > line.end) yield "\n";
    }
  }
  return `L${start}-${end > start ? `${end}-` : ""}${hashOf(text()).slice(0, 12)}`;
}

/** Where `text` is to be replaced: its one occurrence, or with `all` each that overlaps no earlier. */
export async function rangesOf(
  { path, file }: Loaded,
  text: string,
  all: boolean,
): Promise<Range[]> {
  if (text === "") {
    throw new EditorError(
      "old_text is empty. To write into an empty file, use select and overwrite.",
    );
  }
  const ranges: Range[] = [];
  for (const range of await occurrences(file, text)) {
    if (all && range.start < (ranges.at(-1)?.end ?? 0)) continue;
    if (ranges.push(range) <= MAX_REPLACEMENTS) continue;
    throw new EditorError("old_text occurs over 1,000,000 times. Give more of the text around it.");
  }
  if (ranges.length === 0) {
    const rows = nearest(file, text, BUDGET / 4)?.rows;
    const next = rows ? "The nearest text is shown; copy it exactly." : "Use find_line or read.";
    throw new EditorError(
      `old_text was not found in '${path}'. ${next}`,
      rows && { nearest: rows },
    );
  }
  if (ranges.length === 1 || all) return ranges;
  let line: Line | undefined;
  const lines = ranges.slice(0, LINES_LISTED)
    .map(({ start }) => (line = file.lineAt(start, line)).number);
  const more = ranges.length > lines.length ? ` and ${ranges.length - lines.length} more` : "";
  throw new EditorError(
    `old_text occurs ${ranges.length} times, at lines ${lines.join(", ")}${more}. ` +
      "Give more of the text around it, or pass all: true.",
  );
}
