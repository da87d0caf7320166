/** Presses keys, with the events that a browser would send. */
import { KEY_PAUSE_MS } from "../../protocol/steps.ts";
import { focus, FOCUSABLE } from "../actions/aim.ts";
import { nextTask } from "../dom/tasks.ts";
import { focusedElement } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { effectOf, SPACE_CLICKS } from "./effects.ts";
import { beyondScript, fire, fireChange, pause, perform } from "./events.ts";
import { chordOf, type Key, keyFor } from "./keys.ts";
import { checkFocused, edit, hasCaret } from "./text.ts";

/** Presses a key, such as `Control+a`, on an element or wherever the focus is. */
export async function press(element: Element | undefined, chord: string): Promise<void> {
  const keys = chordOf(chord);
  await prepare(element, keys.slice(-1));
  await strike(keys);
}

export async function type(element: Element | undefined, text: string): Promise<void> {
  const keys = [...text].map((character) => keyFor(character));
  await prepare(element, keys);
  for (const key of keys) await strike([key], KEY_PAUSE_MS);
}

/** Replaces the text of a field or an editor in one go, as pasting over it does. */
export async function fill(element: Element, text: string): Promise<void> {
  const field = element as HTMLInputElement;
  if (hasOwnEditing(element)) throw beyondScript("type in", element);
  await giveFocus(element);
  if (!hasCaret(element)) {
    field.value = text;
    return await fireChange(field);
  }
  checkFocused(element);
  // An editor may draw only a part of its text, and only it can select all of that.
  if (field.isContentEditable) await strike(chordOf("ControlOrMeta+a"));
  else field.select();
  if (text) await edit(element, "insertText", text);
  else await strike(chordOf("Delete"));
}

/** Picks an option of a native select. */
export async function choose(element: Element, index: string): Promise<void> {
  await giveFocus(element);
  (element as HTMLSelectElement).selectedIndex = Number(index);
  await fireChange(element);
}

/** Gives an element the focus, unless a script cannot do what one of the keys does there. */
async function prepare(element: Element | undefined, keys: Key[]): Promise<void> {
  const control = element ? element.closest(FOCUSABLE) ?? document.body : focusedElement();
  if (hasOwnEditing(control)) throw beyondScript("type in", control);
  for (const key of keys) effectOf(control, key);
  if (element) await giveFocus(element);
}

async function giveFocus(element: Element): Promise<void> {
  await perform(element, () => focus({ selector: handleOf(element) }));
  await nextTask();
}

/** An editor that takes its text from the system, and has none in the document to edit. */
function hasOwnEditing(element: Element): boolean {
  return Boolean((element as { editContext?: object }).editContext);
}

/** Presses the keys of a chord in order, and lets them go. Each goes to what has the focus by then. */
async function strike(keys: Key[], heldMs = 0): Promise<void> {
  const send = (type: string, init: object) => fire(focusedElement(), KeyboardEvent, type, init);
  const last = keys.at(-1)!;
  for (const key of keys.slice(0, -1)) await send("keydown", key);
  let acts = await send("keydown", last);
  const isTyped = [...last.key].length === 1 || last.key === "Enter";
  if (acts && isTyped && !last.ctrlKey && !last.metaKey && !last.altKey) {
    const charCode = last.key === "Enter" ? 13 : last.key.codePointAt(0);
    acts = await send("keypress", { ...last, charCode, keyCode: charCode, which: charCode });
  }
  const target = focusedElement();
  try {
    if (acts) await effectOf(target, last)?.();
  } finally {
    await (heldMs ? pause(heldMs) : nextTask());
    const clicks = acts && last.key === " " && target.matches(SPACE_CLICKS);
    if (await send("keyup", last) && clicks && target === focusedElement()) {
      await perform(target, () => (target as HTMLElement).click());
    }
    // A modifier is no longer held when it goes up.
    for (let i = keys.length - 2; i >= 0; i--) {
      const { key, code, keyCode, which } = keys[i];
      await send("keyup", { ...keys[i - 1], key, code, keyCode, which });
    }
    await nextTask();
  }
}
