import { allInstances, labelOf } from "./components.ts";
import { allStores } from "../adapters/stores.ts";
import { inSlices } from "../connection/tasks.ts";
import { eachMember, isData } from "../values/shape.ts";
import { stateOf } from "../vue/bindings.ts";
import { isLibrary } from "../vue/component.ts";
import { stateObjectsOf } from "../adapters/pinia.ts";
import { isRef, toRaw } from "../vue/reactivity.ts";
import type { Instance } from "../vue/types.ts";

const MAX_VISITS = 300_000;

interface Visit {
  raw: object;
  parent?: Visit;
  /** The key below the parent; for a root, its whole path, made only if needed. */
  key: unknown;
}

/**
 * Tells `found` of each raw object and ref in the state, until it returns true. Stores come first,
 * then the app's own components from the top, so each gets the name that its author would use.
 * @param found Given a function for the path, such as `["auth", "user"]` or `["Pay#1ab4", "form"]`.
 */
export async function searchState(
  found: (raw: object, path: () => unknown[]) => boolean,
): Promise<void> {
  const seen = new Set<object>();
  let done = false;
  function* walk(root: unknown, path: () => unknown[]): Generator<Visit> {
    const queue: Visit[] = [];
    const add = (value: unknown, key: unknown, parent?: Visit) => {
      const raw = toRaw(value);
      if (seen.size >= MAX_VISITS || !isData(raw) || seen.has(raw)) return;
      seen.add(raw);
      queue.push({ raw, key, parent });
    };
    add(root, path);
    for (const visit of queue) {
      yield visit;
      if (done) return;
      eachMember(visit.raw, (value, key) => add(value, key, visit));
    }
  }
  function* ofComponent(instance: Instance): Generator<Visit> {
    yield* walk(instance.data, () => [labelOf(instance)]);
    for (const { name, source } of stateOf(instance)) {
      yield* walk(source, () => [labelOf(instance), name]);
    }
  }
  function* all(): Generator<Visit> {
    for (const [id, store] of allStores() ?? []) {
      for (const state of stateObjectsOf(store)) yield* walk(state, () => [id]);
    }
    for (const instance of done ? [] : allInstances()) {
      if (done) return;
      if (!instance.vapor && !isLibrary(instance)) yield* ofComponent(instance);
    }
  }
  await inSlices(all(), (visit) => done ||= found(visit.raw, () => pathOf(visit)));
}

function pathOf({ parent, key }: Visit): unknown[] {
  if (!parent) return (key as () => unknown[])();
  return isRef(parent.raw) ? pathOf(parent) : [...pathOf(parent), key];
}
