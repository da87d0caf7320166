/** Chooses the part of the page that a picture shows. */
import type { Area, Framing } from "../../protocol/mod.ts";
import { MAX_PICTURE } from "../../protocol/picture.ts";
import { elementLabel } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { describeObstacle, hiddenBy } from "../dom/reach.ts";
import { areaOf, clipsOf, onPage, overlap } from "./areas.ts";

/** Text cannot be read in a picture that is smaller than this. */
const MIN_SCALE = 0.5;

/** Frames an element, the whole page or the viewport. Nothing is scrolled. */
export function framingOf(element: Element | undefined, fullPage: boolean): Omit<Framing, "id"> {
  const viewport = rounded({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight });
  const page = pageArea(viewport);
  if (!element) {
    const scroller = fullPage ? middleScroller() : undefined;
    return { viewport, left: page.x, ...fitted(fullPage ? page : viewport, viewport), scroller };
  }
  const hidden = hiddenBy(element);
  if (hidden) throw new Error(`${nameOf(element)} is ${describeObstacle(hidden, element)}.`);
  const box = boxOf(element);
  const scroller = [...clipsOf(element)].find((clip) => hasScrolledOut(clip, box));
  const whole = rounded(scroller ? box : overlap(box, page));
  if (!whole.width || !whole.height) {
    const cause = box.width && box.height ? "lies outside the page" : "has no size";
    throw new Error(`${nameOf(element)} ${cause}. vue_explain with what="box" says why.`);
  }
  const hiddenIn = scroller && nameOf(scroller);
  return { viewport, left: page.x, ...fitted(whole, viewport), element: nameOf(element), hiddenIn };
}

function nameOf(element: Element): string {
  return `${handleOf(element)} ${elementLabel(element)}`;
}

function pageArea(viewport: Area): Area {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const width = Math.max(scrollWidth, viewport.width);
  // A page that is written from the right overflows to the left.
  const isFromRight = getComputedStyle(document.body).direction === "rtl";
  const x = isFromRight ? viewport.width - width : 0;
  return { x, y: 0, width, height: Math.max(scrollHeight, viewport.height) };
}

/** An element with `display: contents` is where its children are. */
function boxOf(element: Element): Area {
  if (getComputedStyle(element).display !== "contents") return areaOf(element);
  const range = new Range();
  range.selectNodeContents(element);
  return onPage(range.getBoundingClientRect(), element.ownerDocument);
}

function hasScrolledOut(clip: Element, box: Area): boolean {
  const { width, height } = overlap(areaOf(clip), box);
  const { overflowX, overflowY } = getComputedStyle(clip);
  const scrolls = (overflow: string) => /auto|scroll/.test(overflow) || clip.localName === "iframe";
  return (width < box.width - 1 && scrolls(overflowX)) ||
    (height < box.height - 1 && scrolls(overflowY));
}

/** As much of an area as a picture holds. A cut begins at the viewport, so scrolling moves it. */
function fitted(whole: Area, viewport: Area): Pick<Framing, "whole" | "shown" | "scale"> {
  const width = Math.min(whole.width, Math.max(viewport.width, MAX_PICTURE.width / MIN_SCALE));
  const across = Math.min(1, MAX_PICTURE.width / width);
  const height = Math.min(
    whole.height,
    Math.max(viewport.height, Math.floor(MAX_PICTURE.height / across)),
  );
  const x = Math.max(whole.x, Math.min(viewport.x, whole.x + whole.width - width));
  const y = Math.max(whole.y, Math.min(viewport.y, whole.y + whole.height - height));
  const scale = Math.min(across, MAX_PICTURE.height / height);
  return { whole, shown: { x, y, width, height }, scale };
}

function rounded({ x, y, width, height }: Area): Area {
  const [left, top] = [Math.round(x), Math.round(y)];
  return {
    x: left,
    y: top,
    width: Math.round(x + width) - left,
    height: Math.round(y + height) - top,
  };
}

/** Many apps keep the page still, and scroll their main part. */
function middleScroller(): Framing["scroller"] {
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const scroller = middle &&
    [middle, ...clipsOf(middle)].findLast((it) =>
      it !== document.scrollingElement && it.scrollHeight > it.clientHeight + 1 &&
      it.clientHeight > innerHeight / 2 &&
      /auto|scroll/.test(getComputedStyle(it).overflowY)
    );
  if (!scroller) return;
  const { children, scrollHeight: height } = scroller;
  const content = [...children].find((child) => child.clientHeight > 0.9 * height);
  return { name: nameOf(scroller), height, content: content && handleOf(content) };
}
