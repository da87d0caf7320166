/** Follows a turn of the wheel to its end, and says where that has left the box that it moved. */
import { delay } from "../dom/tasks.ts";
import { elementLabel, isElement, scopes } from "../dom/elements.ts";
import type { View } from "../facts/view.ts";
import { scrollerOf } from "./aim.ts";

/** The browser scrolls some frames after the wheel has turned. */
const STARTING_MS = 1000;
/** Smooth scrolling has ended when nothing has moved for this long. */
const RESTING_MS = 60;
const LONGEST_MS = 3000;

type Verdict = { note?: string; failure?: string };

/** Starts to watch. The function that it returns waits for the scrolling, and judges it. */
export function watchScrolling(
  value: string,
  signal: AbortSignal,
): (view: View) => Promise<Verdict> {
  let wheel: Event | undefined;
  let under: Element | undefined;
  let moved: Element | undefined;
  let movedAt = 0;
  const options = { capture: true, passive: true, signal };
  for (const scope of scopes()) {
    scope.addEventListener("wheel", (event) => {
      wheel = event;
      under = event.composedPath()[0] as Element;
    }, options);
    scope.addEventListener("scroll", ({ target }) => {
      // What moved before the wheel only brought the target into view.
      if (!wheel) return;
      moved = isElement(target as Node)
        ? target as Element
        : (target as Document).scrollingElement!;
      movedAt = performance.now();
    }, options);
  }
  return async (view) => {
    for (const started = performance.now();; await delay(20)) {
      const now = performance.now();
      const isOver = moved ? now - movedAt > RESTING_MS : now - started > STARTING_MS;
      if (isOver || now - started > LONGEST_MS) break;
    }
    const box = moved ?? scrollerOf(under ?? null);
    if (!moved && wheel?.defaultPrevented) {
      return { note: "The app took the wheel, and no box moved." };
    }
    if (!wheel) {
      return [...document.querySelectorAll("iframe")].some((frame) => !frame.contentDocument)
        ? { note: "I cannot tell what moved: the wheel may have gone to another origin's frame." }
        : { failure: "The wheel did not reach the page." };
    }
    if (!box) return { failure: "Nothing there scrolls." };
    const name = box === document.scrollingElement ? "The page" : view.text(elementLabel(box));
    if (moved) return { note: `${name} is at ${placeOf(box)}.` };
    const below = box.scrollHeight - box.clientHeight - box.scrollTop;
    return ({ top: box.scrollTop < 1, bottom: below <= 1 })[value]
      ? { note: `${name} was there already.` }
      : { failure: `Nothing moved. ${name} is at ${placeOf(box)}.` };
  };
}

function placeOf(box: Element): string {
  const [y, x] = [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth];
  return [
    ...y > 0 ? [`y = ${Math.round(box.scrollTop)} of ${y}`] : [],
    ...x > 0 ? [`x = ${Math.round(box.scrollLeft)} of ${x}`] : [],
  ].join(", ");
}
