/** Which component, and which tag, a problem is about, where Vue says so only in words. */
import { fileOf, nameOf } from "../vue/component.ts";

import { activeInstance } from "../patches/renders.ts";
import { findRoots } from "../vue/roots.ts";
import { authorOf, childBeingPatched } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";

const BAD_PROP = /^(Invalid|Missing required) prop/;
/** An error follows its announcement at once, unless the app catches it. */
const ANNOUNCED_MS = 500;

let thrower: { root: WeakRef<Instance>; time: number } | undefined;

/**
 * The component of a warning on the console.
 * @param trace The console's further arguments: ` at <Name` and a few props, for each component.
 */
export function blameFor(message: string, trace: unknown[]): Instance | undefined {
  const words = trace.filter((each) => typeof each === "string");
  const frames = words.flatMap((word) => /^ at <([^\s>]+)/.exec(word)?.[1] ?? []);
  if (message.startsWith("Unhandled error") && frames.length === 1) {
    // An error goes to the hooks above its component, so none gets a root's own.
    const roots = findRoots().map(({ instance }) => instance);
    const named = roots.length > 1 ? roots.filter((root) => nameOf(root) === frames[0]) : roots;
    if (named.length === 1) thrower = { root: new WeakRef(named[0]), time: performance.now() };
  }
  const active = activeInstance();
  // New props are checked before the child's turn begins, while its parent is being patched.
  if (!active?.isMounted || !BAD_PROP.test(message)) return active;
  const child = childBeingPatched(active);
  return child && nameOf(child) === frames[0] ? child : active;
}

/** The root whose error Vue has just announced, once. */
export function takeThrower(): Instance | undefined {
  const last = thrower;
  thrower = undefined;
  return last && performance.now() - last.time < ANNOUNCED_MS ? last.root.deref() : undefined;
}

/** The tag of a component, in the file of the template that has it. */
export interface BlamedTag {
  file: string;
  instance: WeakRef<Instance>;
}
/** For a warning about what a component was given, the tag that gave it. */
export function blamedTag(message: string, instance: Instance): BlamedTag | undefined {
  const author = authorOf(instance);
  const file = author && fileOf(author.type);
  if (!file || !(BAD_PROP.test(message) || message.startsWith("Extraneous"))) return;
  return { file, instance: new WeakRef(instance) };
}
