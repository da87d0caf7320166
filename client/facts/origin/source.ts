/**
 * Where outside the page a value came from: a reply, a message or a storage. That is known where
 * the state holds the very object that was parsed. Otherwise it is inferred, and only from what the
 * code that set the value was seen to be given: the reply that ran it, or what it had just read.
 */
import { type Mark, marks, type Payload, payloads } from "../../record/payloads.ts";
import type { StorageEntry } from "../../record/storage.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { causeOf, isReply, replyBehind } from "../timeline/causes.ts";
import { ABSENT } from "../../values/absent.ts";
import { Elided, sketchedSizes } from "../../values/sketch.ts";
import { isObject, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import type { LastWrite, Step } from "./last_write.ts";

/** A field of a payload. */
export interface Source {
  payload: Payload;
  keys: unknown[];
  /** What stood there when it came. `ABSENT` if that is no longer kept. */
  raw: unknown;
  /** `observed` is the very object that was parsed. */
  basis: "observed" | "inferred";
  /** The value's object is the record at `keys`, which came without its key. */
  lacks?: boolean;
}

/** What apps put before the name of a setting, and leave out of its key. */
const CURRENT = /^(current|selected|active|saved|stored|is)/;

/** The source of the value at the end of a way. */
export function sourceOf(
  way: Step[],
  { entry, step, lost }: LastWrite,
  name: string,
  owner?: Instance | string,
): Source | undefined {
  const { holder, key, value } = way.at(-1)!;
  const own = isObject(value) && marks.get(toRaw(value));
  if (own) return recordAt(own);
  const isOwnWrite = step === way.length - 1 && !(lost && Array.isArray(holder));
  const mark = isOwnWrite ? undefined : marks.get(holder);
  if (mark) return fieldOf(recordAt(mark), key, value);
  // An item that nothing has written has no name of its own to be known by.
  if (lost || (!entry && Array.isArray(holder))) return;
  return equalField(entry ? payloadsGivenTo(entry) : readsFor(owner), name, value, !isOwnWrite);
}

function recordAt(mark: Mark): Source {
  const keys = [];
  for (let step = mark; step.parent; step = step.parent) keys.unshift(step.key);
  let raw = mark.payload.body;
  for (const key of keys) raw = isObject(raw) ? raw[key as string] : undefined;
  return { payload: mark.payload, keys, raw: raw === undefined ? ABSENT : raw, basis: "observed" };
}

/** The field of a record that a value is. */
function fieldOf(record: Source, key: unknown, value: unknown): Source | undefined {
  const { raw, keys } = record;
  if (key === undefined) return record;
  const field = (name: unknown, held: unknown) => ({ ...record, keys: [...keys, name], raw: held });
  if (Array.isArray(raw) && key === "length") return record;
  // A list may have been sorted or filtered in place.
  const name = Array.isArray(raw) && raw[key as number] !== value
    ? raw.indexOf(value)
    : String(key);
  if (!isObject(raw) || (!Object.hasOwn(raw, name) && sketchedSizes.has(raw))) {
    return field(key, ABSENT);
  }
  if (Object.is(raw[name], value) || raw[name] instanceof Elided) return field(name, raw[name]);
  // The app has set it before the object was reactive, where no write can be seen.
  return Array.isArray(raw) || Object.hasOwn(raw, name) ? undefined : { ...record, lacks: true };
}

/** What the code of a write was given: the reply that ran it, those it awaited too, and what it read. */
function payloadsGivenTo(write: WriteEntry): Payload[] {
  const reply = replyBehind(write);
  const isGiven = (payload: Payload) =>
    isReply(payload)
      ? payload === reply || (!reply?.message && payload.request.tick === reply?.request.tick)
      : payload.tick === write.tick;
  return [...payloads.keys()].filter((payload) => payload.start < write.seq && isGiven(payload))
    .reverse();
}

/** The reads of a storage that can have given some state its first value, latest first. */
function readsFor(owner: Instance | string | undefined): Payload[] {
  return [...payloads.keys()].reverse().filter((read) => {
    const reader = causeOf(read)?.owner?.instance.deref();
    return read.kind === "storage" && (typeof owner !== "object" || !reader || reader === owner);
  });
}

/** Whether two values are unlikely to be equal by chance. */
function isTelling(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > 100 || !Number.isInteger(value);
  return typeof value === "string" && value.length > 2;
}

function* membersOf(
  body: unknown,
  keys: unknown[] = [],
): Generator<[keys: unknown[], raw: unknown]> {
  yield [keys, body];
  if (!isObject(body) || body instanceof Elided) return;
  for (const [key, member] of Object.entries(body)) {
    yield* membersOf(member, [...keys, Array.isArray(body) ? Number(key) : key]);
  }
}

/** Whether two names are likely to be of one thing, as `theme` and `app-theme` are. */
function isAkin(one: unknown, other: unknown): boolean {
  const [a, b] = [one, other].map((name) => String(name).replace(/[^\p{L}\d]/gu, "").toLowerCase());
  if (a === "id" || b === "id") return a.endsWith("id") && b.endsWith("id");
  return a === b ? a !== "" : Math.min(a.length, b.length) > 2 && (a.includes(b) || b.includes(a));
}

/**
 * The one field that equals a value. Where several do, it is none of them.
 * @param byName Whether its name has to agree too, as it has to for a value that tells little.
 */
function equalField(given: Payload[], name: string, value: unknown, byName: boolean) {
  if (isObject(value) || value === undefined || value === null || value === "") return;
  // The reads of one stored key are one source.
  const distinct = Map.groupBy(given, (it) => isReply(it) ? it : payloads.get(it)!.address);
  const equal = [...distinct.values()].flatMap(([payload]) =>
    [...membersOf(payload.body)]
      .filter(([keys, raw]) => raw === value || (!keys.length && raw === String(value)))
      .map(([keys, raw]): Source => ({ payload, keys, raw, basis: "inferred" }))
  );
  const named = equal.filter(({ payload, keys }) => {
    // A flag or a count in some row of a list may be another row's.
    if (byName && !isTelling(value) && keys.some((key) => typeof key === "number")) return false;
    const key = keys.findLast((key) => typeof key === "string") ?? (payload as StorageEntry).key;
    // With no write to go by, `fallbackLocale` is too far from `locale`.
    return key && isAkin(key, name) && (!byName || key.length >= name.replace(CURRENT, "").length);
  });
  const [found, other] = named.length || byName || !isTelling(value) ? named : equal;
  return other ? undefined : found;
}
