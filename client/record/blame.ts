/** Which component, and which tag, a problem is about, where Vue says so only in words. */
import { fileOf, nameOf } from "../vue/component.ts";
import { childrenByTag, tagOfVNode } from "../vue/lineage.ts";
import { activeInstance } from "../vue/renders.ts";
import { findRoots } from "../vue/roots.ts";
import { authorOf } from "../vue/tree.ts";
import type { Instance, VNode } from "../vue/types.ts";

const BAD_PROP = /^(Invalid|Missing required) prop/;
/** An error follows its announcement at once, unless the app catches it. */
const ANNOUNCED_MS = 500;

/** The vnodes that stand for one of several like tags. A trace shows only three props. */
const unsure = new WeakSet<VNode>();
let thrower: { root: WeakRef<Instance>; time: number } | undefined;

/**
 * The component of a warning on the console.
 * @param trace The console's further arguments: ` at <Name` and a few props, for each component.
 */
export function blameFor(message: string, trace: unknown[]): Instance | undefined {
  const words = trace.filter((each) => typeof each === "string");
  const frames = words.flatMap((word) => /^ at <([^\s>]+)/.exec(word)?.[1] ?? []);
  if (message.startsWith("Unhandled error") && frames.length === 1) {
    // An error goes to the hooks above its component, so none hears a root's own.
    const roots = findRoots().map(({ instance }) => instance);
    const named = roots.length > 1 ? roots.filter((root) => nameOf(root) === frames[0]) : roots;
    if (named.length === 1) thrower = { root: new WeakRef(named[0]), time: performance.now() };
  }
  const active = activeInstance();
  // New props are checked before the child's turn begins, while its parent is being patched.
  if (!active?.isMounted || !BAD_PROP.test(message)) return active;
  const own = words.slice(0, words.findIndex((word) => word.startsWith(">")));
  const children = childrenByTag(active).flatMap((like) =>
    like.find(({ component }) => component)?.component ?? []
  ).filter((child) => nameOf(child) === frames[0]);
  const child = children.find(({ vnode }) => own.includes(`ref_key="${tagOfVNode(vnode!)}"`));
  if (!child && children.length > 1) unsure.add(children[0].vnode!);
  return child ?? children[0] ?? active;
}

/** The root whose error Vue has just announced, once. */
export function takeThrower(): Instance | undefined {
  const last = thrower;
  thrower = undefined;
  return last && performance.now() - last.time < ANNOUNCED_MS ? last.root.deref() : undefined;
}

/** A tag in a template. Without a `mark`, only its file is known. */
export interface BlamedTag {
  file: string;
  mark?: string;
}

/** For a warning about what a component was given, the tag that gave it. */
export function blamedTag(message: string, instance: Instance): BlamedTag | undefined {
  const author = authorOf(instance);
  const [tag, file] = [instance.vnode && tagOfVNode(instance.vnode), author && fileOf(author.type)];
  if (!tag || !file || !(BAD_PROP.test(message) || message.startsWith("Extraneous"))) return;
  return { file, mark: unsure.has(instance.vnode!) ? undefined : tag };
}
