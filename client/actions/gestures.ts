/** Types, chooses and ticks as a person would, with the events that a browser would send. */
import { delay, nextTask } from "../connection/tasks.ts";
import { elementLabel } from "../dom/elements.ts";
import { hiddenBy } from "../dom/reach.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import { suggest } from "../values/suggest.ts";
import { aim, click, fire, focus, isDisabled } from "./pointer.ts";

type Field = HTMLInputElement | HTMLTextAreaElement;

const NOT_TEXT = /^(checkbox|radio|button|submit|reset|image|file)$/;
/** How long the list of a custom select may take to open. */
const OPENING_MS = 2000;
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
  const label = elementLabel(element);
  if (element.localName === "select") return choose(element as HTMLSelectElement, text);
  if (isTextField(element)) {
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
  } else {
    throw new Error(
      `${label} takes no text. Fill an input or textarea; select, check or click the rest.`,
    );
  }
  fire(element, InputEvent, "input", { inputType: "insertText", data: text });
  fire(element, Event, "change");
}

/** Picks an option by its value or its words: in a select, or in the list that a click opens. */
export async function select(element: Element, text: string): Promise<void> {
  if (element.localName === "select") return choose(element as HTMLSelectElement, text);
  const listed = () =>
    [...element.ownerDocument.querySelectorAll("[role=option]")].filter((each) => !hiddenBy(each));
  const wordsOf = (option: Element) => oneLine(visibleText(option));
  if (element.getAttribute("aria-expanded") !== "true") click(element);
  for (const until = performance.now() + OPENING_MS; performance.now() < until; await delay(50)) {
    const option = listed().findLast((each) => wordsOf(each) === oneLine(text));
    if (option && !isDisabled(option) && !("kind" in aim(option))) return click(option);
  }
  const words = listed().filter((option) => !isDisabled(option)).map(wordsOf);
  throw new Error(
    `${elementLabel(element)} was clicked, and ` +
      (words.length
        ? `shows no option ${JSON.stringify(text)} that can be picked. ${
          suggest(text, words, "options")
        }`
        : "nothing with role=option appeared. Click the option, such as by text=."),
  );
}

function choose(select: HTMLSelectElement, text: string): void {
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  const option = options.find(({ value }) => value === text) ??
    options.find(({ label }) => label === text);
  if (!option) {
    const advice = suggest(text, options.map(({ label }) => label), "options");
    throw new Error(`${elementLabel(select)} has no option ${JSON.stringify(text)}. ${advice}`);
  }
  focus(select);
  option.selected = true;
  fire(select, Event, "input");
  fire(select, Event, "change");
}

/** Ticks a box, or clears it for the value `false`. Returns what went wrong, if it did not stay so. */
export async function check(element: Element, value = "true"): Promise<string | undefined> {
  const label = elementLabel(element);
  if (!element.matches("input[type=checkbox], input[type=radio], [aria-checked]")) {
    throw new Error(`${label} is not a checkbox, radio button or switch. Click it instead.`);
  }
  const state = () =>
    String((element as HTMLInputElement).checked ?? element.getAttribute("aria-checked"));
  if (state() === value) return;
  click(element);
  await nextTask();
  if (element.isConnected && state() !== value) {
    return `${label} was clicked, and is still ${value === "true" ? "not " : ""}checked.`;
  }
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
