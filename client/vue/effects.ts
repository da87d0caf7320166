/** Who reads what, on all four shapes of Vue's reactivity. */
import { isRef } from "./reactivity.ts";
import type { Computed, Dep, Instance, Link, Scope, Subscriber } from "./types.ts";

/** What a subscriber read in its last run. */
export function depsOf({ deps }: Subscriber): Dep[] {
  if (Array.isArray(deps)) return [...deps];
  const found: Dep[] = [];
  for (let link = deps; link; link = link.nextDep) found.push(link.dep);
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
