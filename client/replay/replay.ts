/**
 * The one way in which a question runs the app's code: a render, or a part of one, on the values
 * that the app holds. Vue may do that at any time.
 */
import type { NoReplay } from "../../protocol/mod.ts";
import { options } from "../connection/options.ts";
import { isIntercepted } from "../patches/writes.ts";
import { startedLate } from "../record/mod.ts";
import { kindFor } from "../record/owner.ts";
import { hasAppFrame } from "../record/scripts.ts";
import { deepError, tidy } from "../record/stacks.ts";
import { withinGetter } from "../vue/computed.ts";
import { isReactive } from "../vue/reactivity.ts";
import { onDevRuntime } from "../vue/roots.ts";
import type { Computed, Instance } from "../vue/types.ts";
import { cachedValue, listening, type SideEffect, unpatched } from "./guard.ts";
import { type Patches, withPatches } from "./patches.ts";
import { PlainState } from "./plain_state.ts";
import { type OnRead, trackReads } from "./tracking.ts";

/** What one run did. */
export interface Replay {
  result?: unknown;
  threw?: { error: unknown };
  effects: SideEffect[];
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

/** What a render has set going that outlasts it, and so can be neither held back nor undone. */
export interface Outlasting {
  kind: SideEffect["kind"];
  stack?: string;
}

/** A run may patch the clock to hear who reads it. */
const now = performance.now.bind(performance);

const MAX_EFFECTS = 20, MAX_WRITES = 20_000;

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
export function isReached(instance: Instance | null): boolean {
  // A functional component's props are plain, and a Vapor component's are a proxy of another kind.
  while (instance && (instance.vapor || !isReactive(instance.props))) instance = instance.parent;
  return instance ? isIntercepted(instance.props) : !startedLate;
}

/**
 * What a component's render is known to set going, whether Vue ran it or we did. Such a render is
 * not run again: to drop a timer or a reply would leave the app waiting for it.
 */
export function outlastingOf(instance: Instance): Outlasting | undefined {
  const { started } = kindFor(instance);
  if (started && !started.stack) tidy();
  // We run no getter, so what a computed does is no reason.
  const isOwn = started && !withinGetter(started.stack);
  return isOwn ? started : outlasting.get(instance.type);
}

/** Whether a side effect goes on after the run that had it. */
export function isOutlasting({ kind }: SideEffect): boolean {
  return kind === "request" || kind === "timer" || kind === "promise";
}

/** Runs `work` within the guard, with its reads tracked and the plain state put back afterwards. */
export function replay(host: Instance, work: () => unknown, how: ReplayOptions): Replay {
  const { deadline, authors = [], prepare, onRead, onComputed } = how;
  const done: Replay = { effects: [] };
  const plain = new PlainState();
  let [reads, writes] = [0, 0];

  const effect = (effect: SideEffect) => {
    const { kind, error } = effect;
    if (kind === "write") writes++;
    if (done.effects.length < MAX_EFFECTS) done.effects.push(effect);
    if (isOutlasting(effect) && authors.length) {
      outlasting.set(authors[0].type, { kind, stack: error?.stack });
    }
  };
  // A loop that waits for its own write never ends, since that write is dropped. It is ended at a
  // read: inside a write, Vue may have begun a batch that an exception would leave open for good.
  const checkTime = () => {
    if (writes > MAX_WRITES || (++reads % 256 === 0 && now() > deadline)) {
      throw new OutOfTime();
    }
  };
  const computed = (computed: Computed) => {
    checkTime();
    const read = () => {
      const value = cachedValue(computed);
      plain.keep(value);
      return value;
    };
    return onComputed ? onComputed(computed, read) : read();
  };
  const run = (patches: Patches) => {
    patches.defer(() => plain.restore().forEach((target) => effect({ kind: "write", target })));
    for (const author of authors) plain.keepComponent(author);
    if (authors.length) hearPromises(patches, effect);
    prepare?.(patches);
    trackReads(host, (target, key) => (checkTime(), onRead?.(target, key)), () => {
      done.result = work();
    });
  };

  try {
    listening({ effect, computed }, () => withPatches(run));
  } catch (error) {
    done.threw = { error };
  }
  return done;
}

/** An HTTP client or a router acts a microtask later. It goes ahead, as after any render. */
function hearPromises(patches: Patches, hear: (effect: SideEffect) => void): void {
  const { then } = Promise.prototype;
  patches.define(Promise.prototype, "then", {
    value(this: Promise<unknown>, ...args: Parameters<typeof then>) {
      const error = deepError(30);
      // Vue makes promises of its own, to time a render.
      if (hasAppFrame(error.stack)) hear({ kind: "promise", error });
      return then.apply(this, args);
    },
  });
}
