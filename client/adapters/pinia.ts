import type { Binding } from "./component.ts";
import { cover } from "../guard/guard.ts";
import { computedBehind, peek } from "../guard/peek.ts";
import {
  getterOf,
  isComputed,
  isObject,
  isReactive,
  isReadonly,
  isRef,
  toRaw,
} from "../vue/reactivity.ts";
import type { App, Bag, Computed, Instance, Scope } from "../vue/types.ts";
import type { Root, StateAdapter, StateStore } from "./adapter.ts";

/** A Pinia store, of either kind, on Pinia 2 to 4. */
export interface Store extends Bag {
  $id: string;
  $state: Bag;
  $patch(mutate: () => void): void;
  $onAction(listener: (call: ActionCall) => void, detached: boolean): void;
  _hmrPayload?: { getters: Bag; actions: Bag };
}

/** What Pinia tells of a call, before the action runs. */
export interface ActionCall {
  name: string;
  args: unknown[];
  after(listener: (result: unknown) => void): void;
  onError(listener: (error: unknown) => void): void;
}

/** What a store holds, without Pinia's own members. */
export interface StoreMembers {
  state: Binding[];
  getters: Binding[];
  /** What a setup store returns that is neither state, getter nor action. */
  other: Binding[];
  actions: string[];
}

/** The scope in which all of an app's stores make their watchers. */
export function scopeOfStores(app: App): Scope | undefined {
  return (app.config.globalProperties.$pinia as { _e?: Scope } | undefined)?._e;
}

/** The stores that an app has used so far; `undefined` when it has no Pinia. */
export function storesOf(app: App): Store[] | undefined {
  const pinia = app.config.globalProperties.$pinia as { _s?: Map<string, Store> } | undefined;
  // During a hot update Pinia briefly holds a second copy of a store.
  return pinia?._s && [...pinia._s.values()].filter(({ $id }) => !$id.startsWith("__hot:"));
}

export function isStore(value: unknown): value is Store {
  const raw = toRaw(value);
  return isObject(raw) && typeof raw.$id === "string" && typeof raw.$patch === "function";
}

/** Whether Pinia reads a key for its own ends: an action checks its store, `storeToRefs` seeks getters. */
export function isProbedByPinia(target: object, key: unknown): boolean {
  return key === "$id" ? isStore(target) : key === "effect" && !(key in target);
}

/** The ids of the stores that a component asked for, which only a development build records. */
export function storesUsedBy(instance: Instance): string[] {
  return Object.keys(instance.proxy?._pStores ?? {});
}

/** Whether a key is a setup store's `reactive()` object, which its code would go on using if replaced. */
export function isKeptInClosure(store: Store, key: string): boolean {
  return isReactive(toRaw(store)[key]);
}

/**
 * The objects whose keys are a store's state. Beside `$state` there may be one that it only aliases,
 * key for key: a setup store's `...toRefs(state)`, or an option store's state after a hot update.
 */
function stateObjectsOf({ $state }: Store): object[] {
  const state = toRaw($state);
  const behind = (key: string) => {
    let holder: Bag = state;
    // A hot update puts an alias in front of each alias.
    for (let hops = 0; hops < 3; hops++) {
      const ref = Object.getOwnPropertyDescriptor(holder, key)?.value;
      if (!isRef(ref) || ref._key !== key || !ref._object) break;
      holder = toRaw(ref._object);
    }
    return holder;
  };
  const aliased = [...new Set(Object.keys(state ?? {}).map(behind))].filter((raw) => raw !== state);
  return [$state, ...aliased.filter((raw) => Object.keys(raw).every((key) => behind(key) === raw))];
}

/** The getter behind a computed of `storeToRefs`, which only hands reads and writes on to it. */
export function getterBehind(source: unknown): Computed | undefined {
  if (!isComputed(source)) return undefined;
  const read = getterOf(source);
  if (!/^\(\) => store\S*\[key\S*\]$/.test(String(read))) return undefined;
  cover(source);
  return computedBehind(read);
}

/** A binding with its true kind: a store is reactive, and `storeToRefs` gives any getter a setter. */
export function withTrueKind(binding: Binding): Binding {
  if (binding.kind === "reactive" && isStore(binding.source)) return { ...binding, kind: "store" };
  const getter = getterBehind(binding.source);
  if (!getter) return binding;
  const kind = isReadonly(getter) ? "computed" : binding.kind;
  return { ...binding, kind, read: () => peek(getter) };
}

function isAction(store: Store, name: string, member: unknown): boolean {
  const actions = toRaw(store)._hmrPayload?.actions;
  return typeof member === "function" && (!actions || name in actions);
}

/** Sorts a store's members. One rule serves option stores and setup stores. */
export function membersOf(store: Store): StoreMembers {
  const state = toRaw(store.$state);
  const members: StoreMembers = { state: [], getters: [], other: [], actions: [] };
  for (const name of Object.keys(state)) {
    const source = state[name];
    members.state.push({ name, kind: "state", source, read: () => peek(state[name]) });
  }
  for (const [name, source] of Object.entries(toRaw(store))) {
    // An author may call an action `_reset`. What Pinia and its plugins add is no action.
    const own = name.startsWith("_") && isAction(store, name, source);
    if (name in state || (/^[$_]/.test(name) && !own)) continue;
    const read = () => peek(source);
    if (typeof source === "function") members.actions.push(name);
    else if (isComputed(source)) members.getters.push({ name, kind: "getter", source, read });
    else members.other.push({ name, kind: "plain", source, read });
  }
  return members;
}

export const piniaAdapter: StateAdapter = {
  name: "Pinia",
  *roots(app): Iterable<Root> {
    for (const holder of storesOf(app) ?? []) {
      const store = { name: holder.$id, holder };
      const { state, getters } = membersOf(holder);
      for (const { name, source } of state) {
        if (isObject(source)) {
          yield { ...store, kind: "state", keys: [name], source: toRaw(source) };
        }
      }
      for (const { name, source } of getters) {
        if (!isComputed(source)) continue;
        // An option store wraps each getter, and keeps the original only for hot updates.
        const original = toRaw(holder)._hmrPayload?.getters[name];
        const getter = typeof original === "function"
          ? original as Root["getter"]
          : getterOf(source);
        yield { ...store, kind: "getter", keys: [name], source, getter };
      }
      for (const each of stateObjectsOf(holder)) {
        yield { ...store, kind: "state", keys: [], source: toRaw(each) };
      }
    }
  },
  stores: (app) => (storesOf(app) ?? []).map(asStateStore),
};

function asStateStore(store: Store): StateStore {
  return {
    name: store.$id,
    holder: store,
    contents() {
      const { state, getters, other } = membersOf(store);
      return { state, getters, other };
    },
    callable: () => ({ actions: membersOf(store).actions }),
    call: (name, args) => (store[name] as (...args: unknown[]) => unknown)(...args),
    state: () => store.$state,
    // One `$patch` tells subscribers once.
    batch: (write) => store.$patch(write),
  };
}
