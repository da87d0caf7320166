/** Finds the refs and computeds that a library keeps in a closure, by watching a harmless read. */
import { sourcesRead } from "../vue/effects.ts";
import { intercept } from "../vue/aside.ts";
import { getterOf, isComputed, isRef } from "../vue/reactivity.ts";
import type { App, Computed } from "../vue/types.ts";

/** What a function reads. Only a development build tells. */
export function targetsOf(app: App, read: () => unknown): object[] {
  const host = app._instance;
  return host?.effect ? sourcesRead(host, read) : [];
}

const behind = new WeakMap<Computed, object[]>();

/** The refs that a computed hands on, such as `computed(() => hidden.value)`. */
export function refsReadBy(app: App, computed: Computed): object[] {
  if (!behind.get(computed)?.length) {
    behind.set(computed, targetsOf(app, getterOf(computed)).filter(isRef));
  }
  return behind.get(computed)!;
}

/** The computed that an accessor returns the value of. It is not evaluated, once its Vue is known. */
export function computedBehind(read: () => unknown): Computed | undefined {
  const found = intercept((computed) => computed, read);
  return isComputed(found) ? found : undefined;
}
