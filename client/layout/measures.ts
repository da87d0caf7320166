/** Where one element is: on the screen, and in a template. */
import type { Measures, Named, Params, Place, Result } from "../../protocol/mod.ts";
import { chainOf } from "../dom/css_match.ts";
import { elementLabel } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { describeObstacle, obstacleTo } from "../dom/reach.ts";
import { selectOne } from "../dom/select.ts";
import { isWrittenByApp } from "../facts/explain/bindings.ts";
import { findInstance, labelOf } from "../source/components.ts";
import { nearestVNode, rootsAbove, staticTagOf } from "../facts/explain/subjects.ts";
import { tagOf } from "../facts/explain/tags.ts";
import type { View } from "../facts/view.ts";
import { fileOf } from "../vue/component.ts";
import { lineageOf, type PlacedVNode, vnodeOfElement, writerOf } from "../vue/lineage.ts";
import { elementsOf } from "../vue/tree.ts";
import { type Box, Boxes } from "./box.ts";

export function box({ selector, uid }: Params<"box">, view: View): Result<"box"> {
  const instance = uid ? findInstance(uid) : undefined;
  const element = instance ? elementsOf(instance)[0] : selectOne(selector!);
  if (!element) {
    throw new Error(`${labelOf(instance!)} renders no element. Ask with missing for the reason.`);
  }
  const measures = ({ element, rect: { x, y, width, height }, style }: Box): Measures => ({
    ...named(element, view),
    rect: [x, y, width, height].map((it) => Math.round(it * 10) / 10) as Measures["rect"],
    display: style.display,
  });
  const own = new Boxes().of(element);
  const parent = own.container?.closest(({ style }) => style.display !== "contents");
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  const overflows = own.style.display !== "inline" &&
    (scrollWidth > clientWidth + 1 || scrollHeight > clientHeight + 1);
  const obstacle = obstacleTo(element);
  const { width, height } = own.boxes.screen;
  return {
    ...measures(own),
    parent: parent && measures(parent),
    viewport: [width, height],
    content: overflows ? [scrollWidth, scrollHeight] : undefined,
    obstacle: obstacle && view.text(describeObstacle(obstacle, element)),
    place: placeOf(element, view),
    flow: [own.style.writingMode, own.style.direction],
  };
}

export function tagPlace(
  { selector, level, className }: Params<"tagPlace">,
  view: View,
): Result<"tagPlace"> {
  const gives = ({ vnode: { props } }: PlacedVNode) =>
    className ? String(props?.class).split(/\s+/).includes(className) : props?.style;
  return { place: placeOf(chainOf(selector)[level].element, view, gives) };
}

export function named(element: Element, view: View): Named {
  return { label: view.text(elementLabel(element)), handle: handleOf(element) };
}

/**
 * The app's tag that wrote an element, or that of the library's component around it.
 * @param gives Chooses among its own tag and those of the components whose root it is.
 */
export function placeOf(
  element: Element,
  view: View,
  gives?: (placed: PlacedVNode) => unknown,
): Place | undefined {
  const own = vnodeOfElement(element);
  const placed = own && gives
    ? [own, ...rootsAbove(own)].filter(hasSource).findLast(gives)
    : lineageOf(own ?? nearestVNode(element)).find(hasSource);
  const tag = (!own && staticTagOf(element, view)) || (placed && tagOf(placed, view));
  return tag?.author.file ? { file: tag.author.file, tag: tag.steps } : undefined;
}

/** A library may be built with the bare names of its files, which lead nowhere. */
function hasSource(placed: PlacedVNode): boolean {
  return isWrittenByApp(placed) && /[\\/]/.test(fileOf(writerOf(placed).type) ?? "");
}
