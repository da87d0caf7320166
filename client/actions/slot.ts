import { permitted } from "../adapters/mod.ts";
import { asAgent } from "../record/writes.ts";
import { formatPath, type Key } from "../../protocol/paths.ts";
import { ABSENT, childOf, mapKey } from "../guard/path.ts";
import { isDate, isMap, isSet, isVast } from "../values/shape.ts";
import { isReactive, isReadonly, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag, Ref } from "../vue/types.ts";

/** Stands for the whole contents of a container, where a key would stand for one part. */
export const CONTENTS: unique symbol = Symbol("contents");

/** A place that holds a value: a ref's `value`, a key of an object or Map, or a whole container. */
export interface Slot {
  /** Reactive wherever the page should follow a write. */
  holder: object;
  key: unknown;
}

/** The raw value in a slot, or `ABSENT`. For `CONTENTS` it is a shallow copy. */
export function readSlot({ holder, key }: Slot): unknown {
  const raw = toRaw(holder);
  if (key === CONTENTS) return shallowCopy(raw);
  if (isRef(raw)) return toRaw(raw.value);
  if (isMap(raw)) return raw.has(key) ? toRaw(raw.get(key)) : ABSENT;
  return Object.hasOwn(raw, key as Key) ? toRaw((raw as Bag)[key as Key]) : ABSENT;
}

/** Puts a value in a slot; `ABSENT` removes the key. */
export function writeSlot(slot: Slot, value: unknown): void {
  permitted(() => asAgent(() => write(slot, value)));
}

function write({ holder, key }: Slot, value: unknown): void {
  if (key === CONTENTS) refill(holder, value);
  else if (isMap(holder)) value === ABSENT ? holder.delete(key) : holder.set(key, value);
  else if (value === ABSENT) delete (holder as Bag)[key as Key];
  else (holder as Bag)[key as Key] = value;
}

/** Whether two readings of a slot are the same. */
export function sameReading({ key }: Slot, a: unknown, b: unknown): boolean {
  if (key !== CONTENTS) return Object.is(a, b);
  const [left, right] = [a, b].map(partsOf);
  return left.length === right.length &&
    left.every((part, i) => Object.is(toRaw(part), toRaw(right[i])));
}

/** The slot for a key of a container, or the ref that is stored there. Throws if it cannot be set. */
export function slotAt(parent: object, keys: readonly Key[]): Slot {
  const key = keys.at(-1)!;
  const child = childOf(parent, key);
  if (isRef(child)) return refSlot(child, keys);
  const [at, above] = [formatPath(keys), formatPath(keys.slice(0, -1))];
  if (isReadonly(parent)) {
    throw new Error(`${above} is read-only here. Change it where it is made.`);
  }
  if (isSet(parent) || !isReactive(parent)) {
    throw new Error(
      `The page would not notice a write to ${at}: ${above} is a Set, or is not deeply ` +
        `reactive. Set ${above} as a whole.`,
    );
  }
  return { holder: parent, key: isMap(parent) ? mapKey(parent, key) : String(key) };
}

/** The slot of a ref. */
export function refSlot(ref: Ref, keys: readonly Key[]): Slot {
  if (!isReadonly(ref)) return { holder: ref, key: "value" };
  throw new Error(`${formatPath(keys)} is read-only. Change the state that it is made from.`);
}

/** A copy of a container that shares its members. */
export function shallowCopy(raw: object): object {
  if (isVast(raw)) throw new Error("The array is too long to remember. Set one of its items.");
  if (Array.isArray(raw)) return raw.slice();
  if (isMap(raw)) return new Map(raw);
  if (isSet(raw)) return new Set(raw);
  if (isDate(raw)) return new Date(+raw);
  const copy: Bag = Object.create(null);
  for (const key of Object.keys(raw)) {
    const own = Object.getOwnPropertyDescriptor(raw, key)!;
    if ("value" in own) copy[key] = own.value;
  }
  return copy;
}

function partsOf(container: unknown): unknown[] {
  if (Array.isArray(container) || isSet(container)) return [...container];
  if (isDate(container)) return [+container];
  return (isMap(container) ? [...container] : Object.entries(container as Bag)).flat();
}

/** Replaces contents in place, since the app's closures keep the container itself. */
function refill(holder: object, contents: unknown): void {
  if (Array.isArray(holder)) {
    const items = contents as unknown[];
    items.forEach((item, i) => holder[i] = item);
    holder.length = items.length;
  } else if (isDate(holder)) holder.setTime(+(contents as Date));
  else if (isSet(holder)) {
    holder.clear();
    (contents as Set<unknown>).forEach((item) => holder.add(item));
  } else if (isMap(holder)) {
    holder.clear();
    (contents as Map<unknown, unknown>).forEach((value, key) => holder.set(key, value));
  } else {
    for (const key of Object.keys(shallowCopy(toRaw(holder)))) {
      if (!Object.hasOwn(contents as Bag, key)) delete (holder as Bag)[key];
    }
    Object.assign(holder, contents);
  }
}
