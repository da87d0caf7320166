import { controlOf } from "../dom/controls.ts";
import { elementLabel } from "../dom/elements.ts";
import { isField, labelsOf, namesOf } from "../dom/labels.ts";
import { rankOf } from "../dom/matches.ts";
import { roleOf } from "../dom/roles.ts";
import { parseSelector } from "../dom/selector.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import { learnCaptioned } from "../values/captions.ts";
import type { View } from "../facts/view.ts";
import { kitOf } from "../vue/widgets.ts";

/**
 * What a step calls its target: `button#pay` where the app gave it an id, and else `button "Pay"`.
 * A kit's ids and classes, and utility classes, tell a reader nothing.
 */
export function nameFor(element: Element, view: View): string {
  const own = element.closest("button, a") ?? element;
  const isPlain = !kitOf(own) && (own.id || !own.classList.length);
  const control = isPlain ? undefined : controlOf(own);
  const [name] = !control ? [] : isField(control) ? labelsOf(control) : namesOf(control);
  return name
    ? `${view.text(roleOf(control!) ?? control!.localName, 20)} ${view.show(name, { budget: 60 })}`
    : view.text(elementLabel(own));
}

/** The same, with the element's own words where the selector gave only a part of them. */
export function nameAsFound(element: Element, selector: string, view: View): string {
  const name = nameFor(element, view);
  const last = selector && parseSelector(selector).at(-1);
  const wanted = last &&
    (last.form === "role" ? last.name : last.form !== "has-text" && "words" in last && last.words);
  if (typeof wanted !== "string" || name.endsWith('"')) return name;
  const texts = isField(element)
    ? labelsOf(element)
    : [oneLine(visibleText(element)), ...namesOf(element)];
  const words = texts.find((text) => rankOf(wanted, [text]) < Infinity);
  if (!words || rankOf(wanted, texts) < 2) return name;
  learnCaptioned(element);
  return `${name} ${view.show(words, { budget: 60 })}`;
}
