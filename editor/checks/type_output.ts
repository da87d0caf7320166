/** Reads what `tsc --pretty false --listFiles` prints. */
import { isAbsolute, resolve } from "node:path";
import { head } from "../search/rows.ts";

/** One error of the type checker. An error in its options has no place. */
export interface TypeProblem {
  /** The file that it is in. */
  path?: string;
  /** Counted from 1. */
  line?: number;
  /** Counted from 1. */
  column?: number;
  /** Such as `TS2339`. */
  code: string;
  /** With the first of the lines that explain it. */
  message: string;
}

const ERROR = /^(?:(.+?)\((\d+),(\d+)\): )?error (TS\d+): (.*)$/;
const MESSAGE_LENGTH = 500;

/** The errors in `output`, and the files that it lists. `cwd` is where the compiler was started. */
export function readOutput(output: string, cwd: string) {
  const problems: TypeProblem[] = [];
  const files: string[] = [];
  for (const text of output.split(/\r?\n/)) {
    const [, path, line, column, code, message] = ERROR.exec(head(text, 10 * MESSAGE_LENGTH)) ?? [];
    const latest = problems.at(-1);
    if (code) {
      const place = path && { path: resolve(cwd, path), line: +line, column: +column };
      problems.push({ ...place, code, message: clip(message) });
    } else if (latest && text.startsWith("  ")) {
      latest.message = clip(`${latest.message} ${text.trim()}`);
    } else if (isAbsolute(text)) {
      // vue-tsc 1 lists a component under the name of the script that it makes of it.
      files.push(resolve(text).replace(/\.vue\.[jt]sx?$/, ".vue"));
    }
  }
  return { problems, files };
}

/** What a program said as it died, without the frames and the quoted source of Node's report. */
export function crashReason(output: string): string {
  const lines = output.split(/\r?\n/).filter((line) => line.trim() && !/^\s+at /.test(line));
  const reason = lines.find((line) => /^(\w*Error\b|FATAL ERROR|panic:|Search string)/.test(line));
  return clip(reason ?? lines.slice(-8).join("\n"));
}

function clip(message: string): string {
  return message.length > MESSAGE_LENGTH ? `${head(message, MESSAGE_LENGTH)}…` : message;
}
