/** Pinia Colada 1. Its caches are Maps in two Pinia stores. */
import { forOneTask } from "../values/memo.ts";
import { storedValue, toRaw } from "../vue/reactivity.ts";
import type { App, Ref } from "../vue/types.ts";
import type { Origin, Root, StateAdapter } from "./adapter.ts";
import { storesOf } from "./pinia.ts";
import { byName, entryAt, type Query, queryBindings, queryOrigin } from "./queries.ts";

interface Entry {
  key?: unknown;
  /** Holds `status`, `data` and `error`. */
  state: Ref;
  asyncStatus: Ref;
  options?: { query?: Origin["code"]; mutation?: Origin["code"] } | null;
}

const cachesOf = forOneTask((app: App) => {
  const [queries, mutations] = ["_pc_query", "_pc_mutation"].map((id) =>
    storesOf(app)?.find(({ $id }) => $id === id)
  );
  const entriesIn = (store: typeof queries) =>
    byName(store ? toRaw(store.caches as Map<unknown, Entry>).values() : [], ({ key }) => key);
  const holder = queries ?? mutations;
  return holder && { holder, queries: entriesIn(queries), mutations: entriesIn(mutations) };
});

function read({ key, state, asyncStatus }: Entry): Query {
  const { status, error, data } = storedValue(state) as Query;
  return { key, status, fetching: storedValue(asyncStatus) === "loading", error, data };
}

/** Each entry's path, by the refs that it has. */
const entriesByRef = forOneTask((app: App) => {
  const { queries = [], mutations = [] } = cachesOf(app) ?? {};
  const found = new Map<object, { keys: string[]; entry: Entry }>();
  const add = (keys: string[], entry: Entry) =>
    found.set(entry.state, { keys, entry }).set(entry.asyncStatus, { keys, entry });
  for (const [name, entry] of queries) add([name], entry);
  for (const [name, entry] of mutations) add(["mutations", name], entry);
  return found;
});

export const coladaAdapter: StateAdapter = {
  name: "Pinia Colada",
  *roots(app): Iterable<Root> {
    for (const [source, { keys, entry }] of entriesByRef(app)) {
      const below = source === entry.state ? keys : [...keys, "fetching"];
      yield { name: "$query", holder: cachesOf(app)!.holder, kind: "query", keys: below, source };
    }
  },
  stores(app) {
    const caches = cachesOf(app);
    if (!caches) return [];
    const contents = () => ({
      queries: queryBindings(caches.queries, read),
      mutations: queryBindings(caches.mutations, read),
    });
    return [{ name: "$query", holder: caches.holder, contents }];
  },
  originAt(path, app) {
    const caches = cachesOf(app);
    const [keys, entry] = (caches && entryAt(path, caches)) ?? [];
    if (!keys || !entry) return;
    const { query, mutation } = entry.options ?? {};
    const kind = keys.length > 2 ? "mutation" : "query";
    return queryOrigin(keys, read(entry), undefined, { kind, code: query ?? mutation });
  },
};
