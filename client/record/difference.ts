/** How two values differ. It runs none of the app's code and subscribes to nothing. */
import { ABSENT } from "../values/absent.ts";
import { isDate, isPlain } from "../values/shape.ts";
import { sketch } from "../values/sketch.ts";
import { asInstance } from "../vue/component.ts";
import { isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { Quota } from "./quota.ts";

/** What a comparison has found. With no fields and `whole`, the two have the same contents. */
export interface Difference {
  /** The first fields that differ, with sketches. `ABSENT` stands for one that is not there. */
  fields: [keys: unknown[], before: unknown, after: unknown][];
  /** Whether it reached the end of both values. */
  whole: boolean;
}

/** What an object holds under a key. A getter stands for itself, and is not called. */
export function ownValue(holder: object, key: PropertyKey): unknown {
  const own = Object.getOwnPropertyDescriptor(holder, key);
  return own ? own.get ?? own.value : ABSENT;
}

/** Whether a value is a record or an array, whose members say all that there is to it. */
export function isContainer(value: unknown): value is object {
  return Array.isArray(value) || isRecord(value);
}

/** A component looks like a record, but Vue warns whoever lists its keys. */
function isRecord(value: unknown): boolean {
  return isPlain(value) && !asInstance(value as object);
}

/** Compares two values, until so many fields differ or so many have been looked at. */
export function compare(old: unknown, now: unknown, fields: number, budget: number): Difference {
  const found: Difference = { fields: [], whole: true };
  const unwrap = (value: unknown) => toRaw(isRef(value) ? storedValue(toRaw(value)) : value);
  const visit = (left: unknown, right: unknown, path: unknown[]) => {
    const [a, b] = [unwrap(left), unwrap(right)];
    if (Object.is(a, b) || (isDate(a) && isDate(b) && timeOf(a) === timeOf(b))) return;
    const lists = Array.isArray(a) && Array.isArray(b);
    if (!lists && !(isRecord(a) && isRecord(b))) {
      // Two class instances, or two functions, may or may not be alike.
      const opaque = (value: unknown) => typeof value === "function" || isObject(value);
      if (opaque(a) && opaque(b) && !isDate(a) && !isContainer(a)) found.whole = false;
      else found.fields.push([path, sketch(a, 1), sketch(b, 1)]);
      return;
    }
    if (lists && a.length !== b.length) {
      found.fields.push([[...path, "length"], a.length, b.length]);
    }
    const keys = lists ? undefined : [...new Set([a, b].flatMap((it) => keysOf(it!, budget)))];
    const size = keys?.length ?? Math.min((a as []).length, (b as []).length);
    for (let i = 0; i < size; i++) {
      if (found.fields.length >= fields || --budget < 0 || path.length > 12) {
        return void (found.whole = false);
      }
      const key = keys ? keys[i] : i;
      visit(ownValue(a!, key), ownValue(b!, key), [...path, key]);
    }
  };
  visit(old, now, []);
  return found;
}

/** Whether two objects are known to have the same contents. */
export function sameContents(old: unknown, now: unknown): boolean {
  const { fields, whole } = compare(old, now, 1, 300);
  return whole && !fields.length;
}

/** How many members the recorders may compare: a large object may be replaced at every frame. */
const members = new Quota(100_000, 5000);
/** How many members have been listed since the last charge. */
let listed = 0;

/** `sameContents` for a recorder. While it has compared too much, nothing is known to be the same. */
export function seemsSame(old: unknown, now: unknown): boolean {
  if (!members.take()) return false;
  listed = 0;
  const same = sameContents(old, now);
  members.give(-listed);
  return same;
}

function keysOf(record: object, budget: number): string[] {
  const keys = Object.keys(record);
  listed += keys.length;
  return keys.slice(0, Math.max(budget, 0) + 1);
}

function timeOf(date: Date): number {
  return Date.prototype.getTime.call(date);
}
