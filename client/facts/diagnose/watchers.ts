/** Watchers that do not track the change that they are there for. */
import type { Fault } from "../../../protocol/mod.ts";
import { scopeOfStores } from "../../adapters/pinia.ts";
import { depsBehind } from "../../guard/tracking.ts";
import { listenerOf } from "../../patches/effects.ts";
import { WHOLE } from "../../patches/writes.ts";
import { identities, propertyOf } from "../../record/identity.ts";
import { kindFor } from "../../record/owner.ts";
import type { Following } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { isCalledByApp } from "../../source/frames.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { depsOf, effectsIn, effectsOf, hasCallback } from "../../vue/effects.ts";
import { isReactive, readAll, toRaw } from "../../vue/reactivity.ts";
import { findApps } from "../../vue/roots.ts";
import type { Bag, Instance, Subscriber } from "../../vue/types.ts";
import { causesOf } from "../timeline/causes.ts";
import { placesIn } from "../timeline/places.ts";
import { findProperties, nameOfProperty, pathOfProperty } from "../timeline/properties.ts";
import { writesToPath } from "./copies.ts";
import type { Scope } from "./scope.ts";

/** A write that did not run a watcher, and why. `inside` is the object that it is in. */
type Miss = [why: Fault<"watchers">["why"], write: WriteEntry, inside?: object];

export async function* watchers(scope: Scope): AsyncGenerator<Fault<"watchers">> {
  const all = [
    ...scope.own.flatMap((owner) => effectsOf(owner).slice(1).map((effect) => ({ effect, owner }))),
    ...findApps().flatMap((app) => effectsIn(scopeOfStores(app)))
      .map((effect) => ({ effect, owner: undefined })),
  ];
  for (const { effect, owner } of all) {
    const watcher = listenerOf(effect) as Following | undefined;
    if (!watcher?.source.stack || !isCalledByApp(watcher.source.stack)) continue;
    const miss = hasCallback(effect)
      ? replaced(watcher, effect, scope) ?? notDeep(watcher, scope, owner)
      : owner && await afterAwait(watcher, scope, owner);
    if (!miss || !scope.covers(owner, miss[1].seq)) continue;
    const [why, write, inside] = miss;
    const property = inside ? propertyOf(inside, WHOLE) : write.property;
    await findProperties([property]);
    if (!inside && !pathOfProperty(property)) continue;
    const [place] = await placesIn(watcher.source.stack, 1);
    yield {
      ...scope.about(nameOfProperty(property), owner),
      place,
      why,
      write: await scope.event(write),
    };
  }
}

function isAfterRun(write: WriteEntry, { ranAt, tick }: Following): boolean {
  return write.start > ranAt && write.tick !== tick;
}

/** The write that has put another object in the place of the one that `watch` was given. */
function replaced(watcher: Following, effect: Subscriber, scope: Scope): Miss | undefined {
  const object = watcher.value as Bag;
  const identity = isReactive(object) ? identities.get(toRaw(object)) : undefined;
  const property = identity?.formerly;
  const write = property && scope.entries.findLast((entry): entry is WriteEntry => {
    const its = (entry as WriteEntry).property;
    return its?.identity === property.identity && its.key === property.key;
  });
  // An item that leaves its index has often only moved.
  if (!write || write.into === "array" || write.placed === identity) return;
  const isSame = write.difference?.whole && !write.difference.fields.length;
  if (isSame || !isAfterRun(write, watcher) || !scope.own.length) return;
  // A ref or a getter is read before the object that it gives, and may well give another later.
  const isGiven = depsBehind(scope.own[0], () => readAll(object)).includes(depsOf(effect)[0]);
  return isGiven ? ["replaced", write] : undefined;
}

/** A write inside the object that a watcher's source gave. */
function notDeep(watcher: Following, scope: Scope, owner?: Instance): Miss | undefined {
  const { value, runs } = watcher;
  // One that has ever run again is there to learn of another object.
  if (runs > 1) return;
  for (const object of isReactive(value) || !Array.isArray(value) ? [value] : value) {
    const raw = toRaw(object);
    if (!isReactive(object) || !isData(raw) || identities.get(raw)?.formerly) continue;
    const inside = [...scope.writesTo(raw)];
    eachMember(raw, (member) => inside.push(...scope.writesTo(toRaw(member))));
    const write = inside.findLast((each) => isAfterRun(each, watcher));
    if (!write || !isCalledByApp(write.stack)) continue;
    // A component that shows the change of a prop has no need of its watcher to learn of it.
    const isShown = owner && Object.values(owner.props).includes(object) && !Array.isArray(raw) &&
      write.rendered?.includes(kindFor(owner));
    if (!isShown) return ["not deep", write, raw];
  }
}

/** A change, by an input, of what a `watchEffect` reads only after an `await`. */
async function afterAwait(watcher: Following, scope: Scope, owner: Instance) {
  for (const { how, path, line } of scope.sourceOf(owner)?.readOnce ?? []) {
    const write = how === "after await" && writesToPath(path, owner, scope).at(-1);
    if (!write || !isAfterRun(write, watcher) || causesOf(write, 1)[0]?.kind !== "input") continue;
    const [place] = await placesIn(watcher.source.stack, 1);
    if (place?.line === line) return ["after await", write] as Miss;
  }
}
