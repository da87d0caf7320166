/** Who reads what, on all four shapes of Vue's reactivity. */
import { intercept, isComputed, isRef, learn } from "./reactivity.ts";
import type { Computed, Dep, Instance, Link, Ref, Scope, Subscriber } from "./types.ts";

/** One tracked read: of a ref, or of a key of a raw object. */
export interface Read {
  target: object;
  key?: unknown;
  /** Has the reader on its stack. Only the first reads of a run have one. */
  error?: Error;
}

interface Effect extends Subscriber {
  onTrack?(event: Partial<Read>): void;
  run(): void;
  stop(): void;
}

/** A walk over a long list says nothing new after this many properties. */
const MAX_PROPERTIES = 3000;
const MAX_STACKS = 60;

/** From 3.5 a custom ref, as `defineModel` makes, is tracked without saying which it is. */
const refs = new WeakMap<Dep, Ref>();

/** Makes a ref recognisable in `readsOf`. */
export function introduce(ref: Ref): void {
  if (isComputed(ref)) learn(ref);
  else if (ref.dep) refs.set(ref.dep, ref);
}

/** Runs `read` in a throwaway effect of the same copy of Vue as `host`. Returns what it tracked. */
function scratch(host: Instance, read: () => void, onTrack?: Effect["onTrack"]): Dep[] {
  let base = Object.getPrototypeOf(host.effect);
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  const effect: Effect = new base.constructor(read, () => {});
  effect.onTrack = onTrack;
  try {
    effect.run();
    return depsOf(effect);
  } finally {
    effect.stop();
  }
}

/**
 * What a function itself reads, in order, up to where it throws. The computeds among them are
 * evaluated on the side, or not at all when `shallow`. A production Vue reveals only computeds.
 */
export function readsOf(host: Instance, read: () => unknown, shallow?: boolean): Read[] {
  const reads: Read[] = [];
  const note = (target: object, key?: unknown) => {
    if (isRef(target) || reads.length < MAX_PROPERTIES) {
      reads.push({ target, key, error: reads.length < MAX_STACKS ? new Error() : undefined });
    }
  };
  const direct = () =>
    intercept((computed, evaluate) => {
      note(computed);
      let value;
      // What that computed reads goes to another effect.
      if (!shallow) {
        scratch(
          host,
          () => value = intercept((inner) => evaluate(inner), () => evaluate(computed)),
        );
      }
      return value;
    }, read);
  try {
    scratch(host, direct, function (this: Effect, { target, key }) {
      if (isComputed(target)) learn(target);
      note(target ?? refs.get(this.depsTail!.dep) ?? UNKNOWN_REF, key);
    });
  } catch {
    // Whoever shows the value meets the same error.
  }
  return reads;
}

/** Stands for a custom ref that no name leads to. */
export const UNKNOWN_REF: Ref = { __v_isRef: true, value: undefined };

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

/** The effects of a component: its render, then its watchers. */
export function effectsOf({ effect, scope }: Instance): Subscriber[] {
  const within = (scope: Scope): Subscriber[] =>
    [...scope.effects ?? depsOf(scope), ...scope.scopes ?? []].flatMap((each) =>
      "fn" in each ? [each as Subscriber] : within(each as Scope)
    );
  const watchers = within(scope ?? {}).filter((each) => !each.computed && !isRef(each));
  return effect ? [...new Set([effect, ...watchers])] : [];
}
