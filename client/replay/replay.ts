/**
 * The one way in which a question runs the app's code: a render, or a part of one, on the values
 * that the app holds. Vue may do that at any time.
 */
import type { NoReplay } from "../../protocol/mod.ts";
import { options } from "../dom/options.ts";
import { isIntercepted } from "../patches/writes.ts";
import { startedLate } from "../record/mod.ts";
import { kindFor } from "../record/owner.ts";
import { hasAppFrame } from "../source/scripts.ts";
import { deepError, tidy } from "../source/stacks.ts";
import { withinGetter } from "../vue/computed.ts";
import { isReactive } from "../vue/reactivity.ts";
import { onDevRuntime } from "../vue/roots.ts";
import type { Computed, Instance } from "../vue/types.ts";
import {
  cachedValue,
  guarded,
  listening,
  NotRun,
  release,
  type SideEffect,
  unpatched,
} from "../guard/guard.ts";
import { type Patches, withPatches } from "../patches/temporary.ts";
import { PlainState } from "./plain_state.ts";
import { type OnRead, trackReads } from "../guard/tracking.ts";
import { appFrames, depthOfApp, isNearApp } from "../source/frames.ts";

/** What one run did. */
export interface Replay {
  result?: unknown;
  threw?: { error: unknown };
  effects: SideEffect[];
  /** The first of them that was not held back. From there on it was a render like any other. */
  released?: SideEffect;
}

/** How to run. */
export interface ReplayOptions {
  /** Past this time, by `performance.now()`, the next read throws `OutOfTime`. */
  deadline: number;
  /** The components whose code it runs. */
  authors?: readonly Instance[];
  /** Makes further patches for the length of the run. */
  prepare?(patches: Patches): void;
  onRead?: OnRead;
  /** Answers for a computed, which `read` gives the value of. */
  onComputed?(computed: Computed, read: () => unknown): unknown;
}

/** Ends a run that has gone on too long. */
export class OutOfTime extends Error {
  override message = "it did not end in time";
}

/** An effect of a render that can be neither held back nor undone. */
export interface Outlasting {
  kind: SideEffect["kind"];
  stack?: string;
}

/** A run may patch the clock to see who reads it. */
const now = performance.now.bind(performance);

const MAX_EFFECTS = 20, MAX_HELD = 2000;

/** Those that a run of ours has met, by component definition. */
const outlasting = new WeakMap<object, Outlasting>();

/** Why none of the app's code may be run on this component's copy of Vue, if that is so. */
export function refusalOf(host: Instance, isAllowed: boolean): NoReplay | undefined {
  if (!isAllowed) return "read-only";
  if (!options.replay) return "option";
  if (!onDevRuntime(host)) return "production";
  if (!Object.isExtensible(Object.prototype) || unpatched()) return "frozen";
  return isReached(host) ? undefined : "late";
}

/** Whether we were there when a component's copy of Vue made its first state, and so intercept it. */
function isReached(instance: Instance | null): boolean {
  // A functional component's props are plain, and a Vapor component's are a proxy of another kind.
  while (instance && (instance.vapor || !isReactive(instance.props))) instance = instance.parent;
  return instance ? isIntercepted(instance.props) : !startedLate;
}

/**
 * The request, timer or other lasting effect that a component's render is known to have, whether
 * Vue ran it or we did. Such a render is not run for a question.
 */
export function outlastingOf(instance: Instance): Outlasting | undefined {
  const { started } = kindFor(instance);
  if (started && !started.stack) tidy();
  // We run no getter, so what a computed does is no reason.
  const isOwn = started && !withinGetter(started.stack);
  return isOwn ? started : outlasting.get(instance.type);
}

/**
 * Whether an effect of a render can be dropped. The plain variables that go with it must be put
 * back too, and only those of the component's own file can be reached. A library that is left with
 * half of its work done, such as a store without its state, stays broken.
 */
function canHold({ kind, error }: SideEffect): boolean {
  if (kind === "log") return true;
  const depth = depthOfApp(error);
  // A kit keeps books at every render, and is none the worse without one entry.
  if (depth === Infinity) return kind === "write";
  const files = new Set(appFrames(error!.stack).map(({ url }) => url.split("?")[0]));
  return kind !== "promise" && files.size === 1 &&
    (kind === "write" ? isNearApp(error) : depth === 0);
}

/** Runs `work` within the guard, with its reads tracked and the plain state put back afterwards. */
export function replay(host: Instance, work: () => unknown, how: ReplayOptions): Replay {
  const { deadline, authors = [], prepare, onRead, onComputed } = how;
  const done: Replay = { effects: [] };
  const plain = new PlainState();
  let [reads, held] = [0, 0];

  // A loop that waits for its own effect never ends, since that is dropped.
  const checkTime = () => {
    if (held > MAX_HELD || (++reads % 256 === 0 && now() > deadline)) throw new OutOfTime();
  };
  const report = (patches: Patches, effect: SideEffect) => {
    if (done.effects.length < MAX_EFFECTS) done.effects.push(effect);
    if (done.released) return;
    if (authors.length && !canHold(effect)) {
      done.released = effect;
      outlasting.set(authors[0].type, { kind: effect.kind, stack: effect.error?.stack });
      return release(patches);
    }
    if (effect.kind !== "log" && depthOfApp(effect.error) < Infinity) held++;
    // Inside a write, Vue may have begun a batch that an exception would leave open for good.
    if (effect.kind !== "write") checkTime();
  };
  const computed = (computed: Computed) => {
    checkTime();
    const read = () => {
      try {
        const value = cachedValue(computed);
        return (plain.keep(value), value);
      } catch (error) {
        // The app may catch it, and then gives a result that it never would have.
        if (error instanceof NotRun && authors.length) done.threw = { error };
        throw error;
      }
    };
    return onComputed ? onComputed(computed, read) : read();
  };
  const run = (patches: Patches) => {
    const effect = (effect: SideEffect) => report(patches, effect);
    patches.defer(() => {
      const changed = done.released ? [] : plain.restore();
      done.effects.push(...changed.map((target) => ({ kind: "write" as const, target })));
    });
    for (const author of authors) plain.keepComponent(author);
    if (authors.length) reportPromises(patches, effect);
    prepare?.(patches);
    listening({ effect, computed }, () => {
      trackReads(host, (target, key) => (checkTime(), onRead?.(target, key)), () => {
        done.result = work();
      });
    });
  };

  try {
    guarded(() => withPatches(run));
  } catch (error) {
    done.threw = { error };
  }
  return done;
}

/** An HTTP client or a router acts a microtask later, when nothing can hold it back. */
function reportPromises(patches: Patches, report: (effect: SideEffect) => void): void {
  const { then } = Promise.prototype;
  patches.define(Promise.prototype, "then", {
    value(this: Promise<unknown>, ...args: Parameters<typeof then>) {
      const error = deepError(40);
      // Vue makes promises of its own, to time a render.
      if (hasAppFrame(error.stack)) report({ kind: "promise", error });
      return then.apply(this, args);
    },
  });
}
