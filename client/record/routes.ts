import type { Turner } from "../../protocol/mod.ts";
import { later } from "../dom/tasks.ts";
import { safely } from "../patches/wrap.ts";
import { learnNearby } from "../values/known_secrets.ts";
import { sketch } from "../values/sketch.ts";
import { globalGuards, type Guard, recordGuards } from "../patches/observe.ts";
import { isObject } from "../vue/reactivity.ts";
import { FAILURES, type Route, type Router } from "../vue/router.ts";
import { type Entry, Log, nextSeq, stamp } from "./log.ts";

/** A guard that did not let a navigation through, or a route that redirects. */
export interface Turning extends Turner {
  /** The path that it turned away from. */
  at: string;
  /** A sketch of its verdict: `false`, a location or an error. */
  verdict: unknown;
  /** The text of its function, by which its source is found. */
  code?: string;
}

/** One navigation, with all that turned it. */
export interface Navigation extends Entry {
  from: string;
  /** Where it was meant to go, if it was redirected. */
  asked?: string;
  to: string;
  /** Why it did not arrive, or nothing. */
  how: string;
  turnings: Turning[];
}

/** Navigations, finished or stopped. */
export const navigations: Log<Navigation> = new Log("route", 200);

const followed = new WeakMap<Router, () => void>();
let turnings: Turning[] = [];
/** The position at which the navigation that has not ended began. */
let underWay = 0;

/** Whether a navigation has begun after a position, and not ended. */
export function navigatingSince(seq: number): boolean {
  return underWay > seq;
}

/** What has turned the navigation that has not ended. */
export function pendingTurnings(): Turning[] {
  return turnings;
}

/** Records a router's navigations from now on. A later call picks up guards that are new since. */
export function followRouter(router: Router): void {
  if (followed.has(router)) return followed.get(router)!();
  const before = globalGuards(router, "beforeEach");
  const resolving = globalGuards(router, "beforeResolve");
  const watchGuards = (to = router.currentRoute.value) => {
    for (const guard of before) if (guard !== begin) watch("beforeEach", guard);
    for (const guard of resolving) watch("beforeResolve", guard);
    for (const record of to.matched) {
      for (const [kind, guard] of recordGuards(record)) watch(kind, guard);
    }
  };
  const begin: Guard = (to) => {
    underWay = nextSeq();
    safely(() => (noteRedirect(to), watchGuards(to)));
  };
  followed.set(router, watchGuards);
  before.unshift(begin);
  router.afterEach((to, from, failure) => {
    safely(() => end(to, from, failure ? FAILURES[failure.type] : ""));
    // The components that it mounts bring guards that run before ours.
    later(watchGuards);
  });
  // `onError` is left alone: a listener there would silence the router's own report.
  const current = router.currentRoute.value;
  if (current.matched.length) end(current, { ...current, matched: [] }, "");
  watchGuards();
}

function end(to: Route, from: Route, how: string): void {
  noteRedirect(to);
  // In a URL, a param such as `:token` has lost its name.
  for (const { params } of [to, to.redirectedFrom ?? to]) learnNearby(params);
  const start = from.matched.length ? from.fullPath : "(start)";
  const way = { from: start, asked: to.redirectedFrom?.fullPath, to: to.fullPath };
  navigations.add({ ...stamp("route"), ...way, how, turnings });
  turnings = [];
  underWay = 0;
}

function noteRedirect({ redirectedFrom, fullPath }: Route): void {
  const { path, redirect } = redirectedFrom?.matched.at(-1) ?? {};
  if (!redirect || turnings.some(({ at }) => at === redirectedFrom!.fullPath)) return;
  const code = typeof redirect === "function" ? String(redirect) : undefined;
  turnings.push({
    hook: "redirect",
    name: String(path),
    at: redirectedFrom!.fullPath,
    verdict: fullPath,
    code,
  });
}

/**
 * The router runs a guard through `guard.call`, so an own `call` sees its verdict while the guard
 * stays the very function, with the arity, that the app registered.
 */
function watch(hook: string, guard: Guard): void {
  if (Object.hasOwn(guard, "call") || !Object.isExtensible(guard)) return;
  const name = guard.name === hook ? "" : guard.name;
  const call = (self: unknown, ...args: Parameters<Guard>) => {
    const [to, from, next] = args;
    const note = (verdict: unknown) => {
      if (verdict === undefined || verdict === true || typeof verdict === "function") return;
      const turning = {
        hook,
        name,
        at: to?.fullPath,
        verdict: sketch(verdict),
        code: String(guard),
      };
      turnings = [...turnings.slice(-9), turning];
    };
    const failed = (error: unknown) => {
      note(error);
      if (to?.matched) safely(() => end(to, from, "stopped by an error"));
    };
    if (next && guard.length > 2) args[2] = (verdict) => (note(verdict), next(verdict));
    try {
      const result = Reflect.apply(guard, self, args);
      if (guard.length > 2) return result;
      if (result instanceof Promise) result.then(note, failed);
      // The `then` of anything else is the app's code, and may send a request each time.
      else if (!isObject(result) || !("then" in result)) note(result);
      return result;
    } catch (error) {
      failed(error);
      throw error;
    }
  };
  Object.defineProperty(guard, "call", { value: call, configurable: true });
}
