/** Nuxt 3 and 4: `useState` by its key, and `useFetch` and `useAsyncData` by theirs. */
import { bindingsIn } from "./component.ts";
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import type { App, Bag, Ref } from "../vue/types.ts";
import type { Origin, Root, StateAdapter } from "./adapter.ts";
import { type Query, queryBindings, queryOrigin } from "./queries.ts";

type AsyncData = Record<"data" | "status" | "error" | "pending", Ref>;

interface NuxtApp {
  payload: { state: Bag; _errors: Bag };
  _asyncData: Record<string, AsyncData | undefined>;
}

/** What `useState` puts before a key. */
const STATE_PREFIX = /^\$s/;

function nuxtOf(app: App): NuxtApp | undefined {
  return (app as { $nuxt?: NuxtApp }).$nuxt;
}

function asyncDataOf(nuxt: NuxtApp): Map<string, AsyncData> {
  const entries = Object.entries(toRaw(nuxt._asyncData));
  return new Map(entries.filter((entry): entry is [string, AsyncData] => isRef(entry[1]?.data)));
}

function read({ status, error, data }: AsyncData): Query {
  return { status: storedValue(status), error: storedValue(error), data: storedValue(data) };
}

function stateOf(nuxt: NuxtApp): Bag {
  return toRaw(toRaw(nuxt.payload).state);
}

export const nuxtAdapter: StateAdapter = {
  name: "Nuxt",
  *roots(app): Iterable<Root> {
    const holder = nuxtOf(app);
    if (!holder) return;
    const nuxt = { name: "$nuxt", holder };
    const spell = (key: string) => key.replace(STATE_PREFIX, "");
    for (const [key, value] of Object.entries(stateOf(holder))) {
      if (isObject(value)) {
        yield { ...nuxt, kind: "state", keys: [spell(key)], source: toRaw(value) };
      }
    }
    yield { ...nuxt, kind: "state", keys: [], source: stateOf(holder) };
    for (const [key, { data, status }] of asyncDataOf(holder)) {
      yield { ...nuxt, kind: "query", keys: [key, "data"], source: data };
      yield { ...nuxt, kind: "query", keys: [key, "status"], source: status };
    }
  },
  stores(app) {
    const nuxt = nuxtOf(app);
    if (!nuxt) return [];
    const contents = () => ({
      data: queryBindings(asyncDataOf(nuxt), read),
      state: bindingsIn(stateOf(nuxt), "state")
        .map((binding) => ({ ...binding, name: binding.name.replace(STATE_PREFIX, "") })),
    });
    return [{ name: "$nuxt", holder: nuxt, contents }];
  },
  origin(target, key, app) {
    const nuxt = nuxtOf(app);
    if (!nuxt) return;
    if (target === stateOf(nuxt) && typeof key === "string" && !isObject(stateOf(nuxt)[key])) {
      const path = ["$nuxt", key.replace(STATE_PREFIX, "")];
      return {
        kind: "state",
        path,
        value: stateOf(nuxt)[key],
        details: {},
        written: usedAs(path[1]),
      };
    }
    const entry = target === toRaw(toRaw(nuxt.payload)._errors) &&
      asyncDataOf(nuxt).get(String(key));
    return entry
      ? queryOrigin(["$nuxt", String(key)], read(entry), "error", { written: usedAs(String(key)) })
      : undefined;
  },
  spell: (path) =>
    path[0] === "$nuxt" && path.length === 2
      ? [path[0], String(path[1]).replace(STATE_PREFIX, "")]
      : path,
  originAt([name, key], app) {
    const nuxt = name === "$nuxt" ? nuxtOf(app) : undefined;
    if (!nuxt) return;
    const entry = asyncDataOf(nuxt).get(key);
    const written = usedAs(key);
    return entry
      ? queryOrigin([name, key], read(entry), undefined, { written })
      : { kind: "state", path: [name, key], details: {}, written };
  },
};

/** A call is found by the key that it is given. `useFetch` makes one up, unless it is given one. */
function usedAs(key: string): Origin["written"] {
  return key.startsWith("$") ? undefined : { kind: "key", keys: [key] };
}
