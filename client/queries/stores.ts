import type { Params, Result } from "../../protocol/mod.ts";
import { formatPath, readPath } from "../../protocol/paths.ts";
import { findStateStore, requireStateStores } from "../adapters/stores.ts";
import type { View } from "../facts/view.ts";
import { contentsOf, someNames } from "./contents.ts";

export function stores({ offset = 0 }: Params<"stores">, view: View): Result<"stores"> {
  const all = [...requireStateStores().values()];
  const stores = all.slice(offset, offset + 60).map((store) => {
    const names = Object.values(store.contents())[0].map(({ name }) => name);
    return { id: store.name, keys: view.text(someNames(names, 120).join(", "), 200) };
  });
  return { stores, total: all.length };
}

export function store({ store: id, ...slice }: Params<"store">, view: View): Result<"store"> {
  // A path as another tool prints it starts with the store's name.
  const [first, ...below] = readPath(slice.path ?? "")[0];
  const store = findStateStore(id ?? String(first));
  const groups = Object.entries(store.contents()).map(([title, bindings]) => ({ title, bindings }));
  const isMember = groups.some(({ bindings }) => bindings.some(({ name }) => name === first));
  if (!id || (first === id && !isMember)) slice.path = formatPath(below) || undefined;
  const callable = Object.entries(slice.path ? {} : store.callable?.() ?? {});
  return {
    id: store.name,
    ...contentsOf(groups, slice, `The store ${store.name}`, view, store.name),
    callable: callable.map(([title, names]) => ({ title, names: someNames(names, 400) })),
  };
}
