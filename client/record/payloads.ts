/**
 * What comes into the page from outside: a reply, a socket's message, a stored text. The objects
 * that are parsed from it are marked, so that state can be traced to it by identity, and a bounded
 * copy is kept, since the app may change them or keep only a copy of its own.
 */
import { Elided, sketchedSizes } from "../values/sketch.ts";
import { isObject } from "../vue/reactivity.ts";
import { extendTick, tick } from "./tick.ts";
import { knownCause } from "./cause.ts";
import { isContainer } from "./difference.ts";
import type { Entry } from "./log.ts";
import { Quota } from "./quota.ts";
import { onTidy, tidySoon } from "../source/stacks.ts";

/** An entry that brought data. */
export interface Payload extends Entry {
  /** A copy of the data as it came, or of its start. Absent if it was not read, or has been let go. */
  body?: unknown;
}

/** Where in a payload an object stood. */
export interface Mark {
  payload: Payload;
  parent?: Mark;
  key?: string | number;
}

/** The marks of the objects near the top of each payload. */
export const marks: WeakMap<object, Mark> = new WeakMap();

/** The payloads whose bodies are kept, oldest first, each with its address and its size in bytes. */
export const payloads: Map<Payload, { address: string; bytes: number }> = new Map();

const MAX_BYTES = 3e6, PER_ADDRESS = 4, MAX_PAYLOADS = 200;
const MAX_VALUES = 10_000, MAX_ITEMS = 1000, MAX_TEXT = 500;

const values = new Quota(100_000, 4000);
/** The texts that the app has just been handed, and may now parse. */
const handed: { text: string; payload: Payload; address: string; tick: number }[] = [];
onTidy(() => handed.length = 0);

/** The start of a text, as a new string: a slice would keep the whole of it alive. */
export function cut(text: string, length: number): string {
  return text.length > length ? [...text.slice(0, length)].join("") : text;
}

/**
 * Notes data that the app is being handed.
 * @param address Payloads of one address push each other out first, so that polling spares the rest.
 */
export function receive(payload: Payload, address: string, data: unknown): void {
  extendTick();
  if (typeof data === "string") {
    if (handed.unshift({ text: data, payload, address, tick: tick.number }) > 8) handed.pop();
    tidySoon();
    if (!isObject(payload.body)) keep(payload, address, copyOf(data), MAX_TEXT);
  } else if (!isObject(data)) keep(payload, address, data, 0);
  else if (isContainer(data) && !marks.has(data)) keep(payload, address, ...mark(payload, data));
}

/** Notes the result of a `JSON.parse`, if its text was a payload's. */
export function parsed(text: unknown, result: unknown): void {
  const from = handed.find((each) => each.text === text);
  // The same text at another time may have come from anywhere.
  if (!from || (from.tick !== tick.number && from.payload !== knownCause())) return;
  receive(from.payload, from.address, result);
}

function copyOf(value: unknown): unknown {
  const long = typeof value === "string" && value.length > MAX_TEXT;
  return long ? new Elided(`<string, ${value.length} chars>`) : value;
}

/** Marks and copies a payload level by level, as far as the quota goes. */
function mark(payload: Payload, data: object): [copy: unknown, bytes: number] {
  const emptyLike = (object: object) => Array.isArray(object) ? [] : Object.create(null);
  const root = emptyLike(data);
  const queue: [object, Record<string, unknown>][] = [[data, root]];
  marks.set(data, { payload });
  let [left, bytes] = [MAX_VALUES, 0];
  for (const [object, copy] of queue) {
    const names = Array.isArray(object) ? undefined : Object.keys(object);
    const size = (names ?? object as unknown[]).length;
    let width = Math.min(size, MAX_ITEMS, left);
    if (!values.take(width)) width = left = 0;
    if (width < size) sketchedSizes.set(copy, size);
    left -= width;
    for (let i = 0; i < width; i++) {
      const key = names ? names[i] : i;
      const value = Object.getOwnPropertyDescriptor(object, key)?.value;
      bytes += 40 + (typeof value === "string" ? 2 * Math.min(value.length, MAX_TEXT) : 0);
      if (!isObject(value)) copy[key] = copyOf(value);
      else if (!isContainer(value) || marks.has(value)) copy[key] = new Elided("{…}");
      else {
        marks.set(value, { payload, parent: marks.get(object), key });
        queue.push([value, copy[key] = emptyLike(value)]);
        bytes += 160;
      }
    }
  }
  return [root, bytes];
}

let total = 0;

function keep(payload: Payload, address: string, body: unknown, bytes: number): void {
  release(payload);
  payload.body = body;
  payloads.set(payload, { address, bytes });
  total += bytes;
  const alike = [...payloads].filter(([, each]) => each.address === address);
  if (alike.length > PER_ADDRESS) release(alike[0][0]);
  for (const [oldest] of payloads) {
    if (oldest === payload || (total <= MAX_BYTES && payloads.size <= MAX_PAYLOADS)) break;
    release(oldest);
  }
}

function release(payload: Payload): void {
  total -= payloads.get(payload)?.bytes ?? 0;
  payloads.delete(payload);
  payload.body = undefined;
}
