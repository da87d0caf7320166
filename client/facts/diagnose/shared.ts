/** Objects that were meant to be a fresh one each time, and are one and the same. */
import type { Fault } from "../../../protocol/mod.ts";
import { bindingOf, stateOf } from "../../adapters/component.ts";
import { membersOf } from "../../adapters/pinia.ts";
import { allStores } from "../../adapters/stores.ts";
import { tryPeek } from "../../guard/peek.ts";
import { actions } from "../../record/actions.ts";
import { kindFor } from "../../record/owner.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { labelOf } from "../../source/components.ts";
import { hasCall } from "../../source/frames.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { walkState } from "../../values/walk.ts";
import { isLibrary } from "../../vue/component.ts";
import { isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { findProperties, pathOfProperty } from "../timeline/properties.ts";
import { instancesIn, type Scope } from "./scope.ts";

type Shared = Fault<"shared">;

export async function* shared(scope: Scope): AsyncGenerator<Shared> {
  yield* afterResets(scope);
  const finders = [["default", spoiltDefaults], ["rows", twinRows], [
    "instances",
    twinRefs,
  ]] as const;
  for (const [how, find] of finders) {
    for await (const { instance, name, other, write } of find(scope)) {
      if (!scope.covers(instance, write.seq)) continue;
      const [variable] = name.split(/[.[]/);
      const declared = scope.sourceOf(instance)?.state.find((it) => it.name === variable);
      yield {
        ...scope.about(name, instance),
        place: scope.lineIn(instance, declared?.line),
        how,
        other: scope.view.text(other),
        write: await scope.event(write),
      };
    }
  }
}

/** Two names of one object, and the latest write to it. */
type Pair = { instance: Instance; name: string; other: string; write: WriteEntry };

/** Defaults that were written through state which began as their very object, or around their members. */
function* spoiltDefaults(scope: Scope): Generator<Pair> {
  for (const instance of scope.own) {
    for (const read of scope.sourceOf(instance)?.readOnce ?? []) {
      if (read.how !== "defaults") continue;
      const { target: [name], path: [from], isSpread, isReset } = read;
      const [state, defaults] = [name, from].map((each) => bindingOf(instance, each));
      // An import that the template does not use is not among the bindings.
      const isReplaced = isRef(state?.source) && scope.writesTo(state.source).length > 0;
      const first = defaults ? defaults.source : !isReplaced && toRaw(tryPeek(state?.source));
      if (!isData(first) || (defaults && defaults.kind !== "plain")) continue;
      const objects: unknown[] = isSpread ? [] : [first];
      eachMember(first, (member) => objects.push(member));
      const all = objects.flatMap((object) => scope.writesTo(toRaw(object)));
      const isInherited = all.some(({ start }) => start < (kindFor(instance).mount?.start ?? 0));
      if (all.length && (isReset || isInherited)) {
        yield { instance, name, other: from, write: all.at(-1)! };
      }
    }
  }
}

/** A written object that stands twice in a list, and is no row of another, as a cart's product is. */
async function* twinRows(scope: Scope): AsyncGenerator<Pair> {
  for (const instance of scope.own) {
    const lists = stateOf(instance).flatMap(({ name, kind, source }) => {
      const list = /^(ref|reactive|data)$/.test(kind) && toRaw(tryPeek(source));
      return Array.isArray(list) ? [{ name, rows: list.map(toRaw) }] : [];
    });
    for (const { name, rows } of lists) {
      const written = rows.filter((row) => isObject(row) && scope.writesTo(row).length);
      const twin = written.find((row, index) => written.indexOf(row) < index);
      if (!twin || lists.some((list) => list.rows !== rows && list.rows.includes(twin))) continue;
      const write = scope.writesTo(twin).at(-1)!;
      await findProperties([write.property]);
      const home = pathOfProperty(write.property) ?? [];
      if (!home.includes(name) && home.some((key) => typeof key === "number")) continue;
      const [first, last] = [rows.indexOf(twin), rows.lastIndexOf(twin)];
      yield { instance, name: `${name}[${first}]`, other: `${name}[${last}]`, write };
    }
  }
}

/** The written objects that a component's refs and data have held from its start. */
function* heldFromStart(instance: Instance, scope: Scope) {
  for (const { name, kind, source } of stateOf(instance)) {
    const isOwn = kind === "ref" ? "_rawValue" in (source as object) : kind === "data";
    const holder = kind === "data" ? toRaw(instance.data) : source;
    const isAssigned = scope.writesTo(holder).some(({ property }) =>
      isRef(holder) || property.key === name
    );
    if (!isOwn || isAssigned || isReactive(source)) continue;
    // A spread makes a new object around the same members.
    const value = toRaw(tryPeek(source));
    for (const { raw, parent, key } of walkState([[name, value]], Array.isArray(value) ? 0 : 1)) {
      const write = scope.writesTo(raw).at(-1);
      if (
        !write || isRef(raw) || scope.writesTo(parent?.raw).some((it) => it.property.key === key)
      ) {
        continue;
      }
      const path = parent ? `${name}.${String(key)}` : name;
      yield { instance, name, path, raw, holder: parent?.raw ?? holder, write };
    }
  }
}

/** One object in the refs of two components, where neither was given it by a prop or a store. */
async function* twinRefs(scope: Scope): AsyncGenerator<Pair> {
  const heldBy = (instances: Instance[]) =>
    instances.flatMap((it) => [...heldFromStart(it, scope)]);
  if (!heldBy(scope.own).length) return;
  const all = heldBy(instancesIn({}).filter((instance) => !isLibrary(instance)));
  for (const [raw, [first, ...others]] of Map.groupBy(all, ({ raw }) => raw)) {
    // To share a ref is to share on purpose.
    const other = others.find((it) => it.instance !== first.instance && it.holder !== first.holder);
    const { instance, name, path, write } = first;
    if (!other) continue;
    const props = [first, other].map(({ instance }) => [instance, instance.props] as const);
    if (walkState(props, 3).some((found) => found.raw === raw)) continue;
    await findProperties([write.property]);
    if (pathOfProperty(write.property)?.slice(0, 2).join() !== [labelOf(instance), name].join()) {
      continue;
    }
    yield { instance, name: path, other: `${labelOf(other.instance)}.${other.path}`, write };
  }
}

/** Pinia resets a store to what its `state()` returns, which may be the very objects that it has. */
async function* afterResets(scope: Scope): AsyncGenerator<Shared> {
  for (const action of actions.entries) {
    const isReset = action.name === "$patch" && hasCall(action.stack, /^\$reset$/);
    const store = isReset && action.seq > scope.since && allStores()?.get(action.store);
    for (const { name, source } of store ? membersOf(store).state : []) {
      const write = scope.writesTo(toRaw(tryPeek(source))).findLast((it) =>
        it.start < action.start
      );
      if (!write) continue;
      const [{ place }, event] = [await scope.event(action), await scope.event(write)];
      yield { ...scope.about(`${action.store}.${name}`), place, how: "reset", write: event };
    }
  }
}
