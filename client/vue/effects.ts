/** Who reads what, on all four shapes of Vue's reactivity. */
import { intercept, learn } from "./aside.ts";
import { isComputed, isRef } from "./reactivity.ts";
import type { Computed, Dep, Instance, Link, Ref, Scope, Subscriber } from "./types.ts";

/** Hears of one tracked read: of a ref, or of a key of a raw object. */
export type OnRead = (target: object, key: unknown) => void;

interface Effect extends Subscriber {
  onTrack?(event: { target?: object; key?: unknown }): void;
  run(): void;
  stop(): void;
  _trackId?: number;
}

/** From 3.5 a custom ref, as `defineModel` makes, is tracked without saying which it is. */
const refs = new WeakMap<Dep, Ref>();

/** Makes a ref recognisable in `trackReads`. */
export function introduce(ref: Ref): void {
  if (isComputed(ref)) learn(ref);
  else if (ref.dep) refs.set(ref.dep, ref);
}

/** Runs `read` in a throwaway effect of the same copy of Vue as `host`. Returns what it tracked. */
function scratch(host: Instance, read: () => void, onTrack?: Effect["onTrack"]): Dep[] {
  let base = Object.getPrototypeOf(effectOf(host));
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  const effect: Effect = new base.constructor(read, () => {});
  effect.onTrack = onTrack;
  try {
    effect.run();
    return onTrack ? [] : depsOf(effect);
  } finally {
    effect.stop();
  }
}

/** Tells of every read that Vue tracks while `run` runs. Only a development build does. */
export function trackReads(host: Instance, onRead: OnRead, run: () => void): void {
  for (const dep of depsOf(effectOf(host)!)) {
    if (isComputed(dep.computed ?? dep)) learn((dep.computed ?? dep) as Computed);
  }
  scratch(host, run, function (this: Effect, { target, key }) {
    forgetLastRead(this);
    const source = target ?? refs.get(this.depsTail!.dep);
    if (isComputed(source)) learn(source);
    if (source) onRead(source, key);
  });
}

/** Up to 3.4 an effect hears only of its first read of each value. */
function forgetLastRead(effect: Effect): void {
  if (!Array.isArray(effect.deps)) return;
  if (effect._trackId !== undefined) return void effect._trackId++;
  const dep = effect.deps.pop() as unknown as Set<Effect> & { n: number };
  dep.delete(effect);
  // Each running effect marks a dep with one bit, and the innermost has the highest.
  if (dep.n) dep.n ^= 1 << (31 - Math.clz32(dep.n));
}

/** What a subscriber read in its last run. */
export function depsOf({ deps }: Subscriber): Dep[] {
  if (Array.isArray(deps)) return [...deps];
  const found: Dep[] = [];
  for (let link = deps; link; link = link.nextDep) found.push(link.dep);
  return found;
}

/** The deps that a read goes through. */
export function depsBehind(host: Instance, read: () => unknown): Dep[] {
  const computeds: (Dep | undefined)[] = [];
  const tracked = scratch(host, () => intercept(({ dep }) => void computeds.push(dep), read));
  return [...tracked, ...computeds.filter((dep) => dep !== undefined)];
}

/** The refs and raw objects that a function itself reads, up to where it throws. No computed is run. */
export function sourcesRead(host: Instance, read: () => unknown): object[] {
  const found: object[] = [];
  const note = (target: object) => void found.push(target);
  try {
    trackReads(host, note, () => intercept(note, read));
  } catch {
    // Each computed has read as undefined, which the function need not survive.
  }
  return found;
}

/** What is subscribed to a dep: computeds, and the effects of renders and watchers. */
export function readersOf(dep: Dep | undefined): (Computed | Subscriber)[] {
  const found = [...dep?.keys?.() ?? []];
  // `subs` is the tail in 3.5 and the head in 3.6.
  let link: Link | undefined = dep?.subs;
  while (link?.prevSub) link = link.prevSub;
  for (; link; link = link.nextSub) found.push(link.sub);
  // In 3.6 a scope subscribes to the computeds that its setup reads, and has no function.
  return found.filter(({ fn }) => fn).map((subscriber) => subscriber.computed ?? subscriber);
}

/** What is subscribed to a computed. */
export function readersOfComputed({ dep }: Computed): (Computed | Subscriber)[] {
  return readersOf(dep);
}

/** An effect of a component, by which its copy of Vue is known. A Vapor component has no render. */
export function effectOf({ effect, scope }: Instance): Subscriber | undefined {
  return effect ?? effectsIn(scope)[0];
}

/** The effects in a scope and in the scopes within it. */
export function effectsIn(scope: Scope = {}): Subscriber[] {
  return [...scope.effects ?? depsOf(scope), ...scope.scopes ?? []].flatMap((each) =>
    "fn" in each ? [each as Subscriber] : effectsIn(each as Scope)
  ).filter((each) => !each.computed && !isRef(each));
}

/** Whether a watcher is a `watch`, and no `watchEffect`. */
export function hasCallback(effect: Subscriber): boolean {
  return "cb" in effect ? Boolean(effect.cb) : !/cleanup/.test(String(effect.fn));
}

/** The effects of a component: its render, then its watchers. */
export function effectsOf({ effect, scope }: Instance): Subscriber[] {
  return effect ? [...new Set([effect, ...effectsIn(scope)])] : [];
}
