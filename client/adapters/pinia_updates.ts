/**
 * Notes each store as it is made. At a hot update without `acceptHMRUpdate` Pinia keeps all of it;
 * with it, it takes the new getters and actions, and keeps the state.
 */
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import type { Store } from "./pinia.ts";

/** The prefix of the id of the copy from which Pinia takes a store's new code. */
const HOT = "__hot:";
/** How many of the values below one key of the state are compared. */
const MAX_VALUES = 100;

interface Definition {
  store: WeakRef<Store>;
  /** When the store was made, or last took new code. */
  at: number;
  /** The print of each key's initial value: when the store was made, and in its latest code. */
  first: Map<string, string>;
  latest: Map<string, string>;
}

/** Each store that has been made, by its id. */
export const definitions = new Map<string, Definition>();

/** Notes a store that has just been made. */
export function noteStore(store: Store): void {
  const [at, initial] = [performance.now(), printsOf(store)];
  const { $id } = toRaw(store);
  const kept = $id.startsWith(HOT) && definitions.get($id.slice(HOT.length));
  if (kept) Object.assign(kept, { at, latest: initial });
  else definitions.set($id, { store: new WeakRef(store), at, first: initial, latest: initial });
}

/** The print of each key of a store's state. */
export function printsOf(store: Store): Map<string, string> {
  const keys = Object.keys(toRaw(store.$state) ?? {});
  return new Map(keys.map((key) => [key, printOf(toRaw(store)[key])]));
}

/** A text that differs for values that do. It runs no getter, and so none of the app's code. */
function printOf(root: unknown): string {
  const parts: unknown[] = [];
  const queue = [root];
  for (const item of queue) {
    const value = toRaw(unwrapped(item));
    if (!isObject(value)) {
      parts.push(typeof value === "function" ? "" : String(value).slice(0, 200));
    } else {
      const keys = Array.isArray(value) && value.length > MAX_VALUES ? [] : Object.keys(value);
      parts.push(keys.length);
      for (const key of keys.slice(0, Math.max(0, MAX_VALUES - queue.length))) {
        parts.push(key);
        queue.push(Object.getOwnPropertyDescriptor(value, key)!.value);
      }
    }
  }
  return JSON.stringify(parts);
}

/** What a ref holds. Those of `toRefs` point into another object, and a hot update chains them. */
function unwrapped(value: unknown): unknown {
  for (let hops = 0; isRef(value) && hops < 50; hops++) {
    const { _object, _key } = value as { _object?: Bag; _key?: string };
    value = _object
      ? Object.getOwnPropertyDescriptor(toRaw(_object), _key!)?.value
      : storedValue(value);
  }
  return value;
}
