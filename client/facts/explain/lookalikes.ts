/**
 * Where a library has copied a value out of Vue's sight, the app's own value that looks the same.
 * None of this is observed, so each search takes only a match that chance is unlikely to give.
 */
import { camelize } from "../../../protocol/names.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { type Spot, spotsBelow } from "../../vue/lineage.ts";
import { isRef, storedValue, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { entrancesAbove, isWrittenByApp, keyGiven, propsGiven } from "./bindings.ts";
import type { Names } from "./names.ts";
import type { Read } from "../../replay/reads.ts";
import { waysFrom } from "./ways.ts";

/** A value that the app gives a tag, or one in its state. */
export type Lookalike = { spot: Spot; name: string; keys: unknown[]; leaf?: Read } | { leaf: Read };

const MAX_ENTRANCES = 4, MAX_MODEL_ENTRANCES = 6, MAX_VNODES = 5000, NEAR_COMPONENTS = 6;

function isEqual(a: unknown, b: unknown): boolean {
  if (typeof a === "boolean" || typeof b === "boolean") return a === b;
  return /^(string|number)$/.test(typeof a) && String(a).trim() === String(b).trim();
}

/** Whether a value says enough by itself to be known by. */
function isDistinctive(value: unknown): boolean {
  return typeof value === "string" && /\p{L}.|.\p{L}|\S{6}/u.test(value.trim());
}

function equalMembers(raw: object, value: unknown): Read[] {
  if (isRef(raw)) {
    return isEqual(storedValue(raw), value) ? [{ target: raw, value: storedValue(raw) }] : [];
  }
  const found: Read[] = [];
  if (isData(raw)) {
    eachMember(
      raw,
      (member, key) => isEqual(member, value) && found.push({ target: raw, key, value: member }),
    );
  }
  return found;
}

/** The fields of the app's state that equal a value. */
export function equalState(names: Names, value: unknown): Read[] {
  return isDistinctive(value) ? [...names.all()].flatMap(([raw]) => equalMembers(raw, value)) : [];
}

/** The same field of the app's own record, which a library's row or item wraps. */
export function recordBeside(
  names: Names,
  { key, value }: Pick<Read, "key" | "value">,
  wrappers: unknown[],
  instance: Instance,
): Read | undefined {
  const near = [wrappers];
  for (let at: Instance | null = instance; at && near.length <= NEAR_COMPONENTS; at = at.parent) {
    near.push([at.vnode?.props]);
  }
  for (const starts of near) {
    const matches: [Read, depth: number][] = [];
    for (const [raw, way] of waysFrom(starts.map((each) => [0, each]), 3)) {
      if (Array.isArray(raw) || isRef(raw)) continue;
      const equal = equalMembers(raw, value);
      const match = equal.find((each) => each.key === key) ??
        (equal.length === 1 && isDistinctive(value) ? equal[0] : undefined);
      if (match && names.of(raw) && matches.push([match, way().objects.length]) > 1) break;
    }
    // Two that are as near are two rows of a list, and nothing says which is meant.
    const [first, second] = matches;
    if (first) return first[1] === second?.[1] ? undefined : first[0];
  }
}

/** What the app gives the library components around `instance`, or holds, that equals a value. */
export function lookalikeOf(
  names: Names,
  name: string,
  value: unknown,
  instance: Instance,
): Lookalike | undefined {
  const entrances = entrancesAbove(instance).slice(0, MAX_ENTRANCES);
  const fold = (key: string) =>
    camelize(key).toLowerCase().replace(/^(d_|_|is|inner|model|default)+(?=.)/, "");
  const given = (spot: Spot) =>
    propsGiven(spot.vnode).filter(([key, each]) =>
      (isEqual(each, value) || (each === "" && value === true) ||
        ((each ?? "") === "" && value === "")) &&
      !(key === "placeholder" && modelAbove(instance)) &&
      // A ref with no name is likely to be what a `default-…` prop has set going.
      (fold(key) === fold(name) || (!name && /^(default|initial)[-A-Z]/.test(key)) ||
        (isDistinctive(value) && !/^(id|class)$/.test(key)))
    ).map(([name]) => ({ spot, name, keys: [] }));
  for (const spot of entrances) {
    const [match] = given(spot).toSorted((a, b) =>
      Number(fold(b.name) === fold(name)) - Number(fold(a.name) === fold(name))
    );
    if (match) return match;
  }
  if (!isDistinctive(value)) return onlyNumber(entrancesAbove(instance), value);

  const leaf = recordBeside(names, { key: name, value }, [], instance);
  const inProps = entrances.flatMap((spot) =>
    [...waysFrom(propsGiven(spot.vnode), 4)].flatMap(([raw, way]) =>
      equalMembers(raw, value).map((leaf) => {
        const { start, keys } = way();
        return { spot, name: start, keys: isRef(raw) ? keys : [...keys, leaf.key], leaf };
      })
    )
  );
  const inState = () => equalState(names, value).map((leaf) => ({ leaf }));
  // A table's columns are components of their own, beside the cells that show their labels.
  const inSiblings = () => entrances.slice(0, 1).flatMap(componentsWithin).flatMap(given);
  const distinct = (found: Lookalike[]) =>
    new Set(found.map(({ leaf }) => toRaw(leaf?.target) ?? {})).size;
  if (leaf) return inProps.find((each) => each.leaf.target === leaf.target) ?? { leaf };
  for (const search of [() => inProps, inSiblings, inState]) {
    const found: Lookalike[] = search();
    if (found.length) return distinct(found) === 1 ? found[0] : undefined;
  }
}

/** The nearest tag of the app's, around a library's component, whose `v-model` has a value. */
export function modelAbove(instance: Instance): [Spot, name: string] | undefined {
  for (const spot of entrancesAbove(instance).slice(0, MAX_MODEL_ENTRANCES)) {
    const [name, value] = propsGiven(spot.vnode).find(([name]) =>
      /^(model-?)?value$/i.test(name) && keyGiven(spot.vnode, `onUpdate:${name}`)
    ) ?? [];
    if (name) {
      return [value ?? ""].flat().some((each) =>
          each !== ""
        )
        ? [spot, name]
        : undefined;
    }
  }
}

/** A number says little, but enough if it is past the usual flags and just one prop nearby has it. */
function onlyNumber(entrances: Spot[], value: unknown): Lookalike | undefined {
  if (!(Number(value) > 2)) return undefined;
  for (const spot of entrances.slice(0, MAX_ENTRANCES)) {
    const [only, other] = propsGiven(spot.vnode).filter(([name, each]) =>
      name !== "placeholder" && isEqual(each, value)
    );
    if (only) return other ? undefined : { spot, name: only[0], keys: [] };
  }
}

function componentsWithin(top: Spot): Spot[] {
  const spots = spotsBelow(top);
  for (const spot of spots) {
    if (spots.length < MAX_VNODES) spots.push(...spotsBelow(spot).slice(0, 200));
  }
  return spots.filter((spot) => spot.vnode.component && isWrittenByApp(spot));
}
