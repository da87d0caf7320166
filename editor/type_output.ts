/** Reads what `tsc --pretty false --listFiles` prints. */
import { isAbsolute, resolve } from "node:path";
import type { Sink } from "./program.ts";
import { head } from "./rows.ts";
import { TestOutput } from "./test_output.ts";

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

/** Gathers the errors and the files of several runs. */
export class TypeOutput {
  /** The real paths of the files that were read. */
  readonly files = new Set<string>();
  readonly #cwd: string;
  /** By their line of output, since configs that share a file repeat its errors. */
  readonly #problems = new Map<string, TypeProblem>();
  #partial = "";
  #latest: TypeProblem | undefined;
  #other = new TestOutput(0);

  /** `cwd` is where the checker is started. */
  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  get problems(): TypeProblem[] {
    return [...this.#problems.values()];
  }

  /** Where the next run's output goes. */
  nextRun(): { stdout: Sink; stderr: Sink } {
    this.#latest = undefined;
    this.#other = new TestOutput(1200);
    return { stdout: { write: (text) => this.#write(text) }, stderr: this.#other };
  }

  /** Returns what the checker said, if it failed for some other reason than errors in the code. */
  endRun(code: number): string | undefined {
    this.#write("\n");
    if (code === 0 || (code <= 2 && this.#latest)) return undefined;
    return this.#other.end().trim() || `It ended with the code ${code}.`;
  }

  #write(text: string): void {
    const lines = (this.#partial + text).split(/\r?\n/);
    this.#partial = lines.pop()!.slice(0, 10 * MESSAGE_LENGTH);
    for (const line of lines) this.#add(head(line, 10 * MESSAGE_LENGTH));
  }

  #add(text: string): void {
    const [, path, line, column, code, message] = ERROR.exec(text) ?? [];
    if (code) {
      const place = path && { path: resolve(this.#cwd, path), line: +line, column: +column };
      this.#problems.set(text, this.#latest = { ...place, code, message: clip(message) });
    } else if (this.#latest && text.startsWith("  ")) {
      this.#latest.message = clip(`${this.#latest.message} ${text.trim()}`);
    } else if (isAbsolute(text)) {
      // vue-tsc 1 lists a component under the name of the script that it makes of it.
      this.files.add(resolve(text).replace(/\.vue\.[jt]sx?$/, ".vue"));
    } else if (text) this.#other.write(`${text}\n`);
  }
}

function clip(message: string): string {
  return message.length > MESSAGE_LENGTH ? `${head(message, MESSAGE_LENGTH)}…` : message;
}
