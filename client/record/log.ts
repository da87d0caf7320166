import type { EventKind } from "../../protocol/mod.ts";
import { loadId } from "../dom/tab.ts";
import { extendTick } from "./tick.ts";
import { currentCause, lastSeq, link, LONG_CHAIN, nextSeq, running } from "./cause.ts";
import type { Entry } from "./entry.ts";
import { Series } from "./quota.ts";
import { attachStack } from "../source/stacks.ts";

export { type Entry, lastSeq, nextSeq };

/** The fields that a new entry of a kind starts with, its cause among them. */
export function stamp<K extends Entry["kind"]>(kind: K): Entry & { kind: K } {
  const cause = currentCause();
  const watcher = running.watcher?.inside === false ? running.watcher.entry() : undefined;
  // The app is still at work, so its chain of promises may go on.
  extendTick(running.task ? LONG_CHAIN / 2 : undefined);
  return Object.assign(link(kind, cause), { watcher });
}

/** Gives an entry the current stack, deep enough to show a watcher's callback. */
export function traced<E extends Pick<Entry, "watcher" | "stack">>(entry: E, frames = 18): E {
  attachStack(entry, entry.watcher ? frames + 25 : frames);
  return entry;
}

/** A position as replies give it. */
export function cursorAt(seq: number): string {
  return `${loadId}-${seq}`;
}

/** The position that a cursor stands for. One from another page load stands for the start. */
export function readCursor(cursor: string | undefined, notes: string[]): number {
  if (!cursor || cursor === "0") return 0;
  const [, load, seq] = /^(\w{3})-(\d+)$/.exec(cursor) ?? [];
  if (!load) {
    throw new Error(
      `since must be the cursor that ends an earlier reply, such as ${cursorAt(lastSeq())}.`,
    );
  }
  if (load === loadId) return Number(seq);
  notes.push("The page has reloaded since that cursor: this is all from the new load.");
  return 0;
}

/** Every log. Each kind has its own, so that a flood of one cannot push out another. */
export const logs: Log[] = [];

/** The latest events of one kind. */
export class Log<E extends Entry = Entry> {
  readonly entries: Set<E> = new Set();
  /** How many events were lost, and the position of the latest of them. */
  readonly dropped = { count: 0, seq: 0 };
  readonly #families = new Map<unknown, Series<E>>();
  readonly #familyOf = new Map<E, unknown>();

  /** @param perFamily How many entries about one thing are kept, so that they leave room for the rest. */
  constructor(
    readonly kind: EventKind,
    private readonly capacity: number,
    private readonly perFamily = 30,
  ) {
    logs.push(this as Log);
  }

  /** Adds an entry, or moves it to the end. Returns the one that had to go for it. */
  add(entry: E, family?: unknown): E | undefined {
    this.entries.delete(entry);
    this.entries.add(entry);
    let oldest = this.entries.size > this.capacity ? this.entries.values().next().value : undefined;
    if (family !== undefined) {
      const series = this.#families.get(family) ?? new Series();
      this.#families.set(family, series);
      this.#familyOf.set(series.last = entry, family);
      if (series.entries.push(entry) > this.perFamily) oldest = series.entries[0];
    }
    if (oldest) this.drop(oldest);
    return oldest;
  }

  /**
   * Makes an entry, or counts one more on the last of its family if those come thick and fast.
   * @returns The entry that stands for it, which is new if its `count` is 1.
   */
  record(family: unknown, make: () => E): E | undefined {
    const series = this.#families.get(family) ?? new Series();
    if (!series.admits()) return series.repeat() ?? void this.lose(1, nextSeq());
    const entry = make();
    this.#families.set(family, series);
    this.add(entry, family);
    return entry;
  }

  drop(entry: E): void {
    if (!this.entries.delete(entry)) return;
    this.lose(entry.count, entry.seq);
    entry.dropped = true;
    entry.cause = entry.watcher = undefined;
    const family = this.#familyOf.get(entry);
    const siblings = this.#families.get(family)?.entries;
    this.#familyOf.delete(entry);
    siblings?.splice(siblings.indexOf(entry), 1);
    if (!siblings?.length) this.#families.delete(family);
  }

  /** Counts events that are not kept. */
  lose(count: number, seq: number): void {
    this.dropped.count += count;
    if (seq > this.dropped.seq) this.dropped.seq = seq;
  }
}

/** A hot update, as the bundler's plugin reports it. */
export interface HotUpdate extends Entry {
  files: string[];
  failed: boolean;
}

export const hotUpdates: Log<HotUpdate> = new Log("hmr", 100);
