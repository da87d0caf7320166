import { scrollerOf } from "../actions/aim.ts";

/** Scrolls the nearest box that can go that way, as a wheel or a key over an element does. */
export function scrollFrom(element: Element, left: number, top: number): void {
  for (let box = scrollerOf(element); box; box = scrollerOf(box.parentElement)) {
    const { scrollLeft, scrollTop } = box;
    const { overflowX, overflowY, overscrollBehavior } = getComputedStyle(box);
    box.scrollBy({
      left: overflowX === "hidden" ? 0 : left,
      top: overflowY === "hidden" ? 0 : top,
      behavior: "instant",
    });
    const hasMoved = box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
    if (hasMoved || /contain|none/.test(overscrollBehavior)) return;
  }
}
