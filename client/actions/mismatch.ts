/** Holds one element to what a step expects of it, and says what it has instead. */
import type { Refusal } from "../../protocol/mod.ts";
import { chosenIn, comboboxAt, drawnAs, faceOf } from "../dom/controls.ts";
import { hasStyle } from "../dom/css_equal.ts";
import { elementLabel, focusedElement, holds } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { isField } from "../dom/labels.ts";
import { describeObstacle } from "../dom/reach.ts";
import { checkedOf, isControl, isDisabled } from "../dom/roles.ts";
import {
  firstUnseenText,
  isPaintedOver,
  type SeenText,
  seenTexts,
  unseenBy,
  visibilityOf,
} from "../dom/seen.ts";
import { shownOf, valueOf } from "../facts/shown.ts";
import { oneLine } from "../dom/text.ts";
import { learnCaptioned } from "../values/captions.ts";
import { nearest } from "../values/suggest.ts";
import type { View } from "../facts/view.ts";
import { selectAt } from "../vue/widgets.ts";
import { isNamedById, nameFor } from "./name.ts";

/** Each text takes measuring. Beyond so many letters, only those that may match are read. */
const MAX_READ = 2000;
const WHATS = ["text", "contains", "count", "visibility", "focus", "url", "value", "class"];
/** The states that a kit's widget tells by an `aria-` attribute. */
const STATES = /^(disabled|checked|selected|expanded|pressed|readonly|required)$/;

/** How an element's `what` differs from the expected value. Nothing, if it does not. */
export function mismatchOf(
  element: Element,
  selector: string,
  what: string,
  expected: string,
  view: View,
): Refusal | undefined {
  const isOfChoice = /^(text|contains|value)$/.test(what) &&
    (comboboxAt(element) === element ||
      (what === "value" && element.matches("[role=combobox]:not(input, textarea)")));
  const mismatch = isOfChoice
    ? ofChoice(element, what, oneLine(expected), view)
    : what === "text" || what === "contains"
    ? ofText(element, what, oneLine(expected), view)
    : what === "focus"
    ? ofFocus(element, expected !== "false", view)
    : what.startsWith("style.")
    ? ofStyle(element, what.slice("style.".length), expected, view)
    : ofValue(element, what, expected, view);
  if (!mismatch) return undefined;
  // Its words are what is wrong with it, so they cannot name it.
  const isOfWords = /^(text|contains)$/.test(what) && !isField(element) && !isNamedById(element);
  const name = isOfWords ? view.text(selector, 80) : nameFor(element, view);
  return { ...mismatch, reason: `${name} ${mismatch.reason}` };
}

/** A kit's select shows its choice beside its combobox, and keeps the value in its model. */
function ofChoice(field: Element, what: string, expected: string, view: View): Refusal | undefined {
  const face = faceOf(field);
  const shown = unseenBy(face) ? "" : chosenIn(field).join(", ");
  const { modelValue, value = modelValue } = selectAt(field)?.props ?? {};
  const isModel = what === "value" && /string|number|boolean/.test(typeof value) &&
    String(value) === expected;
  if (isModel || (what === "contains" ? shown.includes(expected) : shown === expected)) return;
  const [has, wanted] = [shown, expected].map((text) => view.show(text, { budget: 200 }));
  return {
    reason: `shows ${has}, ${what === "contains" ? "without" : "not"} ${wanted}.`,
    about: { selector: handleOf(field), what: "value" },
  };
}

function ofText(element: Element, what: string, expected: string, view: View): Refusal | undefined {
  const read = (each: Element) => seenTexts(each, expected.length + MAX_READ);
  const texts = read(element);
  const fits = (text: string) => what === "text" ? text === expected : text.includes(expected);
  if (readings(texts, what === "text").some(fits)) return undefined;
  const holders = holdersOf(element, expected);
  const shows = (holder: Element) => readings(read(holder), false).some(fits);
  if (what === "contains" && holders.some(shows)) return undefined;

  learnCaptioned(element);
  const isInput = element.matches("input, textarea, select");
  const show = (text: string) =>
    view.show(text, { budget: 200, keys: [element.getAttribute("name"), "text"] });
  // What a field holds is masked by the field's own name, so it is shown for that field alone.
  const [seen] = readings(texts.filter((text) => isInput || !text.isField), false);
  const reason = `has text ${show(seen)}, ${what === "text" ? "not" : "without"} ${
    show(expected)
  }.`;
  const [owner, obstacle] = holders[0] && !shows(holders[0]) && firstUnseenText(holders[0]) || [];
  if (owner && obstacle) {
    const cause = `${elementLabel(owner)} is ${describeObstacle(obstacle, owner)}`;
    return {
      reason: `${reason} That text cannot be seen: ${view.text(cause, 300)}.`,
      about: { selector: handleOf(owner), what: "visibility" },
    };
  }
  const about = { selector: handleOf(element), what: isInput ? "value" : "text" };
  return expected && seen.includes(expected)
    ? { reason: `${reason} For a part of the text, pass what: "contains".`, about }
    : { reason, about };
}

/**
 * The ways in which texts may be written down: in either letter case, with or without what the
 * fields hold, and with spaces where the page has them or between all. A whole text may also be
 * run together, as `textContent` has it, but two numbers never become one.
 */
function readings(texts: SeenText[], isWhole: boolean): string[] {
  type Gap = (text: SeenText, before?: SeenText) => boolean;
  const betweenNumbers: Gap = ({ isApart, written }, before) =>
    isApart && /^\d/.test(written) && /\d$/.test(before?.written ?? "");
  const gaps: Gap[] = [({ isApart }) => isApart, () => true, ...isWhole ? [betweenNumbers] : []];
  const words = texts.filter(({ isField }) => !isField);
  return (words.length ? [texts, words] : [texts]).flatMap((some) =>
    (["written", "drawn"] as const).flatMap((form) =>
      gaps.map((gap) =>
        oneLine(some.map((text, i) => (gap(text, some[i - 1]) ? " " : "") + text[form]).join(""))
      )
    )
  );
}

/** The innermost elements that have a text in their markup, however it is spaced or cased. */
function holdersOf(element: Element, text: string): Element[] {
  const bare = (words: string) => words.replace(/\s/g, "").toLowerCase();
  if (!text || !bare(element.textContent).includes(bare(text))) return [];
  if (element.localName === "select") return [element];
  const inner = [...element.children].flatMap((child) => holdersOf(child, text));
  return inner.length ? inner : [element];
}

function ofFocus(element: Element, expected: boolean, view: View): Refusal | undefined {
  const focused = focusedElement();
  const control = element.closest("label")?.control ?? element.closest("button, a") ?? element;
  const has = control === control.ownerDocument.body
    ? focused === control
    : holds(control, focused) || holds(element, focused);
  if (has === expected) return undefined;
  const other = focused === document.body ? "Nothing" : nameFor(focused, view);
  return { reason: has ? "has the focus." : `does not have the focus. ${other} has it.` };
}

function ofStyle(
  element: Element,
  name: string,
  expected: string,
  view: View,
): Refusal | undefined {
  const property = name.startsWith("--")
    ? name
    : name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const style = getComputedStyle(element);
  if (!CSS.supports(property, "inherit")) {
    const near = nearest(property, [...style]);
    throw new Error(
      `${JSON.stringify(name)} is no CSS property.${near ? ` Did you mean style.${near}?` : ""}`,
    );
  }
  if (hasStyle(element, property, expected)) return undefined;
  const actual = view.show(style.getPropertyValue(property));
  return {
    reason: `has ${view.text(property, 60)} ${actual}, not ${view.show(expected)}.`,
    style: { selector: handleOf(element), property },
  };
}

function ofValue(
  element: Element,
  what: string,
  expected: string,
  view: View,
): Refusal | undefined {
  const isDrawn = what === "disabled"
    ? isControl(element)
    : what === "checked" && element.matches("input");
  const state = isDrawn && (what === "checked" ? checkedOf(element) : String(isDisabled(element)));
  if (state === expected) return undefined;
  if (state && equals(element, what, expected)) {
    return { reason: `has ${what} ${state}, not ${view.show(expected)}.` };
  }
  const isByAria = STATES.test(what) && element.hasAttribute(`aria-${what}`) &&
    valueOf(element, what) === undefined;
  const name = isByAria ? `aria-${what}` : what;
  if (equals(element, name, expected)) return undefined;
  const wanted = view.show(expected, { keys: [element.getAttribute("name"), what] });
  const reason = `has ${view.text(name, 40)} ${shownOf(element, name, view)}, not ${wanted}.`;
  const near = valueOf(element, name) === undefined && !WHATS.includes(name) &&
    nearest(name, [...WHATS, ...element.getAttributeNames()]);
  return near
    ? { reason: `${reason} Did you mean what: ${view.show(near)}?` }
    : { reason, about: { selector: handleOf(element), what: name } };
}

function equals(element: Element, what: string, expected: string): boolean {
  if (what === "visibility") {
    if (expected === "visible") {
      return !unseenBy(drawnAs(element)) && !isPaintedOver(drawnAs(element));
    }
    return visibilityOf(element)?.kind === expected;
  }
  const words = (text: string) => oneLine(text).split(" ").sort().join(" ");
  if (what === "class") return words(element.getAttribute("class") ?? "") === words(expected);
  const actual = valueOf(element, what);
  if (actual === undefined) return false;
  return (typeof actual === "object" ? JSON.stringify(actual) : String(actual)) === expected;
}
