/**
 * Sees the values that one render reads. A production build keeps `<script setup>` variables in a
 * closure, so this is the only way to them.
 */
import { nextTask } from "../connection/tasks.ts";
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

/** Replaces a property. Returns what puts it back. */
function patch(object: object, key: string, descriptor: PropertyDescriptor): () => void {
  const own = Object.getOwnPropertyDescriptor(object, key);
  // A page may have frozen its prototypes.
  Reflect.defineProperty(object, key, { configurable: true, ...descriptor });
  return () => own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key);
}

/** Re-renders a component, which runs its update hooks. `undefined` if it did not render. */
export async function captureReads(instance: Instance): Promise<Reads | undefined> {
  const { render, proxy, effect } = instance;
  if (!render || !proxy || !effect) return undefined;
  let sources: Set<object> | undefined;
  // Vue has to make the call: slots and `resolveComponent` work only inside its own.
  const restore = patch(instance, "render", {
    value(this: unknown, ...args: unknown[]) {
      const patches = sources ? [] : listen(sources = new Set());
      try {
        return render.apply(this, args);
      } finally {
        patches.forEach((undo) => undo());
      }
    },
  });
  proxy.$forceUpdate();
  await nextTask();
  restore();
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

function listen(sources: Set<object>): (() => void)[] {
  const { get } = WeakMap.prototype;
  return [
    // Vue looks up the subscribers of each reactive object that is read.
    patch(WeakMap.prototype, "get", {
      value(this: WeakMap<object, unknown>, key: object) {
        const found = get.call(this, key);
        if (found?.constructor === Map) sources.add(key);
        return found;
      },
    }),
    // Up to 3.4 it asks each ref and computed that is read whether it is a proxy.
    patch(Object.prototype, "__v_raw", {
      get(this: Bag) {
        if (Object.hasOwn(this, "__v_isRef")) sources.add(this);
      },
    }),
    ...[...refPrototypes].map((prototype) => {
      const own = Object.getOwnPropertyDescriptor(prototype, "value")!;
      return patch(prototype, "value", {
        get(this: object) {
          sources.add(toRaw(this));
          return own.get!.call(this);
        },
      });
    }),
  ];
}
