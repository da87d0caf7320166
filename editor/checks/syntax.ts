/** Whether an edit breaks a file's syntax, and where a function is. */
import { Buffer } from "node:buffer";
import { namingUnseen } from "../edits/characters.ts";
import { EditorError, reasonOf } from "../error.ts";
import { type Fault, SyntaxFault } from "../languages/language.ts";
import { kindOf } from "../languages/mod.ts";
import { growth, type Splice, spliced } from "../edits/splice.ts";
import type { TextFile } from "../files/text_file.ts";
import { TimeLimitError, withinTime } from "../time_limit.ts";

/** What to do about an edit that brings a syntax error. */
export type SyntaxPolicy = "refuse" | "warn" | "ignore";

/** A policy for Python, and one for JavaScript, TypeScript, Vue and JSON. */
export interface SyntaxPolicies {
  /** For `.py`, `.pyi` and `.pyw`. */
  python: SyntaxPolicy;
  /** For every other kind that is checked. */
  js: SyntaxPolicy;
}

/** What the syntax check made of an edit. Empty if all is well, or the file is of no known kind. */
export interface SyntaxVerdict {
  /** The first error that the edit brings, with its line, column and text. */
  error?: string;
  /** Whether the policy refuses the edit for that. */
  refused?: boolean;
  /** Why the file is not known to be valid even so: it was not checked, or has older errors. */
  note?: string;
}

/** Where a function is. */
export interface FunctionPlace {
  /** With the names around it, as in `Cart.total`. */
  name: string;
  /** Its first line, decorators included. */
  start: number;
  /** Its last line. */
  end: number;
  /** The function that it lies directly in, if any. */
  parent?: string;
}

const MAX_PARSED_BYTES = 2 * 1024 * 1024;

/** Checks the file as `splices` would leave it. `paths` are its names; one of them gives its kind. */
export async function checkEdit(
  paths: string[],
  file: TextFile,
  splices: readonly Splice[],
  policies: SyntaxPolicies,
): Promise<SyntaxVerdict> {
  const { kind, name = "" } = kindOf(...paths) ?? {};
  if (!kind || policies[kind.family] === "ignore") return {};
  if (file.bytes.length + Math.max(0, growth(splices)) > MAX_PARSED_BYTES) {
    return { note: "The syntax was not checked: the file is over 2 MB." };
  }
  const edited = Buffer.concat([...spliced(file.bytes, splices)]).subarray(file.origin);
  const after = withLf(file.encoding.decode(edited));
  try {
    const language = await kind.load();
    const before = withLf(file.text());
    const faultsOf = (source: string) =>
      parsing(source, () => language.faults(source, name, before));
    const faults = await faultsOf(after);
    if (faults.length === 0) return {};
    const fault = firstBrought(before, await faultsOf(before), after, faults);
    if (!fault) {
      const old = describe(after, faults[0]);
      return { note: `A syntax error from before this edit remains, and may hide others: ${old}` };
    }
    const error = `${kind.title} syntax error: ${describe(after, fault)}`;
    return { error, refused: policies[kind.family] === "refuse" };
  } catch (error) {
    return { note: `The syntax was not checked: the parser failed (${reasonOf(error)}).` };
  }
}

/** The functions called `wanted`, or `Outer.wanted`. One with exactly that full name comes first. */
export async function findFunctions(
  paths: string[],
  file: TextFile,
  wanted: string,
): Promise<FunctionPlace[]> {
  const { kind, name = "" } = kindOf(...paths) ?? {};
  const language = await kind?.load();
  if (!language?.functions) {
    throw new EditorError(
      "This tool only works with Python (.py), JavaScript/JSX (.js, .jsx), TypeScript " +
        "(.ts, .tsx) or Vue (.vue) files. Use find_line.",
    );
  }
  if (file.bytes.length > MAX_PARSED_BYTES) {
    throw new EditorError("Error finding function: the file is over 2 MB. Use find_line.");
  }
  const source = withLf(file.text());
  try {
    const found = (await parsing(source, () => language.functions!(source, name)))
      .map((definition) => ({ ...definition, name: definition.path.join(".") }))
      .filter(({ name }) => name === wanted || name.endsWith(`.${wanted}`))
      .sort((a, b) => a.start - b.start);
    let counted = 0;
    let line = 1;
    return found.map(({ name, start, end, parent }) => {
      line += breaksIn(source, counted, counted = start);
      return { name, start: line, end: line + breaksIn(source, start, end - 1), parent };
    }).sort((a, b) => Number(b.name === wanted) - Number(a.name === wanted));
  } catch (error) {
    if (error instanceof TimeLimitError) {
      throw new EditorError(
        `Error finding function: the parser was stopped, since ${error.message}. Use find_line.`,
      );
    }
    const cause = error instanceof SyntaxFault ? describe(source, error) : reasonOf(error);
    throw new EditorError(`Error finding function: the file does not parse: ${cause}`);
  }
}

/** Babel backtracks, so a few hundred bytes could keep it busy for ever. */
function parsing<T>(source: string, parse: () => T): Promise<Awaited<T>> {
  return withinTime(500 + Math.round(source.length / 1000), parse);
}

/**
 * The first error in `after` that the edit is to blame for.
 *
 * An error that was there before, in the same place or among the same edited lines, is not. Nor is
 * one outside those lines that only came to light because the edit mended another: parsers stop at
 * an error, or leave their later passes out.
 */
function firstBrought(before: string, old: Fault[], after: string, faults: Fault[]) {
  let start = 0;
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  let tail = 0;
  while (tail < shorter - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  start = lineStart(before, start);
  const shift = after.length - before.length;
  const aligned = (text: string) => lineStart(text, text.length - tail) === text.length - tail;
  // The first offset after the edited lines.
  const end = aligned(before) && aligned(after) && tail > 0
    ? after.length - tail
    : lineEnd(after, after.length - tail) + 1;

  /** Where an offset is after the edit. All of the edited lines count as one place. */
  const place = (offset: number, moved: number) =>
    offset < start ? offset : offset + moved >= end ? offset + moved + 1 : start;
  const key = (fault: Fault, moved: number) =>
    `${place(fault.offset, moved)} ${fault.message.replace(/\d+/g, "")}`;
  const unmatched = Map.groupBy(old, (fault) => key(fault, shift));
  const fresh = faults.filter((fault) => !unmatched.get(key(fault, 0))?.pop());
  const firstMended = [...unmatched.values()].flat()
    .reduce((first, fault) => Math.min(first, place(fault.offset, shift)), Infinity);
  return fresh.find(({ offset }) => {
    if (offset >= start && offset < end) return true;
    return offset < start ? firstMended === Infinity : firstMended > place(offset, 0);
  });
}

function describe(source: string, { offset, message }: Fault): string {
  // An error at the very end belongs to the last line that has something on it.
  if (offset >= source.length) offset = source.trimEnd().length;
  const start = lineStart(source, offset);
  const text = source.slice(
    Math.max(start, offset - 80),
    Math.min(lineEnd(source, offset), offset + 80),
  );
  const where = `line ${breaksIn(source, 0, offset) + 1}, column ${offset - start + 1}`;
  const what = namingUnseen(message.slice(0, 300), source, offset);
  return `${what} at ${where}: ${text.trim().toWellFormed()}`;
}

function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

function breaksIn(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}
