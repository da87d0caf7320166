/**
 * Describes a vnode by what a template would show of it. Vue keeps no position on a vnode, and we
 * add no mark that the app could see, so the server finds the tag by this description.
 */
import type { Tag, TagStep } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import type { Mask } from "../../values/mask.ts";
import { nameOf, typeName } from "../../vue/component.ts";
import {
  childrenOfVNode,
  isList,
  kindOfVNode,
  lineageOf,
  type Spot,
  writerOf,
} from "../../vue/lineage.ts";
import { isVNode } from "../../vue/tree.ts";
import type { ComponentType, Instance, VNode } from "../../vue/types.ts";
import { describe } from "../../source/components.ts";

const MAX_STEPS = 14, MAX_GIVEN = 30, MAX_TEXT = 200;
const TEXT_FLAG = 1;

/** The vnodes of a lineage that one component wrote, up to the top of its template. */
export function writtenBy(author: Instance, spot: Spot): Spot[] {
  const lineage = lineageOf(spot);
  const end = lineage.findIndex(({ vnode }) => vnode.component === author);
  return lineage.slice(0, end < 0 ? undefined : end).filter((each) => writerOf(each) === author)
    // Transition and KeepAlive render their slot's vnode as it is, and an async wrapper copies it.
    .filter(({ vnode }, index, all) =>
      vnode.props === null || vnode.props !== all[index - 1]?.vnode.props
    );
}

/** Where a vnode stands in its writer's template. */
export function tagOf(spot: Spot, mask: Mask): Tag {
  const author = writerOf(spot);
  const steps = writtenBy(author, spot).slice(0, MAX_STEPS).map((each) => stepOf(each, mask));
  return { author: describe(author), steps };
}

/** One vnode in its place. */
export function stepOf(spot: Spot, mask: Mask): TagStep {
  return { ...looksOf(spot.vnode, mask), position: positionOf(spot) };
}

/** One vnode by itself. */
export function looksOf(vnode: VNode, mask: Mask): TagStep {
  const { type, key, props, children, component, patchFlag } = vnode;
  const kind = kindOfVNode(vnode);
  const step: TagStep = {
    kind: kind === "comment" ? "placeholder" : kind === "static" ? "fragment" : kind,
    key: typeof key === "number" ? key : undefined,
  };
  if (isList(vnode)) step.kind = "list";
  if (typeof type === "string") step.name = type;
  if (kind === "component") {
    step.name = component ? nameOf(component) : typeName(type as ComponentType);
  }
  const isStatic = patchFlag < 0 || !(patchFlag & TEXT_FLAG);
  if (typeof children === "string" && isStatic && /element|text/.test(kind)) {
    step.text = mask.text(children, MAX_TEXT);
  }
  if (kind === "element" || kind === "component") {
    step.given = givenIn(Object.entries(props ?? {}), mask);
  }
  return step;
}

/** An element that has no vnode, as static markup has none. */
export function looksOfElement(element: Element, mask: Mask): TagStep {
  const { localName, attributes, parentElement, childElementCount, textContent } = element;
  const siblings = [...parentElement?.children ?? []];
  const given = [...attributes].filter(({ name }) => !name.startsWith("data-v-"));
  return {
    kind: "element",
    name: localName,
    position: [siblings.indexOf(element), siblings.length],
    given: givenIn(given.map(({ name, value }) => [name, value]), mask),
    text: childElementCount ? undefined : mask.text(textContent, MAX_TEXT),
  };
}

function givenIn(props: [string, unknown][], mask: Mask): TagStep["given"] {
  return Object.fromEntries(
    props.slice(0, MAX_GIVEN).map(([name, value]) => {
      const isText = typeof value === "string" && !mask.hides(value, [name]);
      return [camelize(name.slice(0, 60)), isText ? mask.text(value, MAX_TEXT) : null];
    }),
  );
}

/** The comment that a false `v-if` leaves. */
export function isPlaceholder(vnode: VNode): boolean {
  return kindOfVNode(vnode) === "comment" && vnode.children === "v-if";
}

const counted = new WeakMap<VNode, number[]>();

/** Whitespace and comments depend on the compiler's options, so neither they nor text count. */
function positionOf({ parent, index }: Spot): TagStep["position"] {
  if (!parent || isList(parent.vnode)) return undefined;
  let before = counted.get(parent.vnode);
  if (!before) {
    counted.set(parent.vnode, before = [0]);
    for (const child of childrenOfVNode(parent.vnode)) before.push(before.at(-1)! + tagsIn(child));
  }
  return [before[index], before.at(-1)!];
}

function tagsIn(vnode: unknown): number {
  if (!isVNode(vnode)) return 0;
  const kind = kindOfVNode(vnode);
  if (kind !== "static") {
    return Number(kind !== "text" && (kind !== "comment" || isPlaceholder(vnode)));
  }
  return staticNodes(vnode).filter(({ nodeType }) => nodeType === 1).length;
}

/** The top nodes of a block of static markup. */
export function staticNodes({ el, anchor }: VNode): Node[] {
  const nodes: Node[] = [];
  for (let node = el; node; node = node === anchor ? null : node.nextSibling) nodes.push(node);
  return nodes;
}
