import type { StorageCall } from "../patches/storage.ts";
import { Elided } from "../values/sketch.ts";
import { framed } from "../dom/tab.ts";
import { safely } from "../patches/wrap.ts";
import { Log, stamp, traced } from "./log.ts";
import { cut, type Payload, receive } from "./payloads.ts";
import { tidy } from "../source/stacks.ts";
import { noteStarted } from "./render_effects.ts";

/** One call of a storage's method. A read also has a `body`. */
export interface StorageEntry extends Payload, Pick<StorageCall, "area" | "method" | "key"> {
  kind: "storage";
  /** What was read or stored, and what a change replaced: a text, `null`, or the size of a long text. */
  value: unknown;
  before: unknown;
  /** It stored what was there already. */
  same: boolean;
  /** For a read, who stored what it got. */
  setter?: Setter;
}

/** Who stored a value. One in an earlier page of this tab has only a `stack`. */
export interface Setter {
  /** Tells this value from what other code, or another tab, may have stored since. */
  digest: number;
  entry?: StorageEntry;
  stack?: string;
}

export const storageCalls: Log<StorageEntry> = new Log("storage", 300, 10);

const KEY = "vuesonde:setters";
const MAX_TEXT = 3000, MAX_SETTERS = 100, MAX_HANDED_ON = 20;

const setters = new Map<string, Setter>();

/** Records a call. */
export function recordStorage({ area, method, key, value, before }: StorageCall): void {
  const address = `${area} ${key = cut(key, 200)}`;
  if (method !== "getItem" && value !== before) noteStarted("storage");
  const entry = storageCalls.record(`${method} ${address}`, () =>
    traced({
      ...stamp("storage"),
      ...{ area, method, key, value, before: bounded(before), same: value === before },
    }));
  if (!entry) return;
  entry.value = bounded(value);
  if (value === null) return;
  const digest = digestOf(value);
  const setter = setters.get(address)?.digest === digest ? setters.get(address) : undefined;
  if (method === "getItem") {
    entry.setter = setter;
    entry.body = undefined;
    receive(entry, address, value);
  } // A store that saves itself as it starts is not who set the value.
  else if (value !== before) {
    setters.delete(address);
    if (setters.set(address, { digest, entry }).size > MAX_SETTERS) {
      setters.delete(setters.keys().next().value!);
    }
  }
}

function bounded(text: string | null): unknown {
  return text && text.length > MAX_TEXT ? new Elided(`<string, ${text.length} chars>`) : text;
}

/** A small hash, from which not even a short secret can be told. It samples a long text. */
function digestOf(text: string): number {
  let hash = text.length;
  const step = 1 + (text.length >> 11);
  for (let i = 0; i < text.length; i += step) hash = (hash * 31 + text.charCodeAt(i)) % 65521;
  return hash;
}

/** Takes over the setters of the tab's last page, and hands them on to its next. No value goes with them. */
export function inheritSetters(): void {
  if (framed) return;
  safely(() => {
    for (const [address, setter] of JSON.parse(sessionStorage.getItem(KEY) ?? "[]")) {
      setters.set(address, setter);
    }
    sessionStorage.removeItem(KEY);
  });
  addEventListener("pagehide", () => {
    tidy();
    const latest = [...setters].slice(-MAX_HANDED_ON).map(([address, { digest, entry, stack }]) => [
      address,
      { digest, stack: entry?.stack ?? stack },
    ]);
    if (latest.length) safely(() => sessionStorage.setItem(KEY, JSON.stringify(latest)));
  });
}
