/**
 * Observes each watcher run. Vue keeps a watcher's callback in a closure, but calls it right after the
 * `run` of the watcher's effect, and all effects share that method. Only a development build tells
 * a watcher from other effects.
 */
import type { RenderEffect, TriggerEvent } from "../vue/types.ts";
import { recording } from "./unrecorded.ts";
import { safely } from "./wrap.ts";

/** What is told of one watcher. */
export interface WatcherListener {
  /** Something that it reads is being written. Only the first such write before a run is told. */
  triggered(event: TriggerEvent): void;
  /** Its getter or its effect is about to run. What this returns is given the result. */
  running(): (value: unknown) => void;
}

/** What is known of a watcher when it is first met. */
export interface WatcherFacts {
  /** It has run before, so that its making was missed. */
  old: boolean;
  /** Its source is a list, of which Vue makes a new array at each run. */
  list(): boolean;
  /** The function of Vue's that calls its callback. */
  frame: RegExp;
}

const WATCHER = Symbol("vuesonde");

interface Effect extends RenderEffect {
  run(): unknown;
  scheduler?: unknown;
  /** Only 3.6 has them. */
  cb?: unknown;
  isMultiSource?: boolean;
  [WATCHER]?: { listener: WatcherListener; onTrigger: RenderEffect["onTrigger"] } | null;
}

const FRAMES = { job: /^job\d*$/, method: /WatcherEffect\.run/ };
const wrapped = new WeakSet<object>();
let listenTo: (facts: WatcherFacts) => WatcherListener;

/** Sets what is asked for each watcher's listener. */
export function observeWatchers(to: typeof listenTo): void {
  listenTo = to;
}

/** What is told of an effect, if it is a watcher's. */
export function listenerOf(effect: object): WatcherListener | undefined {
  return (effect as Effect)[WATCHER]?.listener;
}

/** Reaches the effects of the Vue that made this one. Returns whether it is an effect. */
export function wrapEffects(specimen: object): boolean {
  if (!("run" in specimen && "stop" in specimen && "deps" in specimen)) return false;
  let base = Object.getPrototypeOf(specimen);
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  if (wrapped.has(base)) return true;
  wrapped.add(base);
  const { run } = base as Effect;
  base.run = function (this: Effect) {
    if (this[WATCHER] === null || this.computed || !recording.on) return run.call(this);
    const watcher = this[WATCHER] ??= safely(() => adopt(this)) ?? null;
    const ran = watcher && safely(watcher.listener.running);
    let value;
    try {
      return value = run.call(this);
    } finally {
      if (watcher) this.onTrigger = watcher.onTrigger;
      ran?.(value);
    }
  };
  return true;
}

function adopt(effect: Effect): Effect[typeof WATCHER] {
  const isClass = "cb" in effect;
  const renders = (effect.fn as () => void).name.startsWith("componentUpdateFn");
  if (!isClass && (renders || !effect.scheduler || !Object.hasOwn(effect, "onTrack"))) return;
  const { onTrigger: theirs, deps } = effect;
  const listener = listenTo({
    old: Array.isArray(deps) ? deps.length > 0 : deps !== undefined,
    list: () => effect.isMultiSource ?? /source\d*\.map|baseGetter/.test(String(effect.fn)),
    frame: isClass ? FRAMES.method : FRAMES.job,
  });
  return {
    listener,
    onTrigger(event) {
      theirs?.call(this, event);
      if (!recording.on) return;
      // Vue builds an event for every write as long as anyone listens.
      effect.onTrigger = theirs;
      safely(() => listener.triggered(event));
    },
  };
}
