/** Vuex 4. Its state is `$vuex`, as the root state has it, and its getters are `$vuex.getters`. */
import { bindingsIn } from "./component.ts";
import { NotRun } from "../guard/guard.ts";
import { computedBehind, peekBehind } from "../guard/peek.ts";
import { toRaw } from "../vue/reactivity.ts";
import type { App } from "../vue/types.ts";
import type { Root, StateAdapter } from "./adapter.ts";
import { type VuexModule, vuexOf, type VuexStore } from "./listeners.ts";
import { targetsOf } from "./probe.ts";

const cached = new WeakSet<VuexStore>();

/**
 * Whether a store's getters are computeds that can be found without running them, which a throwaway
 * store shows. Vuex 4.0 has none, so a trail goes straight on to the state.
 */
function hasComputeds(store: VuexStore, app: App): boolean {
  if (cached.has(store)) return true;
  const { getters } = new (store.constructor as new (options: object) => VuexStore)({
    getters: { probe: () => true },
  });
  targetsOf(app, () => getters.probe);
  if (computedBehind(() => getters.probe)) cached.add(store);
  return cached.has(store);
}

/** The getters as their authors wrote them, by the names that their namespaces give them. */
function* authorsGetters(module: VuexModule, namespace = ""): Iterable<[string, Root["getter"]]> {
  for (const [name, getter] of Object.entries(module._rawModule.getters ?? {})) {
    yield [namespace + name, getter];
  }
  for (const [name, child] of Object.entries(module._children)) {
    yield* authorsGetters(child, child.namespaced ? `${namespace}${name}/` : namespace);
  }
}

function call(store: VuexStore, type: string, [payload, ...rest]: unknown[]): unknown {
  if (rest.length) throw new Error("Vuex passes one payload. Put the values in one object.");
  return type in store._actions ? store.dispatch(type, payload) : store.commit(type, payload);
}

export const vuexAdapter: StateAdapter = {
  name: "Vuex",
  *roots(app): Iterable<Root> {
    const holder = vuexOf(app);
    if (!holder) return;
    yield {
      name: "$vuex",
      holder,
      kind: "state",
      keys: [],
      source: toRaw(toRaw(holder._state).data),
    };
    if (!hasComputeds(holder, app)) return;
    for (const [name, getter] of authorsGetters(holder._modules.root)) {
      const source = computedBehind(() => holder.getters[name]);
      if (source) {
        yield { name: "$vuex", holder, kind: "getter", keys: ["getters", name], source, getter };
      }
    }
  },
  stores(app) {
    const store = vuexOf(app);
    if (!store) return [];
    return [{
      name: "$vuex",
      holder: store,
      contents: () => ({
        state: bindingsIn(store.state, "state"),
        getters: Object.keys(store._wrappedGetters).map((name) => ({
          name,
          kind: "getter",
          source: undefined,
          read() {
            if (!hasComputeds(store, app)) throw new NotRun("getter");
            return peekBehind(() => store.getters[name]);
          },
        })),
      }),
      callable: () => ({
        actions: Object.keys(store._actions),
        mutations: Object.keys(store._mutations),
      }),
      call: (type, args) => call(store, type, args),
      state: () => store.state,
    }];
  },
  originAt(path, app) {
    const store = path[0] === "$vuex" ? vuexOf(app) : undefined;
    if (!store) return;
    let [module, depth] = [store._modules.root, 1];
    while (module._children[path[depth]]) module = module._children[path[depth++]];
    const written = {
      kind: "state" as const,
      keys: path.slice(depth),
      module: depth > 1 ? path[depth - 1] : undefined,
    };
    return { kind: "state", path, details: {}, written };
  },
  /** Strict mode throws at a write that is made outside a mutation. */
  permit(write, app) {
    const store = vuexOf(app);
    if (!store) return write();
    const outer = store._committing;
    store._committing = true;
    try {
      write();
    } finally {
      store._committing = outer;
    }
  },
};
