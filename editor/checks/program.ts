/** Runs one of the project's programs, with a time limit and no shell. */
import { dirname, join } from "node:path";
import { EditorError, reasonOf } from "../error.ts";
import { DETACHED, killGroup, killTree } from "./process_tree.ts";

/** A program with its arguments, and the variables to set over those of this process. */
export interface Command {
  words: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Takes the text of an output stream as it comes. */
export interface Sink {
  write(text: string): void;
}

/** How a run is watched and ended. */
export interface Supervision {
  stdout: Sink;
  stderr: Sink;
  timeoutSeconds: number;
  /** Ends the run and its processes. */
  signal?: AbortSignal;
  /** Called every second with the seconds so far. */
  onTick?: (seconds: number) => void;
}

/**
 * Runs a command to its end, and leaves none of its processes behind.
 *
 * @throws {EditorError} if it cannot start.
 */
export async function execute(
  { words, cwd, env }: Command,
  { stdout, stderr, timeoutSeconds, signal, onTick }: Supervision,
): Promise<{ code: number; seconds: number; timedOut: boolean }> {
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
  const stopReading = new AbortController();
  const collect = (stream: ReadableStream<Uint8Array<ArrayBuffer>>, output: Sink) =>
    stream.pipeThrough(new TextDecoderStream(), stopReading)
      .pipeTo(new WritableStream({ write: (text) => output.write(text) })).catch(() => {});
  const reading = Promise.all([collect(child.stdout, stdout), collect(child.stderr, stderr)]);

  let timedOut = false;
  const kill = () => killTree(child);
  const deadline = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutSeconds * 1000);
  const ticker = setInterval(() => onTick?.(elapsed()), 1000);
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
  return { code, seconds: elapsed(), timedOut };
}

/** `start`, and each folder above it. */
export function* upwards(start: string): Generator<string> {
  for (let folder = start;; folder = dirname(folder)) {
    yield folder;
    if (dirname(folder) === folder) return;
  }
}

/** Whether a file is there. The user's own programs need not be in the workspace, so no gate is asked. */
export function isFile(path: string): boolean {
  if (Deno.permissions.querySync({ name: "read", path }).state !== "granted") return false;
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

/** The folder in or above `start` whose `node_modules` has `script`, as Node would find it. */
export function installedAbove(start: string, script: string): string | undefined {
  return upwards(start).find((folder) => isFile(join(folder, "node_modules", script)));
}

/** The refusal for a package that {@linkcode installedAbove} did not find. */
export function notInstalled(name: string, start: string): EditorError {
  const pnp = upwards(start).find((folder) => isFile(join(folder, ".pnp.cjs")));
  if (pnp) {
    return new EditorError(
      `${name} is in no node_modules in or above '${start}', and '${pnp}' uses Yarn's Plug'n'Play. ` +
        "Run it with yarn in a shell, or set nodeLinker: node-modules in .yarnrc.yml.",
    );
  }
  const hidden = upwards(start)
    .some((path) => Deno.permissions.querySync({ name: "read", path }).state !== "granted");
  return new EditorError(
    `${name} is not installed in or above '${start}'` +
      (hidden ? ", as far as --allow-read reaches; widen that if it is installed higher up" : "") +
      ". Install the project's packages, or give a path inside the package that has it.",
  );
}
