import type { Branches, GraphNode } from "../../protocol/mod.ts";
import { inSlices, nextTask } from "../connection/tasks.ts";
import { readersOfComputed, readsOf } from "../vue/effects.ts";
import { getterOf, isComputed, peek } from "../vue/reactivity.ts";
import type { Instance } from "../vue/types.ts";
import type { Home } from "./homes.ts";
import { MAX_BRANCHES, type Tracer } from "./tracer.ts";

/**
 * Makes a function that follows readers down to the renders and watchers. Like readers of like
 * components are one node, and what reads any of them lies below it.
 * @param effects Whose each render and watcher is.
 */
export function follower(tracer: Tracer, host: Instance, effects: Map<unknown, Home>) {
  const seen = new Set<object>();
  const homeOf = (reader: object): Home =>
    isComputed(reader)
      ? tracer.homes.find(reader) ?? { kind: "computed", keys: [] }
      : effects.get(reader) ?? { kind: "watcher", keys: [] };

  return async function down(readers: object[], depth: number): Promise<Branches> {
    await nextTask();
    const groups = new Map<unknown, Map<string, object[]>>();
    await inSlices(new Set(readers), (reader) => {
      const { owner, kind, keys } = homeOf(reader);
      const type = typeof owner === "object" ? owner.type : owner;
      const id = kind + (owner || !isComputed(reader) ? keys.map(String) : getterOf(reader));
      const named = groups.get(type) ?? new Map<string, object[]>();
      groups.set(type, named.has(id) ? named : named.set(id, []));
      named.get(id)!.push(reader);
    });
    const lists = [...groups.values()].flatMap((named) => [...named.values()]);
    const next: GraphNode[] = [];
    for (const like of lists.slice(0, MAX_BRANCHES)) {
      const [first] = like;
      const home = homeOf(first);
      const computed = isComputed(first) ? first : undefined;
      if (computed && !home.owner) {
        home.error = readsOf(host, () => getterOf(computed)())[0]?.error;
      }
      const node = tracer.node(home, computed && (() => peek(computed)));
      node.count = like.length;
      next.push(node);
      if (!computed) continue;
      if (seen.has(first)) node.end = "repeat";
      else if (!tracer.allows(depth)) node.end = "deep";
      else {
        seen.add(first);
        const below = like.filter(isComputed).flatMap(readersOfComputed);
        Object.assign(node, await down(below, depth + 1));
      }
    }
    return { next, more: lists.length - next.length };
  };
}
