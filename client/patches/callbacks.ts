/** Tells of timers and of listeners that can outlive a component, and of each time that they run. */
import { tagOf } from "../values/shape.ts";
import { isObject } from "../vue/reactivity.ts";
import { builtIn, option } from "./arguments.ts";
import { type Callable, safely, wrap } from "./wrap.ts";

/** What is told of one timer or listener. */
export interface CallbackListener {
  /** It is about to run. A timer has its task to itself, and a listener comes with `isOver`. */
  running(isOver?: () => boolean): void;
  /** It has been cleared or removed, or will run once at most. */
  ended(): void;
}

/** `detail` is a timer's delay, or a listener's event and target. */
export type OnCallback = (
  what: "setTimeout" | "setInterval" | "requestAnimationFrame" | "addEventListener",
  detail: number | string,
  callback: object,
) => CallbackListener;

/** Starts listening to timers. */
export function observeTimers(onCallback: OnCallback): void {
  const pending = new Map<unknown, CallbackListener>();
  const end = (id: unknown) => {
    pending.get(id)?.ended();
    pending.delete(id);
  };
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"] as const) {
    wrap(globalThis, name, "timers", (set, self, args) => {
      const [callback, delay] = args as [Callable, unknown];
      // Another frame's function reports its errors there, and is not run once that frame is gone.
      const listener = safely(() =>
        callback instanceof Function &&
        onCallback(name, typeof delay === "number" ? delay : 0, callback)
      );
      if (!listener) return Reflect.apply(set, self, args);
      const id: unknown = Reflect.apply(set, self, args.with(0, timer));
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
      end(typeof args[0] === "string" ? Number(args[0]) : args[0]);
      return Reflect.apply(clear, self, args);
    });
  }
}

/** One listener of the app's on one target. */
interface Followed {
  type: string;
  callback: object;
  capture: boolean;
  listener?: CallbackListener;
  /** Adds our second listener, once the app's is in place. */
  close(): void;
  end(): void;
}

/** A list may add a listener to the window for each row, and each that we follow costs two more. */
const MAX_OF_A_TYPE = 50;

const { addEventListener: add, removeEventListener: remove } = EventTarget.prototype;

/**
 * Starts listening to listeners. An element's go away with it, and are left alone.
 *
 * The browser always gets the app's own listener, so it alone decides what is a repeat, and what a
 * removal removes. We see one run through two of ours, which stand just before and after it.
 * @param inComponent Whether a component's code is running. Only then are other targets followed.
 */
export function observeListeners(onCallback: OnCallback, inComponent: () => boolean): void {
  const all = new WeakMap<object, Set<Followed>>();

  function follow(target: EventTarget, [type, callback, options]: unknown[]): Followed | undefined {
    if (typeof callback !== "function" && !isObject(callback)) return;
    const name = lastingName(target) ?? (inComponent() && !isShortLived(target) && tagOf(target));
    if (!name || typeof type !== "string") return;
    const [capture, once] = [isCapturing(options), Boolean(option(options, "once"))];
    const signal = option(options, "signal") as AbortSignal | undefined;
    if (signal !== undefined && builtIn(AbortSignal, "aborted", signal)) return;

    const siblings = all.get(target) ?? new Set();
    const alike = [...siblings].filter((each) => each.type === type);
    const known = alike.find((each) => each.callback === callback && each.capture === capture);
    if (!known && alike.length >= MAX_OF_A_TYPE) return;
    const followed = known ??
      surround(target, { type, callback, capture }, { once, signal }, siblings);
    all.set(target, siblings);
    // A listener that is added again belongs to whoever added it last.
    followed.listener?.ended();
    followed.listener = onCallback("addEventListener", `${type} on ${name}`, callback);
    if (once) followed.listener.ended();
    return known ? undefined : followed;
  }

  wrap(EventTarget.prototype, "addEventListener", "listeners", (add, target, args) => {
    const followed = safely(() => follow(target ?? globalThis, args));
    try {
      return Reflect.apply(add, target, args);
    } finally {
      if (followed) safely(followed.close);
    }
  });
  wrap(EventTarget.prototype, "removeEventListener", "listeners", (remove, target, args) => {
    const [type, callback, options] = args;
    for (const each of all.get(target ?? globalThis) ?? []) {
      if (each.callback !== callback) continue;
      // One that may have been removed must not be called left behind.
      const stays = (typeof type === "string" && type !== each.type) ||
        safely(() => isCapturing(options) !== each.capture);
      if (!stays) safely(each.end);
    }
    return Reflect.apply(remove, target, args);
  });
}

/** Adds our first listener, ahead of one that the app is adding. It is in `siblings` until it ends. */
function surround(
  target: EventTarget,
  { type, callback, capture }: Pick<Followed, "type" | "callback" | "capture">,
  { once, signal }: AddEventListenerOptions,
  siblings: Set<Followed>,
): Followed {
  const options = { capture, passive: true };
  let current: Event | undefined;
  // After `stopImmediatePropagation` the second listener is not called, but the event moves on.
  const isOver = () => !current?.currentTarget;
  const before = (event: Event) => {
    current = event;
    safely(() => followed.listener?.running(() => current !== event || isOver()));
    if (once) followed.end();
  };
  const after = () => {
    current = undefined;
    if (!siblings.has(followed)) remove.call(target, type, after, options);
  };
  const followed: Followed = {
    type,
    callback,
    capture,
    close: () => add.call(target, type, after, options),
    end() {
      siblings.delete(followed);
      followed.listener?.ended();
      if (signal) remove.call(signal, "abort", followed.end);
      remove.call(target, type, before, options);
      if (isOver()) after();
    },
  };
  add.call(target, type, before, options);
  if (signal) add.call(signal, "abort", followed.end);
  siblings.add(followed);
  return followed;
}

function isCapturing(options: unknown): boolean {
  return Boolean(isObject(options) ? option(options, "capture") : options);
}

function lastingName(target: unknown): string | undefined {
  if (target === globalThis) return "window";
  if (target === document) return "document";
  if (target === document.body) return "body";
}

function isShortLived(target: EventTarget): boolean {
  return target instanceof Node || /^(XMLHttpRequest|AbortSignal)/.test(tagOf(target));
}
