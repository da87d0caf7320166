/** Whether a person can see an element and reach it with a pointer, and if not, what is in the way. */
import { elementLabel, holds, isElement, parentOf } from "./elements.ts";
import { CONTROLS } from "./text.ts";
import { isLibrary } from "../vue/component.ts";
import { renderings } from "../vue/owners.ts";

/** What keeps a person from an element. */
export interface Obstacle {
  kind: "hidden" | "off screen" | "clipped" | "covered" | "pointer-events" | "inert";
  /** The element whose style or presence is the cause. */
  by: Element;
  /** The CSS property of `by` that is the cause, where one is, and its computed value. */
  property?: string;
  value: string;
  /** The fixed box that `by` has taken from the viewport, and which scrolls away with it. */
  trapped?: Element;
}

/** A part of the viewport, as a range on each axis. */
type Area = [x: [number, number], y: [number, number]];

/** Where a person finds an element, after the scrolling that they can do. */
interface Approach {
  area: Area;
  scrolls: [box: Element, left: number, top: number][];
}

/** What is in the way of an element. It scrolls nothing, so below the fold it sees no cover. */
export function obstacleTo(element: Element): Obstacle | undefined {
  const found = hiddenBy(element) ?? approach(element);
  if ("kind" in found) return found;
  if (found.scrolls.length) return deadenedBy(element) ?? trapOf(element, found);
  const landing = land(element, found.area);
  return "kind" in landing ? landing : undefined;
}

/** An obstacle in words: `clipped by div.card (overflow-y: hidden)`. */
export function describeObstacle(
  { kind, by, property, value, trapped }: Obstacle,
  of: Element,
): string {
  const [label, style] = [elementLabel(by), property ? `${property}: ${value}` : value];
  const so = trapped
    ? `, so the fixed ${elementLabel(trapped)} is placed in that and not in the viewport`
    : "";
  const on = (by === of ? "" : ` on ${label}`) + so;
  if (kind === "clipped" || kind === "covered") return `${kind} by ${label} (${style})`;
  return `${kind === "pointer-events" || kind === "inert" ? "unreachable" : kind} (${style}${on})`;
}

/** Where a pointer meets an element. */
export interface Landing {
  /** The element that takes the events: the one aimed at, or a part of the same control. */
  target: Element;
  x: number;
  y: number;
}

/** Scrolls to an element as a person could, and aims at it. A transparent one can still be hit. */
export function reachFor(element: Element): Landing | Obstacle {
  let found = hiddenBy(element, true) ?? approach(element);
  if ("kind" in found) return found;
  for (const [box, left, top] of found.scrolls) box.scrollBy({ left, top, behavior: "instant" });
  if (found.scrolls.length) found = approach(element);
  if ("kind" in found) return found;
  const landing = land(element, found.area);
  if (!("kind" in landing) || landing.kind !== "covered") return landing;
  // A sticky bar covers only what happens to be scrolled under it.
  const centred = approach(element, true);
  if ("kind" in centred || !centred.scrolls.length) return landing;
  for (const [box, left, top] of centred.scrolls) box.scrollBy({ left, top, behavior: "instant" });
  found = approach(element);
  return "kind" in found ? found : land(element, found.area);
}

/**
 * What keeps a rectangle of an element from view, however a person scrolls; or else its part that
 * shows. It may be the element's box, or a line of its text, which that box clips too.
 */
export function viewOf(element: Element, rect: DOMRect, isText: boolean): Approach | Obstacle {
  return approach(element, false, [[rect.left, rect.right], [rect.top, rect.bottom]], isText);
}

/** An element and its ancestors, as they are drawn: through slots and shadow roots. */
export function* lineage(element: Element): Generator<Element> {
  for (let at: Node | null = element; at; at = (at as Element).assignedSlot ?? parentOf(at)) {
    if (isElement(at)) yield at;
  }
}

/** The obstacle that a style of `by` is. */
export function styled(kind: Obstacle["kind"], by: Element, property: string): Obstacle {
  return { kind, by, property, value: getComputedStyle(by).getPropertyValue(property) };
}

/** The top of the unbroken run of ancestors from which an element inherits a value. */
function inheritedFrom(element: Element, property: string): Element {
  const valueOf = (at: Element) => getComputedStyle(at).getPropertyValue(property);
  let source = element;
  for (const at of lineage(element)) {
    if (valueOf(at) !== valueOf(element)) break;
    source = at;
  }
  return source;
}

/** What keeps an element from being drawn at all. */
export function hiddenBy(element: Element, ignoreOpacity = false): Obstacle | undefined {
  for (const at of lineage(element)) {
    const { display, opacity } = getComputedStyle(at);
    if (display === "none") return styled("hidden", at, "display");
    if (opacity === "0" && !ignoreOpacity) return styled("hidden", at, "opacity");
  }
  const { display, visibility } = getComputedStyle(element);
  if (/hidden|collapse/.test(visibility)) {
    return styled("hidden", inheritedFrom(element, "visibility"), "visibility");
  }
  if (display === "contents") return undefined;
  // A closed `<details>`, or `content-visibility`.
  if (!element.checkVisibility()) return { kind: "hidden", by: element, value: "not laid out" };
  const { width, height } = element.getBoundingClientRect();
  const empty = !(width && height) && !element.scrollHeight && !element.textContent;
  return empty ? { kind: "hidden", by: element, value: "no size" } : undefined;
}

function deadenedBy(element: Element): Obstacle | undefined {
  const inert = [...lineage(element)].find((at) => at.hasAttribute("inert"));
  if (inert) return { kind: "inert", by: inert, value: "the inert attribute" };
  if (getComputedStyle(element).pointerEvents !== "none") return undefined;
  const by = inheritedFrom(element, "pointer-events");
  // An icon or a caption that lets the pointer through to its own button is in nobody's way.
  const control = by.parentElement?.closest(`${CONTROLS}, label`);
  if (control && !element.matches(CONTROLS)) return undefined;
  return styled("pointer-events", by, "pointer-events");
}

function areaOf(element: Element): Area {
  let rect = [...element.getClientRects()].find(({ width, height }) => width && height);
  if (!rect) {
    // An element with no box of its own is where its contents are.
    const contents = element.ownerDocument.createRange();
    contents.selectNodeContents(element);
    rect = contents.getBoundingClientRect();
    if (!rect.width && !rect.height) rect = element.getBoundingClientRect();
  }
  return [[rect.left, rect.right], [rect.top, rect.bottom]];
}

/** The property that makes a box the containing block of the fixed elements within it, if any does. */
export function holdsFixed(style: CSSStyleDeclaration): string | undefined {
  if (/transform/.test(style.willChange)) return "will-change";
  if (/paint|layout|strict|content/.test(style.contain)) return "contain";
  return ["transform", "translate", "scale", "rotate", "filter", "backdrop-filter", "perspective"]
    .find((name) => !/^(none)?$/.test(style.getPropertyValue(name)));
}

/** What has made a fixed box scroll out of sight with the page, as it is meant never to. */
function trapOf(element: Element, { scrolls }: Approach): Obstacle | undefined {
  const boxes = [...lineage(element)];
  const index = boxes.findIndex((box) => getComputedStyle(box).position === "fixed");
  if (index < 0 || scrolls.every(([box]) => holds(boxes[index], box))) return undefined;
  const by = boxes.slice(index + 1).find((box) => holdsFixed(getComputedStyle(box)));
  return by &&
    { ...styled("off screen", by, holdsFixed(getComputedStyle(by))!), trapped: boxes[index] };
}

/** Follows an element out through the boxes that clip it, scrolling those that a person can. */
function approach(
  element: Element,
  centre = false,
  area = areaOf(element),
  isInside = false,
): Approach | Obstacle {
  const { documentElement: root, body, scrollingElement } = element.ownerDocument;
  const found: Approach = { area, scrolls: [] };
  // The viewport takes its overflow from the root, or if the root sets none, from the body.
  const page = getComputedStyle(root).overflow === "visible" && body ? body : root;
  let inner = element;
  let position = isInside ? "static" : getComputedStyle(element).position;
  for (const box of lineage(element)) {
    if ((box === element && !isInside) || box === page || box === root) continue;
    if (box !== inner && inner.matches(":modal, :popover-open")) break;
    const style = getComputedStyle(box);
    const escapes = position === "fixed" ||
      (position === "absolute" && style.position === "static");
    if (style.display === "contents" || (escapes && !holdsFixed(style))) continue;
    [inner, position] = [box, style.position];
    if (style.overflow === "visible" || style.display === "inline") continue;
    const { left, top, width, height } = box.getBoundingClientRect();
    const frame: Area = [[left, left + width], [top, top + height]];
    const axis = pass(found, box, frame, [style.overflowX, style.overflowY], centre);
    if (axis) return styled("clipped", box, `overflow-${axis}`);
  }
  const { overflowX, overflowY } = getComputedStyle(page);
  const overflow = [overflowX, overflowY].map((value) =>
    position === "fixed" ? "hidden" : value === "visible" ? "auto" : value
  );
  const { innerWidth, innerHeight } = element.ownerDocument.defaultView!;
  const viewport: Area = [[0, innerWidth], [0, innerHeight]];
  const axis = pass(found, scrollingElement ?? root, viewport, overflow, centre);
  if (!axis) return found;
  const [start] = found.area[axis === "x" ? 0 : 1];
  const locked = position !== "fixed" && start > 0 && overflow[axis === "x" ? 0 : 1] !== "auto";
  return displacedBy(element, axis) ??
    (locked
      ? styled("off screen", page, `overflow-${axis}`)
      : { kind: "off screen", by: element, value: `at ${axis} = ${Math.round(start)}` });
}

/** Narrows an approach to what shows through one box. Returns the axis on which nothing does. */
function pass(
  { area, scrolls }: Approach,
  box: Element,
  frame: Area,
  overflow: string[],
  centre: boolean,
): "x" | "y" | undefined {
  const moves = [0, 0];
  for (const i of [0, 1]) {
    if (overflow[i] === "visible") continue;
    const [[start, end], [from, to]] = [area[i], frame[i]];
    const whole = start >= from && end <= to;
    const enough = Math.min(end, to) - Math.max(start, from) >= Math.min(end - start, 24);
    if (/auto|scroll/.test(overflow[i]) && (centre || !(whole || enough))) {
      const [least, most] = scrollRange(box, i);
      moves[i] = Math.round(Math.max(least, Math.min(most, (start + end - from - to) / 2)));
    }
    const shown: [number, number] = [
      Math.max(start - moves[i], from),
      Math.min(end - moves[i], to),
    ];
    if (shown[1] - shown[0] < Math.min(1, end - start)) return i ? "y" : "x";
    area[i] = shown;
  }
  if (moves[0] || moves[1]) scrolls.push([box, moves[0], moves[1]]);
}

/** How far back and forth a box can scroll from where it is. */
function scrollRange(box: Element, axis: number): [least: number, most: number] {
  const { direction, flexDirection, display } = getComputedStyle(box);
  const at = axis ? box.scrollTop : box.scrollLeft;
  const room = axis ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  const reversed = display.endsWith("flex") &&
    flexDirection === (axis ? "column-reverse" : "row-reverse");
  // Offsets are negative in a box that starts at its right or bottom edge.
  return reversed !== (!axis && direction === "rtl") ? [-room - at, -at] : [-at, room - at];
}

/** The nearest style that moves an element by as much as it lies outside the viewport. */
function displacedBy(element: Element, axis: "x" | "y"): Obstacle | undefined {
  const [start, end] = areaOf(element)[axis === "x" ? 0 : 1];
  const [near, far, size] = axis === "x"
    ? ["left", "right", innerWidth]
    : ["top", "bottom", innerHeight];
  const outside = end <= 0 ? end : start - size;
  const suffices = (shift: number) => shift * outside >= 0 && Math.abs(shift) > Math.abs(outside);
  for (const at of lineage(element)) {
    const style = getComputedStyle(at);
    const length = (name: string) => parseFloat(style.getPropertyValue(name));
    const { m41, m42 } = new DOMMatrix(style.transform);
    const translate = style.translate.split(" ")[axis === "x" ? 0 : 1] ?? "";
    const extent = at.getBoundingClientRect()[axis === "x" ? "width" : "height"];
    const shifts: [property: string, shift: number][] = [
      ["transform", axis === "x" ? m41 : m42],
      ["translate", parseFloat(translate) * (translate.endsWith("%") ? extent / 100 : 1)],
      [`margin-${near}`, Math.min(0, length(`margin-${near}`))],
      [far, Math.max(0, -length(far))],
      [near, Math.min(0, length(near))],
    ];
    const [property] = shifts.find(([, shift]) => suffices(shift)) ?? [];
    if (property) return styled("off screen", at, property);
  }
}

/** Tries the middle of what shows of an element, then its corners. */
function land(element: Element, [[left, right], [top, bottom]]: Area): Landing | Obstacle {
  const dead = deadenedBy(element);
  let cover: Element | undefined;
  for (const [across, down] of [[.5, .5], [.15, .15], [.85, .15], [.15, .85], [.85, .85]]) {
    const [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
    const hit = (element.getRootNode() as Document).elementFromPoint(x, y);
    if (!hit) continue;
    if (holds(element, hit) || (!dead && isSameControl(element, hit))) return { target: hit, x, y };
    cover ??= hit;
  }
  if (dead) return dead;
  const modal = element.ownerDocument.querySelector(":modal");
  if (modal && !holds(modal, element)) return { kind: "covered", by: modal, value: "modal" };
  if (!cover) return { target: element, x: (left + right) / 2, y: (top + bottom) / 2 };
  // A hit on a pseudo-element is given as one on its element, whose own box may be elsewhere.
  const box = cover.getBoundingClientRect();
  const isApart = box.right <= left || box.left >= right || box.bottom <= top || box.top >= bottom;
  const pseudo = isApart &&
    ["::after", "::before"].find((each) =>
      /absolute|fixed/.test(getComputedStyle(cover, each).position)
    );
  if (pseudo) {
    return { kind: "covered", by: cover, value: `its ${pseudo}, which takes the pointer` };
  }
  // The layer is what was put over the element; the hit may be any of its descendants.
  const layers = [...lineage(cover)].filter((at) => !holds(at, element));
  const layer = layers.findLast((at) => getComputedStyle(at).position !== "static") ?? cover;
  return styled(
    "covered",
    layer,
    getComputedStyle(layer).zIndex === "auto" ? "position" : "z-index",
  );
}

/** Whether a click on `hit` is, to a person, a click on `element`. */
function isSameControl(element: Element, hit: Element): boolean {
  const control = element.closest(`${CONTROLS}, label`);
  const labels = (element as HTMLInputElement).labels ?? [];
  if ([control, ...labels].some((each) => each && holds(each, hit))) return true;
  // A library draws a field in layers: a placeholder, an outline, a box in place of the input.
  const renderingOf = renderings();
  const [author, other] = [element, hit].map((each) => renderingOf(each)?.vnode.ctx);
  const area = (each: Element) => each.clientWidth * each.clientHeight;
  return Boolean(author) && author === other && isLibrary(author!) &&
    element.matches("input, textarea") && area(hit) < Math.max(4 * area(element), 40_000);
}
