/** Which control a gesture operates, and where a pointer meets it. */
import type { Gesture } from "../../protocol/mod.ts";
import { type Landing, type Obstacle, reachFor } from "../dom/reach.ts";

const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]";
const CHECKABLE = "input[type=checkbox], input[type=radio], [aria-checked]";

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
