/** What the router has, and which addresses this page knows for a route with params. */
import type { Params, Result, RouteFiles } from "../../protocol/mod.ts";
import { isLazy, pathOf, type RouteDefinition, type Router, routerOf } from "../vue/router.ts";
import { quietly } from "../queries/router.ts";
import { navigations } from "../record/routes.ts";
import type { View } from "../facts/view.ts";
import { fileOf } from "../vue/component.ts";
import { findApps } from "../vue/roots.ts";

/** A param of a pattern, with its own expression and its modifier. */
const PARAM = /(?<!\\):\w+(\((?:\\.|[^)])*\))?([?*+])?/g;

export function routeFiles(): Result<"routeFiles"> {
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  const records = router?.getRoutes() ?? [];
  const parents = records.filter((record) => record.children?.length);
  return records.filter((it) => it.components && !it.redirect && !it.aliasOf).map((record) => {
    const pattern = pathOf(record);
    const filled = (value: (expression?: string, modifier?: string) => string) =>
      pattern.replace(PARAM, (_, expression, modifier) => value(expression, modifier))
        .replace(/\/+/g, "/").replace(/(?<=.)\/$/, "").replaceAll("\\:", ":");
    const bare = filled((expression, modifier) =>
      /^\(\.\*\)$/.test(`${expression}`) ? "no-such-page" : /[?*]/.test(`${modifier}`) ? "" : "\0"
    );
    const own = [bare, filled(() => "1")].map((path) => matchedBy(router, path))
      .map((matched) => matched.includes(record) ? matched : undefined);
    const matched = own[0] ?? own[1] ??
      [...parents.filter((parent) => pattern.startsWith(pathOf(parent))), record];
    const path = own[0] && !bare.includes("\0") ? bare : undefined;
    return { pattern, path, ...filesOf(matched) };
  });
}

function filesOf(matched: RouteDefinition[]): Pick<RouteFiles, "files" | "unsure"> {
  let unsure = false;
  const files = matched.flatMap((record) =>
    Object.values(record.components ?? {}).flatMap((component) => {
      const lazy = isLazy(component);
      const file = lazy
        ? /\bimport\([^"']*["']([^"'?]+)/.exec(`${component}`)?.[1]
        : fileOf(component);
      // A parent without a file is nearly always a bare RouterView.
      unsure ||= !file && (lazy || record === matched.at(-1));
      return file ?? [];
    })
  );
  return { files, unsure };
}

export function knownPaths({ patterns }: Params<"knownPaths">, view: View): Result<"knownPaths"> {
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  if (!router) return patterns.map(() => null);
  const start = new URL(router.resolve("/").href, location.href).href;
  const links = [...document.links].map(({ href }) => href).filter((it) => it.startsWith(start));
  const visits = [...navigations.entries].filter(({ how }) => !how).map(({ to }) => to).reverse();
  const found = new Map<string, string>();
  for (const path of new Set([...visits, ...links.map((href) => href.slice(start.length - 1))])) {
    const record = matchedBy(router, path).at(-1);
    // A link that holds a secret may well be good for one use.
    if (!record || found.has(pathOf(record)) || view.text(path, 2000) !== path) continue;
    found.set(pathOf(record), path);
  }
  return patterns.map((pattern) => found.get(pattern) ?? null);
}

function matchedBy(router: Router, path: string): RouteDefinition[] {
  try {
    return quietly(() => router.resolve(path)).matched;
  } catch {
    return [];
  }
}
