import type { App, Instance } from "../vue/types.ts";
import { recording } from "./unrecorded.ts";

type OfComponent = [app: App, uid: number, parent: number | undefined, instance: Instance];

/** The events of Vue's devtools hook that we follow. A production build emits none. */
export interface HookEvents {
  "app:init": [app: App];
  "component:added": OfComponent;
  "component:updated": OfComponent;
  "component:removed": OfComponent;
  "component:emit": [app: App, instance: Instance, event: string, args: unknown[]];
  "perf:start": [app: App, uid: number, instance: Instance, phase: string, time: number];
  "perf:end": [app: App, uid: number, instance: Instance, phase: string, time: number];
}

type Emit = (this: unknown, event: string, ...args: unknown[]) => unknown;

type Listener = (...args: unknown[]) => void;

interface Globals {
  __VUE_DEVTOOLS_GLOBAL_HOOK__?: { emit?: Emit };
  __VUE_DEVTOOLS_HOOK_REPLAY__?: ((hook: object) => void)[] | null;
  __VUE_INSTANCE_SETTERS__?: ((instance: Instance | null) => void)[];
}

const globals = globalThis as Globals;
const listeners = new Map<string, Listener[]>();

/** Follows one event. Listeners run inside Vue's own work, so they must be cheap. */
export function onHook<E extends keyof HookEvents>(
  event: E,
  listener: (...args: HookEvents[E]) => void,
): void {
  listeners.set(event, [...listeners.get(event) ?? [], listener as Listener]);
}

/**
 * Tells of each instance whenever Vue makes it current: before its `setup`, and around each of its
 * hooks. It works in production builds too, from 3.3.
 * @param onNone Called when no instance is current any more.
 */
export function onCurrentInstance(
  listener: (instance: Instance) => void,
  onNone?: () => void,
): void {
  (globals.__VUE_INSTANCE_SETTERS__ ??= []).push((instance) => {
    try {
      if (!instance) onNone?.();
      else if (recording.on) listener(instance);
    } catch {
      // A fault of ours must never surface inside the app's setup.
    }
  });
  ownSetters++;
}

let ownSetters = 0;

/** How many copies of Vue 3.3 or later have loaded: each adds one setter to the list. */
export function announcedCopies(): number {
  return (globals.__VUE_INSTANCE_SETTERS__?.length ?? 0) - ownSetters;
}

/** Joins the devtools hook, or creates it, in a way that Vue DevTools survives in either order. */
export function installHook(): void {
  const existing = globals.__VUE_DEVTOOLS_GLOBAL_HOOK__;
  const hook = existing ??
    createHook(() => emit = emit === dispatch ? beside(broadcast, hook) : emit);
  let emit: Emit = existing?.emit ? beside(existing.emit, hook) : dispatch;
  // DevTools copies its members over a hook that it finds, so we have to outlast an assignment.
  Object.defineProperty(hook, "emit", {
    configurable: true,
    enumerable: true,
    get: () => emit,
    set: (newcomer: Emit) => void (emit = beside(newcomer, hook)),
  });
  if (existing) return;
  globals.__VUE_DEVTOOLS_GLOBAL_HOOK__ = hook;
  // A Vue that loaded first keeps its events for 3 seconds.
  for (const replay of globals.__VUE_DEVTOOLS_HOOK_REPLAY__ ?? []) replay(hook);
  // Under Nuxt, DevTools leaves a hook that it finds alone, and would be told nothing. It does offer
  // its own to whoever waits for one.
  if ("__NUXT__" in globalThis) {
    (globals.__VUE_DEVTOOLS_HOOK_REPLAY__ ??= []).push((theirs) => Object.assign(hook, theirs));
  }
}

/** The listeners that other tools have added to our hook. */
const subscribers = new Map<string, Listener[]>();

/** A hook for tools that subscribe to the one that they find, as DevTools 9 does. */
function createHook(onSubscriber: () => void): object {
  const off = (event: string, listener: Listener) => {
    subscribers.set(event, subscribers.get(event)?.filter((each) => each !== listener) ?? []);
  };
  const on = (event: string, listener: Listener) => {
    subscribers.set(event, [...subscribers.get(event) ?? [], listener]);
    onSubscriber();
    return () => off(event, listener);
  };
  const once = (event: string, listener: Listener) => {
    const stop = on(event, (...args) => (stop(), listener(...args)));
  };
  // Vue tells of an unmount only if the hook says that it had no events of it waiting.
  return { on, once, off, cleanupBuffer: () => false };
}

function broadcast(event: string, ...args: unknown[]): void {
  for (const listener of subscribers.get(event) ?? []) listener(...args);
}

/** The arguments of the event that is being passed on to another tool. */
let passing: unknown[] | undefined;

/** An `emit` that tells us, and then another tool. */
function beside(theirs: Emit, hook: object): Emit {
  return (event, ...args) => {
    if (!recording.on) return;
    const outer = passing;
    (dispatch as Emit)(event, ...args);
    passing = args;
    try {
      return theirs.call(hook, event, ...args);
    } finally {
      passing = outer;
    }
  };
}

/** It runs ten times for each component that mounts, so it gathers no arguments. */
function dispatch(event: string, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown): void {
  const all = listeners.get(event);
  if (!all || !recording.on || (passing && isPassing([a, b, c, d, e]))) return;
  try {
    for (let i = 0; i < all.length; i++) all[i](a, b, c, d, e);
  } catch {
    // A fault of ours must never surface inside the app's render.
  }
}

/** A newcomer that wraps `emit` hands the same event to an earlier `emit` of ours. */
function isPassing(args: unknown[]): boolean {
  return args.every((arg, index) => arg === passing![index]);
}
