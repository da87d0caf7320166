/**
 * Tells when Pinia has kept a store whose code a hot update replaced. Without `acceptHMRUpdate` it
 * keeps all of it; with it, it takes the new getters and actions, and keeps the state.
 */
import type { KeptStore } from "../../protocol/mod.ts";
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

const definitions = new Map<string, Definition>();

/** Notes a store that has just been made. */
export function noteStore(store: Store): void {
  const [at, initial] = [performance.now(), printsOf(store)];
  const { $id } = toRaw(store);
  const kept = $id.startsWith(HOT) && definitions.get($id.slice(HOT.length));
  if (kept) Object.assign(kept, { at, latest: initial });
  else definitions.set($id, { store: new WeakRef(store), at, first: initial, latest: initial });
}

/**
 * The first store among a module's exports that does not have all of the module's new code.
 * @param since When the update began that brought the new code.
 */
export function keptStoreIn(exports: unknown, since: number): KeptStore | undefined {
  for (const useStore of isObject(exports) ? Object.values(exports) : []) {
    const id = typeof useStore === "function" && (useStore as { $id?: string }).$id;
    const definition = id ? definitions.get(id) : undefined;
    const store = definition?.store.deref();
    if (!id || !definition || !store) continue;
    if (definition.at < since) return { id };
    const now = printsOf(store);
    const keys = [...definition.latest].filter(([key, print]) =>
      definition.first.has(key) && print !== definition.first.get(key) && print !== now.get(key)
    ).map(([key]) => key);
    if (keys.length) return { id, keys };
  }
}

function printsOf(store: Store): Map<string, string> {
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
