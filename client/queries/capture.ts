import { allStores } from "../adapters/stores.ts";
import { isMap, isSet, machineryName } from "../values/shape.ts";
import type { View } from "../facts/view.ts";
import { type Binding, kindOf } from "../adapters/component.ts";
import { membersOf } from "../adapters/pinia.ts";
import { peek } from "../guard/peek.ts";
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import type { Instance } from "../vue/types.ts";

const MAX_DEPTH = 8;
const MAX_VISITS = 50_000;

/**
 * Numbers the values that a render read, but for those that have a name elsewhere or are part of
 * another: by itself, a part would lose the key that marks it a secret.
 */
export function nameReads(
  sources: Set<unknown>,
  instance: Instance,
  named: Binding[],
  view: View,
): { bindings: Binding[]; stores: string[] } {
  const parts = new Set<unknown>([instance.props, instance.attrs, instance.data].map(toRaw));
  const secrets = new Map<unknown, string>();
  let visits = 0;
  function cover(value: unknown, keys: unknown[]): void {
    const raw = toRaw(value);
    if (!isObject(raw)) {
      const key = keys.length && view.hides(raw, keys) && keys.find((it) => view.hides(raw, [it]));
      if (key) secrets.set(raw, `_${key}`);
      return;
    }
    if (parts.has(raw)) return;
    parts.add(raw);
    if (keys.length > MAX_DEPTH || visits > MAX_VISITS) return;
    if (isRef(raw)) return cover(storedValue(raw), keys);
    if (machineryName(raw) || ArrayBuffer.isView(raw)) return;
    const visit = (child: unknown, key: unknown) =>
      ++visits > MAX_VISITS || cover(child, [...keys, key]);
    if (isMap(raw) || isSet(raw)) raw.forEach(visit);
    else for (const key in raw) visit(Object.getOwnPropertyDescriptor(raw, key)?.value, key);
  }

  const stores = [...allStores() ?? []].filter(([, store]) => {
    const { state, getters } = membersOf(store);
    const members = [...state, ...getters];
    members.forEach(({ source, name }) => cover(source, [name]));
    const held = [store, store.$state, ...members.map(({ source }) => source)].map(toRaw);
    held.forEach((each) => parts.add(each));
    return held.some((each) => sources.has(each));
  });
  named.forEach(({ source, name }) => cover(source, [name]));

  // Each version of Vue reveals the kinds in another order.
  const kinded = [...sources]
    .map((source) => ({ source, kind: isRef(source) ? kindOf(source) : "reactive" as const }))
    .sort((a, b) =>
      Number(isRef(b.source)) - Number(isRef(a.source)) || b.kind.localeCompare(a.kind)
    );
  visits = 0;
  const bindings = kinded.filter(({ source }) => !parts.has(source) && (cover(source, []), true))
    .map(({ source, kind }, index) => ({
      // A copy of a secret takes the original's key, and so its mask.
      name: `$${index + 1}${isRef(source) && secrets.get(storedValue(source)) || ""}`,
      kind,
      source,
      read: () => peek(source),
    }));
  return { bindings, stores: stores.map(([name]) => name) };
}
