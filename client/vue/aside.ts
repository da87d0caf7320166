/**
 * Runs the app's getters on the side, so that asking changes nothing that the app will see.
 *
 * Vue marks a computed clean even when its getter throws, so a plain read would use up an error
 * that the app was about to get. A computed whose cache cannot be trusted is therefore evaluated
 * apart from its cache, and so is every computed that it reads.
 */
import { type SideEffect, withoutSideEffects } from "../patches/side_effects.ts";
import { getterOf, isComputed, isRef, toRaw } from "./reactivity.ts";
import type { Computed } from "./types.ts";

/** Answers for a computed that is read. */
export type Interceptor = (computed: Computed, evaluate: typeof valueOf) => unknown;

/** Thrown in place of the first run of a computed, where only what the app has run may run. */
export class NeverRun extends Error {
  override message = "the app has not read it yet, so it was not run";
}

const MAX_SIDE_EFFECTS = 20;

/** The computed prototype of each Vue copy met so far, with Vue's own `value` accessor. */
const accessors = new Map<object, PropertyDescriptor>();
/** Results within one `aside`. Without them a diamond-shaped graph costs exponential time. */
let evaluated: Map<Computed, unknown> | undefined;
/** The getters that have had their first run within this `aside`. */
const begun = new Set<string>();
let interceptor: Interceptor | undefined;
let heard: SideEffect[] | undefined;
let firstRuns = true;

/** Unwraps a ref, on the side. */
export function peek(value: unknown): unknown {
  if (!isRef(value)) return value;
  const ref = toRaw(value);
  if (!isComputed(ref)) return "_rawValue" in ref ? value.value : aside(() => value.value);
  if (hasFreshCache(ref)) return ref._value;
  learn(ref);
  return aside(() => valueOf(ref));
}

/** Runs `read` with no side effect, and with no computed cached, cleaned or subscribed. */
export function aside<T>(read: () => T): T {
  if (evaluated) return read();
  evaluated = new Map();
  try {
    accessors.forEach(divert);
    return withoutSideEffects((effect) => {
      if (heard && heard.length < MAX_SIDE_EFFECTS) heard.push(effect);
    }, read);
  } finally {
    for (const [prototype, own] of accessors) Object.defineProperty(prototype, "value", own);
    evaluated = undefined;
    begun.clear();
  }
}

/** Like `aside`, but `handle` answers for each computed that is read, and may evaluate it. */
export function intercept<T>(handle: Interceptor, read: () => T): T {
  const outer = interceptor;
  interceptor = handle;
  try {
    return aside(read);
  } finally {
    interceptor = outer;
  }
}

/** Like `aside`, and adds to `effects` what `read` was kept from doing. */
export function collectSideEffects<T>(effects: SideEffect[], read: () => T): T {
  const outer = heard;
  heard = effects;
  try {
    return aside(read);
  } finally {
    heard = outer;
  }
}

/** Runs `read` so that a computed which the app has never read throws `NeverRun`. */
export function withoutFirstRuns<T>(read: () => T): T {
  const outer = firstRuns;
  firstRuns = false;
  try {
    return read();
  } finally {
    firstRuns = outer;
  }
}

/** Makes `aside` cover the computeds of this one's copy of Vue. */
export function learn(computed: Computed): void {
  const prototype = Object.getPrototypeOf(computed);
  const own = Object.getOwnPropertyDescriptor(prototype, "value");
  if (!own || accessors.has(prototype)) return;
  accessors.set(prototype, own);
  if (evaluated) divert(own, prototype);
}

function divert(own: PropertyDescriptor, prototype: object): void {
  Object.defineProperty(prototype, "value", {
    ...own,
    get(this: Computed) {
      return interceptor ? interceptor(toRaw(this), valueOf) : valueOf(toRaw(this));
    },
  });
}

/** Calls a computed's getter, whatever its cache holds. */
export function callGetter(computed: Computed): unknown {
  const getter = getterOf(computed);
  if (!hasRun(computed)) {
    // A functional component makes its computeds anew at each render, so they are known by their code.
    if (!firstRuns && !begun.has(String(getter))) throw new NeverRun();
    begun.add(String(getter));
  }
  return getter(computed._value);
}

function valueOf(computed: Computed): unknown {
  if (hasFreshCache(computed)) return computed._value;
  const results = evaluated!;
  if (!results.has(computed)) {
    // A computed that reads itself gets its last value, as it does from Vue.
    results.set(computed, computed._value);
    try {
      results.set(computed, callGetter(computed));
    } catch (error) {
      results.delete(computed);
      throw error;
    }
  }
  return results.get(computed);
}

const TRACKING = 4, DIRTY = 16, PENDING = 32;

/** Whether the app has ever read a computed. */
export function hasRun(computed: Computed): boolean {
  const { _value, flags, effect } = computed;
  const hasDeps = Array.isArray(effect.deps) ? effect.deps.length > 0 : effect.deps !== undefined;
  const isDirty = flags === undefined ? effect._dirtyLevel ?? computed._dirty : flags & DIRTY;
  return _value !== undefined || hasDeps || !isDirty;
}

/** Whether Vue would answer from a computed's cache. */
export function hasFreshCache(computed: Computed): boolean {
  const { _value, flags, globalVersion, effect } = computed;
  // This is also what a getter that threw leaves behind.
  if (_value === undefined) return false;
  if (flags === undefined) return !(effect._dirtyLevel ?? computed._dirty);
  // In 3.5 nothing tells an unobserved computed that it is stale.
  if (globalVersion !== undefined) return (flags & (TRACKING | DIRTY)) === TRACKING;
  return !(flags & (DIRTY | PENDING));
}
