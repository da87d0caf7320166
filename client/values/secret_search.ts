/** Looks through state for the values that stand under a secret's name. */
import { isSecretPath, mayNameSecret } from "../../protocol/secrets/names.ts";
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { learnSecret } from "./known_secrets.ts";
import { nameBeside } from "./neighbours.ts";
import { isMap, isSet, machineryName, storedMember } from "./shape.ts";
import { StateWalk, type Visit } from "./walk.ts";

/** How many members of a collection are looked at before any other collection's turn. */
const FIRST_MEMBERS = 50;
/** How many members one search looks at in containers that an earlier one has been through. */
const MAX_AGAIN = 1500;

const searched = new WeakSet<object>();

/** The last names on the path to a container, and whether any of them may be a secret's. */
interface Names {
  names: readonly string[];
  suspect: boolean;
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
  limit: number,
  formerly?: (ref: object) => unknown[],
): void {
  const walk = new StateWalk<Names>();
  walk.add({ names: [], suspect: false }, state);
  /** The long collections, of which only the first members have been looked at. */
  const later: Visit<Names>[] = [];
  let again = MAX_AGAIN;
  const look = (member: unknown, key: unknown, visit: Visit<Names>) => {
    const above = visit.start;
    const held = toRaw(member);
    const value = isRef(held) ? toRaw(storedValue(held)) : held;
    if (held !== value && (above.suspect || mayNameSecret(String(key)))) {
      for (const old of formerly?.(held as object) ?? []) look(old, key, visit);
    }
    const isText = typeof value === "string" || (typeof value === "number" && value > 999);
    if (!isText && !isObject(value)) return;
    if (isText) key = nameBeside(visit.raw, key) ?? key;
    const named = typeof key === "string";
    const suspect = above.suspect || (named && mayNameSecret(key as string));
    if (isText && !suspect) return;
    const names = named ? [...above.names.slice(-8), key as string] : above.names;
    if (isObject(value)) walk.add({ names, suspect }, value);
    else if (isSecretPath(names, value)) learnSecret(String(value), names.at(-1));
  };
  while (limit > 0) {
    const fresh = walk.take();
    const visit = fresh ?? later.shift();
    if (!visit) return;
    const [{ raw }, from] = [visit, fresh ? 0 : FIRST_MEMBERS];
    try {
      const isOld = !from && searched.has(raw);
      if ((isOld && again <= 0) || machineryName(raw) || ArrayBuffer.isView(raw)) continue;
      searched.add(raw);
      const count = from ? limit : Array.isArray(raw) || isMap(raw) ? FIRST_MEMBERS : limit;
      const members = membersOf(raw, from, count);
      limit -= members.length + 1;
      if (isOld) again -= members.length + 1;
      for (const [key, member] of members) look(member, key, visit);
      if (fresh && !isOld && members.length === FIRST_MEMBERS) later.push(visit);
    } catch {
      // A revoked proxy, or another origin's window.
    }
  }
}

function membersOf(raw: object, from: number, count: number): [key: unknown, member: unknown][] {
  if (Array.isArray(raw)) {
    const length = Math.min(raw.length - from, count);
    return Array.from({ length }, (_, i) => [from + i, storedMember(raw, from + i)]);
  }
  if (isMap(raw)) return [...raw.entries().drop(from).take(count)];
  if (isSet(raw)) return [...raw.values().drop(from).take(count)].map((item) => [0, item]);
  return Object.keys(raw).slice(from, from + count).map((key) => [key, storedMember(raw, key)]);
}
