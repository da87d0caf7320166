/** Reads the app's values without running code of the app's that could change anything. */
import { computedPrototypes } from "../patches/computeds.ts";
import { readersOf } from "../vue/effects.ts";
import { isComputed, isCustomRef, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag, Computed, Ref } from "../vue/types.ts";
import { cachedValue, cover, guarded, listening, NotRun } from "./guard.ts";
import { listenedFields } from "./plain_fields.ts";

/** Unwraps a ref. Throws `NotRun` where that would take a getter of the app's. */
export function peek(value: unknown): unknown {
  if (!isRef(value)) return value;
  const ref = toRaw(value);
  if (isComputed(ref)) return (cover(ref), cachedValue(ref));
  if ("_rawValue" in ref) return value.value;
  if (!isReadable(ref)) throw new NotRun("getter");
  return guarded(() => value.value);
}

/** Like `peek`, but gives `undefined` for what cannot be had. */
export function tryPeek(value: unknown): unknown {
  try {
    return peek(value);
  } catch {
    return undefined;
  }
}

/** Like `peek`, but a computed is read as the app would read it, so that a run notes that. */
export function readRef(ref: Ref): unknown {
  return isComputed(ref) ? (cover(ref), guarded(() => ref.value)) : peek(ref);
}

/** What an object holds under a key. Throws `NotRun` at an accessor of the app's. */
export function peekMember(holder: object, key: PropertyKey): unknown {
  const { get, value } = descriptorOf(toRaw(holder), key) ?? {};
  // In `<script setup>` an import or a `let` is an accessor. A reactive object unwraps its refs.
  const isSafe = get
    ? onlyReads(get) || "__isScriptSetup" in holder ||
      Reflect.get(holder, Symbol.toStringTag) === "Module"
    : !isRef(value) || isReadable(toRaw(value));
  if (!isSafe) throw new NotRun("getter");
  cover(value);
  return guarded(() => (holder as Bag)[key]);
}

/** The computed whose value an accessor of Vue's or of a store's hands on. It is not run. */
export function computedBehind(read: () => unknown): Computed | undefined {
  const found = computedPrototypes.size && listening({ computed: (computed) => computed }, read);
  return isComputed(found) ? found : undefined;
}

/** The cached value of that computed. Throws `NotRun` where there is none. */
export function peekBehind(read: () => unknown): unknown {
  const computed = computedBehind(read);
  if (!computed) throw new NotRun("getter");
  return cachedValue(computed);
}

function isReadable(ref: Ref): boolean {
  if (isComputed(ref) || "_rawValue" in ref) return true;
  // A render or a watcher that reads a custom ref runs its getter at any time.
  if (isCustomRef(ref) && readersOf(ref.dep).length) return true;
  const [holder, key] = ref._object ? [toRaw(ref._object), ref._key!] : [ref, "value"];
  const getter = ref._get ?? ref._getter ?? descriptorOf(holder, key)?.get;
  return !getter || onlyReads(getter);
}

function descriptorOf(object: object | null, key: PropertyKey): PropertyDescriptor | undefined {
  for (let depth = 0; object && depth < 20; depth++, object = Object.getPrototypeOf(object)) {
    const own = Object.getOwnPropertyDescriptor(object, key);
    if (own) return listenedFields.get(own.get!) ?? own;
  }
}

/**
 * The getters that are known only to hand a value on: the browser's, that of a Vapor prop, of
 * `useRoute()` and of `defineModel`. The text of another cannot tell, since it may reach a third.
 */
const HANDS_ON =
  /\{\s*\[native code\]\s*\}$|^\(\) => (get(Prop|Attr)\S*\([\w.]+, key\)|currentRoute\S*\.value\[key\S*\])$|^get\(\) \{\s*track\S*\(\);\s*return [^;]*\blocalValue;\s*\}$/;

function onlyReads(getter: () => unknown): boolean {
  return HANDS_ON.test(String(getter)) && !getter.name.startsWith("bound ");
}
