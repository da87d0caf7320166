/** Ends a child process and all that it started. */

const WINDOWS = Deno.build.os === "windows";

/** Whether to start a child in a process group of its own, which can then be signalled as one. */
export const DETACHED = !WINDOWS;

/** Kills what is left of the group of a child that was started with {@linkcode DETACHED}. */
export function killGroup(child: Deno.ChildProcess): void {
  if (!WINDOWS && mayRun()) quietly(() => Deno.kill(-child.pid, "SIGKILL"));
}

/**
 * Kills a running child and its descendants. Synchronous, so that it can run as the process exits.
 * Under an `--allow-run` that names programs, Deno lets us signal only the child itself.
 */
export function killTree(child: Deno.ChildProcess): void {
  if (WINDOWS) {
    if (mayRun("taskkill")) run("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
  } else if (mayRun()) {
    // A server that a test starts often leaves the group, but is still the test's descendant.
    const table = run("ps", ["-A", "-o", "pid=", "-o", "ppid="]);
    const processes = [...table.matchAll(/(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number));
    const doomed = new Set([child.pid]);
    for (const parent of doomed) {
      for (const [pid, ppid] of processes) if (ppid === parent) doomed.add(pid);
    }
    for (const pid of doomed) quietly(() => Deno.kill(pid, "SIGKILL"));
    killGroup(child);
  }
  quietly(() => child.kill("SIGKILL"));
}

function mayRun(command?: string): boolean {
  return Deno.permissions.querySync({ name: "run", command }).state === "granted";
}

function run(command: string, args: string[]): string {
  const output = quietly(() => new Deno.Command(command, { args, stderr: "null" }).outputSync());
  return new TextDecoder().decode(output?.stdout);
}

/** A process may be gone already, and `ps` may not be installed. */
function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
