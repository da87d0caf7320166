/** What Vue and the router have themselves said or settled on. */
import type { Sightings } from "../../../protocol/mod.ts";
import { type Declared, pathOf, type Router, routerOf } from "../../vue/router.ts";
import { elementLabel } from "../../dom/elements.ts";
import { problemsSince } from "../../record/problems.ts";
import { navigations } from "../../record/routes.ts";
import { placeOf } from "../timeline/places.ts";
import { wordsOf } from "../timeline/words.ts";
import { suggest } from "../../values/suggest.ts";
import { fileOf, nameOf } from "../../vue/component.ts";
import { renderings } from "../../vue/owners.ts";
import { providedBy } from "../../adapters/provides.ts";
import { findApps } from "../../vue/roots.ts";
import { lineOf, type Scope } from "./scope.ts";

/** The warnings that a rule is about. The others are in the timeline. */
const TELLING =
  /injection ".*" not found|Invalid watch source|Duplicate keys found|operation.* failed.* readonly|Props are readonly|Extraneous non-emits/;
const CATCH_ALL = /^\/:\w+\(\.\*\)[*+]?$/;

export async function* problems(scope: Scope): AsyncGenerator<Sightings["problems"]> {
  const others = problemsSince(scope.since).filter(({ kind, key }) =>
    kind === "warning" && !TELLING.test(key)
  );
  if (others.length && scope.whole) {
    scope.notes.push(
      `Warnings that no rule is about: ${others.length}, in vue_timeline with kind="warning". ` +
        `The last: ${wordsOf(others.at(-1)!, scope.view).slice(0, 160)}`,
    );
  }
  for (const problem of problemsSince(scope.since)) {
    const error = problem.kind === "error";
    if (!scope.includes(problem) || !(error || TELLING.test(problem.key))) continue;
    const instance = scope.instances.find((each) => nameOf(each) === problem.component);
    // Beside another question, an error of a component that has left the page is no cause.
    if (
      scope.params.only && problem.file && !problem.whileRendering &&
      !scope.own.some(({ type }) => fileOf(type) === problem.file)
    ) continue;
    const [, key] = /injection "(.*)" not found/.exec(problem.key) ?? [];
    const provider = key &&
      lineOf(instance?.parent).find((each) => providedBy(each).some(({ name }) => name === key));
    yield {
      subject: wordsOf(problem, scope.view),
      component: scope.describe(instance),
      place: await placeOf(problem),
      count: problem.count,
      error,
      provider: provider ? scope.describe(provider) : undefined,
    };
  }
}

export function* mismatches(scope: Scope): Generator<Sightings["mismatches"]> {
  const text = (side?: string) => side && scope.view.text(side, 120);
  for (const { mismatch, seq } of problemsSince(0)) {
    const element = mismatch?.element?.deref();
    const { vnode, instance } = (element && renderings()(element)) ?? {};
    if (!mismatch || (seq <= scope.since && !scope.element) || !scope.covers(instance, seq)) {
      continue;
    }
    yield {
      ...scope.sighting(element ? elementLabel(element) : "an element", vnode?.ctx ?? instance),
      server: text(mismatch.server),
      client: text(mismatch.client),
    };
  }
}

export function* unmatchedRoutes(scope: Scope): Generator<Sightings["unmatchedRoutes"]> {
  const arrival = [...navigations.entries].findLast(({ how }) => !how);
  if (!arrival || !scope.covers(undefined, arrival.seq)) return;
  for (const router of new Set(findApps().flatMap((app) => routerOf(app) ?? []))) {
    const current = router.currentRoute.value;
    // A guard that has added routes redirects to the very address that it was given.
    const isRetried = current.redirectedFrom?.fullPath === current.fullPath;
    const { fullPath, matched } = !isRetried && current.redirectedFrom || current;
    const record = matched.at(-1);
    if (record && !CATCH_ALL.test(String(record.path))) continue;
    const paths = router.getRoutes().flatMap(({ path }) => typeof path === "string" ? path : [])
      .filter((path) => !CATCH_ALL.test(path));
    // A site that serves its content from a catch-all does not call it by such a name.
    const names = `${record?.path} ${String(record?.name)} ${current.fullPath} ${
      document.body.textContent.slice(0, 2000)
    }`;
    const isFallback = record?.redirect || /pathMatch|catchAll|not.?found|404/i.test(names);
    const [path] = fullPath.split(/[?#]/);
    // An app may add its routes late, and then go to the same address again.
    const isKnownNow = router.resolve(fullPath).matched.at(-1)?.path !== record?.path &&
      !current.redirectedFrom;
    if (!paths.length || (record && (!isFallback || path === "/" || path === "/404"))) continue;
    if (!record && current.matched.length) continue;
    yield {
      ...scope.sighting(fullPath),
      catchAll: record && scope.view.text(String(record.path), 60),
      advice: isKnownNow
        ? "A route for it was added after the navigation."
        : scope.view.text(usurperOf(router, path) ?? suggest(path, paths, "routes")),
    };
  }
}

/** The router drops a route, without a word, when a later one has its name. */
function usurperOf(router: Router, path: string): string | undefined {
  const { name } = declaredRoutes(router).find((each) => each.path === path) ?? {};
  const other = name && router.getRoutes().find((each) => each.name === name);
  return other
    ? `It was declared with the name ${
      String(name)
    }, and a later route of that name has replaced it: ${pathOf(other)}`
    : undefined;
}

/** The routes that a router was made with, each with its whole path. It may have dropped some since. */
function declaredRoutes(router: Router): Declared[] {
  const below = (routes: Declared[], above: string): Declared[] =>
    routes.flatMap(({ path: own, name, children = [] }) => {
      const path = String(own).startsWith("/")
        ? own
        : [above.replace(/\/$/, ""), own].filter((part, i) => part || !i).join("/");
      return [{ path, name }, ...below(children, path)];
    });
  return below(router.options?.routes ?? [], "");
}
