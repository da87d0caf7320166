/**
 * Describes a vnode by what its template must say of it. Vue keeps no position on a vnode, and we
 * add no mark that the app could see, so the server finds the tags that can have made it.
 */
import { PatchFlags } from "@vue/shared";
import type { Tag, TagStep } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { isElement } from "../../dom/elements.ts";
import type { Mask } from "../../values/mask.ts";
import { namesOf } from "../../vue/component.ts";
import {
  hasFlag,
  isList,
  isOutlet,
  kindOfVNode,
  lineageOf,
  type PlacedVNode,
  routeOf,
  writerOf,
} from "../../vue/lineage.ts";
import { childrenOfVNode, isVNode } from "../../vue/tree.ts";
import type { ComponentType, Instance, VNode } from "../../vue/types.ts";
import { describe, uidOf } from "../../source/components.ts";

const MAX_TEXT = 200;

/** The vnodes of a lineage that one component wrote, up to the top of its template. */
export function writtenBy(author: Instance, placed: PlacedVNode): PlacedVNode[] {
  const lineage = lineageOf(placed);
  const end = lineage.findIndex(({ vnode }) => vnode.component === author);
  return lineage.slice(0, end < 0 ? undefined : end).filter((each) => writerOf(each) === author)
    // Transition and KeepAlive render their slot's vnode as it is, and an async wrapper copies it.
    .filter(({ vnode }, index, all) =>
      vnode.props === null || vnode.props !== all[index - 1]?.vnode.props
    );
}

/** Where a vnode stands in its writer's template. */
export function tagOf(placed: PlacedVNode, mask: Mask): Tag {
  const author = writerOf(placed);
  const steps = writtenBy(author, placed).map((each) => stepOf(each, mask));
  return { author: describe(author), steps };
}

/** One vnode in its place. */
export function stepOf(placed: PlacedVNode, mask: Mask): TagStep {
  const { vnode, instance, parent, index } = placed;
  const author = writerOf(placed);
  const address = instance === author
    ? undefined
    : { uid: uidOf(instance), route: routeOf(placed) };
  const step = { ...looksOf(vnode, mask, author), address };
  if (!parent) return instance === author ? { ...step, slot: undefined, position: [0, 1] } : step;
  const position = () => positionAmong(childrenOfVNode(parent.vnode), index);
  const around = writerOf(parent);
  if (around === author && !parent.vnode.suspense) {
    return { ...step, slot: undefined, position: isList(parent.vnode) ? undefined : position() };
  }
  // A `<slot>` shows its content as it was written. A render function may have rearranged it.
  if (!isOutlet(parent.vnode) || around.vnode?.ctx !== author) return step;
  return { ...step, slot: camelize(String(parent.vnode.key).slice(1)), position: position() };
}

/** One vnode by itself, as it may lie anywhere in a slot. */
export function looksOf(vnode: VNode, mask: Mask, author = vnode.ctx): TagStep {
  const { type, key, props, children, patchFlag } = vnode;
  const kind = kindOfVNode(vnode);
  const step: TagStep = {
    kind: kind === "comment" ? "placeholder" : kind === "static" ? "fragment" : kind,
    key: typeof key === "number" ? key : undefined,
    slot: "",
  };
  if (isList(vnode)) step.kind = "list";
  if (typeof children === "string" && /element|text/.test(kind)) {
    step.text = hasFlag(vnode, PatchFlags.TEXT) ? null : mask.text(children, MAX_TEXT);
  }
  if (kind === "element" || kind === "component") {
    step.names = typeof type === "string" ? [type] : namesOf(type as ComponentType, author);
    // Vue flags a tag that spreads an object, and any vnode that is cloned with more props.
    step.open = hasFlag(vnode, PatchFlags.FULL_PROPS) || patchFlag === PatchFlags.BAIL;
    step.given = givenIn(Object.entries(props ?? {}), mask, step.open);
  }
  return step;
}

/** An element that has no vnode, as static markup has none. */
export function looksOfElement(element: Element, mask: Mask): TagStep {
  const { localName, attributes, parentElement, childElementCount, textContent } = element;
  const siblings = [...parentElement?.children ?? []];
  return {
    kind: "element",
    names: [localName],
    position: [siblings.indexOf(element), siblings.length],
    given: givenIn([...attributes].map(({ name, value }) => [name, value]), mask),
    open: true,
    text: childElementCount ? undefined : mask.text(textContent, MAX_TEXT),
  };
}

/** @param isMerged Whether other props were merged in. They add to a class, and replace the rest. */
function givenIn(props: [string, unknown][], mask: Mask, isMerged = false): TagStep["given"] {
  return Object.fromEntries(props.map(([name, value]) => {
    const isText = typeof value === "string" && (!isMerged || name === "class") &&
      !mask.hides(value, [name]);
    return [camelize(name.slice(0, 60)), isText ? mask.text(value, MAX_TEXT) : null];
  }));
}

/** The comment that a false `v-if` leaves. */
export function isPlaceholder(vnode: VNode): boolean {
  return kindOfVNode(vnode) === "comment" && vnode.children === "v-if";
}

const counted = new WeakMap<unknown[], number[]>();

/** Whitespace and comments depend on the compiler's options, so neither they nor text count. */
export function positionAmong(siblings: unknown[], index: number): TagStep["position"] {
  let before = counted.get(siblings);
  if (!before) {
    counted.set(siblings, before = [0]);
    for (const child of siblings) before.push(before.at(-1)! + tagsIn(child));
  }
  return Number.isNaN(before.at(-1)) ? undefined : [before[index], before.at(-1)!];
}

/** How many tags of its template a vnode stands for. Static markup may have lost its elements. */
function tagsIn(vnode: unknown): number {
  if (!isVNode(vnode)) return 0;
  const kind = kindOfVNode(vnode);
  if (kind === "static") return vnode.el ? staticNodes(vnode).filter(isElement).length : NaN;
  // A `<component>` without a type leaves an empty comment.
  return Number(kind === "comment" ? isPlaceholder(vnode) || !vnode.children : kind !== "text");
}

/** The top nodes of a block of static markup. */
export function staticNodes({ el, anchor }: VNode): Node[] {
  const nodes: Node[] = [];
  for (let node = el; node; node = node === anchor ? null : node.nextSibling) nodes.push(node);
  return nodes;
}
