/** Timers and listeners. They are in no log: each run is the cause of what it does. */
import type { OnCallback } from "../patches/callbacks.ts";
import { onTickEnd } from "./tick.ts";
import { enter, knownCause, link, running } from "./cause.ts";
import { type Entry, stamp, traced } from "./log.ts";
import { isGone, type Owner } from "./owner.ts";
import { Quota } from "./quota.ts";
import { noteStarted } from "./render_effects.ts";

/** A timer or a listener. Its `cause` and `stack` are those of the call that set it up. */
export interface Callback extends Entry {
  kind: "timer" | "listener";
  what: Parameters<OnCallback>[0];
  /** A timer's delay, or such as `keydown on window`. */
  detail: number | string;
  /** How many timers in a row have led to this one. */
  generation: number;
  /** How often it has run since its component was unmounted. */
  lateRuns: number;
}

/** One run. A timer's cause is what set it, and a listener's is the event. */
export interface CallbackRun extends Entry {
  kind: "timer" | "listener";
  callback: Callback;
  /** Its component had been unmounted. */
  late: boolean;
}

const MAX_FOLLOWED = 500, MAX_LATE = 50;

/** The latest timers that have yet to run, and the listeners of components that are still there. */
export const liveCallbacks: Set<Callback> = new Set();
/** The latest that have run after their component was unmounted. */
export const lateCallbacks: Set<Callback> = new Set();

const stacks = new Quota(300, 10);
/** The timer that is running, and its function. */
let current: [Callback, unknown] | undefined;
onTickEnd(() => current = undefined);

/** Starts following one timer or listener. */
export const followCallback: OnCallback = (what, detail, code) => {
  const run = knownCause() as CallbackRun | undefined;
  const parent = what !== "addEventListener" && run?.kind === "timer" ? run.callback : undefined;
  // A function that sets its own timer again is one timer, as an interval is.
  const again = parent && current?.[0] === parent && current[1] === code && parent.what === what;
  const callback = again ? parent : describe(what, detail, parent);
  if (again) callback.generation++;
  if (what !== "addEventListener") noteStarted("timer");
  if (callback.owner || what === "setTimeout") keep(liveCallbacks, callback, MAX_FOLLOWED);

  return {
    ended: () => void liveCallbacks.delete(callback),
    running(isOver) {
      const late = callback.owner !== undefined && isGone(callback.owner);
      if (late && !callback.lateRuns++) keep(lateCallbacks, callback, MAX_LATE);
      const cause = isOver ? knownCause() : callback;
      const { kind, owner } = callback;
      const entry: CallbackRun = Object.assign(link(kind, cause), { callback, late, owner });
      if (isOver) {
        entry.notable = cause?.notable;
        running.listener = { entry, isOver, outer: running.listener };
      } else {
        current = [callback, code];
        enter(entry);
      }
    },
  };
};

function describe(what: Callback["what"], detail: number | string, parent?: Callback): Callback {
  const generation = parent ? parent.generation + 1 : 0;
  const base = stamp(what === "addEventListener" ? "listener" : "timer");
  const callback = Object.assign(base, { what, detail, generation, lateRuns: 0 });
  callback.owner = ownerAbove(callback);
  // A chain of timers goes back to its first, not through every one.
  if (generation > 2) callback.cause = parent!.cause;
  if (stacks.take(1, generation > 2 || callback.owner?.kind.library ? 200 : 0)) {
    traced(callback, 12);
  }
  return callback;
}

/** The component whose hook, watcher or timer has led here, even across a request. */
function ownerAbove({ cause }: Entry): Owner | undefined {
  while (cause?.kind === "request") cause = cause.cause;
  return cause?.kind === "mount" ? undefined : cause?.owner;
}

function keep(set: Set<Callback>, callback: Callback, limit: number): void {
  if (set.add(callback).size > limit) set.delete(set.values().next().value!);
}
