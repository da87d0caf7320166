/**
 * Nothing can intercept a write to an object that is not reactive, as in `rows.reverse()` on a
 * computed's result. So what a render can reach of those is copied first, and put back afterwards.
 */
import { isData, isMap, isPlain, isSet, storedMember } from "../values/shape.ts";
import { isObject, isRef, isShallow, storedValue, toRaw } from "../vue/reactivity.ts";
import type { Bag, Instance } from "../vue/types.ts";

const MAX_DEPTH = 3, MAX_MEMBERS = 2000, MAX_ITEMS = 100_000;

/** The plain state of one run. */
export class PlainState {
  #seen = new Set<object>();
  /** Each puts one object back, and gives it if it had changed. */
  #restorers: (() => object | undefined)[] = [];
  #membersLeft = MAX_MEMBERS;

  /** Remembers a component's variables, and what its bindings and props hold. */
  keepComponent({ setupState = {}, props }: Instance): void {
    const isScriptSetup = "__isScriptSetup" in setupState;
    for (const key of Object.keys(setupState)) {
      // In `<script setup>` an import is an accessor, and a `let` has a setter too.
      const { value, get, set } = Object.getOwnPropertyDescriptor(setupState, key)!;
      const before = get && isScriptSetup ? get() : value;
      this.keep(before);
      if (!get || !set || !isScriptSetup) continue;
      this.#restorers.push(() => Object.is(get(), before) ? undefined : (set(before), setupState));
    }
    for (const key of Object.keys(toRaw(props))) this.keep(storedMember(toRaw(props), key));
  }

  /** Remembers the plain containers in a value. */
  keep(value: unknown, depth = MAX_DEPTH): void {
    if (!isObject(value) || !depth || this.#membersLeft <= 0 || this.#seen.has(value)) return;
    this.#seen.add(value);
    if (isRef(value)) return this.keep(storedValue(value), depth);
    const raw = toRaw(value);
    if ((raw !== value && !isShallow(value)) || !isData(raw)) return;
    const members = Array.isArray(raw)
      ? this.#keepArray(raw)
      : isMap(raw) || isSet(raw)
      ? this.#keepCollection(raw)
      : isPlain(raw)
      ? this.#keepObject(raw)
      : [];
    for (const member of members) if (this.#membersLeft-- > 0) this.keep(member, depth - 1);
  }

  /** Puts back all that has changed, and gives those objects. */
  restore(): object[] {
    return this.#restorers.splice(0).flatMap((restore) => {
      try {
        const changed = restore();
        return changed ? [changed] : [];
      } catch {
        return []; // It has been frozen meanwhile.
      }
    });
  }

  #keepArray(array: unknown[]): unknown[] {
    if (array.length > MAX_ITEMS) return [];
    const before = array.slice();
    this.#restorers.push(() => {
      if (array.length === before.length && before.every((it, at) => Object.is(it, array[at]))) {
        return;
      }
      array.length = 0;
      return Object.assign(array, before, { length: before.length });
    });
    return before.slice(0, MAX_MEMBERS / 10);
  }

  #keepCollection(collection: Map<unknown, unknown> | Set<unknown>): unknown[] {
    if (collection.size > MAX_MEMBERS) return [];
    const before = [...collection.entries()];
    this.#restorers.push(() => {
      const now = [...collection.entries()].flat();
      const was = before.flat();
      if (now.length === was.length && was.every((it, at) => Object.is(it, now[at]))) return;
      collection.clear();
      for (const [key, value] of before) {
        if (isMap(collection)) collection.set(key, value);
        else collection.add(value);
      }
      return collection;
    });
    return before.map(([, value]) => value);
  }

  #keepObject(object: Bag): unknown[] {
    const keys = Object.keys(object);
    if (keys.length > MAX_MEMBERS) return [];
    const fields = new Map(keys.map((key) => [key, storedMember(object, key)]));
    this.#restorers.push(() => {
      const added = Object.keys(object).filter((key) => !fields.has(key));
      const changed = [...fields].filter(([key, was]) =>
        !Object.is(storedMember(object, key), was)
      );
      for (const key of added) delete object[key];
      Object.assign(object, Object.fromEntries(changed));
      return added.length || changed.length ? object : undefined;
    });
    return [...fields.values()];
  }
}
