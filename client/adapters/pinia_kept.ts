/** Tells when Pinia has kept a store whose code a hot update replaced. */
import type { KeptStore } from "../../protocol/mod.ts";
import { isObject } from "../vue/reactivity.ts";
import { definitions, printsOf } from "./pinia_updates.ts";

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
