/** Finds the refs and computeds that a library keeps in a closure, by watching a harmless read. */
import { sourcesRead } from "../guard/tracking.ts";
import { getterOf, isRef } from "../vue/reactivity.ts";
import type { App, Computed } from "../vue/types.ts";

/** What a function reads. Only a development build tells. */
export function targetsOf(app: App, read: () => unknown): object[] {
  const host = app._instance;
  return host?.effect ? sourcesRead(host, read) : [];
}

const behind = new WeakMap<Computed, object[]>();

/** The refs that a library's own computed hands on, such as `computed(() => hidden.value)`. */
export function refsReadBy(app: App, computed: Computed): object[] {
  if (!behind.get(computed)?.length) {
    behind.set(computed, targetsOf(app, getterOf(computed)).filter(isRef));
  }
  return behind.get(computed)!;
}
