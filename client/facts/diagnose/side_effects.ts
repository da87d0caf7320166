/** Renders and computeds that change something as they run. */
import type { Fault } from "../../../protocol/mod.ts";
import { WHOLE } from "../../patches/writes.ts";
import { type Site, siteOf } from "../../record/identity.ts";
import { kindFor } from "../../record/owner.ts";
import { requests } from "../../record/requests.ts";
import { writes } from "../../record/writes.ts";
import { withinGetter } from "../../vue/computed.ts";
import { placesIn } from "../timeline/places.ts";
import { findSites, nameOfSite, pathOfSite } from "../timeline/sites.ts";
import type { Scope } from "./scope.ts";
import { renderEffects } from "./stale.ts";

/** One write, or without a site, one request. */
type Effect = [by: "render" | "computed", stack?: string, site?: Site];

export async function* sideEffects(scope: Scope): AsyncGenerator<Fault<"sideEffects">> {
  const lines = new Set<string>();
  for (const [by, stack, site] of effectsIn(scope)) {
    const [place] = await placesIn(stack, 1);
    const line = `${place?.file}:${place?.line}`;
    if (!place || lines.has(line)) continue;
    if (site) await findSites([site]);
    // A library may keep books as it is read, and a cache that has no name is not the app's state.
    if (site && !pathOfSite(site)) continue;
    lines.add(line);
    yield { ...scope.about(site ? nameOfSite(site) : ""), by, place };
  }
}

function* effectsIn(scope: Scope): Generator<Effect> {
  // A computed is never run for a question, so the logs tell what it did when Vue ran it.
  for (const entry of [...writes.entries, ...requests.entries]) {
    const stack = withinGetter(entry.stack);
    if (!stack || !scope.includes(entry)) continue;
    if (!("site" in entry)) yield ["computed", stack];
    else {yield [
        "computed",
        stack,
        entry.into === "array" ? { ...entry.site, key: WHOLE } : entry.site,
      ];}
  }
  for (const { target, key, error } of renderEffects.get(scope) ?? []) {
    yield ["render", error?.stack, target && siteOf(target, key)];
  }
  for (const instance of scope.own) {
    const { kind, stack } = kindFor(instance).started ?? {};
    if (kind === "request" && !withinGetter(stack) && scope.covers(instance)) {
      yield ["render", stack];
    }
  }
}
