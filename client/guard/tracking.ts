/** Finds what some code reads, by running it in an effect of our own. */
import { depsOf, effectOf } from "../vue/effects.ts";
import { isRef } from "../vue/reactivity.ts";
import type { Dep, Instance, Ref, Subscriber } from "../vue/types.ts";
import { cover, guarded, listening } from "./guard.ts";

/** Is told of one tracked read: of a ref, or of a key of a raw object. */
export type OnRead = (target: object, key: unknown) => void;

interface Effect extends Subscriber {
  run(): void;
  stop(): void;
  _trackId?: number;
}

/** From 3.5 a custom ref, as `defineModel` makes, is tracked without saying which it is. */
const refs = new WeakMap<Dep, Ref>();

/** Makes a ref recognisable by its dep. */
export function introduce(ref: Ref): void {
  cover(ref);
  if (ref.dep) refs.set(ref.dep, ref);
}

/** The ref that a dep belongs to, if it has been introduced. */
export function refOf(dep: Dep): Ref | undefined {
  return refs.get(dep);
}

/** Runs `read` in a throwaway effect of the same copy of Vue as `host`. Returns what it tracked. */
function scratch(host: Instance, read: () => void, onTrack?: Effect["onTrack"]): Dep[] {
  let base = Object.getPrototypeOf(effectOf(host));
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  const effect: Effect = new base.constructor(read, () => {});
  effect.onTrack = onTrack;
  try {
    guarded(() => effect.run());
    return onTrack ? [] : depsOf(effect);
  } finally {
    effect.stop();
  }
}

/** Tells of every read that Vue tracks while `run` runs. Only a development build does. */
export function trackReads(host: Instance, onRead: OnRead, run: () => void): void {
  scratch(host, run, function (this: Effect, { target, key }) {
    forgetLastRead(this);
    const source = target ?? refs.get(this.depsTail!.dep);
    if (isRef(source)) cover(source);
    if (source) onRead(source, key);
  });
}

/** Up to 3.4 an effect is told only of its first read of each value. */
function forgetLastRead(effect: Effect): void {
  if (!Array.isArray(effect.deps)) return;
  if (effect._trackId !== undefined) return void effect._trackId++;
  const dep = effect.deps.pop() as unknown as Set<Effect> & { n: number };
  dep.delete(effect);
  // Each running effect marks a dep with one bit, and the innermost has the highest.
  if (dep.n) dep.n ^= 1 << (31 - Math.clz32(dep.n));
}

/** The deps that a read goes through, up to where it throws. */
export function depsBehind(host: Instance, read: () => unknown): Dep[] {
  const computeds: (Dep | undefined)[] = [];
  const computed = ({ dep }: Ref) => void computeds.push(dep);
  const tracked = scratch(host, () => listening({ computed }, () => attempt(read)));
  return [...tracked, ...computeds.filter((dep) => dep !== undefined)];
}

/** The refs and raw objects that a function itself reads, up to where it throws. */
export function sourcesRead(host: Instance, read: () => unknown): object[] {
  const found: object[] = [];
  const note = (target: object) => void found.push(target);
  trackReads(host, note, () => listening({ computed: note }, () => attempt(read)));
  return found;
}

function attempt(read: () => unknown): void {
  try {
    read();
  } catch {
    // Each computed has read as undefined, which the function need not survive.
  }
}
