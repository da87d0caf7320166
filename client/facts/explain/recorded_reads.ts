/** What a computed or a render read when Vue last ran it, from Vue's own records. Neither is run. */
import { sourceOf } from "../../patches/computeds.ts";
import { firstReads } from "../../record/computeds.ts";
import { tidy } from "../../source/stacks.ts";
import { heldBy, INDIRECT, type Read } from "../../replay/reads.ts";
import type { Stacked } from "../../source/stacks.ts";
import { refOf } from "../../guard/tracking.ts";
import { isPlain, storedMember } from "../../values/shape.ts";
import { withinGetter } from "../../vue/computed.ts";
import { depsOf } from "../../vue/effects.ts";
import { isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Computed, Instance } from "../../vue/types.ts";
import { isForApp } from "./read_inputs.ts";

/** The inputs of one computed or render. */
export interface Dependencies {
  /** In the order of their first reads, with the values that they hold now. */
  reads: Read[];
  /** How many more there are, of which nothing tells what they stand for. */
  unknown: number;
}

/** The inputs of a computed. Of a render's, only refs and what a computed has read too are known. */
export function dependenciesOf(reader: Computed | Instance): Dependencies {
  const stacks = stacksOf(reader);
  const deps = reader.effect ? depsOf(reader.effect) : [];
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

/** A stack that has the getter of one of the app's computeds on it, if one was kept. */
export function stackInGetter(computed: Computed): Stacked | undefined {
  return stacksOf(computed).values().flatMap((byKey) => byKey.values())
    .find((error) => isForApp({ error }));
}

function stacksOf(reader: Computed | Instance): Map<unknown, Map<unknown, Stacked>> {
  const stacks = new Map<unknown, Map<unknown, Stacked>>();
  const reads = firstReads.get(reader as Computed) ?? [];
  if (reads.some(({ stack }) => !stack)) tidy();
  for (const { target: held, key, stack } of reads) {
    const target = toRaw(held.deref());
    const byKey = stacks.get(target) ?? stacks.set(target, new Map()).get(target)!;
    byKey.set(isRef(target) ? undefined : key, { stack: withinGetter(stack) ?? stack });
  }
  return stacks;
}
