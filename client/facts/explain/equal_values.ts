/**
 * Which of the values that some code read have gone into its result. The code cannot be tried with
 * other values, so they are told by comparing, and only where chance is unlikely to give the match.
 */
import { camelize } from "../../../protocol/names.ts";
import type { Read } from "../../replay/reads.ts";
import { eachMember, isData, isPlain } from "../../values/shape.ts";
import { isComputed, isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import { dependenciesOf } from "./recorded_reads.ts";
import { isScalar } from "./read_inputs.ts";
import { walkState } from "../../values/walk.ts";

const MAX_HOLDERS = 12, HOLDER_DEPTH = 3, MAX_HANDED_ON = 4;

/** What a value is compared with. */
export interface Candidates {
  /** The reads that were made for it, or for the vnode that has it. */
  near: Read[];
  /** The other reads that came before it, nearest first. */
  far: Read[];
  /** Its own name, as a prop or a field. */
  key: unknown;
  /** Whether `near` were made for this value alone, so that even a small number tells. */
  isSole: boolean;
}

/** The one read that holds a value. Nothing, if none does or several do. */
export function matchOf(value: unknown, { near, far, key, isSole }: Candidates): Read | undefined {
  const groups = [() => near, () => membersOf(near), () => far, () => membersOf(far)];
  if (isObject(value)) {
    return groups.values().flatMap((reads) => reads())
      .find((read) => toRaw(read.value) === toRaw(value));
  }
  const isBlank = value === undefined || value === null || value === "";
  for (const reads of groups) {
    const equal = distinct(reads().filter((read) => isEqual(read.value, value)));
    const named = equal.filter((read) =>
      isSameName(read.key, key) || handsOn(read, (input) => isSameName(input.key, key))
    );
    if (only(named)) return only(named);
    const tells = isDistinctive(value) || (isSole && reads === groups[0] && !isBlank);
    if (tells && equal.length) return only(equal);
  }
}

/** The reads whose values show within a text. Nothing, if two rows of a list would do. */
export function partsOf(text: unknown, reads: Read[], isSole: boolean): Read[] {
  const parts = distinct(
    reads.filter(({ value }) => (isSole || isDistinctive(value)) && resembles(value, text)),
  );
  const keys = parts.flatMap(({ key }) => key === undefined ? [] : [key]);
  return new Set(keys).size < keys.length ? [] : parts;
}

/** The first read of a text that names a field, as a table column's `prop` does. */
export function selectorOf({ key }: Read, reads: Read[]): Read | undefined {
  if (typeof key !== "string") return undefined;
  return reads.find(({ value }) => typeof value === "string" && `.${value}`.endsWith(`.${key}`));
}

/** Whether a value, as `:class` or `:style` takes it, is among the classes or styles of a vnode. */
export function isMergedInto(source: unknown, merged: unknown, name: string): boolean {
  const all = new Set(entriesOf(merged, name));
  const own = entriesOf(source, name);
  return own.length > 0 && own.every((entry) => all.has(entry));
}

/** Whether two keys are one name, however each is spelt. */
export function isSameName(a: unknown, b: unknown): boolean {
  return typeof a === "string" && typeof b === "string" && camelize(a) === camelize(b);
}

/** Whether a text or a number could have been made from a value by formatting it. */
export function resembles(source: unknown, value: unknown): boolean {
  if (typeof value !== "string" && typeof value !== "number") return false;
  const text = String(value);
  if (typeof source === "number") {
    const digits = String(Math.trunc(Math.abs(source)));
    return text.replace(/(?<=\d)[,\s'](?=\d{3})/g, "").split(/\D+/).some((run) => run === digits);
  }
  if (typeof source !== "string" || !source.trim()) return false;
  return text.toLowerCase().includes(source.trim().toLowerCase());
}

/** A value as a text that changes when it does. Two runs never give the same object. */
export function signature(value: unknown, depth = 3): string {
  const raw = toRaw(value);
  if (typeof raw === "function") return "ƒ";
  if (!isObject(raw)) return String(raw);
  if (!depth || !(Array.isArray(raw) || isPlain(raw))) {
    return raw instanceof Date ? `${+raw}` : "{}";
  }
  const members = Object.keys(raw).slice(0, 40).map((key) =>
    `${key}:${signature(Object.getOwnPropertyDescriptor(raw, key)!.value, depth - 1)}`
  );
  return `{${members}}`;
}

/** Whether a read is of a computed that hands on the value of an input which fits. */
function handsOn(
  { target, value }: Read,
  fits: (input: Read) => boolean,
  depth = MAX_HANDED_ON,
): boolean {
  return isComputed(target) && depth > 0 &&
    dependenciesOf(target).reads.some((input) =>
      input.value === value && (fits(input) || handsOn(input, fits, depth - 1))
    );
}

/** The one source among some equal reads. A computed that hands on another of them is no second. */
function only(found: Read[]): Read | undefined {
  const [first, second] = found.filter((read) =>
    !found.some((other) => other !== read && handsOn(read, (input) => isSameRead(input, other)))
  );
  return second ? undefined : first;
}

function isSameRead(a: Read, b: Read): boolean {
  return a.target === b.target && a.key === b.key;
}

/** Whether a value is a word, a long text or a large number, and so is seldom equal to another by chance. */
export function isDistinctive(value: unknown): boolean {
  return (typeof value === "string" && /\p{L}|\S{6}/u.test(value)) ||
    Math.abs(Number(isScalar(value) && value)) >= 100;
}

/** Whether two values would show as one. */
export function isEqual(a: unknown, b: unknown): boolean {
  const isText = (each: unknown) => isScalar(each) && typeof each !== "boolean";
  return a === b || (isText(a) && isText(b) && String(a).trim() === String(b).trim());
}

function distinct(reads: Read[]): Read[] {
  const keys = new Map<object, Set<unknown>>();
  return reads.filter(({ target, key }) => {
    const known = keys.get(target) ?? keys.set(target, new Set()).get(target)!;
    return !known.has(key) && known.add(key);
  });
}

/** The members of the plain objects, and the items of the lists, that were read. Vue records no read of each. */
function membersOf(reads: Read[]): Read[] {
  const members: Read[] = [];
  const add = (target: object, { error }: Read, isPlain: boolean) =>
    eachMember(target, (value, key) => members.push({ target, key, value, isPlain, error }));
  const holders = reads.filter(({ target, value, isPlain }) =>
    (isPlain || isRef(target)) && isObject(value) && !isReactive(value)
  ).slice(0, MAX_HOLDERS);
  for (const { raw, start } of walkState(holders.map((read) => [read, read.value]), HOLDER_DEPTH)) {
    if (isData(raw) && !isRef(raw)) add(raw, start, true);
  }
  for (const read of distinct(reads)) {
    const list = toRaw(read.value);
    if (Array.isArray(list) && !isObject(list[0])) add(list, read, false);
  }
  return members;
}

function entriesOf(value: unknown, name: string): string[] {
  const raw = toRaw(value);
  if (typeof raw === "string") return raw.split(name === "class" ? /\s+/ : ";").filter(Boolean);
  if (Array.isArray(raw)) return raw.slice(0, 100).flatMap((each) => entriesOf(each, name));
  const entries: string[] = [];
  if (!isPlain(raw)) return entries;
  eachMember(raw as object, (member, key) => {
    if (name === "class") entries.push(...member ? entriesOf(key, name) : []);
    else if (isScalar(member)) entries.push(`${String(key)}:${member}`);
  });
  return entries;
}
