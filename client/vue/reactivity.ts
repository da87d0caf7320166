import type { Bag, Computed, Getter, Ref } from "./types.ts";

/** Whether a value has properties. */
export function isObject(value: unknown): value is Bag {
  return typeof value === "object" && value !== null;
}

/** Reads one of Vue's marks. A revoked proxy or a cross-origin window throws at any read. */
function mark(value: unknown, name: string): unknown {
  try {
    return isObject(value) ? value[name] : undefined;
  } catch {
    return undefined;
  }
}

/** The object behind a reactive or read-only proxy. */
export function toRaw<T>(value: T): T {
  // A catch-all proxy answers every mark, so the unwrapping is bounded.
  for (let layers = 0; layers < 4; layers++) {
    const raw = mark(value, "__v_raw");
    if (!isObject(raw)) break;
    value = raw as T;
  }
  return value;
}

export function isRef(value: unknown): value is Ref {
  return mark(value, "__v_isRef") === true;
}

export function isComputed(value: unknown): value is Computed {
  return isRef(value) && "effect" in value;
}

export function isReactive(value: unknown): boolean {
  return mark(value, "__v_isReactive") === true;
}

export function isReadonly(value: unknown): boolean {
  return mark(value, "__v_isReadonly") === true;
}

export function isShallow(value: unknown): boolean {
  return mark(value, "__v_isShallow") === true;
}

/** Whether the app has asked Vue never to make this object reactive. */
export function isMarkedRaw(value: unknown): boolean {
  return mark(value, "__v_skip") === true;
}

/** What a ref last stored. Unlike `peek`, it runs nothing, so it is safe inside the app's own work. */
export function storedValue(ref: Ref): unknown {
  return ref._object ? toRaw(ref._object)[ref._key!] : ref._value;
}

/** The function that a computed's author wrote. */
export function getterOf(computed: Computed): Getter {
  return (computed.fn ?? computed.getter ?? computed.effect.fn)!;
}

/**
 * Unwraps a ref without changing what the app will see.
 *
 * Vue marks a computed clean even when its getter throws, so a plain read would use up an error
 * that the app was about to get. A computed whose cache cannot be trusted is therefore evaluated
 * on the side, and so is every computed that it reads.
 */
export function peek(value: unknown): unknown {
  if (!isRef(value)) return value;
  const ref = toRaw(value);
  if (!isComputed(ref)) return "_rawValue" in ref ? value.value : aside(() => value.value);
  if (hasFreshCache(ref)) return ref._value;
  learn(ref);
  return aside(() => evaluate(ref));
}

/** Runs `read` so that no computed that it reaches is cached, cleaned or subscribed. */
export function aside<T>(read: () => T): T {
  if (evaluated) return read();
  evaluated = new Map();
  try {
    accessors.forEach(divert);
    return read();
  } finally {
    for (const [prototype, own] of accessors) Object.defineProperty(prototype, "value", own);
    evaluated = undefined;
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

type Interceptor = (computed: Computed, evaluate: (computed: Computed) => unknown) => unknown;
let interceptor: Interceptor | undefined;

/** The computed prototype of each Vue copy met so far, with Vue's own `value` accessor. */
const accessors = new Map<object, PropertyDescriptor>();
/** Results within one `aside`. Without them a diamond-shaped graph costs exponential time. */
let evaluated: Map<Computed, unknown> | undefined;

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
      return interceptor ? interceptor(toRaw(this), evaluate) : evaluate(toRaw(this));
    },
  });
}

function evaluate(computed: Computed): unknown {
  if (hasFreshCache(computed)) return computed._value;
  const results = evaluated!;
  if (!results.has(computed)) {
    // A computed that reads itself gets its last value, as it does from Vue.
    results.set(computed, computed._value);
    try {
      results.set(computed, getterOf(computed)(computed._value));
    } catch (error) {
      results.delete(computed);
      throw error;
    }
  }
  return results.get(computed);
}

const TRACKING = 4, DIRTY = 16, PENDING = 32;

function hasFreshCache({ _value, flags, globalVersion, effect, _dirty }: Computed): boolean {
  // This is also what a getter that threw leaves behind.
  if (_value === undefined) return false;
  if (flags === undefined) return !(effect._dirtyLevel ?? _dirty);
  // In 3.5 nothing tells an unobserved computed that it is stale.
  if (globalVersion !== undefined) return (flags & (TRACKING | DIRTY)) === TRACKING;
  return !(flags & (DIRTY | PENDING));
}
