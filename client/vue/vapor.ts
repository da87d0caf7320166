/** Vapor components, on Vue 3.6. They have no vnodes: an instance holds its DOM, and effects update it. */
import { isElement, parentOf } from "../dom/elements.ts";
import { isObject } from "./reactivity.ts";
import { vaporInstances } from "./roots.ts";
import type { Instance, VueNode } from "./types.ts";

/** The outermost nodes of a block, which is a node, a list, a component or a fragment such as a `v-for`. */
export function nodesOfBlock(block: unknown): Node[] {
  if (Array.isArray(block)) return block.flatMap(nodesOfBlock);
  if (!isObject(block)) return [];
  return "nodeType" in block
    ? [block as unknown as Node]
    : nodesOfBlock(block.block ?? block.nodes);
}

/**
 * Makes a function that finds the Vapor component whose DOM holds an element, unless a component
 * with vnodes lies nearer. Use it for one request only.
 */
export function vaporOwners(): (element: Element) => Instance | undefined {
  // A parent is made before its children, so a root that they share ends up with the innermost.
  const owners = new Map(
    vaporInstances().flatMap((instance) =>
      nodesOfBlock(instance.block).filter(isElement).map((root) => [root as Node, instance])
    ),
  );
  return (element) => {
    for (let node: VueNode | null = element; node && !node.__vnode; node = parentOf(node)) {
      if (owners.has(node)) return owners.get(node);
    }
  };
}
