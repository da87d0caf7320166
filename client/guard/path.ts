import { formatPath, type Key } from "../../protocol/paths.ts";
import { ABSENT } from "../values/absent.ts";
import { suggest } from "../values/suggest.ts";
import { guarded } from "./guard.ts";
import { peek, peekMember } from "./peek.ts";
import { isObject, isRef, toRaw } from "../vue/reactivity.ts";
import { scrub } from "../../protocol/secrets/text.ts";
import { isMap, isSet, machineryName, storedMember, tagOf } from "../values/shape.ts";

export { ABSENT };

/** The key of a Map that a step means: JSON has only strings, and objects go by position. */
export function mapKey(map: Map<unknown, unknown>, key: Key): unknown {
  const raw = toRaw(map);
  if (raw.has(key)) return key;
  if (raw.has(String(key))) return String(key);
  const [first] = raw.keys();
  const nth = isObject(first) && typeof key === "number" && [...raw.keys()][key];
  // A name must be spelt out, or its value would not be known for a secret.
  if (isObject(nth)) return nth;
  return typeof first === "number" && String(Number(key)) === key ? Number(key) : key;
}

/**
 * What a value holds under a key, or `ABSENT`. A ref stays wrapped, and the child of a reactive
 * object is reactive.
 */
export function childOf(parent: unknown, key: Key): unknown {
  return guarded(() => readChild(parent, key));
}

function readChild(parent: unknown, key: Key): unknown {
  const raw = toRaw(parent);
  // Letter by letter, a string would get past the masking.
  if (tagOf(raw) === "String") return key === "length" ? (raw as string).length : ABSENT;
  if (!isObject(raw) || machineryName(raw)) return ABSENT;
  if (isMap(parent)) {
    const found = mapKey(parent, key);
    if (parent.has(found)) return parent.get(found);
  }
  if (isSet(parent) && typeof key === "number") {
    return key < parent.size ? [...parent][key] : ABSENT;
  }
  if (!Object.hasOwn(raw, key) && (key in Object.prototype || !(key in raw))) return ABSENT;
  const own = storedMember(raw, key);
  return isRef(own) ? own : peekMember(parent as object, key);
}

/** Follows keys from a value. Gives `ABSENT` when one is missing. */
export function tryFollow(value: unknown, keys: readonly Key[]): unknown {
  return keys.reduce((at, key) => peek(childOf(at, key)), value);
}

/**
 * Follows a path from the value of its first `from` keys. Throws at a missing key, with the valid ones.
 */
export function follow(value: unknown, keys: readonly Key[], from = 1): unknown {
  for (let i = from; i < keys.length; i++) {
    const child = childOf(value, keys[i]);
    if (child === ABSENT) throw missingKey(value, keys.slice(0, i + 1));
    value = peek(child);
  }
  return value;
}

/** The error for a path whose last key `parent` does not have. */
export function missingKey(parent: unknown, keys: readonly Key[]): Error {
  const raw = toRaw(parent);
  const [at, key] = [formatPath(keys.slice(0, -1)), String(keys.at(-1))];
  const lacks = `${at} has no ${JSON.stringify(key)}`;
  if (!isObject(raw)) return new Error(`${lacks}: it is ${raw == null ? raw : `a ${typeof raw}`}.`);
  const machinery = machineryName(raw);
  if (machinery) return new Error(`${at} is ${machinery}, which a path does not enter.`);
  if (Array.isArray(raw) || isSet(raw)) {
    return new Error(`${lacks}: it holds ${isSet(raw) ? raw.size : raw.length} items, from [0].`);
  }
  const names = isMap(raw) ? [...raw.keys()].filter((key) => !isObject(key)) : Object.keys(raw);
  // Masked before they are shortened.
  return new Error(`${lacks}. ${suggest(key, names.map((name) => scrub(String(name))), "keys")}`);
}
