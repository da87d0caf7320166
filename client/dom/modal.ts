/** What an open modal keeps a person from. A modal is known by what it covers, so it needs no role. */
import { holds } from "./elements.ts";
import { hiddenBy } from "./reach.ts";

/** Makes a function that tells whether an element is behind a modal. Use it at once. */
export function behindModal(): (element: Element) => boolean {
  const stack = stackAt(innerWidth / 2, innerHeight / 2);
  const modal = stack[0]?.closest(":modal") ?? stack.find(coversViewport) ??
    [...document.querySelectorAll("[aria-modal=true]")].findLast((each) => !hiddenBy(each));
  const known = new Map<Element, boolean>();
  // What is scrolled out of sight in a dialog is in front because the dialog is.
  const isInFront = (element: Element | null): boolean => {
    if (!element || holds(element, modal!)) return false;
    if (!known.has(element)) {
      known.set(element, isInFront(element.parentElement) || isDrawnOver(element, modal!));
    }
    return known.get(element)!;
  };
  return (element) => {
    if (element.closest("[inert]")) return true;
    const here = element.ownerDocument.defaultView?.frameElement;
    const top = element.ownerDocument === document ? element : here ?? element;
    return modal !== undefined && !holds(modal, top) && !holds(top, modal) && !isInFront(top);
  };
}

function stackAt(x: number, y: number): Element[] {
  return document.elementsFromPoint?.(x, y) ?? [];
}

function coversViewport(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  return left <= 0 && top <= 0 && right >= clientWidth - 1 &&
    bottom >= Math.min(clientHeight, innerHeight) - 1 &&
    /fixed|absolute/.test(getComputedStyle(element).position);
}

function isDrawnOver(element: Element, modal: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  if (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight) return false;
  const stack = stackAt(
    (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  );
  return stack.slice(0, Math.max(0, stack.indexOf(modal))).some((hit) => holds(element, hit));
}
