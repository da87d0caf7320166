/** Does to an element what a person would, with the events that a browser would send. */
import { elementLabel, parentOf } from "../dom/elements.ts";
import { suggest } from "../values/suggest.ts";

type Field = HTMLInputElement | HTMLTextAreaElement;

const NOT_TEXT = /^(checkbox|radio|button|submit|reset|image|file)$/;
const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

/** Throws when a person could not use the element. */
export function checkUsable(element: Element): void {
  const label = elementLabel(element);
  if (
    element.matches(":disabled") ||
    element.closest('button:disabled, [aria-disabled="true"], [inert]')
  ) {
    throw new Error(
      `${label} is disabled, so nothing was done. vue_explain with what="disabled" says why.`,
    );
  }
  if (!element.checkVisibility({ visibilityProperty: true })) {
    throw new Error(
      `${label} is hidden, so nothing was done. vue_explain with what="visibility" says why.`,
    );
  }
}

type EventClass = new (type: string, init: EventInit) => Event;

function fire(element: Element, kind: EventClass, type: string, init: object = {}): boolean {
  return element.dispatchEvent(
    new kind(type, { bubbles: true, cancelable: true, composed: true, ...init }),
  );
}

function focus(element: Element): void {
  element.closest<HTMLElement>(
    "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]",
  )?.focus();
}

export function click(element: Element): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const [{ x, y, width, height } = element.getBoundingClientRect()] = element.getClientRects();
  const point = {
    clientX: x + width / 2,
    clientY: y + height / 2,
    detail: 1,
    pointerType: "mouse",
    isPrimary: true,
  };
  const top = (element.getRootNode() as Document).elementFromPoint(point.clientX, point.clientY);
  // A styled checkbox lies under its own label, which passes the click on.
  const reached = [element, ...(element as Field).labels ?? []].some((each) => holds(each, top));
  if (top && !reached) {
    throw new Error(
      `A click on ${elementLabel(element)} would land on ${
        elementLabel(top)
      }, so nothing was done.`,
    );
  }
  const target = top && holds(element, top) ? top : element;
  fire(target, PointerEvent, "pointerdown", { ...point, buttons: 1 });
  if (fire(target, MouseEvent, "mousedown", { ...point, buttons: 1 })) focus(target);
  fire(target, PointerEvent, "pointerup", point);
  fire(target, MouseEvent, "mouseup", point);
  fire(target, PointerEvent, "click", point);
}

function holds(ancestor: Node, node: Node | null): boolean {
  while (node && node !== ancestor) node = parentOf(node);
  return node !== null;
}

function isTextField(element: Element): element is Field {
  return element.localName === "textarea" ||
    (element.localName === "input" && !NOT_TEXT.test((element as Field).type));
}

export function fill(element: Element, text: string): void {
  const label = elementLabel(element);
  if (element.localName === "select") {
    const options = [...(element as HTMLSelectElement).options].filter(({ disabled }) => !disabled);
    const option = options.find(({ value }) => value === text) ??
      options.find(({ label }) => label === text);
    if (!option) {
      throw new Error(
        `${label} has no option ${JSON.stringify(text)}. ${
          suggest(
            text,
            options.map(({ label }) => label),
            "options",
          )
        }`,
      );
    }
    focus(element);
    (element as HTMLSelectElement).selectedIndex = option.index;
  } else if (isTextField(element)) {
    if (element.readOnly) throw new Error(`${label} is read-only, so nothing was done.`);
    const trial = element.cloneNode() as Field;
    trial.value = text;
    if (text && !trial.value) {
      throw new Error(`${label} (type ${element.type}) does not take that value.`);
    }
    focus(element);
    element.value = element.maxLength < 0 ? text : text.slice(0, element.maxLength);
  } else if ((element as HTMLElement).isContentEditable) {
    focus(element);
    element.textContent = text;
  } else {throw new Error(
      `${label} takes no text. Fill an input, textarea or select; click a checkbox or button.`,
    );}
  fire(element, InputEvent, "input", { inputType: "insertText", data: text });
  fire(element, Event, "change");
}

export function press(element: Element, chord: string): void {
  const [, held, name] = /^((?:(?:Control|Ctrl|Shift|Alt|Meta)\+)*)(.+)$/su.exec(chord) ?? [];
  const key = name === "Space" ? " " : name;
  const printable = [...key ?? ""].length === 1;
  if (!printable && !Object.hasOwn(KEY_CODES, key) && !/^F\d\d?$/.test(key)) {
    throw new Error(
      `value must be one key, such as "a" or "Control+Enter". ${
        suggest(chord, Object.keys(KEY_CODES), "keys")
      }`,
    );
  }
  const upper = key.toUpperCase();
  const init = {
    key,
    code: key === " "
      ? "Space"
      : /^[a-z]$/i.test(key)
      ? `Key${upper}`
      : /^\d$/.test(key)
      ? `Digit${key}`
      : key,
    keyCode: printable ? upper.charCodeAt(0) : KEY_CODES[key],
    ctrlKey: /Control|Ctrl/.test(held),
    shiftKey: held.includes("Shift"),
    altKey: held.includes("Alt"),
    metaKey: held.includes("Meta"),
  };
  focus(element);
  const acts = fire(element, KeyboardEvent, "keydown", init) && !init.ctrlKey && !init.metaKey &&
    (!(printable || key === "Enter") || fire(element, KeyboardEvent, "keypress", init));
  if (acts) defaultAction(element, key, printable);
  fire(element, KeyboardEvent, "keyup", init);
}

/** A browser takes no default action on an event that a script sends. */
function defaultAction(element: Element, key: string, printable: boolean): void {
  if (!isTextField(element)) {
    const activated = key === "Enter"
      ? "a[href], button, summary, [type=submit]"
      : "button, summary, input";
    if ((key === "Enter" || key === " ") && element.matches(activated)) {
      (element as HTMLElement).click();
    }
  } else if (key === "Enter" && element.localName === "input") {
    const controls = [...element.form?.elements ?? []] as HTMLButtonElement[];
    const submit = controls.find(({ type }) => type === "submit");
    if (submit) submit.click();
    else element.form?.requestSubmit();
  } else if (!element.readOnly && (printable || key === "Enter" || key === "Backspace")) {
    const { value } = element;
    element.value = key === "Backspace"
      ? value.replace(/.$/su, "")
      : value + (printable ? key : "\n");
    fire(element, InputEvent, "input");
  }
}
