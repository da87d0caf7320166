import type { WatcherFacts, WatcherListener } from "../patches/effects.ts";
import { triggeringWrite, writing } from "../patches/writes.ts";
import { isObject } from "../vue/reactivity.ts";
import { extendTick, tick } from "./tick.ts";
import { currentCause, link, running, type RunningWatcher, runningWatcher } from "./cause.ts";
import { seemsSame } from "./difference.ts";
import { type Property, propertyOf } from "./identity.ts";
import { type Entry, lastSeq, Log } from "./log.ts";
import { type Kind, kindFor, type Owner, ownerFor } from "./owner.ts";
import { Quota } from "./quota.ts";
import { attachStack } from "../source/stacks.ts";
import { writesTo } from "./writes.ts";

/** A `watch` or a `watchEffect`. */
export interface Watcher {
  /** The component that it was made in. */
  owner?: Owner;
  /** The trace of its making. */
  stack?: string;
  frame: RegExp;
}

/** One run of a watcher. Its cause is the write that triggered it. */
export interface WatchEntry extends Entry {
  kind: "watch";
  source: Watcher;
  /** It ran because it had just been made. */
  first: boolean;
  trigger?: Property;
  /** Its source gave a new object with the same contents, which Vue takes for a change. */
  sameContents?: boolean;
}

/** A live watcher. Only its effect leads here, so it may hold on to the app's value. */
export interface Following extends WatcherListener {
  source: Watcher;
  /** What its source or its effect last gave. */
  value?: unknown;
  runs: number;
  /** The position and the tick of its last run. */
  ranAt: number;
  tick: number;
}

/** The runs of the app's watchers, and of those of libraries that led to something. */
export const watcherRuns: Log<WatchEntry> = new Log("watch", 300);

/** A list makes the same watchers for each row, and the first rows' stacks have to do. */
const stacks = new WeakMap<Kind | typeof running, Quota>();

/** Starts recording one watcher. */
export function followWatcher({ old, list, frame }: WatcherFacts): Following {
  const instance = old ? undefined : running.instance;
  const kind = instance && kindFor(instance);
  const source: Watcher = { frame };
  extendTick();
  if (!stacks.has(kind ?? running)) stacks.set(kind ?? running, new Quota(kind ? 40 : 300, 2));
  if (!old && !kind?.library && stacks.get(kind ?? running)!.take()) attachStack(source, 14);
  let trigger: Property | undefined;
  let write: Entry | undefined;

  const watcher: Following = {
    source,
    value: undefined,
    runs: old ? 1 : 0,
    ranAt: 0,
    tick: 0,
    triggered(event) {
      const written = triggeringWrite(event);
      trigger = written && propertyOf(written.target, written.key);
      write = written && writesTo(written.target, written.key)?.last;
    },
    running() {
      const [before, outer, cause] = [watcher.value, runningWatcher(), write];
      const facts = { source, first: !watcher.runs++, trigger };
      write = trigger = undefined;
      let entry: WatchEntry | undefined;
      const make = (): WatchEntry => {
        source.owner ??= instance && ownerFor(instance);
        const now = running.watcher;
        running.watcher = outer?.inside ? outer : undefined;
        const above = cause ?? currentCause();
        running.watcher = now;
        return { ...link("watch", above), ...facts, owner: source.owner };
      };
      const run: RunningWatcher = {
        inside: true,
        entry: () => entry ??= watcherRuns.record(source, make),
      };
      const { target } = writing;
      if (target) Object.assign(run, { outer, isOver: () => writing.target !== target });
      extendTick();
      running.watcher = run;
      return (result) => {
        watcher.value = result;
        watcher.ranAt = lastSeq();
        watcher.tick = tick.number;
        run.inside = false;
        running.watcher = outer?.inside ? outer : run;
        // A source that gives the same number or text again does not fire its callback.
        const idle = result !== undefined && result === before && !isObject(result);
        if (facts.first || kind?.library || idle) return;
        try {
          if (run.entry()?.count === 1) entry!.sameContents = isRemade(before, result, list());
        } catch {
          // A revoked proxy.
        }
      };
    },
  };
  return watcher;
}

/** Whether all that is new about a watcher's value is its identity. */
function isRemade(before: unknown, now: unknown, list: boolean): boolean {
  if (!isObject(before) || before === now || !seemsSame(before, now)) return false;
  return !list || (Array.isArray(now) && now.some((item, index) => item !== before[index]));
}
