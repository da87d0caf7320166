import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { CompileError } from "../protocol/mod.ts";

/** A numbered line of a code frame, followed by the line that points into it. */
const MARKED_LINE = /^[\s│>]*(\d+) *[|│] ?(.*)\n[\s│]*[|·│][ \t]*[\^─▲┬]/m;
const MISSING_IMPORT = /(?:Can't resolve|Failed to resolve import|Error: export) ['"](.+?)['"]/;
/** The innermost frame of a Sass trace. */
const SASS_FRAME = /^[\s│]*(\S.*?\.s[ac]ss) (\d+):\d+ /m;
/** Lines that only say which part of a bundler is reporting. */
const PREAMBLE =
  /^(Module (Error|build failed|parse failed)( \(from .*\))?|(Transform|Parse) failed with.*|Syntax Error):?$/;

/**
 * Reduces a bundler's report to one line and a place.
 * @param text The message, with its code frame.
 * @param line The line that the bundler names, if it is known to count from the top of the file.
 */
export function compileError(text: string, file?: string, line?: number): CompileError {
  const plain = stripVTControlCharacters(text);
  const lines = plain.split("\n").map((each) => each.replace(/^[\s×⚠│╰├─▶]+/, "").trim());
  const message = (lines.find((each) => each && !PREAMBLE.test(each)) ?? "The build failed.")
    .replace(/ \(\d+:\d+\)$/, "").slice(0, 300);
  const path = file?.replace(/\?.*/, "");
  const [, named, partialLine] = SASS_FRAME.exec(plain) ?? [];
  const partial = named && path && fileNear(path, named);
  if (partial) return { message, file: partial, line: Number(partialLine) };
  return { message, file: path, line: (path && lineIn(path, plain)) || line };
}

/** Sass names a file relative to its own process, whose folder we do not know. */
function fileNear(file: string, named: string): string | undefined {
  const tail = named.replace(/^(\.\.[\\/])+/, "");
  for (let at = file; at !== dirname(at); at = dirname(at)) {
    const candidate = resolve(dirname(at), tail);
    if (existsSync(candidate)) return candidate;
  }
}

/**
 * Finds the faulty line by its text. A report's own numbers often count from the start of a
 * `<script>` block, or within code that has already been compiled.
 */
function lineIn(file: string, report: string): number | undefined {
  const [, claimed = 0, marked] = MARKED_LINE.exec(report) ?? [];
  const wanted = MISSING_IMPORT.exec(report)?.[1] ?? marked?.trim();
  return wanted ? lineWith(file, wanted, Number(claimed)) : undefined;
}

/** The line of a file that holds some text. Of several, the one nearest to `near`. */
export function lineWith(file: string, wanted: string, near = 0): number | undefined {
  try {
    return readFileSync(file, "utf8").split("\n")
      .flatMap((text, index) => text.includes(wanted) ? index + 1 : [])
      .sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0];
  } catch {
    // A virtual module has no lines to show.
  }
}
