/** What a computed read when Vue last ran it, from Vue's own records. Its getter is not run. */
import { sourceOf } from "../../patches/computeds.ts";
import { firstReads } from "../../record/computeds.ts";
import { tidy } from "../../source/stacks.ts";
import { heldBy, INDIRECT, type Read } from "../../replay/reads.ts";
import type { Stacked } from "../../source/stacks.ts";
import { refOf } from "../../guard/tracking.ts";
import { isPlain, storedMember } from "../../values/shape.ts";
import { scopesOf, stateOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import { withinGetter } from "../../vue/computed.ts";
import { depsOf } from "../../vue/effects.ts";
import { isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Computed, Instance } from "../../vue/types.ts";
import { isForApp } from "./inputs.ts";

const MAX_OBJECTS = 24;

/** The inputs of one computed. */
export interface Dependencies {
  /** In the order of their first reads, with the values that they hold now. */
  reads: Read[];
  /** How many more there are, of which nothing tells what they stand for. */
  unknown: number;
}

/** The inputs of a computed. */
export function dependenciesOf(computed: Computed): Dependencies {
  const stacks = stacksOf(computed);
  const deps = depsOf(computed.effect);
  const reads = deps.flatMap((dep): Read | [] => {
    const { target: source, key } = sourceOf(dep) ?? {};
    const target = toRaw(dep.computed ?? (isRef(dep) ? dep : source ?? refOf(dep)));
    if (!target) return [];
    const read = { target, key: isRef(target) ? undefined : key, value: heldBy(target, key) };
    return { ...read, error: stacks.get(target)?.get(read.key) };
  });
  return { reads: [...reads, ...forwardedBy(reads)], unknown: deps.length - reads.length };
}

/** `useRoute()` gives accessors that hand on the fields of a plain object in a ref. */
function forwardedBy(reads: Read[]): Read[] {
  const held = reads.flatMap(({ target, value }) => isRef(target) && isPlain(value) ? [value] : []);
  return reads.flatMap(({ target: accessors, key, value: indirect, error }) => {
    if (indirect !== INDIRECT || typeof key !== "string" || Array.isArray(accessors)) return [];
    const [target, other] = (held as object[]).filter((each) => Object.hasOwn(each, key));
    if (!target || other || isReactive(target)) return [];
    return { target, key, value: storedMember(target, key), isPlain: true, error };
  });
}

/** Vue records that a computed has read `attrs`, but not which. These are those that its text names. */
export function attrsNamedIn(getter: unknown, instance: Instance, reads: Read[]): Read[] {
  const { attrs } = instance;
  const read = reads.find(({ target, key }) =>
    target === attrs || (target === instance && key === "$attrs")
  );
  const words = new Set(String(getter).match(/[\w$-]+/g));
  return Object.keys(read ? attrs : {}).filter((key) => words.has(key))
    .map((key) => ({ target: attrs, key, value: attrs[key], isPlain: true, error: read!.error }));
}

/**
 * Vue records that a computed has read a plain object, but not which of its fields. These are those
 * that its text names after the object, as in `props.options.scroll`.
 * @param nameOf What the code calls a ref.
 */
export function fieldsNamedIn(
  getter: unknown,
  reads: Read[],
  nameOf: (ref: object) => unknown,
): Read[] {
  const plain = reads.filter(({ value }) =>
    isPlain(value) && !isReactive(value) && !reads.some((read) => read.target === value)
  );
  return plain.slice(0, MAX_OBJECTS).flatMap(({ target, key, value, error }) => {
    const name = isRef(target) ? nameOf(target) : key;
    if (typeof name !== "string") return [];
    const start = `(?<![\\w$])${name.replace(/\W/g, "\\$&")}${
      isRef(target) ? "(?:\\.value)?" : ""
    }`;
    const chains = [...String(getter).matchAll(new RegExp(`${start}((?:\\??\\.[\\w$]+)*)`, "g"))]
      .map(([, chain]) => chain.split(/\??\./).slice(1));
    // Where the object is used as a whole too, any of its fields may count.
    if (chains.some(({ length }) => !length)) return [];
    return chains.flatMap((keys) => readsAlong(value, keys, error));
  });
}

function readsAlong(holder: unknown, [key, ...rest]: string[], error?: Stacked): Read[] {
  if (key === undefined || !isPlain(holder) || isReactive(holder) || key in Object.prototype) {
    return [];
  }
  const value = storedMember(holder as object, key);
  return [
    { target: holder as object, key, value, isPlain: true, error },
    ...readsAlong(value, rest, error),
  ];
}

/** The plain bindings of a component that a getter's text names. Vue records no read of those. */
export function constantsNamedIn(getter: unknown, instance: Instance): Read[] {
  const words = new Set(String(getter).match(/(?<![\w$.])[\w$]+/g));
  const [target] = scopesOf(instance);
  return (isLibrary(instance) ? [] : stateOf(instance))
    .filter(({ name, kind }) => kind === "plain" && words.has(name))
    .map(({ name, source }) => ({ target, key: name, value: source, isPlain: true }));
}

/** A stack that has the getter of one of the app's computeds on it, if one was kept. */
export function stackInGetter(computed: Computed): Stacked | undefined {
  return stacksOf(computed).values().flatMap((byKey) => byKey.values())
    .find((error) => isForApp({ error }));
}

function stacksOf(computed: Computed): Map<unknown, Map<unknown, Stacked>> {
  const stacks = new Map<unknown, Map<unknown, Stacked>>();
  const reads = firstReads.get(computed) ?? [];
  if (reads.some(({ stack }) => !stack)) tidy();
  for (const { target: held, key, stack } of reads) {
    const target = toRaw(held.deref());
    const byKey = stacks.get(target) ?? stacks.set(target, new Map()).get(target)!;
    byKey.set(isRef(target) ? undefined : key, { stack: withinGetter(stack) ?? stack });
  }
  return stacks;
}
