import { loadCount } from "./tab.ts";

/** Every handle starts with three digits for its page load, so none is valid after a reload. */
const PREFIX = `@${100 + loadCount % 900}`;

const handles = new WeakMap<Element, string>();
const elements = new Map<string, WeakRef<Element>>();
const collected = new FinalizationRegistry<string>((handle) => elements.delete(handle));
let issued = 0;

/** The handle by which a reply names an element, and any `selector` finds it again. */
export function handleOf(element: Element): string {
  let handle = handles.get(element);
  if (!handle) {
    handles.set(element, handle = PREFIX + ++issued);
    elements.set(handle, new WeakRef(element));
    collected.register(element, handle);
  }
  return handle;
}

/** The element of a handle. Throws when it is gone. */
export function elementOfHandle(handle: string): Element {
  const element = elements.get(handle)?.deref();
  if (element?.isConnected) return element;
  const cause = hasLeft(handle) ? "has left the page" : "is not a handle of this page load";
  throw new Error(`${handle} ${cause}. vue_page gives the present handles.`);
}

/** Whether this page load gave out a handle, and its element is gone. */
export function hasLeft(handle: string): boolean {
  const number = Number(handle.slice(PREFIX.length));
  return handle.startsWith(PREFIX) && number > 0 && number <= issued &&
    !elements.get(handle)?.deref()?.isConnected;
}
