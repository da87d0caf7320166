import type { Params, Result } from "../../protocol/mod.ts";
import { findStore, requireStores } from "../adapters/stores.ts";
import type { View } from "../values/view.ts";
import { membersOf } from "../adapters/pinia.ts";
import { contentsOf, someNames } from "./contents.ts";

export function stores({ offset = 0 }: Params<"stores">): Result<"stores"> {
  const all = [...requireStores()];
  const stores = all.slice(offset, offset + 60).map(([id, store]) => ({
    id,
    keys: someNames(membersOf(store).state.map(({ name }) => name), 120).join(", "),
  }));
  return { stores, total: all.length };
}

export function store({ store: id, ...slice }: Params<"store">, view: View): Result<"store"> {
  const { state, getters, other, actions } = membersOf(findStore(id));
  const groups = [
    { title: "state", bindings: state },
    { title: "getters", bindings: getters },
    { title: "other", bindings: other },
  ];
  return {
    id,
    ...contentsOf(groups, slice, `The store ${id}`, view),
    actions: slice.path ? [] : someNames(actions, 500),
  };
}
