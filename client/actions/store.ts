import type { Change, Params, Result } from "../../protocol/mod.ts";
import { allStores, findStore } from "../adapters/stores.ts";
import { suggest } from "../values/suggest.ts";
import { delay, nextTask } from "../connection/tasks.ts";
import { type Key } from "../../protocol/paths.ts";
import { tryFollow } from "../values/path.ts";
import { isPlain } from "../values/shape.ts";
import type { View } from "../values/view.ts";
import { isKeptInClosure, membersOf, type Store } from "../adapters/pinia.ts";
import { isObject } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { apply, type Edit, type Lookup, readBack, record } from "./ledger.ts";
import { parseValue, planMerge, planRefill } from "./plan.ts";
import { Snapshot } from "./snapshot.ts";

/** Leaves time to answer before the call itself times out. */
const ACTION_TIMEOUT_MS = 8000;

export async function patchStore(
  { store: id, patch, add }: Params<"patchStore">,
  view: View,
): Promise<Change> {
  const store = findStore(id);
  const json = parseValue(patch, "patch") as Bag;
  const { state, getters } = membersOf(store);
  const names = state.map(({ name }) => name);
  for (const key of Object.keys(json).filter((key) => !names.includes(key))) {
    const cause = getters.some(({ name }) => name === key)
      ? `${id}.${key} is a getter. Patch the state that it reads.`
      : `The store ${id} has no state ${JSON.stringify(key)}.`;
    throw new Error(`${cause} ${suggest(key, names, "keys")} Nothing was changed.`);
  }
  const plan = Object.entries(json).flatMap(([key, value]) =>
    isKeptInClosure(store, key) && !isPlain(value)
      ? planRefill(store.$state[key] as object, [id, key], value)
      : planMerge(store.$state, [id], { [key]: value }, add)
  );
  // One `$patch` tells subscribers once. A throw inside it would leave the store deaf for good.
  const edits = await new Promise<Edit[]>((resolve, reject) =>
    store.$patch(() => {
      try {
        resolve(apply(plan));
      } catch (error) {
        reject(error);
      }
    })
  );
  const lookup = storeLookup(new Map([[id, store]]));
  await readBack(edits, lookup);
  return record(edits, lookup, view);
}

export async function callAction(
  params: Params<"callAction">,
  view: View,
): Promise<Result<"callAction">> {
  const { store: id, action, args = "[]" } = params;
  const store = findStore(id);
  const { actions } = membersOf(store);
  if (!actions.includes(action)) {
    throw new Error(
      `The store ${id} has no action ${JSON.stringify(action)}. ${
        suggest(action, actions, "actions")
      }`,
    );
  }
  const list = parseValue(args, "args");
  if (!Array.isArray(list)) throw new Error('args must be a JSON array, such as ["pro", 2].');

  const stores = allStores()!;
  const snapshot = new Snapshot(stateRoots(stores));
  // A bare result goes by its action's name, so that of `getToken` is masked.
  const call = async () => await (store[action] as (...args: unknown[]) => unknown)(...list);
  const ending = await Promise.race([
    call().then(
      (value) => ({
        outcome: "returned" as const,
        value: view.show(value, { budget: 800, keys: isObject(value) ? [] : [action] }),
      }),
      (error) => ({ outcome: "threw" as const, value: view.show(error, { budget: 400 }) }),
    ),
    delay(ACTION_TIMEOUT_MS).then(() => ({ outcome: "running" as const })),
  ]);
  await nextTask();
  const change = record(snapshot.edits(), storeLookup(stores), view);
  const born = [...allStores()?.keys() ?? []].filter((name) => !stores.has(name));
  const note = snapshot.partial
    ? "The stores are too large to compare whole: more may have changed."
    : born.length
    ? `It was the first to use ${born.join(", ")}: writes there are not listed or restored.`
    : undefined;
  return { ...change, ...ending, note };
}

/** The state of each store, as roots for a snapshot. */
export function stateRoots(stores: ReadonlyMap<string, Store>): [Key[], object][] {
  return [...stores].map(([id, store]) => [[id], store.$state]);
}

/** Looks up paths that start with a store's name. */
export function storeLookup(stores: ReadonlyMap<string, Store>): Lookup {
  return ([id, ...keys]) => tryFollow(stores.get(id as string)?.$state, keys as Key[]);
}
