/** Turns a loaded file and a request for some of its lines into a bounded result. */
import { EditorError } from "../error.ts";
import type { Loaded } from "../files/loader.ts";
import type { FileFacts, Passage } from "../results.ts";
import { excerpt } from "./rows.ts";
import { occurrences } from "./literal.ts";
import type { Range } from "../edits/splice.ts";
import type { Line, TextFile } from "../files/text_file.ts";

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
  if (ranges.length === 0) throw await notFound(path, file, text);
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

async function notFound(path: string, file: TextFile, text: string): Promise<EditorError> {
  const { nearest, NEAREST_BYTES } = await import("../edits/nearest.ts");
  const near = nearest(file, text);
  const missing = `old_text was not found in '${path}'.`;
  if (!near) return new EditorError(`${missing} Use find_line or read.`);
  const { first, last, difference, ties } = near;
  const sentences = [
    missing,
    `The nearest text${file.bytes.length > NEAREST_BYTES ? " in the first 8 MB" : ""} is shown.`,
    difference,
    ties.length > 0
      ? `The text at line ${ties.slice(0, 5).join(", ")} is just as near, so check which you mean.`
      : "If it is the place that you mean, copy it exactly.",
  ];
  const { rows } = excerpt(file, first, last, BUDGET / 4);
  return new EditorError(sentences.filter(Boolean).join(" "), { nearest: rows });
}
