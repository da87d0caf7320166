import { parentOf } from "../dom/elements.ts";
import { isLibrary } from "./component.ts";
import { renderings } from "./owners.ts";
import { eachVNode, isVNode } from "./tree.ts";
import type { ComponentType, Instance, VNode, VueNode } from "./types.ts";

/** A vnode, and its position among its siblings. */
export type Placed = [vnode: VNode, index: number];

const LIST_FRAGMENT = 128 | 256;

/** Whether a vnode is the fragment of a `v-for` whose list can change. */
export function isList({ patchFlag }: VNode): boolean {
  return patchFlag > 0 && (patchFlag & LIST_FRAGMENT) > 0;
}

/** Where in its template a vnode was written, if a plugin tagged it. */
export function tagOfVNode({ props }: VNode): string | undefined {
  return /^@\d+\.\w+$/.exec(props?.ref_key as string)?.[0];
}

/** The way from the first vnode that passes `test` up to `vnode`, within one component. */
function wayUp(vnode: unknown, test: (vnode: VNode) => boolean, index = 0): Placed[] | undefined {
  if (!isVNode(vnode)) return undefined;
  if (test(vnode)) return [[vnode, index]];
  const children = (vnode.type as ComponentType).__isSuspense
    ? [vnode.suspense?.activeBranch]
    : vnode.children;
  if (vnode.component || !Array.isArray(children)) return undefined;
  for (let i = 0; i < children.length; i++) {
    const way = wayUp(children[i], test, i);
    if (way) return [...way, [vnode, index]];
  }
}

/** A component's vnode, and every vnode above it. */
export function lineageOfInstance(instance: Instance): Placed[] {
  const lineage: Placed[] = [];
  for (let at: Instance | null = instance; at?.vnode; at = at.parent) {
    const way = wayUp(at.parent?.subTree, ({ component }) => component === at);
    lineage.push(...way ?? [[at.vnode, 0] as Placed]);
  }
  return lineage;
}

/** An element's vnode, or that of the nearest above it that has one, and every vnode above that. */
export function lineageOfElement(element: Element): Placed[] {
  const { instance, vnode } = renderings()(element) ?? {};
  if (!instance || !vnode) return [];
  const way = wayUp(instance.subTree, ({ el, type }) => el === element && typeof type === "string");
  if (way) return [...way, ...lineageOfInstance(instance)];
  const parent: VueNode = parentOf(element)!;
  const above = lineageOfElement(parent as Element);
  if (!(element as VueNode).__vnode) return above;
  // An update drops the `el` of a static vnode, but the element keeps the vnode that it came from.
  return [
    [vnode, 0],
    ...parent.__vueParentComponent === instance ? above : lineageOfInstance(instance),
  ];
}

/** The first vnode for each tag of a template, from `root` down and in other components' slots. */
export function renderedBy(author: Instance, root = author.subTree): Map<string, VNode> {
  const found = new Map<string, VNode>();
  const roots = [root];
  for (const each of roots) {
    eachVNode(each, (vnode) => {
      const tag = tagOfVNode(vnode);
      // Up to 3.4 hoisted markup has no author.
      const writer = vnode.ctx ?? author;
      // `<component :is>` puts the app's tag on a library's vnode, such as RouterView's.
      if (tag && !found.has(tag) && (writer === author || isLibrary(writer))) found.set(tag, vnode);
      // Only a component that was given slots can hold more.
      if (vnode.children) roots.push(vnode.component?.subTree);
    });
  }
  return found;
}

const grouped = new WeakMap<VNode, VNode[][]>();

/** The vnodes of an instance's children, by their tag. Each row of a list may ask, so it is cached. */
export function childrenByTag({ subTree }: Instance): VNode[][] {
  if (!subTree) return [];
  if (!grouped.has(subTree)) {
    const all: VNode[] = [];
    eachVNode(subTree, (vnode) => typeof vnode.type !== "string" && all.push(vnode));
    grouped.set(subTree, [...Map.groupBy(all, (each) => tagOfVNode(each) ?? each.type).values()]);
  }
  return grouped.get(subTree)!;
}
