/** Lets a comparison outlast a call, and never outlast the code that it is about. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolContext } from "../mcp/tool.ts";
import type { App } from "./app.ts";
import { type Changes, changesSince } from "./changes.ts";
import { type Asked, Comparing } from "./comparing.ts";
import type { Comparison } from "./result.ts";

/** What to compare, and with which revision. */
export interface Question extends Asked {
  base?: string;
}

interface Job {
  question: string;
  /** The state of the working tree that it is about. */
  stamp: string;
  comparing: Comparing;
  stop: AbortController;
  /** Whether its end has been told. */
  told?: boolean;
  progress(message: string): void;
}

const WATCH_MS = 3000;
/** The call that sees the last page compared waits this much longer for the causes. */
const CAUSES_MS = 10_000;
/** After the wait, git has this long to say whether the answer still holds. */
const CHECK_MS = 3000;

/** A process has one base, and so one comparison. */
let job: Job | undefined;

/**
 * What differs, as far as is known by the time `until`. The work goes on after that, and the same
 * question takes it up. An edit starts it anew, as does a question whose answer has been given.
 * @param again Asks for an answer that has been given, if it is still true, to read on in it.
 */
export async function compare(
  app: App,
  asked: Question,
  context: ToolContext,
  { until = Infinity, again = false } = {},
): Promise<Comparison> {
  const { signal, progress } = context;
  const question = JSON.stringify([new URL(app.url).origin, app.root, asked]);
  const state = async () => {
    const changes = await changesSince(app.root, asked.base);
    return { changes, stamp: stampOf(changes, app.root) };
  };
  const first = await byTime(until + CHECK_MS, state(), signal);
  if (!first) throw new Error("git has not yet listed the changes. Make the same call again.");
  let now = first;
  for (let isOutdated = false;; isOutdated = true) {
    signal.throwIfAborted();
    const isSame = job?.question === question && job.stamp === now.stamp &&
      !job.stop.signal.aborted;
    if (!isSame || (job!.told && !again)) {
      isOutdated ||= job?.question === question && (again || !job.told);
      job?.stop.abort(new Error("Another comparison was asked for. Call again."));
      const stop = new AbortController();
      const own = {
        ...context,
        signal: stop.signal,
        progress: (text: string) => job?.progress(text),
      };
      const { changes, stamp } = now;
      const notes = [
        ...isOutdated ? ["The files have changed since the last call, so this began anew."] : [],
        ...changes.notes,
      ];
      const comparing = new Comparing(app, { ...changes, notes }, asked, own);
      job = { question, stamp, comparing, stop, progress };
      watch(job, state);
    }
    const mine = job!;
    mine.progress = progress;
    const failure = await byTime(until, worthTelling(mine.comparing, until), signal)
      .then(() => undefined, (error) => ({ error }));
    signal.throwIfAborted();
    const { result } = mine.comparing;
    mine.progress = () => {};
    now = await byTime(until + CHECK_MS, state(), signal) ?? now;
    if (job === mine && (now.stamp !== mine.stamp || mine.stop.signal.reason === EDITED)) continue;
    if (failure) {
      mine.stop.abort(failure.error);
      throw failure.error;
    }
    mine.told = !result.doing;
    return result;
  }
}

const EDITED = new Error("The files have changed.");

/** Ends a job as soon as an edit outdates it, also one that is taken back before the next call. */
function watch({ stamp, comparing, stop }: Job, state: () => Promise<{ stamp: string }>): void {
  const timer = setInterval(async () => {
    if ((await state().catch(() => undefined))?.stamp !== stamp) stop.abort(EDITED);
  }, WATCH_MS);
  comparing.done.catch(() => {}).finally(() => clearInterval(timer));
}

/** The end, or soon after the last page if that is still to come and the caller can ask again. */
function worthTelling({ done, compared, hasAllPages }: Comparing, until: number): Promise<unknown> {
  if (hasAllPages || until === Infinity) return done;
  return Promise.race([done, compared.then(() => sleep(CAUSES_MS, 0, { ref: false }))]);
}

/** What some work gives, or nothing if that takes until a time. The work goes on. */
export async function byTime<T>(
  until: number,
  work: Promise<T>,
  signal: AbortSignal,
): Promise<T | undefined> {
  const over = new AbortController();
  const ms = Math.min(Math.max(0, until - Date.now()), 2 ** 31 - 1);
  const late = sleep(ms, undefined, { signal: AbortSignal.any([signal, over.signal]) });
  return await Promise.race([work, late]).finally(() => over.abort());
}

/** Git's account has no text of an untracked or a binary file, so the time of its saving counts. */
function stampOf({ commit, files }: Changes, root: string): string {
  const savedAt = (path: string) => {
    try {
      return statSync(join(root, path)).mtimeMs;
    } catch {
      return 0; // It is gone, or lies outside the folders that we may read.
    }
  };
  // A plugin may rewrite its declarations of types as our own visits make it compile more.
  const running = files.filter(({ path }) => !path.endsWith(".d.ts"));
  return JSON.stringify([
    commit,
    running.map(({ path, lines, patch }) => [path, patch[0] ? [lines, patch] : savedAt(path)]),
  ]);
}
