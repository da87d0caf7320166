/** Who else holds a piece of state, and where it went. */
import { allInstances, labelOf } from "../../source/components.ts";
import { sameContents } from "../../record/difference.ts";
import { type RequestEntry, requests } from "../../record/requests.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { dataIn } from "../timeline/words.ts";
import { stateOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import { isComputed, isObject, isRef, storedValue, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import type { Step } from "./last_write.ts";
import { isTelling } from "./source.ts";

/** How many instances of one component are looked into. */
const MAX_ALIKE = 5;

/** The bindings of other components that hold the top of a way, without being handed it by its owner. */
export function otherHolders(owner: Instance, way: Step[]): string[] {
  const tops = new Set<unknown>(way.slice(0, isRef(way[0].holder) ? 2 : 1).map((it) => it.holder));
  const isAbove = (upper: Instance, lower: Instance | null): boolean =>
    lower !== null && (lower === upper || isAbove(upper, lower.parent));
  const others = [...Map.groupBy(allInstances(), ({ type }) => type).values()]
    .flatMap((alike) => alike.slice(0, MAX_ALIKE))
    .filter((it) => !isLibrary(it) && !isAbove(it, owner) && !isAbove(owner, it));
  return others.flatMap((instance) =>
    stateOf(instance).flatMap(({ name, source }) => {
      const raw = toRaw(source);
      const held = isRef(raw) && !isComputed(raw) ? toRaw(storedValue(raw)) : raw;
      return tops.has(raw) || tops.has(held) ? `${labelOf(instance)}.${name}` : [];
    })
  );
}

/** The first request after a write whose body has what was written, under the same key. */
export function carrierOf({ site, start }: WriteEntry, value: unknown): RequestEntry | undefined {
  if (typeof site.key !== "string" || !(isObject(value) || isTelling(value))) return;
  const has = (data: unknown): boolean =>
    isObject(data) &&
    Object.entries(data).some(([key, it]) =>
      (key === site.key && sameContents(it, value)) || has(it)
    );
  return requests.entries.values().find((it) => it.start > start && has(dataIn(it.sent)));
}
