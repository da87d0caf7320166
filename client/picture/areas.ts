/** Where things are in the top page, through scrollers, slots and same-origin iframes. */
import type { Area } from "../../protocol/mod.ts";

/** The part that two areas share. It has no size if they do not meet. */
export function overlap(a: Area, b: Area): Area {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

/** An area with a margin around it. */
export function grown({ x, y, width, height }: Area, by: number): Area {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

/** Whether two areas have any surface in common. */
export function meets(a: Area, b: Area): boolean {
  const { width, height } = overlap(a, b);
  return width > 0 && height > 0;
}

/** The element that a node is drawn in. */
export function drawnIn(node: Element | Text): Element | null {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot)?.host ?? null;
}

/** The iframe that holds a document within this page. */
function frameOf(inner: Document): HTMLElement | undefined {
  return inner === document ? undefined : inner.defaultView?.frameElement as HTMLElement;
}

/** A client rectangle of some document, as an area of the page. */
export function onPage({ x, y, width, height }: Area, within: Document): Area {
  const frame = frameOf(within);
  if (!frame) return { x: x + scrollX, y: y + scrollY, width, height };
  const outer = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const [across, down] = [outer.width / frame.offsetWidth, outer.height / frame.offsetHeight];
  return onPage({
    x: outer.x + (frame.clientLeft + parseFloat(paddingLeft) + x) * across,
    y: outer.y + (frame.clientTop + parseFloat(paddingTop) + y) * down,
    width: width * across,
    height: height * down,
  }, frame.ownerDocument);
}

/** An element's border box. */
export function areaOf(element: Element): Area {
  return onPage(element.getBoundingClientRect(), element.ownerDocument);
}

/** The elements that surely cut off what a node has outside their box, from the nearest. */
export function* clipsOf(node: Element | Text): Generator<Element> {
  const placing = (element: Element) =>
    element.matches(":modal, [popover]") ? "fixed" : getComputedStyle(element).position;
  let position = node.nodeType === 1 ? placing(node as Element) : "static";
  const { body, documentElement } = node.ownerDocument;
  for (let at = drawnIn(node); at && position !== "fixed"; at = drawnIn(at)) {
    const { display, overflow, position: own } = getComputedStyle(at);
    if (display === "contents" || (position === "absolute" && own === "static")) continue;
    position = placing(at);
    // The overflow of these two may be the viewport's.
    if (at === body || at === documentElement || /^(inline$|table-.*(row|group))/.test(display)) {
      continue;
    }
    if (/hidden|auto|scroll/.test(overflow)) yield at;
  }
  const frame = frameOf(node.ownerDocument);
  if (frame) yield* [frame, ...clipsOf(frame)];
}

/** What is left of an area of a node once it is clipped. */
export function unclipped(area: Area, node: Element | Text): Area {
  return [...clipsOf(node)].map(areaOf).reduce(overlap, area);
}
