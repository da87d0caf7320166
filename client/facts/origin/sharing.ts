/** Who else holds a piece of state, or has held it. */
import { allInstances, labelOf } from "../../source/components.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { stateOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import { isComputed, isObject, isRef, storedValue, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import type { Step } from "./last_write.ts";
import { identities } from "../../record/identity.ts";

/** How many instances of one component are looked into. */
const MAX_ALIKE = 5;

/** The other holders of a component's state, if it is not its own. They may be unknown. */
export function sharedBy(owner: Instance, way: Step[], write: WriteEntry): string[] | undefined {
  const others = otherHolders(owner, way);
  const isOlder = write.newestUid >= 0 && owner.uid > write.newestUid;
  return others.length || isOlder ? others : undefined;
}

/** The bindings of other components that hold the top of a way, without being handed it by its owner. */
function otherHolders(owner: Instance, way: Step[]): string[] {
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

/** The write that took an array of this way out of another place, which was its first. */
export function replacementOf(way: Step[]): WriteEntry | undefined {
  const lists = [...way.map(({ holder }) => holder), toRaw(way.at(-1)!.value)].filter(
    Array.isArray,
  );
  const own = new Set(way.map(({ holder }) => identities.get(holder)));
  for (const list of lists) {
    const { formerly } = identities.get(list) ?? {};
    if (!formerly || own.has(formerly.identity)) continue;
    const entry = writes.entries.values().find(({ property }) => property === formerly);
    // One that was put there from this place was only lent.
    const lent = entry?.previous?.deref()?.placed === identities.get(list);
    if (entry && !lent && isObject(entry.after)) return entry;
  }
}
