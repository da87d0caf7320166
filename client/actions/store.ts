import type { Change, Params, Result } from "../../protocol/mod.ts";
import { type StateStore, stateStores } from "../adapters/mod.ts";
import { findStateStore } from "../adapters/stores.ts";
import { suggest } from "../values/suggest.ts";
import { delay } from "../dom/tasks.ts";
import { running } from "../record/cause.ts";
import { settled } from "./settle.ts";
import { type Key } from "../../protocol/paths.ts";
import { tryFollow } from "../guard/path.ts";
import { isPlain } from "../values/shape.ts";
import type { View } from "../facts/view.ts";
import { isKeptInClosure, isStore } from "../adapters/pinia.ts";
import { isObject } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { apply, type Edit, type Lookup, readBack, record } from "./ledger.ts";
import { parseValue, planMerge, planRefill } from "./plan.ts";
import { Snapshot } from "./snapshot.ts";

/** Leaves time to answer before the call itself times out. */
const ACTION_TIMEOUT_MS = 8000;

/** A store that can be patched, and has actions. */
type Changeable = StateStore & Required<Pick<StateStore, "state" | "callable" | "call">>;

function isChangeable(store: StateStore): store is Changeable {
  return store.state !== undefined;
}

/** Every store that can be changed, by name. */
export function changeableStores(): Map<string, Changeable> {
  return new Map([...stateStores().values()].filter(isChangeable).map((it) => [it.name, it]));
}

function findChangeable(name: string): Changeable {
  const store = findStateStore(name);
  if (isChangeable(store)) return store;
  throw new Error(
    `${name} can only be read. Act in the page, or call vue_set_state on a component that holds ` +
      "the value.",
  );
}

export async function patchStore(
  { store: id, patch, add }: Params<"patchStore">,
  view: View,
): Promise<Change> {
  const store = findChangeable(id);
  const json = parseValue(patch, "patch") as Bag;
  const { state, getters } = store.contents();
  const names = state.map(({ name }) => name);
  for (const key of Object.keys(json).filter((key) => !names.includes(key))) {
    const cause = getters.some(({ name }) => name === key)
      ? `${id}.${key} is a getter. Patch the state that it reads.`
      : `The store ${id} has no state ${JSON.stringify(key)}.`;
    throw new Error(`${cause} ${suggest(key, names, "keys")} Nothing was changed.`);
  }
  const plan = Object.entries(json).flatMap(([key, value]) =>
    isStore(store.holder) && isKeptInClosure(store.holder, key) && !isPlain(value)
      ? planRefill(store.state()[key] as object, [id, key], value)
      : planMerge(store.state(), [id], { [key]: value }, add)
  );
  // A throw inside a batch would leave a Pinia store deaf for good.
  const edits = await new Promise<Edit[]>((resolve, reject) => {
    const write = () => {
      try {
        resolve(apply(plan));
      } catch (error) {
        reject(error);
      }
    };
    store.batch ? store.batch(write) : write();
  });
  const lookup = storeLookup(new Map([[id, store]]));
  await readBack(edits, lookup);
  return record(edits, lookup, view);
}

export async function callAction(
  params: Params<"callAction">,
  view: View,
): Promise<Result<"callAction">> {
  const { store: id, action, args = "[]" } = params;
  const store = findChangeable(id);
  const actions = Object.values(store.callable()).flat();
  if (!actions.includes(action)) {
    throw new Error(
      `The store ${id} has no action ${JSON.stringify(action)}. ${
        suggest(action, actions, "actions")
      }`,
    );
  }
  const list = parseValue(args, "args");
  if (!Array.isArray(list)) throw new Error('args must be a JSON array, such as ["pro", 2].');

  const stores = changeableStores();
  const snapshot = new Snapshot(stateRoots(stores));
  // A bare result goes by its action's name, so that of `getToken` is masked.
  const call = async () => await store.call(action, list);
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
  // The call may have taken most of the time that a reply has.
  await settled(running.askedAt, undefined, ending.outcome === "running" ? 0 : 2000);
  const change = record(snapshot.edits(), storeLookup(stores), view);
  const born = [...changeableStores().keys()].filter((name) => !stores.has(name));
  const note = snapshot.partial
    ? "The stores are too large to compare whole: more may have changed."
    : born.length
    ? `It was the first to use ${born.join(", ")}: writes there are not listed or restored.`
    : undefined;
  return { ...change, ...ending, note };
}

/** The state of each store, as roots for a snapshot. */
export function stateRoots(stores: ReadonlyMap<string, Changeable>): [Key[], object][] {
  return [...stores].map(([id, store]) => [[id], store.state()]);
}

/** Looks up paths that start with a store's name. */
export function storeLookup(stores: ReadonlyMap<string, Changeable>): Lookup {
  return ([id, ...keys]) => tryFollow(stores.get(id as string)?.state(), keys as Key[]);
}
