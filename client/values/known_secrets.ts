/**
 * Secrets by value. What was typed as a password, or is held under a secret's name, stays masked
 * under any other name: as an action's argument, as an element's text, or in an old log entry.
 */
import type { Store } from "../adapters/pinia.ts";
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { isSecretKey } from "./secrets.ts";
import { isPlain } from "./shape.ts";

const MAX_KNOWN = 50;
/** How many members, and how many levels, one search looks at. */
const MAX_MEMBERS = 500, MAX_DEPTH = 3;

/** The latest secrets that this page has met. */
export const knownSecrets: Set<string> = new Set();

/** What the password field that was typed into last holds, and what it held a keystroke earlier. */
let [typed, typedBefore] = ["", ""];

function remember(secret: string): void {
  knownSecrets.delete(secret);
  knownSecrets.add(secret);
  if (knownSecrets.size > MAX_KNOWN) knownSecrets.delete(knownSecrets.keys().next().value!);
}

/** Hears of each keystroke in a password field before the app does. */
export function watchPasswords(): void {
  const values = new WeakMap<EventTarget, string>();
  addEventListener("input", (event) => {
    const field = event.composedPath()[0] as HTMLInputElement;
    if (field.type !== "password" && !field.autocomplete?.endsWith("-password")) return;
    [typed, typedBefore] = [field.value, values.get(field) ?? ""];
    values.set(field, typed);
    // The start of a password, or a short one, may well be an ordinary word elsewhere.
    if (typed.startsWith(typedBefore)) knownSecrets.delete(typedBefore);
    if (typed.length > 5) remember(typed);
  }, true);
}

/** Whether a text is a password as it is being typed, however short or unfinished. */
export function isBeingTyped(text: string): boolean {
  return text !== "" && (text === typed || text === typedBefore);
}

/** What the document's password fields hold now, whoever filled them. */
export function passwordsInFields(): string[] {
  const inputs = [...document.getElementsByTagName("input")];
  return inputs.filter(({ type, value }) => type === "password" && value).map(({ value }) => value);
}

/** Dictionaries, whose keys are costly even to list. */
const wide = new WeakSet<object>();

/** Remembers the secrets near the top of some state. It runs no getter of the app's. */
export function learnSecrets(state: object): void {
  const queue: [holder: object, name: string, depth: number][] = [[toRaw(state), "", 1]];
  let left = MAX_MEMBERS;
  for (const [holder, name, depth] of queue) {
    if (left <= 0) return;
    try {
      if (wide.has(holder) || !isPlain(holder)) continue;
      const keys = Object.keys(holder);
      if (keys.length > MAX_MEMBERS) wide.add(holder);
      for (const key of wide.has(holder) ? [] : keys) {
        left--;
        const member = Object.getOwnPropertyDescriptor(holder, key)!.value;
        const value = toRaw(isRef(member) ? storedValue(toRaw(member)) : member);
        if (typeof value === "string") {
          if (/^\S{12,4000}$/.test(value) && isSecretKey(key, value, name)) remember(value);
        } else if (depth < MAX_DEPTH && isObject(value)) queue.push([value, key, depth + 1]);
      }
    } catch {
      // A revoked proxy, or another origin's window.
    }
  }
}

/** Kept here, since finding the stores anew would walk the page for every question. */
const stores = new Set<WeakRef<Store>>();

/** Has `learnStoreSecrets` look into a store for as long as it lives. */
export function watchStore(store: Store): void {
  stores.add(new WeakRef(store));
}

/** Remembers the secrets that the stores hold now. */
export function learnStoreSecrets(): void {
  for (const each of stores) {
    const state = each.deref()?.$state;
    if (state) learnSecrets(state);
    else stores.delete(each);
  }
}
