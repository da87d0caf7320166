/** Lets a job outlast the 60 s that a client gives a call when it gets no progress. */

const PATIENCE_MS = 50_000;

interface Job {
  key: string;
  started: number;
  reply: Promise<object>;
  stop: AbortController;
}

/** The job that one session has left running for one tool, if any. */
export class LongCall {
  readonly #patienceMs: number;
  #left: Job | undefined;

  constructor(patienceMs = PATIENCE_MS) {
    this.#patienceMs = patienceMs;
  }

  /**
   * The reply of `start`, or word that it is still running. A later call with the same `args` waits
   * on for that job, and one with others stops it. A caller that sets `timeout` has chosen its wait.
   */
  async answer(
    args: { timeout?: number },
    { signal, wantsProgress }: { signal: AbortSignal; wantsProgress?: boolean },
    start: (signal: AbortSignal) => Promise<object>,
  ): Promise<object> {
    signal.throwIfAborted();
    const key = JSON.stringify(args);
    const resumed = this.#left?.key === key ? this.#left : undefined;
    if (!resumed) this.#left?.stop.abort();
    this.#left = undefined;
    const stop = resumed?.stop ?? new AbortController();
    const job = resumed ?? { key, started: Date.now(), reply: start(stop.signal), stop };

    const cancel = () => stop.abort(signal.reason);
    const late = Promise.withResolvers<undefined>();
    const waits = wantsProgress || args.timeout !== undefined;
    const timer = waits ? undefined : setTimeout(() => late.resolve(undefined), this.#patienceMs);
    signal.addEventListener("abort", cancel);
    try {
      const reply = await Promise.race([job.reply, late.promise]);
      const age = Math.round((Date.now() - job.started) / 1000);
      if (!reply) {
        this.#left = job;
        const message = `Still running after ${age} s. Make the same call again to wait for it.`;
        return { status: "running", message };
      }
      const resumed_note = `This run began ${age} s ago, and may not have seen later edits.`;
      return resumed ? { ...reply, resumed_note } : reply;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", cancel);
    }
  }
}
