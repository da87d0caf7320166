import { isBookkeeping } from "../adapters/listeners.ts";
import { BY_HAND, WHOLE } from "../patches/writes.ts";
import { isSet } from "../values/shape.ts";
import { Elided, sketch } from "../values/sketch.ts";
import { HOT_UPDATING } from "../patches/observe.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import { type ActionEntry, runningActions } from "./actions.ts";
import { onTickEnd, tick } from "./tick.ts";
import { running } from "./cause.ts";
import { compare, type Difference, isContainer } from "./difference.ts";
import { type Identity, identityOf, type Property, propertyOf } from "./identity.ts";
import { type Entry, Log, nextSeq, stamp, traced } from "./log.ts";
import type { Kind } from "./owner.ts";
import { Quota, Series } from "./quota.ts";
import { countExpected, countUnexpected, forgetOrder, leaveOrder } from "./steady_writes.ts";
import { onTidy, tidySoon } from "../source/stacks.ts";

/** One write, or with a `count`, a run of writes to one place. */
export interface WriteEntry extends Entry {
  kind: "write";
  property: Property;
  /** Sketches. `ABSENT` stands for a key or member that is not there, `BY_HAND` for `triggerRef`. */
  before: unknown;
  after: unknown;
  /** What holds it: a run of writes to an array or a Set is about many items. */
  into: "array" | "set" | "other";
  /** How an object differs from the one that it replaced. */
  difference?: Difference;
  /** The object that it put there. */
  placed?: Identity;
  /** The write to the same place before it. */
  previous?: WeakRef<WriteEntry>;
  actions: readonly ActionEntry[];
  byAgent: boolean;
  /** It only called a custom ref's setter, which has not taken the value yet. */
  putOff?: boolean;
  /** Vue's uid of the newest component at the time. One with a higher did not exist yet. */
  newestUid: number;
  /** The first few components that it made render. */
  rendered?: Kind[];
}

/** The writes to one place. All of an array is one place. Only its holder leads here. */
export class Writes extends Series<WriteEntry> {
  /** The value of the latest write. It is sketched by the next `tidy`, not at each write. */
  value: unknown = undefined;
  untidy = false;
  /** How many writes have no entry of their own. */
  counted = 0;
  /** Whether an entry of it has had to go for later ones. */
  forgotten = false;
  /** Its position in the order of steady writes, while it has one. */
  position = -1;

  /** Counts writes that get no entry. */
  count(value: unknown, times = 1, byHand = false): void {
    // An assignment and a `triggerRef` are two lines, so neither is counted on the other's entry.
    if (this.last && (this.last.before === BY_HAND) !== byHand) {
      this.last = this.entries.findLast(({ before }) => (before === BY_HAND) === byHand);
    }
    this.value = value;
    this.counted += times;
    if (!this.repeat(times)) return writes.lose(times, nextSeq());
    if (!this.untidy) untidy.push(this);
    this.untidy = true;
    tidySoon();
  }
}

/** Entries kept for one place, so that a clock or a pointer position cannot push out the rest. */
const KEPT_PER_PLACE = 20;
/** Past so many keys an object is a dictionary, and its further keys are one place. */
const MAX_PLACES = 200;
const FURTHER_KEYS = Symbol();

/** Writes to stores and to component state. A family is a key's name, such as `x`. */
export const writes: Log<WriteEntry> = new Log("write", 2000, 300);

const places = new WeakMap<object, Writes | Map<unknown, Writes>>();
/** A thousand objects that move write a thousand places, but all of them are called `x`. */
const byName = new Map<unknown, { quota: Quota; tick: number }>();
/** After so many ticks in which no new place had a name, the next one with that name is rare. */
const QUIET_TICKS = 4;
const untidy: Writes[] = [];
let agentWrites = 0;
/** What Pinia writes during a store's hot update only keeps the state as it was. */
let carryingOver = false;
/** The holder of the latest write, and its places. A loop mostly writes to the same one again. */
let latestTarget: object | undefined;
let latest: Writes | Map<unknown, Writes> | undefined;

onTickEnd(() => {
  latestTarget = latest = undefined;
  carryingOver = false;
});
onTidy(() => {
  forgetOrder();
  untidy.splice(0).forEach(sketchLatest);
});

/** The writes to a key of a raw object, or to a ref, an array or a Set. */
export function writesTo(target: object, key: unknown): Writes | undefined {
  const held = places.get(target);
  return held instanceof Map
    ? held.get(key) ?? (held.size > MAX_PLACES ? held.get(FURTHER_KEYS) : undefined)
    : held;
}

/** Runs writes that one of our own tools makes. */
export function asAgent(write: () => void): void {
  agentWrites++;
  try {
    write();
  } finally {
    agentWrites--;
  }
}

/** Counts a write to a place that is being written all the time. Returns whether it is one. */
export function countWrite(target: object, key: unknown, value: unknown): boolean {
  if (agentWrites) return false;
  if (countExpected(target, key, value)) return true;
  if (target !== latestTarget) {
    latest = places.get(target);
    latestTarget = latest && target;
  }
  const series = latest instanceof Map ? latest.get(key) : latest;
  if (!series || (series.position < 0 && !series.isHot())) return false;
  countUnexpected(target, key, value, series);
  return true;
}

function sketchLatest(series: Writes): void {
  const { last, value } = series;
  if (series.untidy && last?.into === "other") {
    last.after = sketch(value);
    last.difference = last.placed = undefined;
  }
  series.untidy = false;
}

/** Records a write, just before it is made. */
export function recordWrite(target: object, key: unknown, before: unknown, after: unknown): void {
  if (key === HOT_UPDATING) return void (carryingOver = after === true);
  if (carryingOver || isBookkeeping(target, key) || Object.is(before, toRaw(after))) return;
  const series = writesTo(target, key) ?? newPlace(target, key);
  if (series.position >= 0) leaveOrder(series);
  const name = key === WHOLE || Array.isArray(target) ? undefined : key;
  if (!series.isHot()) sketchLatest(series);
  if (!agentWrites && !series.admits(series.last ? undefined : quotaFor(name))) {
    // The last entry of a dictionary's further keys is about another key.
    if (name !== undefined && series.last?.property.key !== key) series.last = undefined;
    return series.count(after, 1, before === BY_HAND);
  }
  series.value = after;
  const [old, now] = [sketch(before), sketch(after)];
  // Vue fills template refs through the same setter.
  if (isMachinery(old) || isMachinery(now)) return void (series.last = undefined);

  const entry: WriteEntry = traced({
    ...stamp("write"),
    property: propertyOf(target, key),
    before: old,
    after: now,
    into: Array.isArray(target) ? "array" : isSet(target) ? "set" : "other",
    previous: series.last && new WeakRef(series.last),
    actions: runningActions(),
    byAgent: agentWrites > 0,
    newestUid: running.newestUid,
  });
  if (isObject(after)) entry.placed = identityOf(toRaw(after));
  if (isObject(before) && before !== target && after !== BY_HAND) {
    identityOf(toRaw(before)).formerly = entry.property;
    const comparable = entry.into === "other" && isContainer(before) && isContainer(after);
    if (comparable) entry.difference = compare(before, after, 4, 1000);
  }
  writes.add(series.last = entry, typeof name === "string" ? name : undefined);
  if (series.entries.push(entry) <= KEPT_PER_PLACE) return;
  writes.drop(series.entries.shift()!);
  series.forgotten = true;
}

/** Notes that the write just made to a custom ref has changed nothing so far. */
export function notePutOff(ref: object): void {
  const last = writesTo(ref, WHOLE)?.last;
  if (last?.tick === tick.number) last.putOff = true;
}

function newPlace(target: object, key: unknown): Writes {
  const series = new Writes();
  if (key === WHOLE || Array.isArray(target)) {
    // Clearing a Map is a write to the whole of it, beside those to its keys.
    if (!(target instanceof Map)) return places.set(target, series), series;
  }
  const held = places.get(target) as Map<unknown, Writes> ?? new Map();
  // An object that serves as a Map's key must not be kept.
  const shared = held.size >= MAX_PLACES || isObject(key);
  if (shared && held.has(FURTHER_KEYS)) return held.get(FURTHER_KEYS)!;
  places.set(target, held.set(shared ? FURTHER_KEYS : key, series));
  return series;
}

function quotaFor(name: unknown): Quota | undefined {
  if (typeof name !== "string") return;
  if (byName.size > 2000) byName.clear();
  const known = byName.get(name) ?? { quota: new Quota(60, 3), tick: tick.number };
  if (tick.number - known.tick > QUIET_TICKS) known.quota.give(1);
  known.tick = tick.number;
  byName.set(name, known);
  return known.quota;
}

function isMachinery(value: unknown): boolean {
  return value instanceof Elided && /^<(?!string,)/.test(value.text);
}
