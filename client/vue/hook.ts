import type { App, Instance } from "./types.ts";

/** The events of Vue's devtools hook that we follow. A production build emits none. */
export interface HookEvents {
  "app:init": [app: App];
  "component:added": [app: App, uid: number, parent: number | undefined, instance: Instance];
  "component:updated": [app: App, uid: number, parent: number | undefined, instance: Instance];
  "component:emit": [app: App, instance: Instance, event: string, args: unknown[]];
  "perf:start": [app: App, uid: number, instance: Instance, phase: string, time: number];
  "perf:end": [app: App, uid: number, instance: Instance, phase: string, time: number];
}

type Emit = (this: unknown, event: string, ...args: unknown[]) => unknown;

interface Globals {
  __VUE_DEVTOOLS_GLOBAL_HOOK__?: { emit?: Emit };
  __VUE_DEVTOOLS_HOOK_REPLAY__?: ((hook: object) => void)[] | null;
  __VUE_INSTANCE_SETTERS__?: ((instance: Instance | null) => void)[];
}

const globals = globalThis as Globals;
const listeners = new Map<string, ((...args: never) => void)[]>();

/** Follows one event. Listeners run inside Vue's own work, so they must be cheap. */
export function onHook<E extends keyof HookEvents>(
  event: E,
  listener: (...args: HookEvents[E]) => void,
): void {
  listeners.set(event, [...listeners.get(event) ?? [], listener]);
}

/**
 * Hears of each instance whenever Vue makes it current: before its `setup`, and around each of its
 * hooks. It works in production builds too, from 3.3.
 */
export function onCurrentInstance(listener: (instance: Instance) => void): void {
  (globals.__VUE_INSTANCE_SETTERS__ ??= []).push((instance) => instance && listener(instance));
  ownSetters++;
}

let ownSetters = 0;

/** How many copies of Vue 3.3 or later have loaded: each adds one setter to the list. */
export function announcedCopies(): number {
  return (globals.__VUE_INSTANCE_SETTERS__?.length ?? 0) - ownSetters;
}

/** Joins the devtools hook, or creates it, in a way that Vue DevTools survives in either order. */
export function installHook(): void {
  const ignore = () => {};
  const existing = globals.__VUE_DEVTOOLS_GLOBAL_HOOK__;
  const hook = existing ?? { on: ignore, once: ignore, off: ignore } as { emit?: Emit };
  let emit = existing?.emit;
  let hearing: unknown[] | undefined;
  const listening = (theirs?: Emit): Emit => (event, ...args) => {
    const outer = hearing;
    // A newcomer that wraps `emit` passes the same event to an earlier wrapper of ours.
    if (!outer || outer.some((arg, index) => arg !== args[index])) dispatch(event, args);
    if (!theirs) return;
    hearing = args;
    try {
      return theirs.call(hook, event, ...args);
    } finally {
      hearing = outer;
    }
  };
  emit = listening(emit);
  // DevTools copies its members over a hook that it finds, so we have to outlast an assignment.
  Object.defineProperty(hook, "emit", {
    configurable: true,
    enumerable: true,
    get: () => emit,
    set: (newcomer: Emit) => void (emit = listening(newcomer)),
  });
  if (existing) return;
  globals.__VUE_DEVTOOLS_GLOBAL_HOOK__ = hook;
  // A Vue that loaded first keeps its events for 3 seconds.
  for (const replay of globals.__VUE_DEVTOOLS_HOOK_REPLAY__ ?? []) replay(hook);
  // Under Nuxt, DevTools leaves a hook that it finds alone, and would hear nothing. It does offer
  // its own to whoever waits for one.
  if ("__NUXT__" in globalThis) {
    (globals.__VUE_DEVTOOLS_HOOK_REPLAY__ ??= []).push((theirs) => Object.assign(hook, theirs));
  }
}

function dispatch(event: string, args: unknown[]): void {
  try {
    listeners.get(event)?.forEach((listener) => listener(...args as never));
  } catch {
    // A fault of ours must never surface inside the app's render.
  }
}
