/** What a key does by default. A browser does none of it for an event that a script sends. */
import { tabbable } from "tabbable";
import { scrollerOf } from "../actions/aim.ts";
import { beyondScript, fire, fireChange, perform } from "./events.ts";
import type { Key } from "./keys.ts";
import { closeTopLayer, topModal } from "./layers.ts";
import { pointedElement } from "./mouse.ts";
import { scrollFrom } from "./scroll.ts";
import {
  canMoveCaret,
  commit,
  type Edit,
  edit,
  hasCaret,
  hasSelection,
  moveCaret,
} from "./text.ts";

type Effect = (() => unknown) | undefined;

const BUTTONS =
  "button, summary, input:is([type=submit], [type=button], [type=reset], [type=image])";
/** What Space clicks, when it is let go. */
export const SPACE_CLICKS = `${BUTTONS}, input[type=checkbox], input[type=radio]`;
/** Controls whose parts only the browser can reach. */
const SEGMENTED = "input:is([type^=date], [type=time], [type=month], [type=week]), audio, video";
const CHOOSERS = "select, input[type=file], input[type=color]";

const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const CARET_MOVES: Record<string, [direction: string, unit: string, withControl: string]> = {
  ArrowLeft: ["left", "character", "word"],
  ArrowRight: ["right", "character", "word"],
  ArrowUp: ["backward", "line", "paragraph"],
  ArrowDown: ["forward", "line", "paragraph"],
  Home: ["backward", "lineboundary", "documentboundary"],
  End: ["forward", "lineboundary", "documentboundary"],
};
const FORMATS: Record<string, Edit> = { b: "formatBold", i: "formatItalic", u: "formatUnderline" };
/** How far an arrow scrolls, in pixels, and a page key, as a part of the box. */
const LINE_PX = 40, PAGE = 0.875;

/** What a key does on the element that has the focus. Throws if a script cannot bring that about. */
export function effectOf(element: Element, pressed: Key): Effect {
  const { key, shiftKey, altKey } = pressed;
  const isCommand = pressed.ctrlKey || pressed.metaKey;
  const refusal = (otherwise?: string) => beyondScript("press that key on", element, otherwise);
  if (/^(Shift|Control|Alt|Meta|F\d+)$/.test(key)) return undefined;
  if ((isCommand && /^[cvx]$/i.test(key)) || (key === "Insert" && (isCommand || shiftKey))) {
    throw beyondScript("use the clipboard in", element);
  }
  if (key === "Escape") return () => escape(element as HTMLInputElement);
  if (element.matches(SEGMENTED) && key !== "Enter") throw refusal("use fill");
  if (key === "Tab") return isCommand || altKey ? undefined : () => tab(element, shiftKey);
  if (element.matches(CHOOSERS)) throw refusal(element.matches("select") ? "use select" : "");
  if (key === "Enter") {
    if (element.matches("a[href]") && (isCommand || shiftKey || altKey)) throw refusal();
    return isCommand || altKey ? undefined : () => enter(element as HTMLInputElement, shiftKey);
  }
  const field = element as HTMLInputElement;
  if (hasCaret(element)) {
    // These open a list of suggestions, go by what the field shows, or differ from system to system.
    const isOpaque = (field.list && ARROWS[key]?.[1]) ||
      (/^Page/.test(key) && field.localName !== "input") ||
      (altKey && /^(Arrow(Left|Right)|Backspace|Delete)$/.test(key));
    if (isOpaque) throw refusal();
    return altKey ? undefined : inText(field, pressed);
  }
  if (isCommand || altKey) return undefined;
  if (element.matches("input[type=radio]") && ARROWS[key]) return () => nextRadio(field, key);
  if (element.matches("input[type=range]") && /^(Arrow|Page|Home|End)/.test(key)) {
    if (field.step === "any" || getComputedStyle(field).direction === "rtl") {
      throw refusal("use fill");
    }
    return () => slide(field, key);
  }
  return key === " " && element.matches(SPACE_CLICKS) ? undefined : () => scroll(element, pressed);
}

function inText(field: HTMLInputElement, { key, ctrlKey, metaKey, shiftKey }: Key): Effect {
  const isCommand = ctrlKey || metaKey;
  if (field.type === "number" && ARROWS[key]?.[1]) {
    const [, down] = ARROWS[key];
    if (field.step === "any") throw beyondScript("press that key on", field, "use fill");
    return () => field.readOnly || setBy(field, () => field.stepDown(down));
  }
  const movesCaret = ARROWS[key]?.[1]
    ? field.localName !== "input"
    : CARET_MOVES[key] || (isCommand && /^(Backspace|Delete)$/.test(key));
  if (movesCaret && !canMoveCaret(field)) throw beyondScript("move the caret in", field);
  if (CARET_MOVES[key]) {
    const [direction, unit, withControl] = CARET_MOVES[key];
    return () => moveCaret(field, direction, isCommand ? withControl : unit, shiftKey);
  }
  if (key === "Backspace" || key === "Delete") {
    const direction = key === "Delete" ? "Forward" : "Backward";
    return () => {
      if (isCommand && !hasSelection(field)) moveCaret(field, direction, "word", true);
      return edit(field, `deleteContent${direction}`);
    };
  }
  if ([...key].length > 1) return undefined;
  if (!isCommand) return () => edit(field, "insertText", key);
  const letter = key.toLowerCase();
  if (letter === "a") return () => field.ownerDocument.execCommand("selectAll");
  if (letter === "z" || letter === "y") {
    return () => edit(field, letter === "y" || shiftKey ? "historyRedo" : "historyUndo");
  }
  return field.isContentEditable && FORMATS[letter]
    ? () => edit(field, FORMATS[letter])
    : undefined;
}

async function enter(element: HTMLInputElement, isShifted?: boolean): Promise<void> {
  if (element.matches(`${BUTTONS}, a[href]`)) return await perform(element, () => element.click());
  if (element.localName !== "input") {
    const isParagraph = element.isContentEditable && !isShifted;
    if (hasCaret(element)) await edit(element, isParagraph ? "insertParagraph" : "insertLineBreak");
    return;
  }
  if (hasCaret(element)) {
    if (!await fire(element, InputEvent, "beforeinput", { inputType: "insertLineBreak" })) return;
    await commit(element);
  }
  const { form } = element;
  if (!form) return;
  const controls = [...(form.getRootNode() as Document).querySelectorAll("input, button")]
    .filter((each) => (each as HTMLInputElement).form === form) as HTMLInputElement[];
  const submit = controls.find(({ type }) => type === "submit" || type === "image");
  // With no button to press, only a form of one field is sent.
  const fields = controls.filter((each) => hasCaret(each) || each.matches(SEGMENTED));
  if (submit) await perform(submit, () => submit.click());
  else if (fields.length === 1 && fields[0] === element) {
    await perform(form, () => form.requestSubmit());
  }
}

async function escape(element: HTMLInputElement): Promise<void> {
  if (!element.matches("input[type=search]:read-write") || !element.value) {
    return await closeTopLayer(element.ownerDocument);
  }
  element.select();
  await perform(element, () => element.ownerDocument.execCommand("delete"));
}

async function tab(from: Element, isBack?: boolean): Promise<void> {
  const page = from.ownerDocument;
  const all = tabbable(topModal(page) ?? page.body, { getShadowRoot: true });
  // From what is no stop itself, such as a text that was clicked, it goes on in the page's order.
  const start = from === page.body ? pointedElement() : from;
  const stops = (isBack ? all.toReversed() : all)
    .filter((each) => each === from || !radiosWith(from).includes(each as HTMLInputElement));
  const ahead = isBack ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  const index = stops.indexOf(from as HTMLElement);
  const next = index >= 0 || !start
    ? stops[index + 1]
    : stops.find((each) => start.compareDocumentPosition(each) & ahead);
  await perform(next ?? from, () => {
    if (!next) return (from as HTMLElement).blur();
    if (next.localName === "input" && hasCaret(next)) (next as HTMLInputElement).select();
    next.focus();
  });
}

/** The radio buttons of one group that can be chosen. None, for any other element. */
function radiosWith(element: Element): HTMLInputElement[] {
  const { type, name, form } = element as HTMLInputElement;
  if (type !== "radio") return [];
  const radios = (element.getRootNode() as Document)
    .querySelectorAll<HTMLInputElement>("input[type=radio]:enabled");
  return [...radios].filter((each) =>
    each === element || (name && each.name === name && each.form === form && each.checkVisibility())
  );
}

async function nextRadio(radio: HTMLInputElement, key: string): Promise<void> {
  const [x, y] = ARROWS[key];
  const radios = radiosWith(radio);
  const step = y || (getComputedStyle(radio).direction === "rtl" ? -x : x);
  const next = radios.at((radios.indexOf(radio) + step) % radios.length)!;
  if (next === radio) return;
  await perform(next, () => next.focus());
  await perform(next, () => next.click());
}

function slide(range: HTMLInputElement, key: string): Promise<void> {
  const [min, max, step] = [range.min || "0", range.max || "100", range.step || "1"].map(Number);
  const [x, y] = ARROWS[key] ?? [0, 0];
  const page = Math.max((max - min) / 10, step);
  const by = { PageUp: page, PageDown: -page, Home: min - max, End: max - min }[key];
  return setBy(range, () => range.valueAsNumber += by ?? (x - y) * step);
}

async function setBy(field: HTMLInputElement, change: () => unknown): Promise<void> {
  const { value } = field;
  change();
  if (field.value !== value) await fireChange(field);
}

function scroll(element: Element, { key, shiftKey }: Key): void {
  const start = element === document.body ? pointedElement() ?? element : element;
  const box = scrollerOf(start);
  if (!box) return;
  const [page, all] = [box.clientHeight * PAGE, box.scrollHeight];
  const far = { PageDown: page, PageUp: -page, " ": shiftKey ? -page : page, End: all, Home: -all };
  const [x, y] = ARROWS[key]?.map((sign) => sign * LINE_PX) ?? [0, far[key as keyof typeof far]];
  if (x || y) scrollFrom(start, x, y);
}
