/**
 * Hears every write to reactive state, at a cost that does not depend on the size of the state.
 * All of one Vue's reactive objects share one proxy handler, and all of its refs one prototype,
 * so wrapping those two covers even the objects that were made earlier.
 */
import { ABSENT } from "../values/path.ts";
import { isMap } from "../values/shape.ts";
import { isObject, isReactive, isRef, toRaw } from "../vue/reactivity.ts";
import { recording } from "./unrecorded.ts";
import type { Bag } from "../vue/types.ts";

/** Stands for the key of a write that has none: to a ref, to a Set, or one that clears a Map. */
export const WHOLE: unique symbol = Symbol("whole");

/** What hears of writes. It runs inside each one, just before it is made. */
export interface WriteListener {
  /** `ABSENT` stands for a key or member that is not there. */
  write(target: object, key: unknown, before: unknown, after: unknown): void;
  /** A raw object is being given a ref or a function, as a store is while Pinia builds it. */
  assemble(target: Bag): void;
}

/** The write that is being made now: the cause of whatever Vue triggers meanwhile. */
export const writing: { target?: object; key?: unknown } = {};

type Handler = Required<ProxyHandler<Bag>>;
type Method = (this: object, ...args: unknown[]) => unknown;

const wrapped = new WeakSet<object>();
let listener: WriteListener;

/** The ref prototype of each Vue that has been reached. */
export const refPrototypes = new Set<object>();

/** Whether any Vue's objects, or its refs, have been reached. */
export const coverage = { objects: false, refs: false };

/**
 * Starts listening. To hear the writes that precede any mount, `Proxy` is watched until Vue makes
 * its first reactive object.
 * @returns Stops that watch early.
 */
export function hearWrites(to: WriteListener): () => void {
  listener = to;
  const stop = watchProxies((handler) => {
    if (!isMutableHandler(handler)) return;
    stop();
    wrapObjects(handler);
  });
  return stop;
}

/** Reaches the Vue that made this value, if it is a ref or a reactive object. */
export function learnFrom(value: unknown): void {
  if (!isRef(value) || !Object.hasOwn(value, "_rawValue")) return;
  const prototype = Object.getPrototypeOf(value);
  if (refPrototypes.has(prototype)) return;
  wrapRefs(prototype);
  const handler = handlerMadeBy(() => new prototype.constructor({}, false));
  if (handler && isMutableHandler(handler)) wrapObjects(handler);
}

/** Reaches a Vue through a reactive object, by having it make one more. */
export function learnFromReactive(proxy: unknown): void {
  const raw = toRaw(proxy);
  if (coverage.objects || !isReactive(proxy) || !isObject(raw) || !Object.isExtensible(raw)) return;
  const probe = Symbol();
  raw[probe] = {};
  const handler = handlerMadeBy(() => (proxy as Bag)[probe]);
  delete raw[probe];
  if (handler && isMutableHandler(handler)) wrapObjects(handler);
}

function watchProxies(onHandler: (handler: Handler) => void): () => void {
  const original = Proxy;
  let watching = true;
  const watcher = globalThis.Proxy = new original(original, {
    construct(_, [target, handler]) {
      if (watching) onHandler(handler);
      return new original(target, handler);
    },
  });
  return () => {
    watching = false;
    if (Proxy === watcher) globalThis.Proxy = original;
  };
}

function handlerMadeBy(make: () => void): Handler | undefined {
  let made: Handler | undefined;
  const stop = watchProxies((handler) => made = handler);
  try {
    make();
  } finally {
    stop();
  }
  return made;
}

/** Told by its code, since calling another library's handler could do anything. */
function isMutableHandler(handler: Handler): boolean {
  const { get, deleteProperty, ownKeys } = handler;
  if (!deleteProperty || !ownKeys || !String(get).includes("__v_isReactive")) return false;
  return get.call(handler, {}, "__v_isReactive", {}) && !get.call(handler, {}, "__v_isShallow", {});
}

function tell(target: object, key: unknown, before: unknown, after: unknown): void {
  if (!recording.on) return;
  writing.target = target;
  writing.key = key;
  try {
    listener.write(target, key, before, after);
  } catch {
    // A fault of ours must never fail the app's write.
  }
}

function wrapObjects(handler: Handler): void {
  if (wrapped.has(handler)) return;
  wrapped.add(handler);
  coverage.objects = true;
  const { set, deleteProperty } = handler;
  handler.set = (target, key, value, receiver) => {
    if (!recording.on) return set.call(handler, target, key, value, receiver);
    const before = target[key];
    if (typeof value === "function" || (typeof value === "object" && isRef(value))) {
      learnFrom(value);
      listener.assemble(target);
    } // A ref that is stored here hears the write itself.
    else if (!Object.is(before, value) && !(typeof before === "object" && isRef(before))) {
      tell(target, key, before === undefined && !(key in target) ? ABSENT : before, value);
    }
    const done = set.call(handler, target, key, value, receiver);
    writing.target = undefined;
    return done;
  };
  handler.deleteProperty = (target, key) => {
    if (Object.hasOwn(target, key)) tell(target, key, target[key], ABSENT);
    const done = deleteProperty.call(handler, target, key);
    writing.target = undefined;
    return done;
  };
  const holder = { map: new Map() };
  const collections = handlerMadeBy(() => handler.get(holder, "map", holder));
  if (collections) wrapCollections(collections);
}

function wrapRefs(prototype: object): void {
  refPrototypes.add(prototype);
  coverage.refs = true;
  const own = Object.getOwnPropertyDescriptor(prototype, "value")!;
  const set = own.set!;
  Object.defineProperty(prototype, "value", {
    ...own,
    set(this: { _rawValue: unknown }, value: unknown) {
      // `Object.is` is a call, and this is the cheapest write there is. The listener drops a NaN.
      if (this._rawValue !== value) tell(this, WHOLE, this._rawValue, value);
      set.call(this, value);
      writing.target = undefined;
    },
  });
}

function wrapCollections(handler: Handler): void {
  const { get } = handler;
  const methods = new Map<unknown, Method>();
  handler.get = (target, name, receiver) => {
    const method = get.call(handler, target, name, receiver);
    const writes = name === "set" || name === "add" || name === "delete" || name === "clear";
    if (!writes || !method) return method;
    if (!methods.has(method)) {
      methods.set(method, function (...args) {
        tellCollection(toRaw(this) as Set<unknown>, name, toRaw(args[0]), args[1]);
        const result = method.apply(this, args);
        writing.target = undefined;
        return result;
      });
    }
    return methods.get(method);
  };
}

function tellCollection(
  raw: Map<unknown, unknown> | Set<unknown>,
  name: string,
  key: unknown,
  value: unknown,
): void {
  const had = raw.has(key);
  if (name === "clear") {
    if (raw.size) tell(raw, WHOLE, raw, isMap(raw) ? new Map() : new Set());
  } else if (isMap(raw)) {
    const [before, after] = [had ? raw.get(key) : ABSENT, name === "set" ? value : ABSENT];
    if (!Object.is(before, after)) tell(raw, key, before, after);
  } else if (name !== "set" && had === (name === "delete")) {
    tell(raw, WHOLE, had ? key : ABSENT, had ? ABSENT : key);
  }
}
