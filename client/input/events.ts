/** Sends events, and moves the focus, with the pauses in which a browser lets the app's code run. */
import { delay, nextTask } from "../dom/tasks.ts";
import { elementLabel, focusedElement } from "../dom/elements.ts";
import { withFlushes } from "../patches/flushes.ts";
import { LONG_CHAIN, running } from "../record/cause.ts";

type EventClass = new (type: string, init: EventInit) => Event;

/** The element that the page was last told has the focus. */
let focused: Element | undefined;

/** The error for what only real input can do. */
export function beyondScript(what: string, element: Element, otherwise = ""): Error {
  return new Error(
    `In a person's tab, a script cannot ${what} ${elementLabel(element)} as a person would. ` +
      `Call vue_open, whose input is real${otherwise && `; or ${otherwise}`}.`,
  );
}

/** Sends an event. Gives whether its default action should follow. */
export function fire(
  element: Element,
  kind: EventClass,
  type: string,
  init: object = {},
): Promise<boolean> {
  const view = element.ownerDocument.defaultView;
  const all = { bubbles: true, cancelable: true, composed: true, view, ...init };
  return perform(element, () => element.dispatchEvent(new kind(type, all)), type);
}

/** Tells of a value that a person has set in one go. */
export async function fireChange(element: Element): Promise<void> {
  await fire(element, Event, "input", { cancelable: false });
  await fire(element, Event, "change", { cancelable: false, composed: false });
}

/** Does what makes the browser send events, and waits for the microtasks that they leave. */
export async function perform<T>(element: Element, act: () => T, type?: string): Promise<T> {
  const isFirst = !focused;
  focused ??= focusedElement();
  try {
    running.scripted = true;
    const result = withFlushes(element, type, act);
    // A task would let a timer in, which a browser does not between `mouseup` and `click`.
    for (let hops = 0; hops <= LONG_CHAIN; hops++) await null;
    await announceFocus();
    return result;
  } finally {
    if (isFirst) [focused, running.scripted] = [undefined, false];
  }
}

/** A window in the background sends no focus events, and a person's tab mostly is in one. */
async function announceFocus(): Promise<void> {
  const [from, to] = [focused!, focusedElement()];
  focused = to;
  if (from === to || document.hasFocus()) return;
  const [left, entered] = [from, to].map((each) =>
    each.isConnected && each !== each.ownerDocument.body ? each : null
  );
  const send = (target: Element | null, type: string, relatedTarget: Element | null) =>
    target && fire(target, FocusEvent, type, { relatedTarget, bubbles: /in$|out$/.test(type) });
  await send(left, "blur", entered);
  await send(left, "focusout", entered);
  if (focused !== to) return;
  await send(entered, "focus", left);
  await send(entered, "focusin", left);
}

/** Waits, and no longer in a hidden tab, whose timers are slowed to one a second. */
export async function pause(ms: number): Promise<void> {
  if (!document.hidden) return await delay(ms);
  for (const until = performance.now() + ms; performance.now() < until;) await nextTask();
}
