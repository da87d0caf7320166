/**
 * Secrets by value. What was typed as a password, or is held under a secret's name, stays masked
 * under any other name: as an action's argument, as an element's text, or in an old log entry.
 */
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { isDistinctive, isSecretKey, isSecretPath, mayNameSecret } from "./secrets.ts";
import { isMap, isSet, machineryName, storedMember } from "./shape.ts";

const MAX_KNOWN = 1000;
/** How many members of a collection are looked at before any other collection's turn. */
const FIRST_MEMBERS = 50;
/** How many members one search looks at in containers that an earlier one has been through. */
const MAX_AGAIN = 1500;

const searched = new WeakSet<object>();

/** The latest secrets that this page has met. */
export const knownSecrets: Set<string> = new Set();

/** What the password field that was typed into last holds, and what it held a keystroke earlier. */
let [typed, typedBefore] = ["", ""];

function remember(secret: string): void {
  knownSecrets.delete(secret);
  knownSecrets.add(secret);
  if (knownSecrets.size > MAX_KNOWN) knownSecrets.delete(knownSecrets.keys().next().value!);
}

/** Remembers what stood under a secret's name, unless it could as well be a word or a route. */
export function learnSecret(value: string): void {
  const secret = value.replace(/^(Bearer|Basic|Token) /, "");
  if (!isDistinctive(secret) || /^(\/[a-z/-]*|(current|new)-password)$/.test(secret)) return;
  remember(secret);
}

/** A field that shows its password is of type `text`. A custom element's properties may be anything. */
function isPasswordField({ type, autocomplete, name, value }: HTMLInputElement): boolean {
  return typeof value === "string" &&
    (type === "password" || /-password$/.test(String(autocomplete)) ||
      (type === "text" && isSecretKey(name, value)));
}

/** Hears of each keystroke in a password field before the app does. */
export function watchPasswords(): void {
  const values = new WeakMap<EventTarget, string>();
  addEventListener("input", (event) => {
    const field = event.composedPath()[0] as HTMLInputElement;
    if (field.localName !== "input" || !isPasswordField(field)) return;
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
  return inputs.filter((input) => input.value && isPasswordField(input)).map(({ value }) => value);
}

/** A container to look into. */
interface Visit {
  raw: object;
  /** The last names on the way to it, and whether any of them may be a secret's. */
  names: readonly string[];
  suspect: boolean;
  /** The member to go on from. */
  from: number;
}

/**
 * Remembers the secrets in some state, at any depth. It runs no getter of the app's. Long
 * collections are finished last, so that a large table cannot use up the search, and what has been
 * searched before is looked at again only near its top.
 * @param limit How many members to look at.
 * @param formerly What a ref has held before.
 */
export function learnSecrets(
  state: object,
  limit = 500,
  formerly?: (ref: object) => unknown[],
): void {
  const seen = new Set<object>();
  const first: Visit[] = [{ raw: toRaw(state), names: [], suspect: false, from: 0 }];
  const later: Visit[] = [];
  let again = MAX_AGAIN;
  const look = (member: unknown, key: unknown, above: Visit) => {
    const held = toRaw(member);
    const value = isRef(held) ? toRaw(storedValue(held)) : held;
    if (held !== value && (above.suspect || mayNameSecret(String(key)))) {
      for (const old of formerly?.(held as object) ?? []) look(old, key, above);
    }
    if (typeof value !== "string" && (!isObject(value) || seen.has(value))) return;
    const named = typeof key === "string";
    const suspect = above.suspect || (named && mayNameSecret(key));
    if (typeof value === "string" && !suspect) return;
    const names = named ? [...above.names.slice(-8), key] : above.names;
    if (typeof value !== "string") {
      seen.add(value);
      first.push({ raw: value, names, suspect, from: 0 });
    } else if (isSecretPath(names, value)) learnSecret(value);
  };
  for (let i = 0, j = 0; limit > 0 && (i < first.length || j < later.length);) {
    const visit = i < first.length ? first[i++] : later[j++];
    const { raw, from } = visit;
    try {
      const isOld = !from && searched.has(raw);
      if ((isOld && again <= 0) || machineryName(raw) || ArrayBuffer.isView(raw)) continue;
      searched.add(raw);
      const count = from ? limit : Array.isArray(raw) || isMap(raw) ? FIRST_MEMBERS : limit;
      const members = membersOf(raw, from, count);
      limit -= members.length + 1;
      if (isOld) again -= members.length + 1;
      for (const [key, member] of members) look(member, key, visit);
      if (!from && !isOld && members.length === FIRST_MEMBERS) {
        later.push({ ...visit, from: FIRST_MEMBERS });
      }
    } catch {
      // A revoked proxy, or another origin's window.
    }
  }
}

function membersOf(raw: object, from: number, count: number): [key: unknown, member: unknown][] {
  if (Array.isArray(raw)) return Array.from(raw.slice(from, from + count), (item) => [0, item]);
  if (isMap(raw)) return [...raw.entries().drop(from).take(count)];
  if (isSet(raw)) return [...raw.values().drop(from).take(count)].map((item) => [0, item]);
  return Object.keys(raw).slice(from, from + count).map((key) => [key, storedMember(raw, key)]);
}
