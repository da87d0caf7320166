import { isElement } from "../dom/elements.ts";
import { isObject } from "./reactivity.ts";
import { vaporChildren } from "./roots.ts";
import type { ComponentType, Instance, VNode } from "./types.ts";

export function isVNode(value: unknown): value is VNode {
  return isObject(value) && value.__v_isVNode === true;
}

/**
 * The children of a vnode within its own tree, on which every walk of vnodes is built. In a tree
 * that was never mounted, they are raw. `dynamicChildren` is left alone: it adds no node.
 */
export function childrenOfVNode(vnode: unknown): unknown[] {
  if (!isVNode(vnode)) return Array.isArray(vnode) ? vnode : [];
  // Every vnode has a `suspense` field, but only a boundary's own is set.
  if ((vnode.type as ComponentType).__isSuspense) {
    const { suspense, ssContent } = vnode as VNode & { ssContent: VNode };
    return suspense ? [suspense.activeBranch, suspense.pendingBranch] : [ssContent];
  }
  return !vnode.component && Array.isArray(vnode.children) ? vnode.children : [];
}

/** Visits the nodes of one component's own tree, without entering the components in it. */
export function eachVNode(vnode: unknown, visit: (vnode: VNode) => void): void {
  if (!isVNode(vnode)) return;
  visit(vnode);
  for (const child of childrenOfVNode(vnode)) eachVNode(child, visit);
}

/** An instance's children in document order, then those that KeepAlive holds out of sight. */
export function childrenOf(instance: Instance): Instance[] {
  if (instance.vapor) return vaporChildren(instance);
  const children: Instance[] = [];
  eachVNode(instance.subTree, ({ component }) => component && children.push(component));
  instance.__v_cache?.forEach(({ component }) => {
    if (component?.isDeactivated && !component.isUnmounted) children.push(component);
  });
  // A Vapor component in a slot that Vapor wrote has no vnode.
  const unlisted = vaporChildren(instance);
  return unlisted.length ? [...new Set([...children, ...unlisted])] : children;
}

/** An instance and those above it, innermost first. */
export function ancestry(instance: Instance | null | undefined): Instance[] {
  const found: Instance[] = [];
  for (let at = instance; at; at = at.parent) found.push(at);
  return found;
}

/** The given instances and all below them, parents first. */
export function descendants(roots: readonly Instance[]): Instance[] {
  const found = new Set<Instance>();
  const stack = roots.toReversed();
  for (let instance; (instance = stack.pop());) {
    // A render function that places one slot twice reaches an instance twice.
    if (found.has(instance)) continue;
    found.add(instance);
    const children = childrenOf(instance);
    for (let i = children.length; i--;) stack.push(children[i]);
  }
  return [...found];
}

/** The outermost elements that an instance renders, teleported ones included. */
export function elementsOf(instance: Instance): Element[] {
  const collect = (vnode: unknown): Element[] => {
    if (!isVNode(vnode)) return [];
    if (vnode.component) return elementsOf(vnode.component);
    if ((vnode.type as ComponentType).__isSuspense) return collect(vnode.suspense?.activeBranch);
    if (isElement(vnode.el)) return [vnode.el];
    return childrenOfVNode(vnode).flatMap(collect);
  };
  return instance.vapor
    ? nodesOfBlock(instance.block).filter(isElement)
    : collect(instance.subTree);
}

/** The component whose template wrote this one's tag, and so supplies its props. */
export function authorOf(instance: Instance): Instance | undefined {
  return instance.vnode?.ctx ?? instance.parent ?? undefined;
}

/** The components that wrote the nodes of one component's own tree: itself, and those of its slots. */
export function vnodeAuthorsIn({ subTree }: Instance): Instance[] {
  const authors = new Set<Instance>();
  eachVNode(subTree, ({ ctx }) => ctx && authors.add(ctx));
  return [...authors];
}

const patching = new WeakMap<VNode, { vnodes: VNode[]; reached: number }>();

/**
 * The child that a patch of its parent has come to. Vue hands each new vnode its instance as it gets
 * there. Every row of a list may ask, so the search goes on from where it last ended.
 */
export function childBeingPatched({ subTree }: Instance): Instance | undefined {
  if (!subTree) return undefined;
  if (!patching.has(subTree)) {
    const vnodes: VNode[] = [];
    eachVNode(subTree, (vnode) => typeof vnode.type !== "string" && vnodes.push(vnode));
    patching.set(subTree, { vnodes, reached: 0 });
  }
  const state = patching.get(subTree)!;
  for (let at = state.reached, gap = 0; at < state.vnodes.length && gap < 50; at++, gap++) {
    if (state.vnodes[at].component) [state.reached, gap] = [at, 0];
  }
  return state.vnodes[state.reached]?.component ?? undefined;
}

/** The outermost nodes of a Vapor block, which is a node, a list, a component or a fragment such as a `v-for`. */
export function nodesOfBlock(block: unknown): Node[] {
  if (Array.isArray(block)) return block.flatMap(nodesOfBlock);
  if (!isObject(block)) return [];
  return "nodeType" in block
    ? [block as unknown as Node]
    : nodesOfBlock(block.block ?? block.nodes);
}
