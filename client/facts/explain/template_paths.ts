/** Reads names and paths as a template does, so that Vue tracks them, but calls no function. */
import type { ValuePath } from "../../../protocol/mod.ts";
import { peekMember, readRef } from "../../guard/peek.ts";
import { isMap, machineryName } from "../../values/shape.ts";
import { readName } from "../../adapters/component.ts";
import { isObject, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Bag } from "../../vue/types.ts";
import { findInstance } from "../../source/components.ts";

/** What a value holds under a key. Nothing is looked for in a missing holder, a text or machinery. */
export function stepInto(holder: unknown, key: unknown): unknown {
  if (isRef(holder)) return key === "value" ? readRef(holder) : undefined;
  // One character at a time, a masked text could be spelled out.
  if (typeof holder === "string") return key === "length" ? holder.length : undefined;
  if (!isObject(holder) || machineryName(toRaw(holder))) return undefined;
  return isMap(holder) && key !== "size" ? holder.get(key) : peekMember(holder, key as string);
}

/** Reads a path. */
export function readValuePath({ uid, steps: [name, ...steps] }: ValuePath): unknown {
  return steps.reduce((value: unknown, step) => {
    if (typeof step !== "object") return stepInto(value, step);
    if (!("row" in step)) return stepInto(value, readValuePath(step));
    const [key, item] = rowOf(value, step.row);
    return step.key ? key : item;
  }, readName(findInstance(uid), String(name)));
}

/** The key and the item that `v-for` gives in one row. */
function rowOf(source: unknown, row: number): [unknown, unknown] {
  if (typeof source === "number") return [row, row + 1];
  if (Array.isArray(source)) return [row, source[row]];
  if (isObject(source) && Symbol.iterator in source) {
    return [row, [...source as unknown as Iterable<unknown>][row]];
  }
  const key = Object.keys(toRaw(source as Bag) ?? {})[row];
  return [key, stepInto(source, key)];
}
