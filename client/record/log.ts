import type { EventKind, Place } from "../../protocol/mod.ts";
import { loadId } from "../connection/tab.ts";
import type { View } from "../values/view.ts";

/** What every recorded event has. It refers to nothing of the app's, so it keeps nothing alive. */
export interface Entry {
  kind: EventKind;
  /** Its position among all events. A repeat moves it up. */
  seq: number;
  time: number;
  count: number;
  /** The trace of the code that did it, to be mapped when someone asks. */
  stack?: string;
  /** Where it happened, when that is known better than by `stack`. */
  place?(): Promise<Place | undefined>;
  /** Words it. Wording waits for a reader, who decides what is masked. */
  text(view: View): string;
}

let last = 0;

/** The position of the latest event. */
export function lastSeq(): number {
  return last;
}

/** The position of a new event. */
export function nextSeq(): number {
  return ++last;
}

/** The fields that a new entry of a kind starts with. */
export function stamp<K extends EventKind>(
  kind: K,
): { kind: K; seq: number; time: number; count: number } {
  return { kind, seq: ++last, time: performance.now(), count: 1 };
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
      `since must be the cursor that ends an earlier reply, such as ${cursorAt(last)}.`,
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

  constructor(readonly kind: EventKind, private readonly capacity: number) {
    logs.push(this);
  }

  /** Adds an entry, or moves it to the end. Returns the one that had to go for it. */
  add(entry: E): E | undefined {
    this.entries.delete(entry);
    this.entries.add(entry);
    if (this.entries.size <= this.capacity) return;
    const [oldest] = this.entries;
    this.drop(oldest);
    return oldest;
  }

  drop(entry: E): void {
    if (this.entries.delete(entry)) this.lose(entry.count, entry.seq);
  }

  /** Counts events that are not kept. */
  lose(count: number, seq: number): void {
    this.dropped.count += count;
    if (seq > this.dropped.seq) this.dropped.seq = seq;
  }
}

/** Hot updates, as the bundler's plugin reports them. */
export const hotUpdates: Log = new Log("hmr", 100);
