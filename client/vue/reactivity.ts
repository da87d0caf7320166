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

/** The object of which a ref is one key, as `toRef` makes it. */
export function aliasedBy(ref: Ref): object | undefined {
  return ref._object;
}

/** Whether a ref was made by `customRef`, as `defineModel` makes one. */
export function isCustomRef(value: unknown): value is Ref {
  return isRef(value) && "_get" in value && "_set" in value;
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

/** Unwraps a ref as the app would, which may run its getter. A question uses `peek`. */
export function unref(value: unknown): unknown {
  return isRef(value) ? value.value : value;
}

/** What a ref last stored. Unlike `peek`, it runs nothing, so it is safe inside the app's own work. */
export function storedValue(ref: Ref): unknown {
  if (!ref._object) return ref._value;
  return Object.getOwnPropertyDescriptor(toRaw(ref._object), ref._key!)?.value;
}

/** The function that a computed's author wrote. */
export function getterOf(computed: Computed): Getter {
  return (computed.fn ?? computed.getter ?? computed.effect.fn)!;
}

/** Makes every read with which some version of Vue begins to watch a reactive object. */
export function readAll(object: Bag): unknown {
  return [object.__v_skip, object.length, { ...object }, Array.from(object as never)];
}
