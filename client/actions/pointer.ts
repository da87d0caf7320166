/** Moves and clicks a pointer, with the events that a browser would send. */
import type { Gesture } from "../../protocol/mod.ts";
import { elementLabel, holds, scopes } from "../dom/elements.ts";
import { describeObstacle, type Landing, type Obstacle, reachFor } from "../dom/reach.ts";

const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]";
const CHECKABLE = "input[type=checkbox], input[type=radio], [aria-checked]";
/** Stands for `:hover` in the page's rules, which no script can make true. */
const HOVERED = "data-vuesonde-hover";

type EventClass = new (type: string, init: EventInit) => Event;

/** Sends an event. Returns whether its default action should follow. */
export function fire(element: Element, kind: EventClass, type: string, init: object = {}): boolean {
  const view = element.ownerDocument.defaultView;
  return element.dispatchEvent(
    new kind(type, { bubbles: true, cancelable: true, composed: true, view, ...init } as EventInit),
  );
}

/** Focuses the control that holds an element. A plain `focus()` would scroll boxes that a person cannot. */
export function focus(element: Element): void {
  const control = element.closest<HTMLElement>(
    "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]",
  );
  if (control) control.focus({ preventScroll: true });
  else (element.ownerDocument.activeElement as HTMLElement | null)?.blur();
}

/** The control that a gesture on a label or a wrapper is meant for. */
export function operatedBy(element: Element, gesture: Gesture): Element {
  const wanted = {
    fill: FIELDS,
    type: FIELDS,
    select: "select",
    check: CHECKABLE,
    upload: "input[type=file]",
  }[gesture as string];
  if (!wanted || element.matches(wanted)) return element;
  const inside = element.querySelectorAll(wanted);
  const control = element.closest("label")?.control ??
    (inside.length === 1 ? inside[0] : element.closest(wanted));
  // A library may keep a native select out of sight, only for the sake of the form.
  return control?.matches(wanted) && !control.matches("select[aria-hidden]") ? control : element;
}

export function isDisabled(element: Element): boolean {
  return element.matches(":disabled") ||
    element.closest("button:disabled, [aria-disabled=true]") !== null;
}

/** Where a person would click to operate an element: on it, or on what is drawn in its place. */
export function aim(element: Element): Landing | Obstacle {
  const landing = reachFor(element);
  if (!("kind" in landing) || !element.matches("[type=checkbox], [type=radio]")) return landing;
  // A switch keeps an input of no size inside the box that it draws.
  const box = landing.value === "no size" ? element.parentElement : null;
  const drawn = [...(element as HTMLInputElement).labels ?? [], ...box ? [box] : []];
  return drawn.map(reachFor).find((each) => !("kind" in each)) ?? landing;
}

let pointed: WeakRef<Element> | undefined;
let endHover: (() => void) | undefined;

/** Brings the pointer onto an element. Throws what is in the way. */
export function moveTo(element: Element): [target: Element, init: object] {
  const landing = aim(element);
  if ("kind" in landing) {
    throw new Error(`${elementLabel(element)} is ${describeObstacle(landing, element)}.`);
  }
  const { target, x, y } = landing;
  const init = { clientX: x, clientY: y, pointerType: "mouse", pointerId: 1, isPrimary: true };
  const last = pointed?.deref() ?? null;
  const send = (at: Element, type: string, more: object) => {
    fire(at, PointerEvent, `pointer${type}`, { ...init, ...more });
    fire(at, MouseEvent, `mouse${type}`, { ...init, ...more });
  };
  if (last !== target) {
    if (last?.isConnected) send(last, "out", { relatedTarget: target });
    for (const at of ancestry(last).filter((at) => at.isConnected && !holds(at, target))) {
      send(at, "leave", { bubbles: false, relatedTarget: target });
    }
    send(target, "over", { relatedTarget: last });
    for (const at of ancestry(target).filter((at) => !holds(at, last)).reverse()) {
      send(at, "enter", { bubbles: false, relatedTarget: last });
    }
  }
  send(target, "move", {});
  pointed = new WeakRef(target);
  if (endHover) markHovered(target);
  return [target, init];
}

export function click(element: Element): void {
  const [target, point] = moveTo(element);
  const init = { ...point, detail: 1 };
  const down = { ...init, buttons: 1 };
  // Cancelling `pointerdown` holds back the mouse events, but not the click.
  const mouse = fire(target, PointerEvent, "pointerdown", down);
  if (mouse && fire(target, MouseEvent, "mousedown", down)) focus(target);
  fire(target, PointerEvent, "pointerup", init);
  if (mouse) fire(target, MouseEvent, "mouseup", init);
  fire(target, PointerEvent, "click", init);
}

/** Moves onto an element, and makes `:hover` rules follow our pointer until a real one moves. */
export function hover(element: Element): void {
  endHover?.();
  const rules = scopes().flatMap((scope) => [...scope.styleSheets]).flatMap(hoverRules);
  const selectors = rules.map(({ selectorText }) => selectorText);
  for (const rule of rules) {
    rule.selectorText = rule.selectorText.replace(/(?<!\\):hover\b/g, `:is(:hover, [${HOVERED}])`);
  }
  const listening = new AbortController();
  endHover = () => {
    rules.forEach((rule, i) => rule.selectorText = selectors[i]);
    markHovered(null);
    listening.abort();
    endHover = undefined;
  };
  addEventListener("pointermove", ({ isTrusted }) => isTrusted && endHover?.(), listening);
  moveTo(element);
}

function markHovered(target: Element | null): void {
  for (const at of scopes().flatMap((scope) => [...scope.querySelectorAll(`[${HOVERED}]`)])) {
    at.removeAttribute(HOVERED);
  }
  for (const at of ancestry(target)) at.setAttribute(HOVERED, "");
}

function hoverRules(parent: CSSStyleSheet | CSSRule): CSSStyleRule[] {
  try {
    const rules = [...(parent as CSSGroupingRule).cssRules ?? []] as CSSStyleRule[];
    return rules.flatMap((rule) => [
      ...rule.selectorText?.includes(":hover") ? [rule] : [],
      ...hoverRules(rule),
    ]);
  } catch {
    return []; // A sheet from another origin cannot be read.
  }
}

function ancestry(element: Element | null): Element[] {
  return element ? [element, ...ancestry(element.parentElement)] : [];
}
