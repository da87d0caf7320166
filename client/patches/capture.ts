/**
 * Sees the values that one render reads. A production build keeps `<script setup>` variables in a
 * closure, so this is the only way to them.
 */
import { nextTask } from "../dom/tasks.ts";
import { Patches, withPatches } from "./temporary.ts";
import { depsOf } from "../vue/effects.ts";
import { isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag, Instance } from "../vue/types.ts";
import { refPrototypes } from "./reach.ts";

/** What a render read. */
export interface Reads {
  /** Refs, computeds, and the raw objects behind reactive ones. */
  sources: Set<object>;
  /** How many refs it read that cannot be reached. */
  missed: number;
}

/** Re-renders a component, which runs its update hooks. `undefined` if it did not render. */
export async function captureReads(instance: Instance): Promise<Reads | undefined> {
  const { render, proxy, effect } = instance;
  if (!render || !proxy || !effect) return undefined;
  let sources: Set<object> | undefined;
  // Vue has to make the call: slots and `resolveComponent` work only inside its own.
  const patches = new Patches();
  patches.define(instance, "render", {
    value(this: unknown, ...args: unknown[]) {
      return withPatches((patches) => {
        if (!sources) listen(patches, sources = new Set());
        return render.apply(this, args);
      });
    },
  });
  try {
    proxy.$forceUpdate();
    await nextTask();
  } finally {
    patches.undo();
  }
  if (!sources) return undefined;

  const reached = new Set([...sources].filter(isRef).map(({ dep }) => dep));
  let missed = 0;
  for (const dep of depsOf(effect)) {
    // In 3.6 a ref is its own dep. In 3.5 only a ref's has neither a computed nor a map.
    const source = dep.computed ?? dep;
    if (isRef(source)) sources.add(source);
    else if (!dep.keys && !dep.map && !reached.has(dep)) missed++;
  }
  return { sources, missed };
}

function listen(patches: Patches, sources: Set<object>): void {
  const { get } = WeakMap.prototype;
  // Vue looks up the subscribers of each reactive object that is read.
  patches.define(WeakMap.prototype, "get", {
    value(this: WeakMap<object, unknown>, key: object) {
      const found = get.call(this, key);
      if (found?.constructor === Map) sources.add(key);
      return found;
    },
  });
  // Up to 3.4 it asks each ref and computed that is read whether it is a proxy.
  patches.define(Object.prototype, "__v_raw", {
    get(this: Bag) {
      if (Object.hasOwn(this, "__v_isRef")) sources.add(this);
    },
  });
  for (const prototype of refPrototypes) {
    const own = Object.getOwnPropertyDescriptor(prototype, "value")!;
    patches.define(prototype, "value", {
      get(this: object) {
        sources.add(toRaw(this));
        return own.get!.call(this);
      },
    });
  }
}
