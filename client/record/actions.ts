import type { Store } from "../adapters/pinia.ts";
import { recording } from "../patches/unrecorded.ts";
import { safely } from "../patches/wrap.ts";
import { learnNearby } from "../values/known_secrets.ts";
import { sketch } from "../values/sketch.ts";
import { stateOf } from "../patches/observe.ts";
import { toRaw } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { type Entry, Log, stamp, traced } from "./log.ts";

/** One call of a store's action, of `$patch` or of `$reset`, or an assignment to `$state`. */
export interface ActionEntry extends Entry {
  kind: "action";
  store: string;
  name: string;
  /** Sketches. */
  args: unknown[];
  ending?: [verb: "returned" | "threw", value: unknown];
}

const MAX_RUNNING = 20;

export const actions: Log<ActionEntry> = new Log("action", 300);
const followed = new WeakSet<Store>();
/** Never changed in place, so an entry can keep it without a copy. */
let running: readonly ActionEntry[] = [];

/** The actions that have begun and not ended, oldest first. */
export function runningActions(): readonly ActionEntry[] {
  return running;
}

/** Records a store's actions from now on. */
export function followActions(store: Store): void {
  // An action may run in a render, which must not come to depend on what we read.
  const raw = toRaw(store);
  // Pinia Colada keeps its cache in stores of its own.
  if (followed.has(store) || raw.$id.startsWith("_pc_")) return;
  followed.add(store);
  raw.$onAction(({ name, args, after, onError }) => {
    const end = recordAction(raw.$id, name, args);
    if (end === ignore) return;
    after((value) => {
      // By the time that anyone asks, a sign-out may have cleared the token that this returns.
      if (typeof value === "string" && value.length > 11) safely(() => learnNearby(stateOf(raw)));
      end("returned", value);
    });
    onError((error) => end("threw", error));
  }, true);
  // Pinia announces no `$patch`. An option store's `$reset` calls it, and shows in its stack.
  raw.$patch = new Proxy(raw.$patch, {
    apply(patch, self, args) {
      const end = recordAction(raw.$id, "$patch", args);
      try {
        return Reflect.apply(patch, self, args);
      } finally {
        end("returned", undefined);
      }
    },
  });
}

/** Records an assignment to a store's `$state`. Returns what records its end. */
export function recordStateAssignment(
  target: Bag,
  key: unknown,
  value: unknown,
): (() => void) | void {
  if (key !== "$state" || typeof target.$id !== "string") return;
  const end = recordAction(target.$id, key, [value]);
  return () => end("returned", undefined);
}

function ignore(): void {}

/** Records the start of an action. Returns what records its end. */
export function recordAction(
  store: string,
  name: string,
  args: unknown[],
): (verb: "returned" | "threw", value: unknown) => void {
  const make = (): ActionEntry =>
    traced({ ...stamp("action"), store, name, args: args.slice(0, 5).map((arg) => sketch(arg)) });
  const entry = recording.on ? safely(() => actions.record(`${store} ${name}`, make)) : undefined;
  if (entry?.count !== 1) return ignore;
  running = [...running.slice(1 - MAX_RUNNING), entry];
  return (verb, value) => {
    entry.ending = [verb, sketch(value)];
    running = running.filter((each) => each !== entry);
  };
}
