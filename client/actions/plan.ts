/** Turns JSON from the agent into writes. Every check is made here, before anything is written. */
import { formatPath, type Key } from "../../protocol/paths.ts";
import { ABSENT, childOf, mapKey, missingKey } from "../guard/path.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { isDate, isMap, isPlain, isSet, machineryName, tagOf } from "../values/shape.ts";
import { isKeptInClosure, isStore } from "../adapters/pinia.ts";
import { isObject, isReactive, toRaw, unref } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { CONTENTS, type Slot, slotAt } from "./slot.ts";

/** A write that is about to be made. */
export interface Planned {
  keys: Key[];
  slot: Slot;
  value: unknown;
}

/** Refuses the keys that lead to a prototype. */
export function checkKey(key: Key): void {
  if (!/^(__proto__|constructor|prototype)$/.test(String(key))) return;
  throw new Error(`The key "${key}" is refused: it could reach a prototype. Leave it out.`);
}

/** Parses the JSON text of an argument, refusing what must never be written. */
export function parseValue(text: string, argument: string): unknown {
  try {
    return JSON.parse(text, (key, value) => {
      checkKey(key);
      if (typeof value !== "string" || !value.includes(MASK)) return value;
      throw new Error(`${argument} holds the placeholder of a masked secret. Leave that key out.`);
    });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(`${argument} is not JSON text. A string needs its quotes: "\\"text\\"".`);
  }
}

/**
 * Plans setting one key of a container.
 * @param add Whether a record may be given a key that it lacks.
 */
export function planSet(parent: object, keys: Key[], json: unknown, add?: boolean): Planned {
  const child = childOf(parent, keys.at(-1)!);
  if (child === ABSENT) checkNewKey(parent, keys, add);
  if (isStore(parent) && isKeptInClosure(parent, String(keys.at(-1)))) {
    return planRefill(child as object, keys, json);
  }
  if (Array.isArray(parent) && !/^\d+$/.test(String(keys.at(-1)))) {
    throw new Error(`${formatPath(keys.slice(0, -1))} is an array: set an index, or all of it.`);
  }
  return { keys, slot: slotAt(parent, keys), value: conform(unref(child), json, keys) };
}

/** Plans replacing the contents of a reactive object that must stay the same object. */
export function planRefill(holder: object, keys: Key[], json: unknown): Planned {
  const value = conform(holder, json, keys);
  if (isObject(value)) return { keys, slot: { holder, key: CONTENTS }, value };
  throw new Error(
    `${formatPath(keys)} is a reactive() object and cannot become null. Set its fields.`,
  );
}

/** Plans a deep merge. An array in the patch replaces; an object over an array merges by index. */
export function planMerge(target: object, keys: Key[], patch: Bag, add?: boolean): Planned[] {
  return Object.entries(patch).flatMap(([name, json]) => {
    const path = [...keys, Array.isArray(target) && /^\d+$/.test(name) ? Number(name) : name];
    const current = unref(childOf(target, name));
    const merges = isPlain(json) && isObject(current) &&
      /^(Object|Array|Map)$/.test(tagOf(current));
    if (!merges) return planSet(target, path, json, add);
    if (isReactive(current) || !isPlain(current)) return planMerge(current, path, json as Bag, add);
    // Only its replacement is noticed, as with a shallowRef.
    return {
      keys: path,
      slot: slotAt(target, path),
      value: mergedCopy(current, path, json as Bag, add),
    };
  });
}

function mergedCopy(target: Bag, keys: Key[], patch: Bag, add?: boolean): Bag {
  const copy = { ...target };
  for (const [name, json] of Object.entries(patch)) {
    const path = [...keys, name];
    if (!(name in target)) checkNewKey(target, path, add);
    copy[name] = isPlain(json) && isPlain(target[name])
      ? mergedCopy(target[name] as Bag, path, json as Bag, add)
      : conform(target[name], json, path);
  }
  return copy;
}

function checkNewKey(parent: object, keys: Key[], add?: boolean): void {
  const record = isPlain(toRaw(parent)) && !isStore(parent);
  if ((add && record) || takesNewKey(parent, keys.at(-1)!)) return;
  const { message } = missingKey(parent, keys);
  throw new Error(record ? `${message} If it is meant to be new, pass add=true.` : message);
}

/** In a record an unknown key is a slip. Collections, and objects used as such, take new ones. */
function takesNewKey(parent: object, key: Key): boolean {
  const raw = toRaw(parent);
  if (Array.isArray(raw)) return Number(key) === raw.length;
  if (isMap(raw)) return true;
  const names = Object.keys(raw);
  return isPlain(raw) &&
    (!names.length || [...names, String(key)].every((name) => /\d/.test(name)));
}

/** Gives JSON the type of the value that it replaces. Throws when it cannot have it. */
export function conform(reactive: unknown, json: unknown, keys: Key[], strict = true): unknown {
  const current = toRaw(unref(reactive));
  const keep = (wanted: string) => {
    if (!strict) return json;
    throw new Error(`${formatPath(keys)} is ${wanted}. To change its type, set it to null first.`);
  };
  const inner = (old: unknown, value: unknown, key: Key) =>
    conform(old, value, [...keys, key], false);
  if (json === null) return null;
  if (typeof current === "bigint") {
    return /^-?\d+$/.test(String(json)) ? BigInt(String(json)) : keep("a bigint: pass an integer");
  }
  if (typeof current === "function") return keep("a function, which JSON cannot give");
  if (!isObject(current)) return json;
  if (isDate(current)) {
    const date = new Date(typeof json === "string" || typeof json === "number" ? json : NaN);
    return Number.isNaN(+date) ? keep('a Date: pass one like "2030-01-31T12:00:00Z"') : date;
  }
  if (isSet(current)) return Array.isArray(json) ? new Set(json) : keep("a Set: pass an array");
  if (isMap(current)) {
    const pairs = isPlain(json) ? Object.entries(json as Bag) : json;
    if (!Array.isArray(pairs) || !pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) {
      return keep("a Map: pass an object, or an array of [key, value] pairs");
    }
    return new Map(pairs.map(([name, value]) => {
      const key = mapKey(current, name);
      return [key, inner(current.get(key), value, name)];
    }));
  }
  if (Array.isArray(current)) {
    if (!Array.isArray(json)) return keep("an array: pass an array");
    return json.map((item, i) => inner(current[i] ?? current[0], item, i));
  }
  if (!isPlain(current) || machineryName(current)) {
    return keep("an instance of a class: set its fields");
  }
  if (!isPlain(json)) return keep("an object: pass an object");
  return Object.fromEntries(
    Object.entries(json as Bag).map(([key, value]) => [key, inner(current[key], value, key)]),
  );
}
