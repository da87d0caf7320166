/**
 * Edits text by the browser's own commands, so that `maxlength`, a number's syntax, the caret, undo
 * and the `change` on leaving are as they are for a person.
 */
import { elementLabel, focusedElement } from "../dom/elements.ts";
import type { Landing } from "../dom/reach.ts";
import { unrecorded } from "../patches/unrecorded.ts";
import { fire, perform } from "./events.ts";

/** The command that makes each kind of edit. */
const COMMANDS = {
  insertText: "insertText",
  insertLineBreak: "insertLineBreak",
  insertParagraph: "insertParagraph",
  deleteContentBackward: "delete",
  deleteContentForward: "forwardDelete",
  historyUndo: "undo",
  historyRedo: "redo",
  formatBold: "bold",
  formatItalic: "italic",
  formatUnderline: "underline",
};

/** An `inputType`. */
export type Edit = keyof typeof COMMANDS;

/** Whether an element has a caret when it has the focus. */
export function hasCaret(element: Element): boolean {
  const { localName, type, isContentEditable } = element as HTMLInputElement;
  if (localName === "input") return /^(text|search|url|tel|email|password|number)$/.test(type);
  return localName === "textarea" || isContentEditable;
}

/** Makes an edit at the caret, unless the app makes it itself. */
export async function edit(element: Element, inputType: Edit, data?: string): Promise<void> {
  const { readOnly, isContentEditable, ownerDocument: page } = element as HTMLInputElement;
  if (readOnly) return;
  const selection = page.getSelection();
  const targetRanges = isContentEditable && selection?.rangeCount
    ? [new StaticRange(selection.getRangeAt(0))]
    : [];
  if (!await fire(element, InputEvent, "beforeinput", { inputType, data, targetRanges })) return;
  await perform(element, () => page.execCommand(COMMANDS[inputType], false, data));
}

/** Whether `moveCaret` works in an element. Firefox keeps a field's selection out of its reach. */
export function canMoveCaret(element: Element): boolean {
  return (element as HTMLElement).isContentEditable || !navigator.userAgent.includes("Firefox/");
}

/** Moves the caret, or with `extend` one end of the selection. */
export function moveCaret(element: Element, direction: string, unit: string, extend = false): void {
  element.ownerDocument.getSelection()?.modify(extend ? "extend" : "move", direction, unit);
}

/** Whether some text of an element that has the caret is selected. */
export function hasSelection(element: Element): boolean {
  const { selectionStart, selectionEnd } = element as HTMLInputElement;
  return selectionStart !== selectionEnd || element.ownerDocument.getSelection()?.type === "Range";
}

/** Puts the caret where a field was clicked, or selects the word there. */
export function placeCaret(element: Element, { x, y }: Landing, wholeWord: boolean): void {
  if (!hasCaret(element)) return;
  const { ownerDocument: page, selectionStart } = element as HTMLInputElement;
  const place = page.caretPositionFromPoint?.(x, y);
  if (place && (element as HTMLElement).isContentEditable) {
    page.getSelection()?.collapse(place.offsetNode, place.offset);
  } else if (place?.offsetNode === element && selectionStart !== null) {
    (element as HTMLInputElement).setSelectionRange(place.offset, place.offset);
  } else moveCaret(element, "forward", "documentboundary");
  if (!wholeWord) return;
  moveCaret(element, "forward", "word");
  moveCaret(element, "backward", "word", true);
}

/** Has the browser send the `change` that an edited field owes, which only leaving it can do. */
export async function commit(field: HTMLElement): Promise<void> {
  const silenced = new AbortController();
  const hush = (event: Event) => {
    const { target, relatedTarget } = event as FocusEvent;
    const isOurs = !relatedTarget && [target, event.composedPath()[0]].includes(field);
    if (isOurs) event.stopImmediatePropagation();
  };
  await perform(field, () => {
    for (const type of ["blur", "focusout", "focus", "focusin"]) {
      const options = { capture: true, signal: silenced.signal };
      unrecorded(() => field.ownerDocument.defaultView!.addEventListener(type, hush, options));
    }
    field.blur();
    if (focusedElement() === field.ownerDocument.body) field.focus({ preventScroll: true });
    silenced.abort();
  });
}

/** Throws unless the keys have gone to an element. */
export function checkFocused(element: Element): void {
  const focused = focusedElement();
  if (focused === element || (hasCaret(focused) && focused.contains(element))) return;
  throw new Error(
    `${elementLabel(element)} did not keep the focus, which is on ${elementLabel(focused)}.`,
  );
}
