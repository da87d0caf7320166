/** An element's role and states, from ARIA or else from the kit's component behind it. */
import { getRole } from "dom-accessibility-api";
import { nameOf } from "../vue/component.ts";
import { toRaw } from "../vue/reactivity.ts";
import { CONTROLS } from "./text.ts";
import {
  boundChecked,
  clickHandlerOf,
  componentsAt,
  kitOf,
  selectAround,
  selectAt,
} from "../vue/widgets.ts";

/** The roles that a component has by its name, as `NRadioGroup` does. */
const NAMED = /(?:^|[a-zA-Z])(RadioGroup|Option|Tab|Tree)$/;

/** The role of an element, if it has one. */
export function roleOf(element: Element): string | undefined {
  const role = getRole(element);
  if (role) return role;
  if (element.matches("input:not([type=hidden], [type=file]), [contenteditable=true]")) {
    return "textbox";
  }
  const components = componentsAt(element);
  const implied = components.length && selectAround(element)?.root === element
    ? "combobox"
    : components.map((each) => NAMED.exec(nameOf(each))?.[1].toLowerCase()).find(Boolean);
  if (implied) {
    const marked = `[role=${implied}]${implied === "combobox" ? ", select" : ""}`;
    return element.querySelector(marked) || element.closest(marked) ? undefined : implied;
  }
  return isUnmarkedOption(element) ? "option" : undefined;
}

/** Whether an element is what takes the click on some words in a select's list. */
function isUnmarkedOption(element: Element): boolean {
  if (!clickHandlerOf(element) || !element.textContent.trim()) return false;
  const select = selectAround(element);
  if (!select || element.parentElement?.closest(CONTROLS)) return false;
  return element.hasAttribute("aria-selected") || !select.root.contains(element) &&
      ![...element.querySelectorAll("*")].some((each) =>
        each.matches(CONTROLS) || (clickHandlerOf(each) && each.textContent.trim())
      );
}

/** Whether a person operates an element. */
export function isControl(element: Element): boolean {
  return element.matches(CONTROLS) || /^(combobox|option|tab)$/.test(roleOf(element) ?? "");
}

/** The state of a box, a radio button or a switch: `true`, `false` or `mixed`. */
export function checkedOf(element: Element): string {
  const aria = element.getAttribute("aria-checked");
  if (element.localName !== "input" || (aria && kitOf(element))) return aria ?? "false";
  const { checked, indeterminate } = element as HTMLInputElement;
  return indeterminate ? "mixed" : String(boundChecked(element) ?? checked);
}

/** Whether an element is disabled, or is a part of a control that is. */
export function isDisabled(element: Element): boolean {
  if (element.matches(":disabled") || element.closest("button:disabled, [aria-disabled=true]")) {
    return true;
  }
  if (element.matches("input, textarea, select, button") || !isControl(element)) return false;
  // A kit that builds a control from a `div` may tell only the eye.
  const owner = roleOf(element) === "combobox" ? selectAt(element)?.instance : undefined;
  const drawn = [element, ...owner ? element.querySelectorAll("[tabindex], :scope > * > *") : []];
  const props = (owner ?? componentsAt(element).find((each) => each === kitOf(element)))?.props;
  return (props && toRaw(props).disabled === true) ||
    drawn.some((each) => getComputedStyle(each).cursor === "not-allowed");
}
