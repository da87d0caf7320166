import { allStores } from "../adapters/stores.ts";
import { eachMember, isData } from "../values/shape.ts";
import { type Binding, kindOf, stateOf } from "../vue/bindings.ts";
import { introduce, readsOf } from "../vue/effects.ts";
import { membersOf, stateObjectsOf, withTrueKind } from "../adapters/pinia.ts";
import { providedBy } from "../vue/provides.ts";
import { isComputed, isObject, isRef, toRaw } from "../vue/reactivity.ts";
import { appOf } from "../vue/roots.ts";
import { routerOf } from "../adapters/router.ts";
import type { Instance } from "../vue/types.ts";

/** Where a ref or an object lives: whose it is, and the keys that lead to it. */
export interface Home {
  owner?: Instance | string;
  kind: string;
  keys: unknown[];
  /** For one without an owner: has its first reader on the stack. */
  error?: Error;
}

/** A search that finds nothing must still be a short task. */
const MAX_SEARCHED = 25_000;

/** Names refs and reactive objects as their authors would, for the length of one request. */
export class Homes {
  #homes = new Map<unknown, Home>();
  #instances = new Set<Instance>();
  /** The objects that have yet to be looked into: the stores' first, since theirs is the truer name. */
  #unopened: object[][] = [[], []];
  #searched = [0, 0];

  constructor() {
    for (const [owner, store] of allStores() ?? []) {
      const { state, getters } = membersOf(store);
      for (const binding of [...state, ...getters]) this.#bind(owner, binding);
      for (const each of stateObjectsOf(store)) this.#set(each, { owner, kind: "state", keys: [] });
    }
  }

  /** Adds a component, after those above it: what is passed down keeps its first name. */
  add(instance: Instance | null): void {
    if (!instance || this.#instances.has(instance)) return;
    this.#instances.add(instance);
    this.add(instance.parent);
    this.#set(instance.props, { owner: instance, kind: "prop", keys: [] });
    this.#set(instance.data, { owner: instance, kind: "data", keys: [] });
    for (const binding of [...stateOf(instance).map(withTrueKind), ...providedBy(instance)]) {
      const { name, kind, source } = binding;
      // Vue hides an Options computed behind an accessor.
      if (typeof source === "function" && kind.endsWith("computed") && instance.effect) {
        binding.source = readsOf(instance, () => instance.proxy![name], true)[0]?.target;
      }
      if (kind !== "store") this.#bind(instance, binding);
    }
    const app = appOf(instance);
    const router = app && routerOf(app);
    this.#set(router?.currentRoute, { owner: "$route", kind: "router", keys: [] });
  }

  /** The home of a ref or a raw object, looking through the state if need be. */
  find(target: object): Home | undefined {
    this.#unopened.forEach((queue, tier) => {
      while (!this.#homes.has(target) && this.#searched[tier] < queue.length) {
        this.#open(queue[this.#searched[tier]++]);
      }
    });
    return this.#homes.get(target);
  }

  /** The home of a ref or a raw object. One that has none is given a nameless one. */
  of(target: object, error?: Error): Home {
    const home = this.find(target) ??
      { kind: isRef(target) ? kindOf(target) : "reactive", keys: [], error };
    this.#set(target, home);
    return home;
  }

  #bind(owner: Instance | string, { name, kind, source }: Binding): void {
    this.#set(source, { owner, kind, keys: [name] });
  }

  #set(value: unknown, home: Home): void {
    const raw = toRaw(value);
    if (!isObject(raw) || this.#homes.has(raw)) return;
    this.#homes.set(raw, home);
    if (isRef(raw)) introduce(raw);
    const queue = this.#unopened[typeof home.owner === "string" ? 0 : 1];
    // What a prop holds is its parent's.
    if (home.kind !== "prop" && queue.length < MAX_SEARCHED) queue.push(raw);
  }

  #open(raw: object): void {
    const home = this.#homes.get(raw)!;
    if (!isData(raw)) return;
    eachMember(raw, (child, key) => {
      if (!isObject(child)) return;
      const inherited = home.kind === "plain" ? kindOf(child) : home.kind;
      const kind = isComputed(child) ? "computed" : inherited;
      this.#set(child, isRef(raw) ? home : { ...home, kind, keys: [...home.keys, key] });
    });
  }
}
