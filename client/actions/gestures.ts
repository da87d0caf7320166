/** Types, chooses and ticks as a person would, with the events that a browser would send. */
import { hiddenBy } from "../dom/reach.ts";
import { suggest } from "../values/suggest.ts";
import { fire, focus } from "./pointer.ts";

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

function isTextField(element: Element): element is Field {
  return element.localName === "textarea" ||
    (element.localName === "input" && !NOT_TEXT.test((element as Field).type));
}

export function fill(element: Element, text: string): void {
  focus(element);
  if (isTextField(element)) {
    element.value = element.maxLength < 0 ? text : text.slice(0, element.maxLength);
  } else element.textContent = text;
  fire(element, InputEvent, "input", { inputType: "insertText", data: text });
  fire(element, Event, "change");
}

export function choose(select: Element, index: string): void {
  focus(select);
  (select as HTMLSelectElement).options[Number(index)].selected = true;
  fire(select, Event, "input");
  fire(select, Event, "change");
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
  if (acts && key === "Tab") tabFrom(element, init.shiftKey ? -1 : 1);
  else if (acts) defaultAction(element, key, printable);
  fire(element, KeyboardEvent, "keyup", init);
}

function tabFrom(element: Element, direction: number): void {
  const stops = [...element.ownerDocument.querySelectorAll<HTMLElement>("*")].filter((each) =>
    each === element ||
    (each.tabIndex >= 0 && !each.matches(":disabled, [inert] *") && !hiddenBy(each, true))
  );
  focus(stops[stops.indexOf(element as HTMLElement) + direction] ?? element.ownerDocument.body);
}

/** A browser takes no default action on an event that a script sends. */
function defaultAction(element: Element, key: string, printable: boolean): void {
  if (key === "Escape") {
    const dialog = element.ownerDocument.querySelector<HTMLDialogElement>("dialog:modal");
    if (dialog && fire(dialog, Event, "cancel", { bubbles: false })) dialog.close();
  } else if (!isTextField(element)) {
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
