/**
 * Sees what a function reads, in order. Vue reports the reactive reads. A plain object reports
 * nothing, so for the length of the run its fields are accessors.
 */
import { during, lend } from "../patches/lend.ts";
import { OutOfTime, type SideEffect } from "../patches/side_effects.ts";
import { isData, isMap, isSet } from "../values/shape.ts";
import { collectSideEffects, intercept, type Interceptor, peek } from "../vue/aside.ts";
import { trackReads } from "../vue/effects.ts";
import {
  isComputed,
  isCustomRef,
  isMarkedRaw,
  isObject,
  isReactive,
  isRef,
  isShallow,
  storedValue,
  toRaw,
} from "../vue/reactivity.ts";
import { isVNode } from "../vue/tree.ts";
import type { Bag, Computed, Instance } from "../vue/types.ts";

/** One read: of a ref, or of a key of a raw object. */
export interface Read {
  target: object;
  key?: unknown;
  value: unknown;
  /** Whether Vue does not track it. */
  isPlain?: boolean;
  /** Has the reader on its stack, if stacks were wanted at that point of the run. */
  error?: Error;
}

/** The making of a vnode, or the opening of a block. */
export interface Mark {
  /** The vnode's props, or the block's list. The compiler shares static props among vnodes. */
  object: object;
  /** How many reads came before it. */
  at: number;
  error?: Error;
}

/** What one run of a function did. */
export interface Observation {
  result?: unknown;
  threw?: { error: unknown };
  reads: Read[];
  /** One for each vnode that was made with props, in order. */
  marks: Mark[];
  blocks: Mark[];
  effects: SideEffect[];
  /** The plain objects that were listened to. */
  plain: Set<object>;
}

/** How to run. */
export interface Watch {
  /** Past this time, by `performance.now()`, the next read throws `OutOfTime`. */
  deadline: number;
  /** The range of reads that get a stack. */
  stacks?: [from: number, to: number];
  /** Plain objects that the function may reach through a closure. */
  plain?: Iterable<object>;
  /** Values whose plain members it may reach that way too, as it does those of its props. */
  near?: unknown[];
  /** The rows to listen to, of a list that is too long to listen to whole. */
  rows?: number[];
  /** In a long list, how many vnodes with props are likely to be made before the one that is asked about. */
  marksBefore?: number;
  /** Whether to mark vnodes, and the opening of blocks too. */
  marks?: "vnodes" | "blocks";
  /** Makes it a trial: no read is kept, and this answers for each computed. */
  trial?: Interceptor;
}

/** The value of a read that walks over a container, or asks a Set for a member. */
export const WALKED: unique symbol = Symbol("walked");

/** The value of a read of a method or an accessor, whose own reads say more. */
export const INDIRECT: unique symbol = Symbol("indirect");

const MAX_READS = 400_000, MAX_LISTENED_KEYS = 20_000, MAX_WHOLE_LIST = 300, MAX_MARK_STACKS = 300;

/** The first reads of a render give it its lists, so they always get a stack where any read does. */
export const FIRST_STACKS = 20;

const MARKS_AROUND = 2, NEAR_DEPTH = 2, MAX_NEAR = 40;

/** Runs `run` on the side. The computeds that it reads are evaluated, but their reads are not its own. */
export function observe(host: Instance, run: () => unknown, watch: Watch): Observation {
  const seen: Observation = { reads: [], marks: [], blocks: [], effects: [], plain: new Set() };
  const { reads, marks, blocks, plain } = seen;
  const { deadline, stacks: [from, to] = [0, 0], rows = [], marksBefore = NaN } = watch;
  const loans: (() => void)[] = [];
  /** Raw objects whose members the app gets as proxies, so that Vue reports on them. */
  const deep = new Set<unknown>();
  /** Objects that cannot be listened to. Each row of a list reads the same component. */
  const deaf = new Set<unknown>();
  let nesting = watch.trial ? 1 : 0,
    calls = 0,
    keysLeft = MAX_LISTENED_KEYS,
    markStacks = MAX_MARK_STACKS;

  const wantsStack = () =>
    to > 0 && (reads.length <= FIRST_STACKS || (reads.length >= from && reads.length < to) ||
      Math.abs(marks.length - marksBefore) <= MARKS_AROUND);
  const note = (target: object, key: unknown, valueOf: () => unknown) => {
    if (++calls % 256 === 0 && (performance.now() > deadline || reads.length > MAX_READS)) {
      throw new OutOfTime();
    }
    if (nesting) return;
    const read: Read = {
      target,
      key,
      value: undefined,
      error: wantsStack() ? new Error() : undefined,
    };
    if (plain.has(target)) read.isPlain = true;
    reads.push(read);
    nesting++;
    try {
      read.value = valueOf();
      if (isObject(read.value)) reached(read.value, deep.has(target));
    } finally {
      nesting--;
    }
  };

  const reached = (value: object, viaProxy: boolean) => {
    if (isReactive(value)) return void (isShallow(value) || deep.add(toRaw(value)));
    if (viaProxy && !isMarkedRaw(value)) return void deep.add(value);
    const raw = isVNode(value) ? value.props : toRaw(value);
    if (!raw || plain.has(raw) || deaf.has(raw) || keysLeft <= 0) return;
    if (isRef(raw) || !isListenable(raw)) return void deaf.add(raw);
    plain.add(raw);
    if (!Array.isArray(raw)) return listenTo(raw as Bag);
    const items = raw.length > MAX_WHOLE_LIST ? rows.map((row) => raw[row]) : raw;
    for (const item of items) if (isObject(item)) reached(item, false);
  };

  const approach = (values: unknown[], depth: number) => {
    const objects = values.filter((value) =>
      isObject(value) && !isReactive(value) && !Array.isArray(value) && !isRef(value) &&
      !plain.has(value) && isListenable(value)
    ).slice(0, MAX_NEAR) as Bag[];
    const members = objects.map((object) =>
      depth ? Object.values(Object.getOwnPropertyDescriptors(object)) : []
    );
    for (const object of objects) reached(object, false);
    if (depth) {
      approach(
        members.filter(({ length }) => length < MAX_NEAR).flat().map(({ value }) => value),
        depth - 1,
      );
    }
  };
  const listenTo = (object: Bag) => {
    for (const key of Object.keys(object)) {
      const own = Object.getOwnPropertyDescriptor(object, key)!;
      if (!own.configurable || typeof own.value === "function" || keysLeft-- <= 0) continue;
      // An accessor of the app's reports its own reads. Vue's, for an import or a `let`, has none.
      if (own.get && !("__isScriptSetup" in object)) continue;
      const get = () => {
        const value = own.get ? own.get.call(object) : own.value;
        if (typeof value !== "function") note(object, key, () => value);
        return value;
      };
      const set = own.get ? own.set : (value: unknown) => void (own.value = value);
      Object.defineProperty(object, key, { get, set, enumerable: true, configurable: true });
      loans.push(() => Object.hasOwn(object, key) && Object.defineProperty(object, key, own));
    }
  };

  const mark = (object: object) => {
    if (nesting) return;
    if (Array.isArray(object)) return void (blocks[blocks.length] = { object, at: reads.length });
    const error = wantsStack() && markStacks-- > 0 ? new Error() : undefined;
    marks.push({ object, at: reads.length, error });
  };

  const onComputed = (computed: Computed, evaluate: (computed: Computed) => unknown) => {
    if (nesting) return evaluate(computed);
    note(computed, undefined, () => evaluate(computed));
    return reads.at(-1)!.value;
  };
  const isListened = (target: object, key: unknown) =>
    plain.has(target) && Object.getOwnPropertyDescriptor(target, key as string)?.get;
  const onRead = (target: object, key: unknown) => {
    // A plain object that is also read through a proxy has been heard already.
    if (!nesting && isListened(target, key)) return;
    note(target, isRef(target) ? undefined : key, () => heldBy(target, key));
  };

  during(
    [lend(Error, "stackTraceLimit", { value: 30, writable: true })],
    () =>
      during(loans, () => {
        nesting++;
        for (const object of watch.plain ?? []) {
          if (!plain.has(object) && !Array.isArray(object)) listenTo(object as Bag);
          plain.add(object);
        }
        for (const list of watch.near ?? []) {
          if (Array.isArray(list) && !isReactive(list)) reached(list, false);
        }
        approach(watch.near ?? [], NEAR_DEPTH);
        nesting--;
        if (watch.marks) loans.push(...markVNodes(mark, watch.marks === "blocks"));
        try {
          collectSideEffects(
            seen.effects,
            () =>
              trackReads(
                host,
                onRead,
                () => seen.result = intercept(watch.trial ?? onComputed, run),
              ),
          );
        } catch (error) {
          seen.threw = { error };
        }
      }),
  );
  return seen;
}

function isListenable(raw: object): boolean {
  return (isData(raw) || isMarkedRaw(raw)) && !isComputed(raw) &&
    /^\[object (Object|Array)\]$/.test(Object.prototype.toString.call(raw)) &&
    !("$" in raw || "appContext" in raw || "setup" in raw || "__file" in raw);
}

/** What a raw object or a ref holds under a key. */
function heldBy(target: object, key: unknown): unknown {
  if (isRef(target)) return isCustomRef(target) ? peek(target) : storedValue(target);
  if (typeof key === "symbol" || isSet(target)) return WALKED;
  if (isMap(target)) return Map.prototype.get.call(target, key);
  const own = Object.getOwnPropertyDescriptor(target, `${key}`);
  if (own?.value !== undefined || !(`${key}` in target)) return own?.value;
  // A proxy of the app's, as VueUse makes, describes every key as undefined.
  return own && "value" in own && (target as Bag)[`${key}`] === undefined ? undefined : INDIRECT;
}

/** Vue looks for `ref_key` in the props of each vnode that it makes, and pushes each block that it opens. */
function markVNodes(mark: (object: object) => void, blocks: boolean): (() => void)[] {
  const { push } = Array.prototype;
  const onProps = lend(Object.prototype, "ref_key", {
    get(this: object) {
      mark(this);
    },
    set(this: object, value) {
      Object.defineProperty(this, "ref_key", {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    },
  });
  if (!blocks) return [onProps];
  return [
    onProps,
    lend(Array.prototype, "push", {
      writable: true,
      value(this: unknown[], ...items: unknown[]) {
        if (Array.isArray(items[0]) && !items[0].length) mark(items[0]);
        return push.apply(this, items);
      },
    }),
  ];
}
