/** Where a vnode stands in the page, and who wrote it. */
import { PatchFlags } from "@vue/shared";
import { isElement } from "../dom/elements.ts";
import { renderings } from "./owners.ts";
import { childrenOfVNode, isVNode } from "./tree.ts";
import type { Instance, VNode, VueNode } from "./types.ts";

/** A vnode in its place. */
export interface PlacedVNode {
  vnode: VNode;
  /** The component whose tree holds it. */
  instance: Instance;
  /** The vnode around it, within that tree. */
  parent?: PlacedVNode;
  index: number;
}

const { BAIL, CACHED, KEYED_FRAGMENT, STABLE_FRAGMENT, UNKEYED_FRAGMENT } = PatchFlags;

/** Whether the compiler has given a vnode one of some flags. The negative values are no bits. */
export function hasFlag({ patchFlag }: VNode, flags: PatchFlags): boolean {
  return patchFlag > 0 && (patchFlag & flags) > 0;
}

/** What a vnode is. Vue's own types are symbols, whose names differ between versions. */
export function kindOfVNode({ type }: VNode) {
  if (typeof type === "string") return "element";
  if (typeof type !== "symbol") return "component";
  const name = type.description ?? "";
  if (/txt|Text/.test(name)) return "text";
  return /cmt|Comment/.test(name) ? "comment" : /stc|Static/.test(name) ? "static" : "fragment";
}

/** Whether a vnode is the fragment of a `v-for`. One over a constant looks like any other fragment. */
export function isList(vnode: VNode): boolean {
  return hasFlag(vnode, KEYED_FRAGMENT | UNKEYED_FRAGMENT);
}

/** Whether a vnode may be the fragment of a `v-for`, even of one over a constant: its children are alike. */
export function isLoop({ vnode }: PlacedVNode): boolean {
  if (isList(vnode)) return true;
  if (kindOfVNode(vnode) !== "fragment" || vnode.patchFlag !== STABLE_FRAGMENT || isOutlet(vnode)) {
    return false;
  }
  const rows = childrenOfVNode(vnode);
  const looksOf = (row: unknown) =>
    isVNode(row) && `${kindOfVNode(row)} ${row.patchFlag} ${Object.keys(row.props ?? {})}`;
  return rows.every((row) => looksOf(row) === looksOf(rows[0]));
}

/** Whether a vnode is the fragment of a `v-for` whose rows have no key. */
export function isUnkeyedList(vnode: VNode): boolean {
  return hasFlag(vnode, UNKEYED_FRAGMENT);
}

/** Whether a vnode is the fragment that a `<slot>` renders. */
export function isOutlet(vnode: VNode): boolean {
  const isStable = vnode.patchFlag === STABLE_FRAGMENT || vnode.patchFlag === BAIL;
  return kindOfVNode(vnode) === "fragment" && isStable && /^_\w/.test(String(vnode.key));
}

/** Whether a vnode is a Teleport that is enabled, and has found no target. */
export function isTeleportWithoutTarget(vnode: VNode): boolean {
  const { type, props, target } = vnode as VNode & { target?: Element | null };
  const isDisabled = props?.disabled || props?.disabled === "";
  return typeof type === "object" && "__isTeleport" in type && !target && !isDisabled;
}

/** Whether the compiler found nothing in a vnode that can change. */
export function isHoisted({ patchFlag }: VNode): boolean {
  return patchFlag === CACHED;
}

/** The top of a component's tree. */
export function rootVNode(instance: Instance): PlacedVNode | undefined {
  return instance.subTree ? { vnode: instance.subTree, instance, index: 0 } : undefined;
}

/** Whether a vnode is the content that a Suspense is still waiting for, out of the document. */
export function isAwaited({ vnode, parent }: PlacedVNode): boolean {
  return vnode === parent?.vnode.suspense?.pendingBranch;
}

/** The vnodes directly below one: its children, or for a component the top of its tree. */
export function vnodesBelow(parent: PlacedVNode, awaitedToo = false): PlacedVNode[] {
  const { vnode, instance } = parent;
  if (vnode.component) return [rootVNode(vnode.component) ?? []].flat();
  return childrenOfVNode(vnode).flatMap((child, index) =>
    isVNode(child) ? { vnode: child, instance, parent, index } : []
  ).filter((placed) => awaitedToo || !isAwaited(placed));
}

/** The first vnode of one component's own tree that passes a test. */
function findVNode(instance: Instance, test: (vnode: VNode) => boolean): PlacedVNode | undefined {
  const routeTo = (vnode: unknown): number[] | undefined => {
    if (!isVNode(vnode)) return undefined;
    if (test(vnode)) return [];
    const children = childrenOfVNode(vnode);
    for (let index = 0; index < children.length; index++) {
      const rest = routeTo(children[index]);
      if (rest) return [index, ...rest];
    }
  };
  const route = routeTo(instance.subTree);
  return route && placedAt(instance, route);
}

/** The way from the top of its component's tree down to a vnode. */
export function routeOf({ parent, index }: PlacedVNode): number[] {
  return parent ? [...routeOf(parent), index] : [];
}

/** The vnode that a route leads to. */
export function placedAt(instance: Instance, route: readonly number[]): PlacedVNode | undefined {
  return route.reduce((parent: PlacedVNode | undefined, index) => {
    const vnode = childrenOfVNode(parent?.vnode)[index];
    return isVNode(vnode) ? { vnode, instance, parent, index } : undefined;
  }, rootVNode(instance));
}

const placements = new WeakMap<Instance, { tree: unknown; placed?: PlacedVNode }>();

/** A component's own vnode. A root has none, and neither has what KeepAlive holds out of the page. */
export function vnodeOfInstance(instance: Instance): PlacedVNode | undefined {
  const { parent } = instance;
  if (!parent) return undefined;
  if (placements.get(instance)?.tree !== parent.subTree) {
    const placed = findVNode(parent, ({ component }) => component === instance);
    placements.set(instance, { tree: parent.subTree, placed });
  }
  return placements.get(instance)?.placed;
}

/** A vnode and every vnode above it, innermost first. */
export function lineageOf(placed: PlacedVNode | undefined): PlacedVNode[] {
  const lineage: PlacedVNode[] = [];
  for (let at = placed; at; at = at.parent ?? vnodeOfInstance(at.instance)) lineage.push(at);
  return lineage;
}

/** An element's own vnode. Static markup and foreign DOM have none. */
export function vnodeOfElement(element: Element): PlacedVNode | undefined {
  const instance = renderings()(element)?.instance;
  if (!instance) return undefined;
  const placed = findVNode(instance, ({ el, type }) => el === element && typeof type === "string");
  if (placed || !(element as VueNode).__vnode) return placed;
  // An update drops the `el` of a static vnode, so those are paired with their elements in order.
  const { parentElement } = element;
  const above = parentElement && (parentElement as VueNode).__vnode &&
    vnodeOfElement(parentElement);
  const tops = topElements(above ? vnodesBelow(above) : [rootVNode(instance)!]);
  const claimed = new Set(tops.map(({ vnode }) => vnode.el));
  const unclaimed = [...parentElement?.children ?? []].filter((child: VueNode) =>
    !claimed.has(child) && child.__vnode && (above || child.__vueParentComponent === instance)
  );
  const found = tops.filter(({ vnode }) => !isElement(vnode.el))[unclaimed.indexOf(element)];
  return found?.vnode.type === (element as VueNode).__vnode!.type ? found : undefined;
}

/** The outermost element vnodes among and below some, through fragments and components. */
function topElements(among: PlacedVNode[]): PlacedVNode[] {
  return among.flatMap((placed) =>
    kindOfVNode(placed.vnode) === "element" ? placed : topElements(vnodesBelow(placed))
  );
}

/** The component whose template or render function wrote a vnode. */
export function writerOf(placed: PlacedVNode): Instance {
  const { vnode, parent, instance } = placed;
  if (vnode.ctx) return vnode.ctx;
  // Up to 3.4 hoisted markup does not say, and neither does a bare string. It is taken for slot
  // content where it lies in an outlet, or in a render function that cannot have hoisted it.
  const around = parent ? writerOf(parent) : instance;
  const slotWriter = around.vnode?.children ? around.vnode.ctx : undefined;
  if (!slotWriter) return around;
  const isFallback = parent && /_fb$/.test(String(parent.vnode.key));
  if (parent && isOutlet(parent.vnode)) {
    return !isFallback && around.slots?.[String(parent.vnode.key).slice(1)] ? slotWriter : around;
  }
  const isCompiled = Boolean(around.subTree?.dynamicChildren) || around !== instance;
  return isHoisted(vnode) && !isCompiled ? slotWriter : around;
}
