/**
 * The part of the adapters that must be there from page load, since it records: Vuex's mutations
 * and actions, and the calls of `useQuery`. An app with neither pays for two look-ups.
 */
import { recordAction } from "../record/actions.ts";
import { traced } from "../record/log.ts";
import type { App, Bag } from "../vue/types.ts";

type Handler = (payload: unknown) => unknown;

/** A Vuex module, as the store keeps it. */
export interface VuexModule {
  namespaced: boolean;
  _rawModule: { getters?: Record<string, (...args: never[]) => unknown> };
  _children: Record<string, VuexModule>;
}

/** A Vuex 4 store. */
export interface VuexStore {
  state: Bag;
  getters: Bag;
  commit(type: string, payload: unknown): void;
  dispatch(type: string, payload: unknown): Promise<unknown>;
  _state: { data: Bag };
  _committing: boolean;
  _mutations: Record<string, Handler[]>;
  _actions: Record<string, Handler[]>;
  _wrappedGetters: Record<string, (store: VuexStore) => unknown>;
  _modules: { root: VuexModule };
}

/** A query or a mutation of TanStack Query. */
export interface TanstackEntry {
  queryKey?: unknown;
  options: Bag;
  state: Bag;
  observers?: Observer[];
}

interface Observer {
  options?: Bag;
  getCurrentResult(): object;
}

interface Cache {
  getAll(): TanstackEntry[];
  subscribe(listener: (event: { type: string; observer: Observer }) => void): void;
}

interface QueryClient {
  getQueryCache(): Cache;
  getMutationCache(): Cache;
}

/** An app's Vuex store. Other libraries have a `$store` too. */
export function vuexOf(app: App): VuexStore | undefined {
  const store = app.config.globalProperties.$store as VuexStore | undefined;
  return typeof store?.commit === "function" && store._mutations ? store : undefined;
}

/** An app's clients of TanStack Query. */
export function queryClientsOf(app: App): QueryClient[] {
  return Object.entries(app._context.provides)
    .flatMap(([key, client]) => key.startsWith("VUE_QUERY_CLIENT") ? client as QueryClient : []);
}

/** The raw object that a `useQuery` returned refs of, and that call's stack. */
export interface Call {
  result: object;
  stack?: string;
}

/** The call that made each observer. */
export const queryCalls: WeakMap<Observer, Call> = new WeakMap();

const results = new WeakSet<object>();
const followed = new WeakSet<object>();

/** Starts recording what an app's libraries do. */
export function listen(app: App): void {
  const isNew = (holder: object) => !followed.has(holder) && followed.add(holder);
  try {
    const store = vuexOf(app);
    if (store && isNew(store)) {
      recordHandlers(store, "_mutations", "commit $vuex");
      recordHandlers(store, "_actions", "$vuex");
    }
    for (const client of queryClientsOf(app).filter(isNew)) {
      for (const cache of [client.getQueryCache(), client.getMutationCache()]) {
        cache.subscribe(({ type, observer }) => type === "observerAdded" && noteCall(observer));
      }
    }
  } catch {
    // The library's adapter meets the same unknown shape, and reports it.
  }
}

/** An observer is added again whenever its key changes, and keeps its first result object. */
function noteCall(observer: Observer): void {
  if (queryCalls.has(observer)) return;
  const result = observer.getCurrentResult();
  // The app's call lies below a watcher of the library's.
  queryCalls.set(observer, traced<Call>({ result }, 30));
  results.add(result);
}

/** Whether a write only keeps one of a query's many flags and counters in step with its status. */
export function isBookkeeping(target: object, key: unknown): boolean {
  return results.has(target) && key !== "data" && key !== "error" && key !== "status";
}

/**
 * Vuex tells a subscriber of a mutation only afterwards, and never of an action's result. So each
 * handler is wrapped as Vuex looks it up, which also covers modules that are registered later.
 */
function recordHandlers(store: VuexStore, table: "_mutations" | "_actions", owner: string): void {
  const wrap = (type: string, handler: Handler): Handler => {
    if (followed.has(handler)) return handler;
    const recorded: Handler = (payload) => {
      const end = recordAction(owner, type, payload === undefined ? [] : [payload]);
      try {
        const result = handler(payload) as Promise<unknown> | undefined;
        if (!result) end("returned", result);
        else result.then((value) => end("returned", value), (error) => end("threw", error));
        return result;
      } catch (error) {
        end("threw", error);
        throw error;
      }
    };
    followed.add(recorded);
    return recorded;
  };
  const watched = (byType: Record<string, Handler[]>) =>
    new Proxy(byType, {
      get(_, type: string) {
        byType[type]?.forEach((handler, i, all) => all[i] = wrap(type, handler));
        return byType[type];
      },
    });
  let current = watched(store[table]);
  Object.defineProperty(store, table, {
    get: () => current,
    set: (fresh) => current = watched(fresh),
  });
}
