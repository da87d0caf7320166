/** Reads names and paths as a template does, so that Vue tracks them, but calls no function. */
import type { ValuePath } from "../../protocol/mod.ts";
import { findInstance } from "./components.ts";
import { isMap, machineryName } from "../values/shape.ts";
import { readName } from "../vue/bindings.ts";
import { isObject, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";

/** What a value holds under a key. A missing holder gives `undefined`, as `?.` does. */
export function stepInto(holder: unknown, key: unknown): unknown {
  if (isRef(holder)) return key === "value" ? holder.value : undefined;
  if (isObject(holder) && machineryName(toRaw(holder))) return OPAQUE;
  if (holder === OPAQUE) return holder;
  // One character at a time, a masked text could be spelled out.
  if (typeof holder === "string" && key !== "length") return OPAQUE;
  if (isMap(holder) && key !== "size") return holder.get(key);
  return (holder as Bag | undefined)?.[key as string];
}

/** Stands for what lies inside a text, an element or a component, where we do not look. */
const OPAQUE = Symbol("not read");

/** Reads a path, and notes the keys that it took. It stops short of a method or a character. */
export function readValuePath({ uid, steps }: ValuePath, keys: unknown[] = []): unknown {
  let value = readName(findInstance(uid), String(keys[0] = steps[0]));
  for (const step of steps.slice(1)) {
    if (typeof step === "object" && "row" in step) {
      const [key, item] = rowOf(value, step.row);
      keys.push(key);
      value = step.key ? key : item;
      continue;
    }
    const key = typeof step === "object" ? readValuePath(step) : step;
    if (typeof value === "string" && key !== "length") break;
    if (isMethod(Object(toRaw(value)), key as string)) break;
    keys.push(key);
    value = stepInto(value, key);
  }
  return value;
}

/** By descriptor, since a getter such as a Map's `size` throws when it is read off its prototype. */
function isMethod(holder: object, key: string): boolean {
  const prototype = Object.getPrototypeOf(holder);
  if (!prototype) return false;
  const descriptor = Object.getOwnPropertyDescriptor(prototype, key);
  return descriptor ? typeof descriptor.value === "function" : isMethod(prototype, key);
}

/** The key and the item that `v-for` gives in one row. */
function rowOf(source: unknown, row: number): [unknown, unknown] {
  if (typeof source === "number") return [row, row + 1];
  if (Array.isArray(source)) return [row, source[row]];
  if (isObject(source) && Symbol.iterator in source) {
    return [row, [...source as unknown as Iterable<unknown>][row]];
  }
  const key = Object.keys(toRaw(source) ?? {})[row];
  return [key, stepInto(source, key)];
}
