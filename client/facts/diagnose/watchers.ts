/** Watchers that cannot hear the change that they are there for. */
import type { Sightings } from "../../../protocol/mod.ts";
import { scopeOfStores } from "../../adapters/pinia.ts";
import { listenerOf } from "../../patches/effects.ts";
import { WHOLE } from "../../patches/writes.ts";
import { identities, type Site, siteOf } from "../../record/identity.ts";
import { kindFor } from "../../record/owner.ts";
import type { Following } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { readRef } from "../../guard/peek.ts";
import { depsBehind } from "../../guard/tracking.ts";
import { causesOf } from "../timeline/causes.ts";
import { placesIn } from "../timeline/places.ts";
import { findSites, nameOfSite, pathOfSite } from "../timeline/sites.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { bindingOf } from "../../adapters/component.ts";
import { callsIn, codeOf } from "../../vue/compiled.ts";
import { depsOf, effectsIn, effectsOf, hasCallback } from "../../vue/effects.ts";
import { isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import { findApps } from "../../vue/roots.ts";
import type { Instance, Subscriber } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";
import { isCalledByApp } from "../../source/frames.ts";

type Deaf = Sightings["deafWatchers"];

/** Why a watcher did not hear a write, and what it was meant to watch. */
type Miss = [why: Deaf["why"], watched: Site, WriteEntry];

export async function* deafWatchers(scope: Scope): AsyncGenerator<Deaf> {
  const ofStores = findApps().flatMap((app) => effectsIn(scopeOfStores(app)));
  const all: [Subscriber, Instance?][] = [
    ...scope.own.flatMap((instance) =>
      effectsOf(instance).slice(1).map((effect): [Subscriber, Instance] => [effect, instance])
    ),
    ...ofStores.map((effect): [Subscriber] => [effect]),
  ];
  for (const [effect, instance] of all) {
    const watcher = listenerOf(effect) as Following | undefined;
    if (!watcher?.source.stack) continue;
    const [why, watched, write] = (hasCallback(effect)
      ? missedBy(watcher, scope, instance)
      : instance && readTooLate(watcher, effect, scope, instance)) ?? [];
    if (!write || !scope.covers(instance, write.seq) || !isCalledByApp(watcher.source.stack)) {
      continue;
    }
    await findSites([watched!]);
    const [place] = await placesIn(watcher.source.stack, 1);
    if (!pathOfSite(watched!) && why !== "not deep") {
      continue;
    }
    yield {
      ...scope.sighting(nameOfSite(watched!), instance),
      place,
      why: why!,
      write: await scope.tell(write),
    };
  }
}

/** A write, since a watcher last ran, that was to the object which its source gave. */
function missedBy(watcher: Following, scope: Scope, owner?: Instance): Miss | undefined {
  const { value, ranAt, runs } = watcher;
  const isNew = (write: WriteEntry) => write.start > ranAt && write.burst !== watcher.burst;
  for (const object of isReactive(value) || !Array.isArray(value) ? [value] : value) {
    const raw = toRaw(object);
    if (!isReactive(object) || !isObject(raw) || !isData(raw)) continue;
    const replacement = scope.replacementOf(raw);
    if (replacement && isNew(replacement)) return ["replaced", replacement.site, replacement];
    // One that has ever run again is there to hear of another object.
    const write = runs > 1 ? undefined : writesWithin(raw, scope).findLast(isNew);
    if (!write || !isCalledByApp(write.stack) || identities.get(raw)?.formerly) continue;
    // A component that shows the change has no need of its watcher to learn of it.
    const isShown = owner && Object.values(owner.props).includes(object) && !Array.isArray(raw) &&
      write.rendered?.includes(kindFor(owner));
    if (!isShown) return ["not deep", siteOf(raw, WHOLE), write];
  }
}

/** The writes to an object, and to those directly in it. */
function writesWithin(raw: object, scope: Scope): WriteEntry[] {
  const found = [...scope.writesTo(raw)];
  eachMember(raw, (member) => {
    if (isObject(member)) found.push(...scope.writesTo(toRaw(member)));
  });
  return found;
}

/** A change, by an input, of a ref that an effect reads only once Vue has stopped listening. */
function readTooLate(
  { value, ranAt }: Following,
  effect: Subscriber,
  scope: Scope,
  instance: Instance,
): Miss | undefined {
  const [late, other] = callsIn(codeOf(instance).setup, /watchEffect/).flatMap(([, given]) =>
    /\bawait\b.*?[;\n]([^]*)/.exec(given)?.[1] ?? []
  );
  if (!late || other || !isObject(value) || !("then" in value)) return undefined;
  for (const [, name] of late.matchAll(/([\w$]+)\.value\b(?!\s*[-+]?=[^=])/g)) {
    const ref = bindingOf(instance, name)?.source;
    const write = isRef(ref) ? scope.writesTo(ref).at(-1) : undefined;
    if (!isRef(ref) || !write || write.start < ranAt || isObject(write.after)) continue;
    const isHeard = depsBehind(instance, () => readRef(ref)).some((dep) =>
      depsOf(effect).includes(dep)
    );
    if (!isHeard && causesOf(write, 1)[0]?.kind === "input") return ["late", write.site, write];
  }
}
