/** Runs a project's tests with pytest or Vitest. That runs arbitrary code, so both are opt-in. */
import { dirname, join, resolve } from "node:path";
import { EditorError, reasonOf } from "./error.ts";
import { DETACHED, killGroup, killTree } from "./process_tree.ts";
import { TestOutput } from "./test_output.ts";
import type { Workspace } from "./workspace.ts";

/** Which runners are turned on. */
export interface TestRunnerOptions {
  /** A Python interpreter that has pytest, or the folder of its virtual environment. */
  python?: string;
  /** Whether the project's own Vitest may be started. */
  vitest?: boolean;
  /** Variables to set for the tests, over those of this process. */
  env?: Record<string, string>;
}

/** Which tests to run, and how. */
export interface TestRequest {
  /** A file or folder; for pytest, with `::name` if wanted. */
  path?: string;
  /** pytest's `-k` expression, or Vitest's name pattern. */
  name?: string;
  /** Names each test as it runs. */
  verbose?: boolean;
  /** Lists the tests without running them. */
  collectOnly?: boolean;
  /** Needed only when both are on and `path` does not tell. */
  runner?: "pytest" | "vitest";
  /** PYTHONPATH for this run. */
  pythonPath?: string;
  /** Defaults to 300. */
  timeoutSeconds?: number;
  /** Ends the run and its processes. */
  signal?: AbortSignal;
  /** Called every second with the latest line of output. */
  onProgress?: (seconds: number, line: string) => void;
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
  /** How many lines of output were left out or cut short. */
  linesLost: number;
}

interface Command {
  words: string[];
  cwd: string;
  env: Record<string, string>;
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
    const runner = request.runner ??
      (/\.py($|::)/i.test(request.path ?? "")
        ? "pytest"
        : /\.([mc]?[jt]sx?|vue)$/i.test(request.path ?? "") || (vitest && !python)
        ? "vitest"
        : "pytest");
    if (runner === "pytest" ? !python : !vitest) {
      const switches = [
        !python && "set PYTHON_VENV to an interpreter that has pytest",
        !vitest && "start the server with --allow-tests for Vitest",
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
    const command = runner === "pytest" ? this.#pytest(python!, request) : this.#vitest(request);
    command.env = { NO_COLOR: "1", ...this.#options.env, ...command.env };
    return await execute(command, request);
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

  #vitest({ path, name, verbose, collectOnly }: TestRequest): Command {
    const target = this.#workspace.resolve(path || ".", "read");
    const script = "node_modules/vitest/vitest.mjs";
    const installed = this.#nearest(target, script);
    if (!installed) {
      throw new EditorError(
        `Vitest is not installed in or above '${target}'. Install the project's packages, or ` +
          "give a test_path inside the package that has it.",
      );
    }
    const words = ["node", join(installed, script), collectOnly ? "list" : "run"];
    if (path) words.push(target);
    if (name) words.push(`--testNamePattern=${name}`);
    if (verbose && !collectOnly) words.push("--reporter=verbose");
    return { words, cwd: this.#nearest(target, "package.json") ?? installed, env: {} };
  }

  /** The closest folder, from `start` upwards, in which the workspace has `name`. */
  #nearest(start: string, name: string): string | undefined {
    for (let folder = start;; folder = dirname(folder)) {
      if (this.#workspace.exists(join(folder, name))) return folder;
      if (dirname(folder) === folder) return undefined;
    }
  }
}

/** The user chose this path, so it need not be in the workspace. Its links must not be resolved. */
function interpreter(python: string): string {
  const inside = ["bin/python", "Scripts/python.exe", "python.exe", "bin/python3", "python"];
  const found = inside.map((name) => resolve(python, name)).find((path) => {
    if (Deno.permissions.querySync({ name: "read", path }).state !== "granted") return false;
    try {
      return Deno.statSync(path).isFile;
    } catch {
      return false;
    }
  });
  return found ?? (/[\\/]/.test(python) ? resolve(python) : python);
}

async function execute({ words, cwd, env }: Command, request: TestRequest): Promise<TestResult> {
  const { signal, onProgress, timeoutSeconds = 300 } = request;
  const [program, ...args] = words;
  signal?.throwIfAborted();
  let child: Deno.ChildProcess;
  try {
    if (Deno.permissions.querySync({ name: "run", command: program }).state !== "granted") {
      throw new Error("Deno needs --allow-run");
    }
    const pipes = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    child = new Deno.Command(program, { args, cwd, env, detached: DETACHED, ...pipes }).spawn();
  } catch (error) {
    const details = { status: "error", command: words.join(" ") };
    throw new EditorError(`Cannot start '${program}': ${reasonOf(error)}`, details);
  }

  const started = performance.now();
  const elapsed = () => Math.round(performance.now() - started) / 1000;
  const [stdout, stderr] = [new TestOutput(12_000), new TestOutput(8_000)];
  const stopReading = new AbortController();
  const collect = (stream: ReadableStream<Uint8Array<ArrayBuffer>>, output: TestOutput) =>
    stream.pipeThrough(new TextDecoderStream(), stopReading)
      .pipeTo(new WritableStream({ write: (text) => output.write(text) })).catch(() => {});
  const reading = Promise.all([collect(child.stdout, stdout), collect(child.stderr, stderr)]);

  let timedOut = false;
  const kill = () => killTree(child);
  const deadline = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutSeconds * 1000);
  const ticker = setInterval(() => onProgress?.(elapsed(), stdout.lastLine.slice(0, 200)), 1000);
  signal?.addEventListener("abort", kill);
  globalThis.addEventListener("unload", kill);
  const { code } = await child.status;
  globalThis.removeEventListener("unload", kill);
  signal?.removeEventListener("abort", kill);
  clearInterval(ticker);
  clearTimeout(deadline);

  // A process that a test left behind would hold the pipes open for ever.
  killGroup(child);
  const patience = setTimeout(() => stopReading.abort(), 1000);
  await reading;
  clearTimeout(patience);
  signal?.throwIfAborted();
  const output = { stdout: stdout.end(), stderr: stderr.end() };
  const linesLost = stdout.lost + stderr.lost;
  return { command: words, code, ...output, seconds: elapsed(), timedOut, linesLost };
}
