/** Text and controls that a box cuts off, where no scrolling brings them back. */
import { CONTROLS } from "../dom/text.ts";
import { type Axis, type Box, centreOf, contains, span } from "./box.ts";
import { captionOf, type Found, likeness, type Name, type Scene, type Suspected } from "./scene.ts";
import { widener } from "./widths.ts";

/** The size from which a box is a part of the page, and not a rail or a folded panel. */
const ROOMY_PX = 100;

/** How a rectangle is cut. */
interface Cut {
  axis: Axis;
  /** Nothing, for the edge of the screen. */
  by?: Box;
  frame: DOMRect;
  /** The boxes from the one that is cut out to the one that cuts, without that. */
  path: Box[];
  hidden: number;
  shown: number;
  /** It is cut on the side where content begins. */
  atStart: boolean;
}

export function* cutOff(scene: Scene, name: Name): Generator<Found> {
  const found = (box: Box, cut: Cut, text?: string): Found => {
    const { axis, by, hidden, shown } = cut;
    return {
      flaw: {
        kind: "cut off",
        by: by && name(by),
        axis,
        hidden: Math.round(hidden),
        whole: shown < 1,
      },
      box,
      text,
      key: [axis, likeness(by), likeness(by?.parent)].join(),
      suspects: () => suspectsOf(cut, scene),
    };
  };
  for (const box of scene.controls) {
    if (box.rect.width < 8 || box.rect.height < 8) continue;
    for (const axis of ["x", "y"] as const) {
      const cut = cutOf(scene, box, box.rect, axis, false);
      if (!cut || !(cut.shown <= Math.min(24, cut.hidden) || losesEdge(box, cut))) continue;
      if (isMeant(cut, scene)) continue;
      const [from, to] = span(cut.frame, axis);
      if (to - from < ROOMY_PX && !(cut.shown > 2 || isPopup(cut))) continue;
      yield found(box, cut, captionOf(box));
    }
  }
  for (const words of scene.words) {
    const { box, node, rect } = words;
    for (const axis of ["x", "y"] as const) {
      const cut = cutOf(scene, box, rect, axis, true);
      if (!cut || cut.shown < 4) continue;
      const losesLetters = axis === "y"
        ? losesLines(box, scene.linesOf(words), cut)
        // Spaces that are kept hang over the end of a line.
        : cut.hidden > parseFloat(box.style.fontSize) / 2 && box.style.whiteSpace !== "pre-wrap";
      if (losesLetters && !isMeant(cut, scene)) yield found(box, cut, node.data);
    }
  }
}

/** Whether a filled button shows with its end sliced off. */
function losesEdge({ element, style }: Box, { axis, atStart, hidden }: Cut): boolean {
  return axis === "x" && !atStart && hidden >= 8 && element.matches("button") &&
    !style.backgroundColor.endsWith(", 0)");
}

/** The first box that cuts a rectangle on one axis, unless a scroller comes before it. */
function cutOf(
  { screen, boxes }: Scene,
  box: Box,
  rect: DOMRect,
  axis: Axis,
  isContent: boolean,
): Cut | undefined {
  const [start, end] = span(rect, axis);
  const within = (frame: DOMRect, by?: Box): Cut | undefined => {
    const [from, to] = span(frame, axis);
    if (start > from - 2 && end < to + 2) return undefined;
    const shown = Math.max(0, Math.min(end, to) - Math.max(start, from));
    const { containers } = box;
    const path = by ? containers.slice(0, containers.indexOf(by)) : containers;
    const isMirrored = axis === "x" && box.style.direction === "rtl";
    const atStart = isMirrored ? start > from - 2 : end < to + 2;
    return { axis, by, frame, path, hidden: end - start - shown, shown, atStart };
  };
  let last = box;
  for (let at = isContent ? box : box.container; at; at = at.container) {
    const overflow = (last = at).overflow[axis];
    if (overflow === "auto" || overflow === "scroll") return undefined;
    const cut = overflow !== "visible" && within(at.rect, at);
    if (cut) return cut;
  }
  return last !== boxes.root || boxes.isLocked(axis) ? within(screen) : undefined;
}

/** Whether letters are hidden, other than by a box with room for whole lines: a clamp made by hand. */
function losesLines({ style }: Box, lines: DOMRect[], { frame }: Cut): boolean {
  const [em, height] = [parseFloat(style.fontSize), parseFloat(style.lineHeight)];
  // A line's box has room above and below its letters, and how much depends on the font.
  const [first, last] = [lines[0], lines.at(-1)!].map((line) => centreOf(line)[1]);
  if (first - frame.top > em / 4 && frame.bottom - last > em / 4) return false;
  const rest = (frame.bottom - first + height / 2) % height;
  return !(Math.min(rest, height - rest) < 2);
}

/** The outermost box that has a place of its own. One that stays within its container has not. */
function floaterOf({ path }: Cut): Box | undefined {
  return path.findLast(({ isOutOfFlow, container, rect }) =>
    isOutOfFlow &&
    !(container && path.includes(container) && contains(container.rect, centreOf(rect)))
  );
}

/** Whether the box that is cut is one that was opened above the rest, and shows in part. */
function isPopup(cut: Cut): boolean {
  const { axis, frame } = cut;
  const popup = floaterOf(cut);
  const [from, to] = span(frame, axis);
  const [start, end] = popup ? span(popup.rect, axis) : [to, from];
  return Math.min(end, to) - Math.max(start, from) > 4;
}

/** Pages clip on purpose all the time. These are the signs of it. */
function isMeant(cut: Cut, scene: Scene): boolean {
  const { by, path, axis, shown, atStart } = cut;
  const isParked = floaterOf(cut) ? !isPopup(cut) : atStart && !shown;
  if (isParked || path.some((box) => isSlid(box, cut, scene))) return true;
  // A page is locked where it stands while something is open above it.
  if (!by) return path.at(-1) === scene.boxes.root && (scene.hasPopup || atStart);
  // What cuts is itself out of sight.
  if (!by.shown()) return true;
  const { style, element } = by;
  if (axis === "x" ? style.textOverflow !== "clip" : style.webkitLineClamp !== "none") return true;
  return style.maskImage !== "none" || /width|height|grid|flex/.test(style.transitionProperty) ||
    element.closest("[aria-roledescription], [aria-expanded=false]") !== null ||
    isScrolledByScript(by, axis) || hasHandle(by, axis);
}

/** Whether a box has been put where it is, as a carousel's track or a closed drawer has. */
function isSlid(box: Box, { axis, frame, shown }: Cut, { screen }: Scene): boolean {
  const { style, rect, position } = box;
  // A dialog is centred with a transform.
  if (position === "fixed" && contains(rect, centreOf(screen))) return false;
  const sides = axis === "x" ? ["left", "right"] : ["top", "bottom"];
  const [[start, end], [from, to]] = [span(rect, axis), span(frame, axis)];
  const isNextSlide = !shown && Math.abs(end - start - (to - from)) < 0.1 * (to - from) &&
    start >= to - 1;
  // What is left to the layout is negative too, where there is no room.
  const isPulled = (property: string) =>
    parseFloat(style.getPropertyValue(property)) < -32 &&
    String(box.element.computedStyleMap?.().get(property)) !== "auto";
  return isNextSlide || style.transform !== "none" || style.translate !== "none" ||
    style.rotate !== "none" || style.willChange.includes("transform") ||
    sides.some((side) =>
      isPulled(`margin-${side}`) ||
      style.transitionProperty.includes(side) ||
      (position === "relative" && parseFloat(style.getPropertyValue(side)) < -32)
    );
}

/** Whether a box that hides its overflow is scrolled all the same, as a table's head is with its body. */
function isScrolledByScript(by: Box, axis: Axis): boolean {
  const { element, style, parent } = by;
  if (axis === "x" ? element.scrollLeft : element.scrollTop) return true;
  if (style.scrollBehavior === "smooth" || style.scrollSnapType !== "none") return true;
  const size = axis === "x" ? "scrollWidth" : "scrollHeight";
  const hasTwin = (box: Box, depth: number): boolean =>
    box !== by &&
    (/auto|scroll/.test(box.overflow[axis])
      ? Math.abs(box.element[size] - element[size]) < 20
      : depth > 0 && box.children(6).some((child) => hasTwin(child, depth - 1)));
  const isRail = ({ isOutOfFlow, rect: { width, height } }: Box) =>
    isOutOfFlow &&
    (axis === "x"
      ? height <= 16 && width > by.rect.width * 0.9
      : width <= 16 && height > by.rect.height * 0.9);
  return [...by.children(), ...parent!.children(6)].some(isRail) || hasTwin(parent!, 4);
}

/** Whether something beside a box brings the rest into view: arrows, or a fade and "Show more". */
function hasHandle(by: Box, axis: Axis): boolean {
  const { element, parent } = by;
  const isControl = (each: Element | null) =>
    each?.matches(CONTROLS) || (each && getComputedStyle(each).cursor === "pointer");
  if (axis === "x") {
    const isArrow = (each: Element) => isControl(each) && !/[\p{L}\p{N}]/u.test(each.textContent);
    const around = parent!.children(6).filter((box) => box !== by);
    return around.flatMap((box) => isArrow(box.element) ? box : box.children(3))
      .filter((box) => isArrow(box.element)).length > 1;
  }
  const fades = [getComputedStyle(element, "::after"), ...by.children().map(({ style }) => style)]
    .some(({ position, backgroundImage }) =>
      position === "absolute" && backgroundImage.includes("gradient")
    );
  const next = element.nextElementSibling;
  const opener = [next, next?.childElementCount === 1 ? next.firstElementChild : null]
    .some((each) => isControl(each) && !each!.matches("input, select, textarea"));
  return fades || opener || parent!.element.querySelector(":scope > [aria-expanded]") !== null;
}

/** What leaves too little room, and then what hides the rest. */
function suspectsOf({ by, axis, path, frame }: Cut, { boxes }: Scene): Suspected[] {
  const outer = by ?? path.at(-1)!;
  const hides: Suspected = outer === boxes.root
    ? [boxes.page, `overflow-${axis}`]
    : [outer, by ? `overflow-${axis}` : "position"];
  const size = axis === "x" ? "width" : "height";
  const limit = [`max-${size}`, size].find((it) => outer.given(it));
  const cause = axis === "x" ? widener(by ? [...path, by] : path, frame) : [];
  const inner = cause.filter(([box]) => box !== outer);
  return [...limit ? [...inner, [outer, limit] as Suspected] : cause, hides];
}
