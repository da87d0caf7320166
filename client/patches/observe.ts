/** The places where Vue, Pinia and the router let a bystander listen, without changing what they do. */
import { safely } from "./wrap.ts";
import { deepError } from "../source/stacks.ts";
import { asInstance, isLibrary } from "../vue/component.ts";
import type { Store } from "../adapters/pinia.ts";
import { isObject, storedValue, toRaw } from "../vue/reactivity.ts";
import type { Route, RouteDefinition, Router } from "../vue/router.ts";
import type { Bag, Instance, ProblemHandler, Ref } from "../vue/types.ts";

const joined = new WeakSet<object>();

function firstTime(object: object): boolean {
  return !joined.has(object) && Boolean(joined.add(object));
}

/** The key of a store that is true while a hot update copies its state into the new definition. */
export const HOT_UPDATING = "_hotUpdating";

interface Pinia {
  state: Ref;
  _s: Map<string, Store>;
  _p: ((context: { store: Store }) => void)[];
}

/**
 * Tells of every store of a Pinia, present and future.
 * @param holder An app's global properties, or a store that is being built.
 * @returns The Pinia's root ref, the first time.
 */
export function onStores(holder: Bag, listener: (store: Store) => void): unknown {
  const pinia = ("$onAction" in holder ? holder._p : holder.$pinia) as Pinia | undefined;
  if (!Array.isArray(pinia?._p) || !firstTime(pinia)) return;
  // `use` would wait for an app, and miss the stores that are used before one is mounted.
  pinia._p.push(({ store }) => void safely(() => listener(store)));
  pinia._s.forEach(listener);
  return pinia.state;
}

/** A raw store's state. Reading `$state` would subscribe the effect that is running. */
export function stateOf(raw: Store): Bag {
  return toRaw(storedValue(toRaw(raw._p as Pinia).state) as Bag)[raw.$id] as Bag;
}

/** Tells of the errors below a root, and of the errors and warnings that the app's handlers take. */
export function onProblems(
  root: Instance,
  onError: (error: unknown, instance?: Instance) => void,
  onWarning: (message: string, instance?: Instance) => void,
): void {
  const instanceOf = (proxy: unknown) => isObject(proxy) ? asInstance(proxy) : undefined;
  (root.ec ??= []).push((error, proxy) => void safely(() => onError(error, instanceOf(proxy))));
  const config = root.appContext.app?.config;
  if (!config || !firstTime(config)) return;
  for (const name of ["errorHandler", "warnHandler"] as const) {
    let theirs = config[name];
    const ours: ProblemHandler = (problem, proxy, ...rest) => {
      safely(() => {
        if (name === "errorHandler") onError(problem, instanceOf(proxy));
        else onWarning(String(problem), instanceOf(proxy));
      });
      return theirs?.(problem, proxy, ...rest);
    };
    // Only Vue is given our function. Having one of our own would silence the console.
    Reflect.defineProperty(config, name, {
      get: () => theirs && CALLS_HANDLER.test(String(deepError(1).stack)) ? ours : theirs,
      set: (handler) => theirs = handler,
    });
  }
}

/** The functions of a development build that read a handler in order to call it. */
const CALLS_HANDLER = /(at |^)(handleError|warn)[$\d]*[ @]/m;

/** A component's data, and the values of its setup. It runs no accessor, and subscribes to nothing. */
export function heldBy({ data, setupState = {} }: Instance): unknown[] {
  return [
    data,
    ...Object.values(Object.getOwnPropertyDescriptors(toRaw(setupState))).map((it) => it.value),
  ];
}

/** The KeepAlive whose child an instance is. */
export function keeperOf({ parent }: Instance): Instance | undefined {
  return (parent?.type as Bag | undefined)?.__isKeepAlive ? parent! : undefined;
}

/** The component that a library's wrappers, such as that of an async component, stand for. */
export function wrappedBy(instance: Instance): Instance {
  const inner = isLibrary(instance) && instance.subTree?.component;
  return inner ? wrappedBy(inner) : instance;
}

/** The text of the element that a component has rendered. */
export function textShownBy({ subTree }: Instance): string {
  return subTree?.el?.nodeType === 1 ? subTree.el.textContent! : "";
}

/** A navigation guard. */
export type Guard = (to: Route, from: Route, next?: (verdict?: unknown) => void) => unknown;

/** The list in which a router keeps one kind of global guard. It shows it only to `push`. */
export function globalGuards(router: Router, kind: "beforeEach" | "beforeResolve"): Guard[] {
  const probe: Guard = () => {};
  const { push } = Array.prototype;
  const lists: unknown[][] = [];
  Array.prototype.push = function (...items) {
    if (items[0] === probe) lists[0] = this;
    return push.apply(this, items);
  };
  try {
    router[kind](probe)();
  } finally {
    Array.prototype.push = push;
  }
  return lists[0] as Guard[] ?? [];
}

/** The guards of a route record and of its components, each with its kind. */
export function recordGuards(record: RouteDefinition): [kind: string, guard: Guard][] {
  const { beforeEnter, leaveGuards = [], updateGuards = [], components } = record;
  const inOptions = (kind: string) =>
    Object.values(components ?? {}).map((component) => [kind, (component as Bag)?.[kind]]);
  return [
    ...[beforeEnter].flat().map((guard) => ["beforeEnter", guard]),
    ...[...leaveGuards].map((guard) => ["onBeforeRouteLeave", guard]),
    ...[...updateGuards].map((guard) => ["onBeforeRouteUpdate", guard]),
    ...["beforeRouteEnter", "beforeRouteUpdate", "beforeRouteLeave"].flatMap(inOptions),
  ].filter(([, guard]) => typeof guard === "function") as [string, Guard][];
}
