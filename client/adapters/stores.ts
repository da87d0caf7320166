import { suggest } from "../values/suggest.ts";
import { type Store, storesOf } from "./pinia.ts";
import { findApps } from "../vue/roots.ts";

/** Every store in the page by name; `undefined` with no Pinia. A second Pinia's twin is `id@2`. */
export function allStores(): Map<string, Store> | undefined {
  const lists = findApps().map(storesOf).filter((list) => list !== undefined);
  if (!lists.length) return undefined;
  const named = new Map<string, Store>();
  for (const store of new Set(lists.flat())) {
    let name = store.$id;
    for (let twin = 2; named.has(name); twin++) name = `${store.$id}@${twin}`;
    named.set(name, store);
  }
  return named;
}

/** Every store in the page. Throws when no app has Pinia. */
export function requireStores(): Map<string, Store> {
  const stores = allStores();
  if (stores) return stores;
  throw new Error("No app in this page uses Pinia. vue_inspect_component shows component state.");
}

/** The store of that name. */
export function findStore(name: string): Store {
  const stores = requireStores();
  const store = stores.get(name);
  if (store) return store;
  throw new Error(
    `No store ${JSON.stringify(name)}. ${suggest(name, stores.keys(), "stores")} ` +
      "A store exists only once the app has used it.",
  );
}
