/** Runs a project's tests with pytest, Vitest or Playwright. That runs arbitrary code, so it is opt-in. */
import { resolve } from "node:path";
import { EditorError } from "../error.ts";
import { isPlaywrights, playwrightCommand } from "./playwright.ts";
import { type Command, execute, isFile } from "./program.ts";
import { TestOutput } from "./test_output.ts";
import type { TestRequest } from "./test_request.ts";
import { NO_TEST, TestSummary } from "./test_summary.ts";
import type { Workspace } from "../files/workspace.ts";

/** Which runners are turned on. */
export interface TestRunnerOptions {
  /** A Python interpreter that has pytest, or the folder of its virtual environment. */
  python?: string;
  /** Whether the project's own Vitest and Playwright may be started. */
  vitest?: boolean;
  /** Variables to set for the tests, over those of this process. */
  env?: Record<string, string>;
}

/** How a run ended. */
export interface TestResult {
  /** The program and its arguments. */
  command: string[];
  /** The exit code. */
  code: number;
  /** The start, the failures and the end of the output. */
  stdout: string;
  /** The same, of the error stream. */
  stderr: string;
  /** How long it ran. */
  seconds: number;
  /** Whether it was killed for taking too long. */
  timedOut: boolean;
  /** Whether it ended well but ran, or listed, no test. That is no success. */
  empty: boolean;
  /** Why it is no success though it ended well: it is empty, was cut short, or reported failures. */
  fault?: string;
  /** How many lines of output were left out or cut short. */
  linesLost: number;
}

/** Starts test runs for one user. */
export class TestRunner {
  /** PYTHONPATH for later runs of pytest. */
  pythonPath: string | undefined;
  readonly #workspace: Workspace;
  readonly #options: TestRunnerOptions;

  /** Test paths pass the gate of `workspace`, and pytest runs in its base folder. */
  constructor(workspace: Workspace, options: TestRunnerOptions) {
    this.#workspace = workspace;
    this.#options = options;
  }

  /**
   * Runs tests to their end. Tests that fail are a result, not an error.
   *
   * @throws {EditorError} if the run is refused or cannot start.
   */
  async run(request: TestRequest = {}): Promise<TestResult> {
    const { python, vitest } = this.#options;
    let runner = request.runner ??
      (/\.py($|::)/i.test(request.path ?? "")
        ? "pytest"
        : /\.([mc]?[jt]sx?|vue)$/i.test(request.path ?? "") || (vitest && !python)
        ? "vitest"
        : "pytest");
    if (runner === "pytest" ? !python : !vitest) {
      const switches = [
        !python && "set PYTHON_VENV to an interpreter that has pytest",
        !vitest && "start the server with --allow-tests for Vitest and Playwright",
      ];
      throw new EditorError(
        `Running ${python || vitest ? runner : "tests"} is off, because tests run arbitrary code ` +
          "outside every file restriction. The user can turn it on: " +
          `${switches.filter(Boolean).join(", or ")}.`,
      );
    }
    // pytest reads its arguments from the file that follows an @.
    if (runner === "pytest" && /^[-@]/.test(request.name ?? "")) {
      throw new EditorError("test_name cannot start with - or @, which would make it an option.");
    }
    if (
      !request.runner && runner === "vitest" && await isPlaywrights(this.#workspace, request.path)
    ) {
      runner = "playwright";
    }
    const command = runner === "pytest"
      ? this.#pytest(python!, request)
      : runner === "playwright"
      ? playwrightCommand(this.#workspace, request)
      : await (await import("./vitest.ts")).vitestCommand(this.#workspace, request);
    command.env = { NO_COLOR: "1", ...this.#options.env, ...command.env };

    const { signal, onProgress, timeoutSeconds = 300 } = request;
    const [stdout, stderr] = [new TestOutput(12_000), new TestOutput(8_000)];
    const onTick = (seconds: number) => onProgress?.(seconds, stdout.lastLine.slice(0, 200));
    const summary = new TestSummary(runner, request.collectOnly ?? false);
    const both = { write: (text: string) => [stdout, summary].forEach((sink) => sink.write(text)) };
    const run = await execute(command, { stdout: both, stderr, timeoutSeconds, signal, onTick });
    const fault = run.code === 0 && !run.timedOut ? summary.fault() : undefined;
    const output = { stdout: stdout.end(), stderr: stderr.end() };
    return {
      command: command.words,
      ...run,
      ...output,
      empty: fault === NO_TEST,
      fault,
      linesLost: stdout.lost + stderr.lost,
    };
  }

  #pytest(python: string, request: TestRequest): Command {
    const { path, name, verbose, collectOnly, pythonPath = this.pythonPath } = request;
    const words = [interpreter(python), "-m", "pytest"];
    if (path) {
      // An absolute path cannot be taken for an option.
      const [file, ...node] = path.split("::");
      words.push([this.#workspace.resolve(file, "read"), ...node].join("::"));
    }
    if (name) words.push("-k", name);
    if (verbose) words.push("-v");
    if (collectOnly) words.push("--collect-only");
    const env = { PYTHONUNBUFFERED: "1", PYTHONIOENCODING: "utf-8" };
    const cwd = this.#workspace.resolve(".", "read");
    return { words, cwd, env: pythonPath === undefined ? env : { ...env, PYTHONPATH: pythonPath } };
  }
}

/** The user chose this path, so it need not be in the workspace. Its links must not be resolved. */
function interpreter(python: string): string {
  const inside = ["bin/python", "Scripts/python.exe", "python.exe", "bin/python3", "python"];
  const found = inside.map((name) => resolve(python, name)).find(isFile);
  return found ?? (/[\\/]/.test(python) ? resolve(python) : python);
}
