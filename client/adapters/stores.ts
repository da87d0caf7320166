import { suggest } from "../values/suggest.ts";
import { adapterFaults, type StateStore, stateStores } from "./mod.ts";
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

/** The Pinia store of that name. */
export function findStore(name: string): Store {
  const stores = allStores() ?? new Map<string, Store>();
  return stores.get(name) ?? refuse(name, stores.keys());
}

/** All that the store tools can be asked about. Throws when there is nothing. */
export function requireStateStores(): Map<string, StateStore> {
  const stores = stateStores();
  if (stores.size || allStores()) return stores;
  throw new Error(
    "No app in this page uses Pinia, or another library whose state can be read. " +
      `vue_inspect_component shows component state.${faults()}`,
  );
}

/** The store of that name, of any library. */
export function findStateStore(name: string): StateStore {
  const stores = requireStateStores();
  return stores.get(name) ?? refuse(name, stores.keys());
}

function refuse(name: string, names: Iterable<string>): never {
  throw new Error(
    `No store ${JSON.stringify(name)}. ${suggest(name, names, "stores")} ` +
      `A store exists only once the app has used it.${faults()}`,
  );
}

function faults(): string {
  const names = [...adapterFaults.keys()].join(", ");
  return names && ` ${names} could not be read: see vue_status.`;
}
