import type { Branches, Params, Result } from "../../server/protocol.ts";
import { allInstances, findInstance, labelOf } from "../components.ts";
import type { Home } from "../graph/homes.ts";
import { stepInto } from "../graph/reading.ts";
import { MAX_BRANCHES, MAX_DEPTH, Tracer } from "../graph/tracer.ts";
import { allStores, findStore } from "../stores.ts";
import { inSlices, nextTask } from "../tasks.ts";
import { follow, type Key } from "../values/path.ts";
import type { View } from "../values/view.ts";
import { type Binding, bindingsIn, readName, stateOf } from "../vue/bindings.ts";
import { depsBehind, effectsOf, readersOf, readersOfComputed, readsOf } from "../vue/effects.ts";
import { membersOf, type Store } from "../vue/pinia.ts";
import { aside, getterOf, isComputed, isReactive, peek } from "../vue/reactivity.ts";
import { onDevRuntime } from "../vue/roots.ts";
import type { Instance } from "../vue/types.ts";
import { locate } from "./contents.ts";
import { blindSpot } from "./inspect.ts";

/** A value to start from. */
interface Start extends Home {
  keys: Key[];
  read(): unknown;
  /** Reads the first `count` of its keys as the app would, so that Vue tracks them. */
  touch(count?: number): unknown;
}

const MAX_STARTS = 40;

/** What a value reads and what reads it; with no key, the same for all that its owner holds. */
export async function graph(params: Params<"graph">, view: View): Promise<Result<"graph">> {
  const { uid, store, key, direction } = params;
  const instances = allInstances();
  const instance = uid ? findInstance(uid) : undefined;
  const host = instance ?? instances.find(({ effect }) => effect);
  if (!host?.effect) throw new Error(blindSpot(host ?? instances[0]));

  const tracer = new Tracer(view);
  const effects = new Map<unknown, Home>();
  tracer.homes.add(host);
  await inSlices(instances, (owner) => {
    if (direction !== "up") tracer.homes.add(owner);
    effectsOf(owner).forEach((effect, i) =>
      effects.set(effect, { owner, kind: i ? "watcher" : "render", keys: i ? [i] : [] })
    );
  });
  await nextTask();

  const starts = instance ? componentStarts(instance, key) : storeStarts(store!, key);
  const readers = ({ kind, keys, touch }: Start) => {
    const deps = [];
    // Only the last reactive step counts: not all that passes by the way reads this value.
    for (let count = keys.length; count && !deps.length; count--) {
      const holder = count > 1 && aside(() => touch(count - 1));
      deps.push(...depsBehind(host, () => holder ? stepInto(holder, keys[count - 1]) : touch(1)));
    }
    // Whoever was handed an object reads its members, and never the key that holds it.
    const held = /computed|getter|prop/.test(kind) ? undefined : aside(touch);
    if (isReactive(held)) {
      const members = () => Object.keys(held as object).slice(0, 200).map((k) => stepInto(held, k));
      deps.push(...depsBehind(host, members));
    }
    return deps.flatMap(readersOf);
  };
  if (instance && !key) {
    // A template or a watcher may read a store with no name of the component's own in between.
    const theirs = [...allStores()?.keys() ?? []].flatMap((name) => storeStarts(name));
    starts.push(
      ...theirs.filter((start) =>
        readers(start).some((reader) => effects.get(reader)?.owner === instance)
      ),
    );
  }

  /** Like readers of like components are one node, and what reads any of them lies below it. */
  const seen = new Set<object>();
  const down = (all: object[], depth: number): Branches => {
    const groups = new Map<unknown, Map<string, object[]>>();
    const homeOf = (reader: object): Home => {
      if (!isComputed(reader)) return effects.get(reader) ?? { kind: "watcher", keys: [] };
      return tracer.homes.find(reader) ?? { kind: "computed", keys: [] };
    };
    for (const reader of new Set(all)) {
      const { owner, kind, keys } = homeOf(reader);
      const type = typeof owner === "object" ? owner.type : owner;
      const id = kind + (owner || !isComputed(reader) ? keys.map(String) : getterOf(reader));
      const named = groups.get(type) ?? new Map<string, object[]>();
      groups.set(type, named.has(id) ? named : named.set(id, []));
      named.get(id)!.push(reader);
    }
    const lists = [...groups.values()].flatMap((named) => [...named.values()]);
    const next = lists.slice(0, MAX_BRANCHES).map((like) => {
      const [first] = like;
      const home = homeOf(first);
      const computed = isComputed(first) ? first : undefined;
      const error = computed && !home.owner
        ? readsOf(host, () => getterOf(computed)())[0]?.error
        : undefined;
      const node = tracer.node({ ...home, error }, computed && (() => peek(computed)));
      node.count = like.length;
      if (!computed || !key) return node;
      if (seen.has(first)) return Object.assign(node, { end: "repeat" as const });
      if (!tracer.allows(depth)) return Object.assign(node, { end: "deep" as const });
      seen.add(first);
      return Object.assign(
        node,
        down(like.filter(isComputed).flatMap(readersOfComputed), depth + 1),
      );
    });
    return { next, more: lists.length - next.length };
  };

  const nodes = starts.slice(0, MAX_STARTS).map((start) => ({
    node: tracer.node(start, start.read),
    up: direction === "down" ? undefined : tracer.up(host, start.touch, key ? 0 : MAX_DEPTH - 1),
    down: direction === "up" ? undefined : down(readers(start), 0),
  }));
  await tracer.finish();
  return { nodes, total: starts.length, traced: onDevRuntime(host) };
}

function componentStarts(instance: Instance, key?: string): Start[] {
  const bindings = [...bindingsIn(instance.props, "prop"), ...stateOf(instance)];
  return startsOf(instance, bindings, (name) => readName(instance, name), labelOf(instance), key);
}

function storeStarts(name: string, key?: string): Start[] {
  const store: Store = findStore(name);
  const { state, getters } = membersOf(store);
  return startsOf(name, [...state, ...getters], (member) => store[member], name, key);
}

function startsOf(
  owner: Instance | string,
  bindings: Binding[],
  member: (name: string) => unknown,
  label: string,
  key?: string,
): Start[] {
  const start = ({ name, kind, read }: Binding, keys: Key[] = [name]): Start => ({
    owner,
    kind,
    keys,
    read: () => follow(read(), keys),
    touch: (count) => keys.slice(1, count).reduce(stepInto, member(name)),
  });
  if (!key) return bindings.filter(({ kind }) => !/plain|store/.test(kind)).map((b) => start(b));
  const { binding, keys } = locate([{ title: "state", bindings }], key, label);
  // A wrong key is an error, not a value.
  if (keys.length > 1) follow(binding.read(), keys);
  return [start(binding, keys)];
}
