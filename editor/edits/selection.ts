/** A selection of lines, which is good for one version of one file. */
import { ConflictError, EditorError } from "../error.ts";
import type { Handle } from "./handles.ts";
import type { Loaded } from "../files/loader.ts";
import { BUDGET } from "../search/passages.ts";
import { excerpt } from "../search/rows.ts";
import { occurrences } from "../search/literal.ts";
import { hashOf, type Line, type TextFile } from "../files/text_file.ts";

/** Lines `start` to `end`. In an empty file, `end` is 0. */
export interface Selection extends Handle {
  start: number;
  end: number;
  /** The text of the lines, unless it is long. It tells where they have moved to. */
  text?: string;
}

/** Selects the lines that exist of `start` to `end`, which may be `most` at most. */
export function select(loaded: Loaded, start: number, end: number, most: number): Selection {
  const { path, real, file } = loaded;
  if (start < 1) throw new EditorError("start must be at least 1");
  const intoEmpty = file.lineCount === 0 && start === 1 && end >= 0;
  end = Math.min(end, file.lineCount);
  if (start > end && !intoEmpty) {
    throw new EditorError(
      `start cannot be greater than end. The file has ${file.lineCount} lines.`,
    );
  }
  if (end - start >= most) {
    throw new EditorError(
      `Cannot select more than ${most} lines at once (attempted ${end - start + 1} lines). ` +
        "Select fewer, and edit in steps.",
    );
  }
  const [from, to] = [file.line(start).start, file.line(Math.max(start, end)).end];
  const text = to - from <= BUDGET ? file.text(from, to) : undefined;
  const id = selectionId(file, start, end);
  return { id, path, real, hash: file.hash, weight: 2 * (text?.length ?? 0), start, end, text };
}

/** @throws {ConflictError} unless the file is still as it was when `selection` was made. */
export async function assertCurrent(selection: Selection, loaded: Loaded): Promise<void> {
  const { path, real, file } = loaded;
  if (real === selection.real && file.hash === selection.hash) return;
  const { start, end } = selection;
  const now = await placesOf(selection, file);
  const moved = now.length === 1 && now[0] !== start;
  const advice = moved
    ? `The text that you selected is now at line ${now[0]}: select ${now[0]} to ` +
      `${now[0] + end - start}.`
    : "Read the file and select again.";
  throw new ConflictError(
    `id verification failed: '${path}' has changed since select. Those lines are shown as they ` +
      `are now. ${advice}`,
    { lines: excerpt(file, start, Math.min(Math.max(end, 1), file.lineCount), BUDGET).rows },
  );
}

/** The first two lines at which the selected text stands as whole lines. */
async function placesOf({ text }: Selection, file: TextFile): Promise<number[]> {
  const places = [];
  let line: Line | undefined;
  for (const { start, end } of text?.trim() ? await occurrences(file, text) : []) {
    line = file.lineAt(start, line);
    const whole = start === line.start && (end === file.bytes.length || file.terminatorAt(end) > 0);
    if (whole && places.push(line.number) === 2) break;
  }
  return places;
}

/** `L4-5-` and the start of the SHA-256 of those lines, as UTF-8 with LF endings. */
function selectionId(file: TextFile, start: number, end: number): string {
  function* text() {
    for (const line of file.lines(start, end)) {
      const plain = file.encoding.name === "utf-8";
      yield plain ? file.bytes.subarray(line.start, line.end) : file.text(line.start, line.end);
      if (line.next > line.end) yield "\n";
    }
  }
  return `L${start}-${end > start ? `${end}-` : ""}${hashOf(text()).slice(0, 12)}`;
}
