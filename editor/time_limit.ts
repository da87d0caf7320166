/** Stops synchronous work that would never end: a backtracking parser, or a regular expression. */
import { cpuUsage } from "node:process";
import type { Context } from "node:vm";

/** The work was stopped part-way. */
export class TimeLimitError extends Error {
  override name = "TimeLimitError";
}

let context: Context | undefined;

/**
 * Runs `job`, which must be safe to stop and to repeat, for at most about `ms` of processor time.
 * A worker would leave the server free meanwhile, but needs permission to read its own source.
 *
 * @throws {TimeLimitError}
 */
export async function withinTime<T>(ms: number, job: () => T): Promise<Awaited<T>> {
  const { createContext, runInContext } = await import("node:vm");
  context ??= createContext({});
  // The timeout goes by the clock, so on a busy machine the job is given longer.
  for (let timeout = Math.ceil(ms);; timeout *= 2) {
    const start = cpuUsage();
    try {
      context.job = job;
      return runInContext("job()", context, { timeout });
    } catch (error) {
      if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      const { user, system } = cpuUsage(start);
      if ((user + system) / 1000 > ms * 0.7) throw new TimeLimitError(`it took over ${ms} ms`);
    } finally {
      context.job = undefined;
    }
    await pause();
  }
}

/** Lets the calls that are waiting go first. */
export function pause(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
