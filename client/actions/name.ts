import { controlOf } from "../dom/controls.ts";
import { elementLabel } from "../dom/elements.ts";
import { isField, labelsOf, namesOf } from "../dom/labels.ts";
import { roleOf } from "../dom/roles.ts";
import type { View } from "../values/view.ts";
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
