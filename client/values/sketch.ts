import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { isBeingTyped } from "./fields.ts";
import { isDate, isMap, isSet, machineryName, storedMember, tagOf } from "./shape.ts";

/** Stands in a sketch for what was not copied, and is shown as it is. */
export class Elided {
  constructor(readonly text: string) {}
}

/** Stands in a sketch for a value that was being typed into a secret field when it was copied. */
export class Password {
  constructor(readonly value: string | number) {}
}

/** The true size of each container that a sketch holds only the start of. */
export const sketchedSizes: WeakMap<object, number> = new WeakMap();

const WIDTH = 6;

/**
 * A small copy of a value as it is now, for a log. It refers to nothing of the app's, so it keeps
 * nothing alive, and it can still be masked by whoever shows it later. It runs none of the app's
 * code and subscribes to nothing, so it is safe in the middle of a write or a render.
 */
export function sketch(value: unknown, depth = 2): unknown {
  if (typeof value === "string" && value.length > 2000) {
    return new Elided(`<string, ${value.length} chars>`);
  }
  if ((typeof value === "string" || typeof value === "number") && isBeingTyped(value)) {
    return new Password(value);
  }
  if (!isObject(value) && typeof value !== "function") return value;
  try {
    if (typeof value === "function") return new Elided(`ƒ ${storedMember(value, "name") ?? ""}()`);
    return sketchObject(toRaw(value), depth);
  } catch {
    return new Elided("<unreadable>");
  }
}

function sketchObject(raw: object, depth: number): unknown {
  if (isRef(raw)) return sketch(depth < 0 ? new Elided("…") : storedValue(raw), depth - 1);
  if (raw instanceof Elided || raw instanceof Password) return raw;
  if (isDate(raw)) return new Date(Date.prototype.getTime.call(raw));
  if (tagOf(raw) === "String") return sketch(String(raw));
  const name = tagOf(raw) === "Error" ? String(raw) : machineryName(raw);
  // Cut far past what is ever shown, since half of a secret may not be known for one.
  if (name) return new Elided(name.slice(0, 2000));
  const width = depth > 0 ? WIDTH : 0;
  const inner = (member: unknown) => sketch(member, depth - 1);
  const sized = (copy: object, size: number) => {
    if (size > width) sketchedSizes.set(copy, size);
    return copy;
  };
  // The built-in methods are used, since a subclass's are the app's code.
  if (Array.isArray(raw)) {
    const items = { length: Math.min(raw.length, width) };
    return sized(Array.from(items, (_, index) => inner(storedMember(raw, index))), raw.length);
  }
  if (isSet(raw) || isMap(raw)) {
    const { prototype } = isMap(raw) ? Map : Set;
    const pairs = (prototype as Set<unknown>).entries.call(raw).take(width).toArray()
      .map((pair) => pair.map(inner) as [unknown, unknown]);
    const copy = isMap(raw) ? new Map(pairs) : new Set(pairs.map(([item]) => item));
    return sized(copy, Reflect.get(prototype, "size", raw));
  }
  if (!width || ArrayBuffer.isView(raw)) return new Elided("{…}");
  const keys = Object.keys(raw);
  const entries = keys.slice(0, width).map((key) => {
    const own = Object.getOwnPropertyDescriptor(raw, key)!;
    return [key, own.get ? new Elided("<getter>") : inner(own.value)];
  });
  return sized(Object.fromEntries(entries), keys.length);
}
