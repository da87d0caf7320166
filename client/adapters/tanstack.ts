/** TanStack Query 4 and 5. Its cache is not reactive: each `useQuery` copies results to an object of its own. */
import { tidy } from "../source/stacks.ts";
import { forOneTask } from "../values/memo.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import type { App, Bag } from "../vue/types.ts";
import type { Origin, Root, StateAdapter } from "./adapter.ts";
import { type Call, queryCalls, queryClientsOf, type TanstackEntry } from "./listeners.ts";
import { byName, entryAt, type Query, queryBindings, queryOrigin } from "./queries.ts";

/** How many of the latest mutations are listed. */
const MAX_MUTATIONS = 20;

const cachesOf = forOneTask((app: App) =>
  queryClientsOf(app).map((holder) => ({
    holder,
    queries: byName(holder.getQueryCache().getAll(), ({ queryKey }) => queryKey),
    mutations: byName(
      holder.getMutationCache().getAll().slice(-MAX_MUTATIONS),
      ({ options }) => options.mutationKey,
    ),
  }))
);

function read({ queryKey, options, state }: TanstackEntry): Query {
  const { status, fetchStatus, error, data } = state;
  const fetching = fetchStatus === "paused" ? "paused" : fetchStatus === "fetching";
  return { key: queryKey ?? options.mutationKey, status, fetching, error, data };
}

/** Whether a result is a copy of an entry's state. It serves when the call itself was not recorded. */
function mirrors(result: Bag, { state }: TanstackEntry): boolean {
  return ["status", "fetchStatus", "dataUpdatedAt", "errorUpdatedAt", "submittedAt", "variables"]
    .every((key) => toRaw(result[key]) === toRaw(state[key]));
}

function* rootsOf(holder: object, keys: string[], entry: TanstackEntry): Iterable<Root> {
  const root = { name: "$query", holder, kind: "query" } as const;
  const { data } = entry.state;
  if (isObject(data)) yield { ...root, keys: [...keys, "data"], source: toRaw(data) };
  for (const observer of entry.observers ?? []) {
    const source = queryCalls.get(observer)?.result;
    if (source) yield { ...root, keys, source };
  }
}

export const tanstackAdapter: StateAdapter = {
  name: "TanStack Query",
  *roots(app): Iterable<Root> {
    for (const { holder, queries, mutations } of cachesOf(app)) {
      for (const [name, entry] of queries) yield* rootsOf(holder, [name], entry);
      for (const [name, entry] of mutations) yield* rootsOf(holder, ["mutations", name], entry);
    }
  },
  stores: (app) =>
    cachesOf(app).map(({ holder, queries, mutations }) => ({
      name: "$query",
      holder,
      contents: () => ({
        queries: queryBindings(queries, read),
        mutations: queryBindings(mutations, read),
      }),
    })),
  origin(target, key, app) {
    if (!("isSuccess" in target && "failureCount" in target)) return;
    const result = target as Bag;
    const kind = "mutate" in result ? "mutation" : "query";
    for (const { queries, mutations } of cachesOf(app)) {
      const entries = [...kind === "query" ? queries : mutations];
      const callIn = ({ observers = [] }: TanstackEntry) =>
        observers.map((each) => queryCalls.get(each)).find((call) => call?.result === target);
      const recorded = entries.filter(([, entry]) => callIn(entry));
      const found = recorded.length
        ? recorded
        : entries.filter(([, entry]) => mirrors(result, entry));
      if (found.length !== 1) continue;
      const [[name, entry]] = found;
      // The data is followed on to the field that is shown. A flag such as `isPending` stands for the status.
      if (key === "data" && isObject(result.data)) return;
      const field = key === "data" || key === "error" ? key : "status";
      const path = ["$query", ...kind === "query" ? [] : ["mutations"], name];
      return originOfEntry(path, entry, field, callIn(entry));
    }
  },
  originAt(path, app) {
    const [found] = cachesOf(app).map((caches) => entryAt(path, caches)).filter(Boolean);
    return found && originOfEntry(...found);
  },
};

function originOfEntry(
  path: string[],
  entry: TanstackEntry,
  field?: keyof Query,
  call?: Call,
): Origin {
  tidy();
  const { observers: [first] = [], options } = entry;
  const observer = entry.observers?.find((each) => queryCalls.get(each) === call) ?? first;
  const result = observer?.getCurrentResult() as Bag | undefined;
  const through = result?.isPlaceholderData
    ? "placeholderData"
    : observer?.options?.select && "select";
  const query = through
    ? { ...read(entry), data: result!.data, through: String(through) }
    : read(entry);
  return queryOrigin(path, query, field, {
    kind: path.length > 2 ? "mutation" : "query",
    stack: (call ?? queryCalls.get(first))?.stack,
    code: (options.queryFn ?? options.mutationFn) as Origin["code"],
  });
}
