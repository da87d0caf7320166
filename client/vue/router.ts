/** The shapes of vue-router, on versions 4 and 5. */
import { isObject } from "./reactivity.ts";
import type { App, Bag, ComponentType, Instance } from "./types.ts";

/** A route record, on vue-router 4 and 5. */
export interface RouteDefinition {
  /** Read it with {@linkcode pathOf}. */
  path?: string | { path?: string; re?: RegExp };
  name?: string | symbol;
  meta?: Bag;
  redirect?: unknown;
  aliasOf?: unknown;
  children?: unknown[];
  beforeEnter?: unknown;
  leaveGuards?: Iterable<unknown>;
  updateGuards?: Iterable<unknown>;
  /** The components that are shown for it now. */
  instances?: Record<string, { $: Instance } | null | undefined>;
  /** A lazy route holds a function until its first visit. */
  components?: Record<string, ComponentType> | null;
}

/** A resolved location. */
export interface Route {
  fullPath: string;
  name?: string | symbol | null;
  params: Bag;
  query: Bag;
  meta: Bag;
  matched: RouteDefinition[];
  /** Where the navigation was first headed. */
  redirectedFrom?: Route;
}

/** The ways in which a navigation fails without throwing, by the router's numbers. */
export const FAILURES = { 4: "blocked", 8: "cancelled", 16: "already there" } as const;

type Failure = { type: keyof typeof FAILURES } | undefined;

/** The router's public interface, as far as we use it. */
export interface Router {
  currentRoute: { value: Route };
  options?: { routes?: Declared[]; history?: { base?: string } };
  getRoutes(): RouteDefinition[];
  resolve(to: string): Route & { href: string };
  isReady(): Promise<void>;
  hasRoute(name: string): boolean;
  push(to: string | { name: string }): Promise<Failure>;
  beforeEach(guard: unknown): () => void;
  beforeResolve(guard: unknown): () => void;
  afterEach(listener: (to: Route, from: Route, failure: Failure) => void): void;
}

export function isRouter(value: unknown): value is Router {
  return isObject(value) && "currentRoute" in value && typeof value.getRoutes === "function";
}

/** An app's router, if it has one. */
export function routerOf(app: App): Router | undefined {
  const router = app.config.globalProperties.$router;
  return isRouter(router) ? router : undefined;
}

/** A record's path. The experimental router has a matcher there, or nothing for a group. */
export function pathOf({ path }: RouteDefinition): string {
  return typeof path === "string" ? path : String(path?.path ?? path?.re ?? "(no path)");
}

/** Whether a route's component is still the function that loads it, by the router's own test. */
export function isLazy(component: unknown): boolean {
  return typeof component === "function" &&
    !["displayName", "props", "__vccOpts"].some((mark) => mark in component);
}

/** Whether a value is what `useRoute` returns, whose `matched` holds live components. */
export function isRoute(value: object): value is Route {
  return "fullPath" in value && "matched" in value && "query" in value;
}

/** A route as the app wrote it. */
export interface Declared {
  path: string;
  name?: string | symbol;
  children?: Declared[];
}
