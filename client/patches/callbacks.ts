/** Hears of timers and of listeners that can outlive a component, and of each time that they run. */
import { tagOf } from "../values/shape.ts";
import { type Callable, safely, wrap } from "./wrap.ts";

/** What hears of one timer or listener. */
export interface CallbackListener {
  /** It is about to run. What this returns is called after it. */
  running(event?: Event): (() => void) | void;
  /** It has been cleared or removed, or will run once at most. */
  ended(): void;
}

/** `detail` is a timer's delay, or a listener's event and target. */
export type OnCallback = (
  what: "setTimeout" | "setInterval" | "requestAnimationFrame" | "addEventListener",
  detail: number | string,
  callback: Callable,
) => CallbackListener;

/** Starts listening to timers. */
export function hearTimers(onCallback: OnCallback): void {
  const pending = new Map<unknown, CallbackListener>();
  const end = (id: unknown) => {
    pending.get(id)?.ended();
    pending.delete(id);
  };
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"] as const) {
    wrap(globalThis, name, "timers", (set, self, args) => {
      const [callback, delay, ...rest] = args as [Callable, unknown];
      const listener = typeof callback === "function" &&
        safely(() => onCallback(name, typeof delay === "number" ? delay : 0, callback));
      if (!listener) return Reflect.apply(set, self, args);
      const id: unknown = set.call(self, timer, delay, ...rest);
      // Frames have ids of their own, and come too soon to be worth following.
      if (name !== "requestAnimationFrame") pending.set(id, listener);
      return id;

      function timer(this: unknown, ...given: unknown[]) {
        safely(() => (listener as CallbackListener).running());
        if (name === "setTimeout") end(id);
        return Reflect.apply(callback, this, given);
      }
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(globalThis, name, "timers", (clear, self, args) => {
      end(args[0]);
      return Reflect.apply(clear, self, args);
    });
  }
}

/** One function on one target. One wrapper serves all its events, so the browser still sees repeats. */
interface Listening {
  wrapper: Callable;
  byType: Map<unknown, CallbackListener>;
}

/**
 * Starts listening to listeners. An element's go away with it, and are left alone.
 * @param inComponent Whether a component's code is running. Only then are other targets followed.
 */
export function hearListeners(onCallback: OnCallback, inComponent: () => boolean): void {
  const all = new WeakMap<object, WeakMap<object, Listening>>();

  function follow(target: EventTarget, [type, callback, options]: unknown[]): Callable | undefined {
    if (typeof callback !== "function" || typeof type !== "string") return;
    const lasting = target === globalThis || target === document || target === document.body;
    let listening = all.get(callback)?.get(target);
    if (!listening && !lasting && (!inComponent() || isShortLived(target))) return;
    if (!listening) {
      listening = listen(callback as Callable);
      all.set(callback, (all.get(callback) ?? new WeakMap()).set(target, listening));
    }
    const { byType, wrapper } = listening;
    const name = target === globalThis ? "window" : lasting ? (target as Node).nodeName : "";
    const on = name.replace("#", "").toLowerCase() || tagOf(target);
    byType.get(type)?.ended();
    const listener = onCallback("addEventListener", `${type} on ${on}`, wrapper);
    byType.set(type, listener);
    const given = (key: string) => Object.getOwnPropertyDescriptor(options ?? {}, key)?.value;
    if (given("once")) listener.ended();
    if (given("signal")) add.call(given("signal"), "abort", listener.ended, { once: true });
    return wrapper;
  }

  const { addEventListener: add } = EventTarget.prototype;
  wrap(EventTarget.prototype, "addEventListener", "listeners", (add, target, args) => {
    const wrapper = safely(() => follow(target ?? globalThis, args));
    return Reflect.apply(add, target, wrapper ? args.with(1, wrapper) : args);
  });
  wrap(EventTarget.prototype, "removeEventListener", "listeners", (remove, target, args) => {
    const listening = all.get(args[1] as object)?.get(target ?? globalThis);
    if (!listening) return Reflect.apply(remove, target, args);
    Reflect.apply(remove, target, args.with(1, listening.wrapper));
    // With another `capture` than it was added with, it stays, and has to be heard running.
    listening.byType.get(args[0])?.ended();
    // It may also have been added while we were not following its target.
    Reflect.apply(remove, target, args);
  });
}

function isShortLived(target: EventTarget): boolean {
  return target instanceof Node || /^(XMLHttpRequest|AbortSignal)/.test(tagOf(target));
}

function listen(callback: Callable): Listening {
  const byType = new Map<unknown, CallbackListener>();
  function listener(this: unknown, ...args: unknown[]) {
    const event = args[0] as Event;
    const after = safely(() => byType.get(event.type)?.running(event));
    try {
      return Reflect.apply(callback, this, args);
    } finally {
      after?.();
    }
  }
  return { wrapper: listener, byType };
}
