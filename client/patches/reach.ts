/** Gets hold of the handlers and prototypes of each Vue in the page, which none of them exports. */
import { isObject, isReactive, isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { computedPrototypes, wrapComputeds } from "./computeds.ts";
import { onCurrentInstance, onHook } from "./devtools_hook.ts";
import { wrapEffects } from "./effects.ts";
import { safely } from "./wrap.ts";
import { type Handler, wrapCollections, wrapDeps, wrapObjects, wrapRefs } from "./writes.ts";

const wrapped = new WeakSet<object>();

/** The ref prototype of each Vue that has been reached. */
export const refPrototypes = new Set<object>();

/** Which of any Vue's kinds of state have been reached. */
export const coverage = { objects: false, shallow: false, refs: false, customRefs: false };

/**
 * Watches for Vue's first reactive object, ref, computed and watcher, so that even what a module does before
 * any mount is seen. Each watch ends as soon as it has seen its one.
 * @returns Ends them all.
 */
export function reachEarly(): () => void {
  const stopProxies = watchProxies((handler) => {
    learnHandler(handler);
    if (coverage.objects && coverage.shallow) stopProxies();
  });
  const stops = [
    stopProxies,
    onFirstAssignment("_rawValue", (ref) => (learnFrom(ref), coverage.refs)),
    onFirstAssignment("onTrack", wrapEffects),
    watchForComputed(),
  ];
  return () => stops.splice(0).forEach((stop) => stop());
}

/** The last field that a computed's constructor assigns is one of these: up to 3.4, and from 3.5. */
function watchForComputed(): () => void {
  const stops = ["_cacheable", "__v_isReadonly"].map((name) =>
    onFirstAssignment(name, (made) => wrapComputeds(made) && (stop(), true))
  );
  const stop = (): void => stops.forEach((each) => each());
  return stop;
}

/**
 * Watches again, each time for no longer than the current task: at the first root of each Vue,
 * and until a computed has been seen, at a setup that may make one.
 */
export function reachLate(): void {
  const copies = new Set<object>();
  let watching = false;
  onHook("perf:start", (_app, _uid, { parent, scope, type }, phase) => {
    if (phase !== "init" || watching) return;
    const copy = parent ? undefined : Object.getPrototypeOf(scope);
    const isNew = copy && !copies.has(copy) && copies.add(copy);
    const mayCompute = () => "computed" in type || /computed|\buse[A-Z]/.test(String(type.setup));
    if (!isNew && (computedPrototypes.size || !mayCompute())) return;
    const stop = reachEarly();
    watching = true;
    queueMicrotask(() => (stop(), watching = false));
  });
}

/**
 * In 3.5 nothing leads from a render to its refs but their prototype, and a production build with
 * no store or router shows no ref to take that from. So until one is known, we watch for a ref
 * being built while such a component is set up, each time for no longer than the current task.
 */
export function watchForRef(): void {
  let attempts = 20;
  onCurrentInstance(({ type, isMounted }) => {
    if (coverage.refs || isMounted || type.__file || !type.setup || attempts-- < 0) return;
    queueMicrotask(onFirstAssignment("_rawValue", (ref) => (learnFrom(ref), coverage.refs)));
  });
}

/**
 * Tells of each object that is given a property of some name, until `found` returns true.
 * @returns Stops sooner.
 */
function onFirstAssignment(name: string, found: (object: Bag) => boolean): () => void {
  let watching = !(name in Object.prototype) && Reflect.defineProperty(Object.prototype, name, {
    configurable: true,
    set(this: Bag, value) {
      const all = { writable: true, enumerable: true, configurable: true };
      Reflect.defineProperty(this, name, { value, ...all });
      if (watching && safely(() => found(this))) stop();
    },
  });
  const stop = () => {
    if (watching) Reflect.deleteProperty(Object.prototype, name);
    watching = false;
  };
  return stop;
}

/** Reaches the Vue that made this value, if it is a ref or a computed. */
export function learnFrom(value: unknown): void {
  if (!isRef(value) || wrapComputeds(toRaw(value))) return;
  const custom = Object.hasOwn(value, "_set") && Object.hasOwn(value, "_get");
  const prototype = Object.getPrototypeOf(value);
  if ((!custom && !Object.hasOwn(value, "_rawValue")) || !firstTime(prototype)) return;
  wrapRefs(prototype, custom);
  coverage[custom ? "customRefs" : "refs"] = true;
  if (custom) return;
  refPrototypes.add(prototype);
  const deps = value.dep && Object.getPrototypeOf(value.dep);
  if (deps?.notify && deps.trigger) wrapDeps(deps);
  learnHandler(handlerMadeBy(() => new prototype.constructor({}, false)));
}

/** Reaches a Vue through a reactive object, by having it make one more. */
export function learnFromReactive(proxy: unknown): void {
  const raw = toRaw(proxy);
  if (coverage.objects || !isReactive(proxy) || !isObject(raw) || !Object.isExtensible(raw)) return;
  const probe = Symbol();
  raw[probe] = {};
  const handler = handlerMadeBy(() => (proxy as Bag)[probe]);
  delete raw[probe];
  learnHandler(handler);
}

function firstTime(object: object): boolean {
  return !wrapped.has(object) && Boolean(wrapped.add(object));
}

/** Vue's is told by its code, since calling another library's handler could do anything. */
function learnHandler(handler: Handler | undefined): void {
  if (!handler?.deleteProperty || !handler.ownKeys || !firstTime(handler)) return;
  const ask = (flag: string) => handler.get({}, flag, {});
  if (!String(handler.get).includes("__v_isReactive") || !ask("__v_isReactive")) return;
  const shallow = Boolean(ask("__v_isShallow"));
  wrapObjects(handler, shallow);
  coverage[shallow ? "shallow" : "objects"] = true;
  const holder = { map: new Map() };
  const collections = !shallow && handlerMadeBy(() => handler.get(holder, "map", holder));
  if (collections) wrapCollections(collections);
}

const watchers = new Set<(handler: Handler) => void>();
let original = Proxy;
let watcher: typeof Proxy | undefined;

function watchProxies(onHandler: (handler: Handler) => void): () => void {
  if (Proxy !== watcher) {
    const inner = original = Proxy;
    watcher = new inner(inner, {
      construct(_, [target, handler]) {
        for (const each of watchers) safely(() => each(handler));
        return new inner(target, handler);
      },
    });
    Reflect.set(globalThis, "Proxy", watcher);
  }
  watchers.add(onHandler);
  return () => {
    watchers.delete(onHandler);
    if (!watchers.size && Proxy === watcher) Reflect.set(globalThis, "Proxy", original);
  };
}

function handlerMadeBy(make: () => void): Handler | undefined {
  let made: Handler | undefined;
  const stop = watchProxies((handler) => made ??= handler);
  try {
    make();
  } finally {
    stop();
  }
  return made;
}
