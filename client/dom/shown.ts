import type { Shown } from "../../protocol/mod.ts";
import { elementLabel, isElement, parentOf } from "./elements.ts";
import type { View } from "../values/view.ts";
import { renderings } from "../vue/owners.ts";
import { toRaw } from "../vue/reactivity.ts";
import { elementsOf } from "../vue/tree.ts";
import type { Bag, Instance } from "../vue/types.ts";

/** `aria-label` and `ariaLabel` are one name to Vue. */
export function camelize(name: string): string {
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/** What keeps an element from being seen: itself or one above it, and by which style. */
export function hiderOf(element: Element): [Element, string] | undefined {
  let found: [Element, string] | undefined;
  // `visibility` is inherited, so it comes from the top of an unbroken run.
  let inherits = true;
  for (let at: Node | null = element; at; at = parentOf(at)) {
    if (!isElement(at)) continue;
    const { display, visibility, opacity } = getComputedStyle(at);
    if (display === "none") return [at, "display: none"];
    if (opacity === "0") return [at, "opacity: 0"];
    inherits &&= visibility !== "visible";
    if (inherits) found = [at, `visibility: ${visibility}`];
  }
  const { width, height } = element.getBoundingClientRect();
  const empty = !(width && height) && !element.scrollHeight && !element.textContent;
  if (found) return found;
  // A closed `<details>`, or `content-visibility`. An element with no box of its own fails it too.
  const skipped = !element.checkVisibility() && getComputedStyle(element).display !== "contents";
  return (skipped ? [element, "not laid out"] : empty ? [element, "no size"] : undefined);
}

/** The fieldset that disables a control which is not disabled itself. */
export function disablerOf(element: Element): Element | null | undefined {
  if (element.hasAttribute("disabled") || !element.matches(":disabled")) return undefined;
  return element.closest("fieldset[disabled], optgroup[disabled]");
}

/**
 * The present value of an element's `text`, `class` or `visibility`, of an attribute or DOM
 * property, or of a prop of a component whose root it is.
 */
export function shownOf(element: Element, what: string, view: View): Shown {
  const show = (value: unknown) =>
    view.show(value, { budget: 160, keys: [element.getAttribute("name"), what] });
  if (what === "text") return show(element.textContent.replace(/\s+/g, " ").trim());
  if (what === "visibility") {
    const [hider, style] = hiderOf(element) ?? [];
    if (!hider) return "visible";
    return `hidden (${style}${hider === element ? "" : ` on ${view.text(elementLabel(hider))}`})`;
  }
  const disabler = what === "disabled" && disablerOf(element);
  if (disabler) return `true (by ${view.text(elementLabel(disabler))})`;
  const name = camelize(what);
  const property = (element as unknown as Bag)[name === "readonly" ? "readOnly" : name];
  if (typeof property === "boolean" || (what === "value" && property !== undefined)) {
    return show(property);
  }
  const attribute = element.getAttribute(what) ??
    element.getAttribute(what.replace(/\B[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  if (attribute !== null) return show(attribute);
  let instance: Instance | null | undefined = renderings()(element)?.instance;
  for (; instance && elementsOf(instance)[0] === element; instance = instance.parent) {
    if (name in instance.props) return show(toRaw(instance.props)[name]);
  }
  return CSS.supports(what, "inherit")
    ? "(absent as an attribute: for the style, call vue_css_tokens with property)"
    : "(absent)";
}
