import type { Change, Params } from "../../protocol/mod.ts";
import { findInstance, labelOf, ownerOf } from "../source/components.ts";
import { locate } from "../queries/contents.ts";
import { groupsOf, whyHidden } from "../queries/inspect.ts";
import { formatPath, type Key } from "../../protocol/paths.ts";
import { ABSENT, follow, missingKey, tryFollow } from "../guard/path.ts";
import type { View } from "../facts/view.ts";
import { type Binding, optionRef, stateOf } from "../adapters/component.ts";
import { nameOf } from "../vue/component.ts";
import { getterOf, isComputed, isObject, isReactive, isRef } from "../vue/reactivity.ts";
import { authorOf } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";
import { apply, type Lookup, readBack, record } from "./ledger.ts";
import { checkKey, conform, parseValue, type Planned, planRefill, planSet } from "./plan.ts";
import { refSlot } from "./slot.ts";
import { Snapshot } from "./snapshot.ts";
import { changeableStores, stateRoots, storeLookup } from "./store.ts";

export async function setState(
  { uid, path, value, add }: Params<"setState">,
  view: View,
): Promise<Change> {
  const instance = findInstance(uid);
  const label = labelOf(instance);
  const json = parseValue(value, "value");
  const { binding, keys } = locateState(instance, path);
  keys.forEach(checkKey);
  const plan = planState(instance, binding, [label, ...keys], json, add);
  const stores = binding.kind === "writable computed" ? changeableStores() : undefined;
  const lookup = componentLookup(label, storeLookup(stores ?? new Map()));
  // A setter writes where it likes, and setting the old value again need not undo that.
  const snapshot = stores && new Snapshot([...stateRoots(stores), ...componentRoots(instance)]);
  const edits = apply([plan]);
  await readBack(edits, lookup);
  const behind = snapshot?.edits() ?? [];
  return record(behind.length ? behind : edits, lookup, view);
}

/** Looks up paths that start with a component's label. It holds no instance, so one can be collected. */
function componentLookup(label: string, otherwise: Lookup): Lookup {
  return (keys) => {
    if (keys[0] !== label) return otherwise(keys);
    try {
      const instance = findInstance(label);
      const { binding } = locateState(instance, formatPath([keys[1]]));
      return tryFollow(valueOf(instance, binding), keys.slice(2) as Key[]);
    } catch {
      return ABSENT;
    }
  };
}

/** A binding as the app reads it before it writes. Unlike a question, that may run a getter. */
function valueOf(instance: Instance, { name, kind, source, read }: Binding): unknown {
  // Options data is reactive only through its proxy.
  if (kind === "data") return instance.data![name];
  return isRef(source) ? source.value : kind.endsWith("computed") ? instance.proxy![name] : read();
}

function componentRoots(instance: Instance): [Key[], object][] {
  const label = labelOf(instance);
  const held = stateOf(instance).filter(({ source }) => isRef(source) || isReactive(source));
  return [
    [[label], instance.data ?? {}],
    ...held.map(({ name, source }): [Key[], object] => [[label, name], source as object]),
  ];
}

function locateState(instance: Instance, path: string): { binding: Binding; keys: Key[] } {
  const groups = groupsOf(instance);
  // A component's own state comes before a prop of the same name.
  const ordered = groups.toSorted((a, b) =>
    Number(b.title === "state") - Number(a.title === "state")
  );
  try {
    return locate(ordered, path, labelOf(instance));
  } catch (error) {
    throw new Error([(error as Error).message, whyHidden(instance)].filter(Boolean).join(" "));
  }
}

/** @param keys The component's label, the binding's name, and the way on from there. */
function planState(
  instance: Instance,
  binding: Binding,
  keys: Key[],
  json: unknown,
  add?: boolean,
): Planned {
  const { name, kind, source } = binding;
  if (kind === "prop" || kind === "attr") {
    const author = authorOf(instance);
    if (author && nameOf(author) === "RouterView") {
      throw new Error(
        `${name} is passed by RouterView, from the route or from its own tag. ` +
          "For a param of the route, call vue_navigate.",
      );
    }
    const owner = ownerOf(instance);
    throw new Error(
      `${name} is ${kind === "prop" ? "a prop" : "an attr"}, passed by ${
        owner ? labelOf(owner) : "createApp"
      }. ` +
        "Change the state that the parent binds to it: vue_explain with this uid and what finds it.",
    );
  }
  if (kind === "computed") {
    const code = String(isComputed(source) ? getterOf(source) : source).match(/[\w$]+/g);
    const inputs = groupsOf(instance).flatMap(({ bindings }) => bindings.map((each) => each.name))
      .filter((each) => each !== name && code?.includes(each));
    throw new Error(
      `${name} is a read-only computed. Change what it reads instead` +
        `${
          inputs.length ? `: its code names ${inputs.slice(0, 8).join(", ")}` : ""
        }. vue_dependency_graph lists it all.`,
    );
  }
  if (kind === "store" && keys.length === 2) {
    throw new Error(`${name} is a store: call vue_patch_store.`);
  }
  const current = valueOf(instance, binding);
  if (keys.length > 2) {
    const parent = follow(current, keys.slice(0, -1), 2);
    if (!isObject(parent)) throw missingKey(parent, keys);
    return planSet(parent, keys, json, add);
  }
  if (kind === "data") return planSet(instance.data!, keys, json);
  const ref = isRef(source) ? source : kind === "writable computed" && optionRef(instance, binding);
  if (ref) return { keys, slot: refSlot(ref, keys), value: conform(current, json, keys) };
  if (kind !== "readonly" && isReactive(source)) return planRefill(source as object, keys, json);
  throw new Error(
    kind === "readonly"
      ? `${name} is read-only here. Change it where it is made.`
      : `${name} is not reactive, so the page would not notice a write. Edit the source instead.`,
  );
}
