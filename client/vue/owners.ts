import { parentOf } from "../dom/elements.ts";
import { findRoots } from "./roots.ts";
import { descendants, eachVNode } from "./tree.ts";
import type { Instance, VNode, VueNode } from "./types.ts";

/** Where an element comes from. */
export interface Rendering {
  /** The component whose tree holds it. */
  instance: Instance;
  /** Its vnode, or for static markup and foreign DOM, that of the nearest element above it. */
  vnode: VNode;
}

/** Makes a function that finds where elements come from. Use it for one request only. */
export function renderings(): (element: Element) => Rendering | undefined {
  let index: Map<Node | null, Rendering> | undefined;
  return (element) => {
    for (let node: VueNode | null = element; node; node = parentOf(node)) {
      const { __vueParentComponent: instance, __vnode: vnode } = node;
      if (instance && vnode) return { instance, vnode };
      // Only a development build points from an element back to its component.
      const found = (index ??= indexElements()).get(node);
      if (found) return found;
    }
  };
}

function indexElements(): Map<Node | null, Rendering> {
  const index = new Map<Node | null, Rendering>();
  for (const instance of descendants(findRoots().map((root) => root.instance))) {
    eachVNode(instance.subTree, (vnode) => {
      if (!vnode.component) index.set(vnode.el, { instance, vnode });
    });
  }
  return index;
}
