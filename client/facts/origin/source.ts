/** Where outside the page a value came from: a reply, a message or a storage. */
import { type Mark, marks, type Payload, payloads } from "../../record/payloads.ts";
import type { StorageEntry } from "../../record/storage.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { isReply, replyBehind } from "../timeline/causes.ts";
import { ABSENT } from "../../values/absent.ts";
import { eachMember, isPlain } from "../../values/shape.ts";
import { Elided, sketchedSizes } from "../../values/sketch.ts";
import { isObject, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Bag } from "../../vue/types.ts";
import type { LastWrite, Step } from "./last_write.ts";

/** A field of a payload. */
export interface Source {
  payload: Payload;
  keys: unknown[];
  /** What stood there when it came. `ABSENT` if that is no longer kept. */
  raw: unknown;
  /** `observed` is the very object that was parsed. */
  basis: "observed" | "inferred";
  /** The value is not in the payload, but was made from the record at `keys`, which `raw` is. */
  made?: boolean;
}

/** What apps put before the name of a setting, and leave out of its key. */
const CURRENT = /^(current|selected|active|saved|stored|is)/;

/** The source of the value at the end of a way. */
export function sourceOf(way: Step[], written: LastWrite, name: string): Source | undefined {
  const { holder, key, value } = way.at(-1)!;
  const own = isObject(value) && marks.get(toRaw(value));
  if (own) return at(own, [], "observed");
  const isOwnWrite = written.step === way.length - 1 && !(written.lost && Array.isArray(holder));
  const mark = isOwnWrite ? undefined : marks.get(holder);
  if (mark) return fieldOf(at(mark, [], "observed"), key, value);
  const { entry } = written;
  if (written.lost && isOwnWrite) return;
  const near = payloadsNear(entry);
  const record = isPlain(holder) && !isRef(holder) && (!isOwnWrite || near.length > 0) &&
    recordLike(holder, near, isOwnWrite ? [] : payloadsBefore(entry));
  if (record && (!isOwnWrite || Object.values(record.raw as Bag).includes(value))) {
    return fieldOf(record, key, value);
  }
  // An item that nothing has written has no name of its own to be known by.
  const isNameless = !entry && Array.isArray(holder);
  return (isOwnWrite ? undefined : belowMark(way, written)) ??
    (isNameless ? undefined : equalField(near, name, value, !entry));
}

function at(mark: Mark, below: unknown[], basis: Source["basis"]): Source {
  const keys = [...below];
  for (let step = mark; step.parent; step = step.parent) keys.unshift(step.key);
  let raw = mark.payload.body;
  for (const key of keys) raw = isObject(raw) ? raw[key as string] : undefined;
  return { payload: mark.payload, keys, raw: raw === undefined ? ABSENT : raw, basis };
}

/** The field of a record that a value is, or the record that it was made from. */
function fieldOf(record: Source, key: unknown, value: unknown): Source {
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
  const equal = Object.keys(raw).filter((each) => raw[each] === value);
  const isRenamed = equal.length === 1 && isTelling(value);
  return isRenamed ? { ...field(equal[0], value), basis: "inferred" } : { ...record, made: true };
}

/** Only the top of a large payload is marked. What lies below a marked object most likely came with it. */
function belowMark(way: Step[], { step }: LastWrite): Source | undefined {
  const index = way.findLastIndex(({ holder }) => marks.has(holder));
  if (index <= step) return;
  const above = at(marks.get(way[index].holder)!, [], "inferred");
  if (isObject(above.raw) && !sketchedSizes.has(above.raw)) return;
  return {
    ...above,
    keys: [...above.keys, ...way.slice(index).map(({ key }) => key)],
    raw: ABSENT,
  };
}

/** What the code of a write had in its hands: what it had just read, and the replies that it awaited. */
function payloadsNear(entry: WriteEntry | undefined): Payload[] {
  if (!entry) return payloadsBefore(entry).filter(({ kind }) => kind === "storage");
  const reply = replyBehind(entry);
  return payloadsBefore(entry).filter((payload) =>
    payload === reply ||
    (isReply(payload)
      ? reply && !reply.message && payload.request.burst === reply.request.burst
      : payload.burst === entry.burst)
  ).sort((a, b) => Number(b === reply) - Number(a === reply));
}

/** The payloads that had come by the time of a write, latest first. */
function payloadsBefore(entry: WriteEntry | undefined): Payload[] {
  return [...payloads.keys()].filter((payload) => !entry || payload.start < entry.seq).reverse();
}

/** Whether two values are unlikely to be equal by chance. */
export function isTelling(value: unknown): boolean {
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

/** The one record of a payload that shares the most values with an object, as a mapped copy does. */
function recordLike(holder: object, near: Payload[], others: Payload[]): Source | undefined {
  const own = new Map<unknown, unknown>();
  eachMember(holder, (value, key) => isObject(value) || own.set(key, value));
  const values = new Set(own.values());
  const score = (raw: Bag) =>
    Object.entries(raw).reduce((sum, [key, value]) => {
      if (!value || value === true || !values.has(value)) return sum;
      return sum + Number(own.get(key) === value) + (isTelling(value) ? 1 : 0.5);
    }, 0);
  for (const payload of new Set([...near, ...others])) {
    const scored = [...membersOf(payload.body)]
      .flatMap(([keys, raw]) => isPlain(raw) ? [{ keys, raw, score: score(raw as Bag) }] : [])
      .sort((a, b) => b.score - a.score);
    const [best, next] = scored;
    // Less will do for a row of the very reply that the write was made with.
    const isRow = near.includes(payload) && typeof best?.keys.at(-1) === "number";
    if (!best || best.score < (isRow ? 1 : 2)) continue;
    if (best.score === next?.score) return;
    return { payload, keys: best.keys, raw: best.raw, basis: "inferred" };
  }
}

/** Whether two names are likely to be of one thing, as `theme` and `app-theme` are. */
export function isAkin(one: unknown, other: unknown): boolean {
  const [a, b] = [one, other].map((name) => String(name).replace(/[^\p{L}\d]/gu, "").toLowerCase());
  if (a === "id" || b === "id") return a.endsWith("id") && b.endsWith("id");
  return a === b ? a !== "" : Math.min(a.length, b.length) > 2 && (a.includes(b) || b.includes(a));
}

/**
 * The one field that equals a value.
 * @param byName Whether its name has to agree too, as it has to for a value that tells little.
 */
function equalField(
  candidates: Payload[],
  name: string,
  value: unknown,
  byName: boolean,
): Source | undefined {
  if (isObject(value) || value === undefined || value === null || value === "") return;
  for (const payload of candidates) {
    const equal = [...membersOf(payload.body)].filter(([keys, raw]) =>
      raw === value || (!keys.length && raw === String(value))
    );
    const named = equal.filter(([keys]) => {
      const key = String(
        keys.findLast((key) => typeof key === "string") ?? (payload as StorageEntry).key ?? "",
      );
      // With no write to go by, `fallbackLocale` is too far from `locale`.
      return isAkin(key, name) && (!byName || key.length >= name.replace(CURRENT, "").length);
    });
    const [found, other] = named.length || byName || !isTelling(value) ? named : equal;
    if (found && !other) return { payload, keys: found[0], raw: found[1], basis: "inferred" };
  }
}
