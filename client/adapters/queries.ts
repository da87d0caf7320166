/** What the libraries that cache requests have in common: `$query["todos/1"].data`. */
import type { Key } from "../../protocol/paths.ts";
import { Mask } from "../values/mask.ts";
import type { Binding } from "./component.ts";
import { isObject } from "../vue/reactivity.ts";
import type { Origin } from "./adapter.ts";

/** One entry of a cache, in the words that replies use for every library. */
export interface Query {
  key?: unknown;
  status: unknown;
  /** Whether a request is under way, or waits for the network, whatever the status. */
  fetching?: unknown;
  error?: unknown;
  data: unknown;
  /** The option that has given one caller other data than the cache holds. */
  through?: string;
}

const MAX_NAME = 50;

/** Gives the entries of a cache names that are short and distinct: `["todos", {page: 2}]` is `todos/page:2`. */
export function byName<T>(entries: Iterable<T>, keyOf: (entry: T) => unknown): Map<string, T> {
  const named = new Map<string, T>();
  const uses = new Map<string, number>();
  const mask = new Mask(false);
  for (const entry of entries) {
    const whole = [keyOf(entry) ?? "unnamed"].flat().map(spell).join("/");
    const name = whole.length > MAX_NAME ? mask.text(whole, MAX_NAME) : whole;
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    named.set(count > 1 ? `${name}@${count}` : name, entry);
  }
  return named;
}

function spell(part: unknown): string {
  if (Array.isArray(part)) return part.map(spell).join();
  if (!isObject(part)) return String(part);
  return Object.entries(part).filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}:${isObject(value) ? JSON.stringify(value) : value}`).join();
}

/** A query without the fields that say nothing. */
function brief({ key, status, fetching, error, data, through }: Query): Query {
  return {
    status,
    ...fetching ? { fetching } : {},
    ...error ? { error } : {},
    data,
    ...through ? { through } : {},
    ...key === undefined ? {} : { key },
  };
}

/** The entries of a cache as the store tools list them, those that failed first. */
export function queryBindings<T>(named: Map<string, T>, read: (entry: T) => Query): Binding[] {
  const all = [...named].map(([name, entry]) => ({ name, query: read(entry) }));
  return [...all.filter(({ query }) => query.error), ...all.filter(({ query }) => !query.error)]
    .map(({ name, query }) => ({
      name,
      kind: "state",
      source: undefined,
      read: () => brief(query),
    }));
}

/** What a trail says of a query, or of one field of it. */
export function queryOrigin(
  path: Key[],
  query: Query,
  field?: keyof Query,
  more?: Partial<Origin>,
): Origin {
  const { data: _, ...details } = {
    key: query.key,
    ...brief(query),
    ...field && { [field]: undefined },
  };
  const place = field ? { path: [...path, field], value: query[field] } : { path };
  return { kind: "query", ...place, details, ...more };
}

/** The entry that a path into `$query` leads to, and the part of the path that names it. */
export function entryAt<T>(
  path: string[],
  caches: { queries: Map<string, T>; mutations: Map<string, T> },
): [keys: string[], entry: T] | undefined {
  const isMutation = path[1] === "mutations" && caches.mutations.has(path[2]);
  const entry = isMutation ? caches.mutations.get(path[2]) : caches.queries.get(path[1]);
  return path[0] === "$query" && entry ? [path.slice(0, isMutation ? 3 : 2), entry] : undefined;
}
