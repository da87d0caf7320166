/** Which control a person means by a text, a label or a wrapper, and where that control is drawn. */
import { fieldLabelledBy, FIELDS, placeholderOf } from "./labels.ts";
import { hiddenBy } from "./reach.ts";
import { isControl, roleOf } from "./roles.ts";
import { CONTROLS, oneLine, textsIn } from "./text.ts";
import { clickHandlerOf, kitOf, selectAt } from "../vue/widgets.ts";

/** Selects what is either on or off. */
export const CHECKABLE =
  ":is(input[type=checkbox], input[type=radio], [aria-checked]):not([aria-hidden=true])";
const TYPABLE = ":is(input:not([type=hidden], [type=checkbox], [type=radio]), textarea, select, " +
  "[contenteditable]:not([contenteditable=false])):not([aria-hidden=true])";

/** The names in `what` that ask about a control, and not about the words in it. */
const OF_A_CONTROL =
  /^(disabled|checked|value|focus|selected|read-?only|required|href|placeholder|aria-.+)$/i;

/** The control that an element is, is a part of, or labels. */
export function controlOf(element: Element): Element | undefined {
  for (let at: Element | null = element; at; at = at.parentElement) {
    if (isControl(at)) return at.matches(FIELDS) ? comboboxAt(at) ?? at : at;
    // A kit's select has its words beside the combobox, and not in it.
    const field = at.localName === "label" ? fieldLabelledBy(at) : undefined;
    if (field) return comboboxAt(field) ?? field;
  }
  return comboboxAt(element) ?? fieldLabelledBy(element) ?? fieldDrawnWith(element);
}

/** The one element that stands for a kit's select, from any part of its field. */
export function comboboxAt(element: Element): Element | undefined {
  const root = selectAt(element)?.root;
  if (!root) return undefined;
  return [...root.querySelectorAll("[role=combobox]")].at(-1) ??
    (roleOf(root) === "combobox" ? root : undefined);
}

/** The field of which an element is the placeholder, the prefix or the like. */
function fieldDrawnWith(element: Element): Element | undefined {
  const kit = kitOf(element);
  for (let at = element.parentElement; kit && at && kitOf(at) === kit; at = at.parentElement) {
    const [field, other] = at.querySelectorAll(FIELDS);
    if (field) return !other && kitOf(field) === kit ? field : undefined;
  }
}

/** What a person sees of a control: itself, or what is drawn in its place. */
export function faceOf(control: Element): Element {
  if (control.localName === "option") return control.closest("select") ?? control;
  if (!control.matches(FIELDS)) return control;
  const select = control.matches("[role=combobox]") && selectAt(control);
  if (select) return control.parentElement?.closest("[role=combobox]") ?? select.root;
  if (!control.matches("[type=checkbox], [type=radio]") || !hiddenBy(control)) return control;
  // A styled checkbox hides its input, and shows the label or a box in its place.
  return [...(control as HTMLInputElement).labels ?? [], control.parentElement!]
    .find((each) => !hiddenBy(each)) ?? control;
}

/** What is seen of an element. A kit hides its input on purpose, where an app may mean to hide the field. */
export function drawnAs(element: Element): Element {
  return kitOf(element) ? faceOf(element) : element;
}

/** The words of a native option. */
export function wordsOfOption(option: HTMLOptionElement): string {
  return oneLine(option.getAttribute("label") || option.textContent);
}

/** What a select or a combobox shows as chosen or typed, each piece by itself. */
export function chosenIn(field: Element): string[] {
  if (field.localName === "select") {
    return [...(field as HTMLSelectElement).selectedOptions].map(wordsOfOption);
  }
  const face = faceOf(field);
  const input = face.matches("input, textarea") ? face : face.querySelector("input");
  const typed = (input as HTMLInputElement | null)?.value;
  const words = selectAt(field)?.isEmpty || face === input
    ? []
    : textsIn(face, "label, [role=listbox], [aria-hidden=true], [aria-live]")
      .filter((text) => text !== placeholderOf(field));
  // Behind the chosen words, a kit's input may hold the same words or their values.
  return words.length || !typed ? words : [typed];
}

/**
 * The element that an action, or a question about `what`, is meant for.
 * Nothing, when there is no control that it could be meant for.
 */
export function meantFor(element: Element, purpose: string): Element | undefined {
  if (/^(fill|type)$/.test(purpose)) return fieldAt(element, TYPABLE);
  if (purpose === "check") return fieldAt(element, CHECKABLE);
  if (purpose === "upload") return fieldAt(element, "input[type=file]");
  if (purpose === "select") {
    const list = element.closest("select") ?? onlyOne(element, "select:not([aria-hidden=true])");
    return list ?? comboboxAt(element) ?? onlyOne(element, "[role=combobox]") ??
      controlOf(element) ?? [...element.querySelectorAll("*")].map(comboboxAt).find(
        (each, _, all) => each && all.every((other) => !other || other === each),
      );
  }
  if (purpose === "press") {
    const control = controlOf(element);
    return control?.matches(CONTROLS) ? control : control?.querySelector("[tabindex]") ?? control;
  }
  if (/^(click|dblclick|rightclick)$/.test(purpose)) {
    if (element.localName === "option") return element;
    const control = controlOf(element);
    if (!control) return isClickable(element) ? element : undefined;
    const passesOn = getComputedStyle(element).pointerEvents === "none";
    return passesOn || (control === element && hiddenBy(element)) ? faceOf(control) : element;
  }
  if (!OF_A_CONTROL.test(purpose)) return undefined;
  return element.hasAttribute(purpose) || element.matches(FIELDS) ? element : controlOf(element);
}

function fieldAt(element: Element, wanted: string): Element | undefined {
  if (element.matches(wanted)) return element;
  const inside = onlyOne(element, wanted);
  const control = inside ?? element.closest(wanted) ?? controlOf(element);
  return control?.matches(wanted) ? control : control && onlyOne(faceOf(control), wanted);
}

function onlyOne(parent: Element, selector: string): Element | undefined {
  const [first, second] = parent.querySelectorAll(selector);
  return second ? undefined : first;
}

function isClickable(element: Element): boolean {
  return Boolean(clickHandlerOf(element)) || getComputedStyle(element).cursor === "pointer";
}
