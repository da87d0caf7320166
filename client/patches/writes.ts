/**
 * Observes every write to reactive state, at a cost that does not depend on the size of the state.
 * All of one Vue's reactive objects share one proxy handler, and all of its refs one prototype,
 * so wrapping those covers even the objects that were made earlier.
 */
import { lastSeq } from "../record/cause.ts";
import { ABSENT } from "../values/absent.ts";
import { isMap } from "../values/shape.ts";
import { isComputed, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag, TriggerEvent } from "../vue/types.ts";
import { recording, unrecorded } from "./unrecorded.ts";
import type { Callable } from "./wrap.ts";

/** Stands for the key of a write that has none: to a ref, to a Set, or one that clears a Map. */
export const WHOLE: unique symbol = Symbol("whole");

/** Stands for the old value when a ref is triggered without being assigned. */
export const BY_HAND: unique symbol = Symbol("by hand");

/** What is told of writes. It runs inside each one, just before it is made. */
export interface WriteListener {
  /** Asked first, and so has to be quick. Returns whether it needs to be told no more of this one. */
  count(target: object, key: unknown, value: unknown): boolean;
  /** `ABSENT` stands for a key or member that is not there. */
  write(target: object, key: unknown, before: unknown, after: unknown): void;
  /** A custom ref's setter, such as a model's, has returned and was not seen to trigger. */
  putOff(ref: object): void;
  /** A raw object is being given a ref or a function, as a store is while Pinia builds it. */
  assemble(target: Bag, value: unknown): void;
  /** A setter is about to run. What this returns is called after it. */
  setter(target: Bag, key: unknown, value: unknown): (() => void) | void;
  /** Whether a write to a shallow object is Vue's own, as it hands a component new props. */
  isPassingProps(): boolean;
}

/** The write that is being made now: the cause of whatever Vue triggers meanwhile. A ref's has no key. */
export const writing: {
  target?: object;
  key?: unknown;
  /** Set during a step. It is told of an assignment of the value that a key has already. */
  onEqual?(target: object, key: unknown, value: unknown): void;
} = { target: undefined, key: undefined, onEqual: undefined };

/** A proxy handler of Vue's. */
export type Handler = Required<ProxyHandler<Bag>>;

let listener: WriteListener;
let holding: WriteListener["write"] | undefined;

/** A key that no object has. To delete it changes nothing, and shows whether the handler is ours. */
const PROBE = Symbol();
let probed = false;

/** Whether the writes to a reactive object pass through us. */
export function isIntercepted(proxy: object): boolean {
  probed = false;
  Reflect.deleteProperty(proxy, PROBE);
  return probed;
}

/** Sets the one listener. */
export function observeWrites(to: WriteListener): void {
  listener = to;
}

/** Runs `run` unrecorded, and drops every write in it. `onWrite` is told of those that would change a value. */
export function holdWrites<T>(onWrite: (target: object, key: unknown) => void, run: () => T): T {
  const outer = holding;
  holding = (target, key, before, after) => {
    if (!Object.is(toRaw(before), toRaw(after))) onWrite(target, key);
  };
  try {
    return unrecorded(run);
  } finally {
    holding = outer;
  }
}

/** Lets writes through, from the one that is being reported. Returns what holds them again. */
export function releaseWrites(): () => void {
  const held = holding;
  holding = undefined;
  return () => holding = held;
}

function tell(target: object, key: unknown, before: unknown, after: unknown): void {
  if (holding) return holding(target, key, before, after);
  try {
    if (recording.on) listener.write(target, key, before, after);
  } catch {
    // A fault of ours must never fail the app's write.
  }
}

/** Tells that a ref has been triggered with no write, by `triggerRef` or a `customRef`. */
function tellByHand(ref: object): void {
  tell(ref, WHOLE, BY_HAND, (ref as Bag)._value);
}

/** In 3.6 a trigger with no write names nothing, but has just asked its ref for its `dep`. */
let askedForDep: WeakRef<object> | undefined;
/** Each subscriber is told of one trigger. */
let told: { ref: WeakRef<object>; seq: number } | undefined;

/** The write behind a trigger. Behind a computed the event has lost it, but we are still inside it. */
export function triggeringWrite(
  event: TriggerEvent,
): { target: object; key?: unknown } | undefined {
  const { target: written, key } = writing;
  if (written) return { target: written, key: "__v_isRef" in written ? WHOLE : key };
  const target = event.target ?? askedForDep?.deref();
  if (!isRef(target)) return target && { target, key: event.key };
  if (!isComputed(target) && (told?.ref.deref() !== target || told.seq !== lastSeq())) {
    tellByHand(target);
    told = { ref: new WeakRef(target), seq: lastSeq() };
  }
  return { target, key: WHOLE };
}

/** Tells of an assignment. It runs no getter, since Vue is about to. */
function tellSet(target: Bag, key: PropertyKey, value: unknown, shallow: boolean) {
  let own: PropertyDescriptor | undefined;
  for (let at = target; at && !own; at = Object.getPrototypeOf(at)) {
    own = Object.getOwnPropertyDescriptor(at, key);
  }
  const before = own ? own.value : ABSENT;
  if (holding) return tell(target, key, before, value);
  // What a setter writes is seen in its turn, and so is a write to a ref that is stored here.
  if (own && !("value" in own)) return listener.setter(target, key, value);
  if (!shallow && typeof before === "object" && isRef(before) && !isRef(value)) return;
  const building = typeof value === "function" ? "$onAction" in target : isRef(value);
  if (building) listener.assemble(target, value);
  else if (!Object.is(before, value)) tell(target, key, before, value);
  else writing.onEqual?.(target, key, value);
}

/** Wraps the handler of reactive objects and arrays, or that of shallow ones. */
export function wrapObjects(handler: Handler, shallow: boolean): void {
  const { set, deleteProperty } = handler;
  handler.set = (target, key, value, receiver) => {
    if (holding) tellSet(target, key, value, shallow);
    if (holding) return true;
    if (!recording.on) return set.call(handler, target, key, value, receiver);
    const outerTarget = writing.target, outerKey = writing.key;
    let after;
    try {
      const done = (shallow && listener.isPassingProps()) || listener.count(target, key, value);
      if (!done) after = tellSet(target, key, value, shallow);
    } catch {
      // As in `tell`.
    }
    writing.target = target;
    writing.key = key;
    try {
      return set.call(handler, target, key, value, receiver);
    } finally {
      writing.target = outerTarget;
      writing.key = outerKey;
      after?.();
    }
  };
  handler.deleteProperty = (target, key) => {
    if (key === PROBE) return probed = true;
    const own = Object.getOwnPropertyDescriptor(target, key);
    if (own && !(shallow && listener.isPassingProps())) tell(target, key, own.value, ABSENT);
    return holding ? true : write(target, key, () => deleteProperty.call(handler, target, key));
  };
}

function write<T>(target: object, key: unknown, make: () => T): T {
  const outerTarget = writing.target, outerKey = writing.key;
  writing.target = target;
  writing.key = key;
  try {
    return make();
  } finally {
    writing.target = outerTarget;
    writing.key = outerKey;
  }
}

/** The custom ref behind each dep, once it has been assigned. From 3.5 its trigger does not say. */
const customRefs = new WeakMap<object, object>();

/** Wraps the `value` of plain and shallow refs, or of custom ones. */
export function wrapRefs(prototype: object, custom: boolean): void {
  const own = Object.getOwnPropertyDescriptor(prototype, "value")!;
  const set = own.set!;
  if (Object.hasOwn(prototype, "dep")) {
    Object.defineProperty(prototype, "dep", {
      get(this: object) {
        askedForDep = new WeakRef(this);
        return this;
      },
    });
  }
  function setPlain(this: Bag, value: unknown) {
    if (!recording.on) {
      if (holding) tell(this, WHOLE, this._rawValue, value);
      return holding ? undefined : set.call(this, value);
    }
    // This is the cheapest write there is, so even `Object.is` is spared. The listener drops a NaN.
    if (this._rawValue !== value && !listener.count(this, WHOLE, value)) {
      tell(this, WHOLE, this._rawValue, value);
    }
    const outer = writing.target;
    writing.target = this;
    try {
      set.call(this, value);
    } finally {
      writing.target = outer;
    }
  }
  function setCustom(this: Bag, value: unknown) {
    if (this.dep) customRefs.set(this.dep, this);
    // A custom ref knows only the value that was last read from it.
    if (!recording.on || !listener.count(this, WHOLE, value)) tell(this, WHOLE, this._value, value);
    if (holding) return;
    const versionOf = () => (this.dep as Bag | undefined)?.version;
    const version = versionOf();
    write(this, WHOLE, () => set.call(this, value));
    // Only 3.5 counts a ref's triggers. A model, which is iterable, mostly just emits.
    const isPutOff = version === undefined ? Symbol.iterator in this : version === versionOf();
    if (isPutOff && recording.on) listener.putOff(this);
  }
  Object.defineProperty(prototype, "value", { ...own, set: custom ? setCustom : setPlain });
}

/** In 3.5 a ref's subscribers hang on a dep, which alone is told of a trigger with no write. */
export function wrapDeps(prototype: { notify: Callable }): void {
  const { notify } = prototype;
  prototype.notify = function (event) {
    const ref = !writing.target && (customRefs.get(this!) ?? (event as Bag | undefined)?.target);
    if (!ref || !isRef(ref)) return notify.call(this, event);
    tellByHand(ref);
    return write(ref, WHOLE, () => notify.call(this, event));
  };
}

/** Wraps the handler of Maps and Sets. */
export function wrapCollections(handler: Handler): void {
  const { get } = handler;
  const methods = new Map<unknown, Callable>();
  handler.get = (target, name, receiver) => {
    const method = get.call(handler, target, name, receiver);
    const writes = name === "set" || name === "add" || name === "delete" || name === "clear";
    if (!writes || !method) return method;
    if (!methods.has(method)) {
      const wrapper: Callable = function (...args) {
        const raw = toRaw(this as object);
        const key = isMap(raw) && name !== "clear" ? toRaw(args[0]) : WHOLE;
        try {
          const counted = name === "set" && recording.on && listener.count(raw, key, args[1]);
          if (!counted) tellCollection(raw, name, toRaw(args[0]), args[1]);
        } catch {
          // A WeakMap or a WeakSet, of which nothing can be shown.
        }
        return holding ? this : write(raw, key, () => method.apply(this, args));
      };
      const looks = { name: { value: method.name }, length: { value: method.length } };
      methods.set(method, Object.defineProperties(wrapper, looks));
    }
    return methods.get(method);
  };
}

/** It uses the methods of Map and Set themselves, since a subclass's would run once too often. */
function tellCollection(raw: object, name: string, key: unknown, value: unknown): void {
  const { prototype } = isMap(raw) ? Map : Set;
  const had = prototype.has.call(raw, key);
  if (name === "clear") {
    if (Reflect.get(prototype, "size", raw)) {
      tell(raw, WHOLE, raw, isMap(raw) ? new Map() : new Set());
    }
  } else if (isMap(raw)) {
    const before = had ? Map.prototype.get.call(raw, key) : ABSENT;
    const after = name === "set" ? value : ABSENT;
    if (!Object.is(before, after)) tell(raw, key, before, after);
  } else if (name !== "set" && had === (name === "delete")) {
    tell(raw, WHOLE, had ? key : ABSENT, had ? ABSENT : key);
  }
}
