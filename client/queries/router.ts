import type { Params, Result, RouteRecord } from "../../protocol/mod.ts";
import type { View } from "../facts/view.ts";
import { fileOf, typeName } from "../vue/component.ts";
import { findApps } from "../vue/roots.ts";
import { isLazy, pathOf, type RouteDefinition, type Router, routerOf } from "../vue/router.ts";

/** The router of the first app that has one. */
export function findRouter(): Router {
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  if (router) return router;
  throw new Error("No app in this page uses vue-router. vue_status shows what it has.");
}

export function route({ path, offset = 0 }: Params<"route">, view: View): Result<"route"> {
  const router = findRouter();
  const { fullPath, name, params, query, meta, matched } = path
    ? quietly(() => router.resolve(path))
    : router.currentRoute.value;
  // Until the first navigation arrives, the router holds a blank location of its own.
  const pending = !path && !matched.length && !("href" in router.currentRoute.value);
  const table = router.getRoutes()
    .toSorted((a, b) => pathOf(a) < pathOf(b) ? -1 : Number(pathOf(a) > pathOf(b)));
  return {
    route: {
      fullPath: view.text(fullPath),
      name: name?.toString(),
      params: view.show(params, { budget: 200 }),
      query: view.show(query, { budget: 200, keys: ["query"] }),
      meta: view.show(meta, { budget: 200 }),
      matched: matched.slice(-8).map((record) => describeRecord(record, view)),
    },
    table: table.slice(offset, offset + 300).map((record) => describeRecord(record, view)),
    total: table.length,
    pending,
  };
}

/** The router warns of a path that matches nothing, and our question is no fault of the app's. */
export function quietly<T>(ask: () => T): T {
  const { warn } = console;
  console.warn = () => {};
  try {
    return ask();
  } finally {
    console.warn = warn;
  }
}

function describeRecord(record: RouteDefinition, view: View): RouteRecord {
  const { name, meta = {}, redirect, beforeEnter, components } = record;
  const component = components?.default;
  return {
    path: view.text(pathOf(record), 120),
    name: name?.toString().slice(0, 60),
    component: isLazy(component) ? "lazy, not loaded yet" : component && typeName(component),
    file: component && fileOf(component),
    redirect: redirect ? view.show(redirect, { budget: 80 }) : undefined,
    meta: Object.keys(meta).length ? view.show(meta, { budget: 80 }) : undefined,
    guarded: Boolean(beforeEnter),
  };
}
