/**
 * Observes what each computed reads, when Vue itself runs it. Vue keeps a computed's deps, but nothing
 * leads from a dep to the state that it stands for. Only a development build tells.
 */
import { isRef } from "../vue/reactivity.ts";
import type { Bag, Computed, Dep, Subscriber, TriggerEvent } from "../vue/types.ts";
import { recording } from "./unrecorded.ts";

/** A ref, or a key of a raw object. Without a target, it is a custom ref of 3.5. */
export type Source = TriggerEvent;

/** Tells of each read of one computed, which is still on the stack. */
export type ReadListener = (source: Source) => void;

/** The computed prototype of each Vue that has been reached. */
export const computedPrototypes: Set<object> = new Set();

/** It lives on the dep: a WeakMap with 10,000 new keys slows every garbage collection. */
const SOURCE = Symbol("vuesonde");

type Marked = Dep & { [SOURCE]?: Source };
type Tracking = Subscriber & { _depsLength?: number };

let listenTo: (computed: Computed) => ReadListener | undefined;
/** 3.6 tells of a read before it links the dep, so the latest one is marked afterwards. */
let unmarked: [Tracking, Source] | undefined;

/** Sets what is asked, at each computed's first read, for a listener. */
export function observeComputeds(to: typeof listenTo): void {
  listenTo = to;
}

/** What a dep stands for, if a computed has been seen reading it. */
export function sourceOf(dep: Dep): Source | undefined {
  markLatest();
  return (dep as Marked)[SOURCE];
}

/** Reaches the computeds of the Vue that made this one. Returns whether it is a computed. */
export function wrapComputeds(specimen: object): boolean {
  if (!isRef(specimen) || !("effect" in specimen)) return false;
  const prototype = Object.getPrototypeOf(specimen);
  if (computedPrototypes.has(prototype)) return true;
  if (!Object.getOwnPropertyDescriptor(prototype, "value")?.get) return false;
  computedPrototypes.add(prototype);
  if (specimen.effect === specimen) return Reflect.set(prototype, "onTrack", onFirstTrack);
  // Up to 3.4 a computed's effect is another object. This field is assigned just after that is made.
  (specimen.effect as Tracking).onTrack ??= onFirstTrack;
  return Reflect.defineProperty(prototype, "_cacheable", {
    configurable: true,
    set(this: Bag, value) {
      const all = { writable: true, enumerable: true, configurable: true };
      Reflect.defineProperty(this, "_cacheable", { value, ...all });
      (this.effect as Tracking).onTrack = onFirstTrack;
    },
  });
}

function onFirstTrack(this: Tracking, event: TriggerEvent): void {
  const listener = recording.on && listenTo(this.computed ?? this as unknown as Computed);
  this.onTrack = !listener ? mark : function (this: Tracking, event) {
    mark.call(this, event);
    listener(event);
  };
  this.onTrack(event);
}

function mark(this: Tracking, event: TriggerEvent): void {
  if (unmarked) markLatest();
  if ((this as { dep?: unknown }).dep !== this) markDep(this, event);
  else if (!isRef(event.target)) unmarked = [this, event];
}

function markLatest(): void {
  if (unmarked) markDep(...unmarked);
  unmarked = undefined;
}

/** A first read puts its dep last. After a repeated one, the last has its mark already. */
function markDep({ deps, depsTail, _depsLength }: Tracking, { target, key }: Source): void {
  const dep: Marked | undefined = Array.isArray(deps)
    ? deps[(_depsLength ?? deps.length) - 1]
    : depsTail?.dep;
  if (dep && !dep[SOURCE] && !isRef(dep)) dep[SOURCE] = { target, key };
}
