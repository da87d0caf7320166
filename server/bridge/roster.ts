import type { Snapshot, Tab } from "./control.ts";

/** How long a tab that left is waited for: from outside, a reload and a close look alike. */
const RETURN_GRACE_MS = 3000;
/** How long open pages need to notice a new bridge. */
const GATHERING_MS = 1500;

/** A tab that is connected, or that left a moment ago. */
export interface KnownTab extends Tab {
  /** Set while it is away: the time at which it counts as closed. */
  awayUntil?: number;
}

/** The tabs that one process knows of. It outlives any one bridge. */
export class Roster {
  refusals: readonly string[] = [];
  /** Until this time the bridge is new, and more tabs may be on their way. */
  gatheringUntil = 0;
  /** How many projects have a process on the bridge. */
  projects = 1;
  #tabs: KnownTab[] = [];
  #waiting = new Set<() => void>();

  get tabs(): KnownTab[] {
    const now = Date.now();
    return this.#tabs.filter(({ awayUntil = Infinity }) => awayUntil > now);
  }

  /** Takes in what the bridge sees now; with nothing, that the bridge has gone. */
  update(snapshot?: Snapshot): void {
    const present = (snapshot?.tabs ?? []).map((tab) => ({
      ...tab,
      file: tab.file ?? this.#find(tab)?.file,
    }));
    const now = Date.now();
    const away = this.tabs.filter((tab) => !present.some(({ id }) => id === tab.id))
      .map((tab) => ({ awayUntil: now + RETURN_GRACE_MS, ...tab }));
    this.#tabs = [...present, ...away.slice(0, 64)];
    if (snapshot) {
      this.refusals = snapshot.refusals;
      this.projects = snapshot.projects ?? 1;
      this.gatheringUntil = now - snapshot.uptimeMs + GATHERING_MS;
    }
    for (const wake of this.#waiting) wake();
  }

  /** Keeps a sign of a page load's project that came in an answer. "" means that it has none. */
  learn(tab: Tab, file: string): void {
    const known = this.#find(tab);
    if (known) known.file ??= file;
  }

  #find({ id, load }: Tab): KnownTab | undefined {
    return this.#tabs.find((tab) => tab.id === id && tab.load === load);
  }

  /** Resolves at the next update, or at the time `until`. Rejects when `signal` aborts. */
  async changed(until: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = () => resolve();
    const timer = setTimeout(wake, until - Date.now() + 1);
    this.#waiting.add(wake);
    signal.addEventListener("abort", wake);
    await promise;
    clearTimeout(timer);
    this.#waiting.delete(wake);
    signal.removeEventListener("abort", wake);
    signal.throwIfAborted();
  }
}
