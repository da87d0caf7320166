/** Renders and computeds that change something as they run. */
import type { Sightings } from "../../../protocol/mod.ts";
import { WHOLE } from "../../patches/writes.ts";
import { type Site, siteOf } from "../../record/identity.ts";
import { kindFor } from "../../record/owner.ts";
import { requests } from "../../record/requests.ts";
import { writes } from "../../record/writes.ts";
import { placesIn } from "../timeline/places.ts";
import { findSites, nameOfSite, pathOfSite } from "../timeline/sites.ts";
import { withinGetter } from "../../vue/computed.ts";
import type { Instance } from "../../vue/types.ts";
import { replayed } from "./replay.ts";
import type { Scope } from "./scope.ts";

/** One write, or without a site, one request. */
interface Effect {
  by: "render" | "computed";
  instance?: Instance;
  stack?: string;
  site?: Site;
}

export async function* sideEffects(scope: Scope): AsyncGenerator<Sightings["sideEffects"]> {
  const told = new Set<string>();
  for (const { by, instance, stack, site } of [...ofComputeds(scope), ...await ofRenders(scope)]) {
    const [place] = await placesIn(stack, 1);
    const line = `${place?.file}:${place?.line}`;
    if (!place || told.has(line)) continue;
    if (site) await findSites([site]);
    // A library may keep books as it is read, and a cache that has no name is not the app's state.
    if (site && !pathOfSite(site)) continue;
    told.add(line);
    const effect = site ? `writes ${scope.view.text(nameOfSite(site), 100)}` : "sends a request";
    yield { ...scope.sighting(`${by} ${line}`, instance), by, place, effect };
  }
}

/** A computed is never run for a question, so the logs tell what it did when Vue ran it. */
function ofComputeds(scope: Scope): Effect[] {
  return [...writes.entries, ...requests.entries].flatMap((entry): Effect | [] => {
    const stack = withinGetter(entry.stack);
    if (!stack || !scope.includes(entry)) return [];
    if (!("site" in entry)) return { by: "computed", stack };
    const site = entry.into === "array" ? { ...entry.site, key: WHOLE } : entry.site;
    return { by: "computed", stack, site };
  });
}

async function ofRenders(scope: Scope): Promise<Effect[]> {
  const held = (await replayed(scope)).effects.map(([instance, { target, key, error }]): Effect => (
    { by: "render", instance, stack: error?.stack, site: target && siteOf(target, key) }
  ));
  const sent = scope.own.flatMap((instance): Effect | [] => {
    const { kind, stack } = kindFor(instance).started ?? {};
    const isSent = kind === "request" && !withinGetter(stack) && scope.covers(instance);
    return isSent ? { by: "render", instance, stack } : [];
  });
  return [...held, ...sent];
}
