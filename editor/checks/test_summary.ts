/** Each runner can exit with 0 when no test ran or some failed. Only its own summary tells. */
import { stripVTControlCharacters } from "node:util";

export const NO_TEST = "No test ran: none matched, or all were skipped. Check test_path and " +
  "test_name; collect_only lists the names.";
const NO_SUMMARY = "The runner ended without its summary, so it is not known which tests ran. " +
  "A test or a setup file may have ended the process.";
const FAILED = "The runner exited with 0, but reported failures or errors.";
const STOPPED = "The run was stopped before its end, so some tests may not have run.";

/** The lines that tell how a run went. Of each kind the last counts, since a test can print any. */
const LINES = {
  vitest: {
    files: /^ +Test Files {2}/,
    tests: /^ +Tests {2}/,
    failing: /^ +Errors {2}\d/,
    none: /^No test files found/,
    listed: /^(\[.*\] )?\S.*\.\w+ > /,
  },
  playwright: {
    tests: /^ {2}\d+ passed \(/,
    none: /^ {2}\d+ skipped$/,
    listed: /^Total: [1-9]/,
  },
  pytest: {
    tests: /^(=+ )?(\d+ [a-z]+.*|no tests ran) in \d[\d.]* ?s(econds)?\b/,
    // All that -qq prints.
    progress: /^[.sxXFE]+ +\[ *\d+%\]$/,
    passing: /^[.sxX]*[.xX][.sxX]* +\[ *\d+%\]$/,
    failing: /^[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$/,
    stopped: /^!+ .*(Exit|Interrupt).* !+$/,
    listed: /^(=+ )?[1-9][\d/]* tests? collected|^collected [1-9]|^\S+\.py(: [1-9]|::)/,
  },
};

/** Reads a run's standard output as it comes. */
export class TestSummary {
  readonly #kinds: [string, RegExp][];
  readonly #listing: boolean;
  readonly #seen: Record<string, string | undefined> = {};
  #partial = "";

  constructor(runner: keyof typeof LINES, listing: boolean) {
    this.#kinds = Object.entries(LINES[runner]);
    this.#listing = listing;
  }

  write(text: string): void {
    const lines = (this.#partial + text).split("\n");
    this.#partial = lines.pop()!.slice(0, 1000);
    for (const raw of lines) {
      const line = stripVTControlCharacters(raw.slice(0, 1000)).trimEnd();
      for (const [kind, pattern] of this.#kinds) if (pattern.test(line)) this.#seen[kind] = line;
    }
  }

  /** Why a run that exited with 0 is no success, if it is not. Ends the stream. */
  fault(): string | undefined {
    this.write("\n");
    const { files, tests, failing, none, listed, progress, passing, stopped } = this.#seen;
    if (failing || /\d (failed|errors?)\b/.test(`${files} ${tests}`)) return FAILED;
    if (stopped) return STOPPED;
    if (this.#listing) return listed ? undefined : NO_TEST;
    if (tests) return /\d (x?passed|xfailed|expected fail)/.test(tests) ? undefined : NO_TEST;
    if (progress?.endsWith("[100%]")) return passing ? undefined : NO_TEST;
    return none ? NO_TEST : NO_SUMMARY;
  }
}
