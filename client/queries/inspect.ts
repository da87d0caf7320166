import type { Params, Result } from "../../protocol/mod.ts";
import { describe, findInstance, labelOf, ownerOf } from "../source/components.ts";
import type { View } from "../facts/view.ts";
import { bindingsIn, hasHiddenState, stateOf } from "../adapters/component.ts";
import { captureReads } from "../patches/capture.ts";
import { remoteOf } from "../vue/origin.ts";
import { type Store, storesUsedBy, withTrueKind } from "../adapters/pinia.ts";
import { injectionsOf, providedBy } from "../adapters/provides.ts";
import type { Instance } from "../vue/types.ts";
import { nameReads } from "./capture.ts";
import { contentsOf, type Group, someNames } from "./contents.ts";

/** Everything that a component can name, under the headings of its reply. */
export function groupsOf(instance: Instance): Group[] {
  const state = stateOf(instance).map(withTrueKind);
  const injections = new Map(injectionsOf(instance, state).map((each) => [each.binding, each]));
  // A functional component that declares no props is given its attrs as props.
  const attrs = instance.attrs === instance.props ? {} : instance.attrs;
  return [
    { title: "props", bindings: bindingsIn(instance.props, "prop") },
    { title: "attrs", bindings: bindingsIn(attrs, "attr") },
    {
      title: "state",
      bindings: state.filter((binding) => !injections.has(binding)),
      kind: ({ kind }) => kind,
    },
    {
      title: "injected",
      bindings: [...injections.keys()],
      kind(binding) {
        const { key, provider } = injections.get(binding)!;
        const as = key === binding.name ? "" : `${key.slice(0, 40)} `;
        return `${as}from ${provider ? labelOf(provider) : "the app"}`;
      },
    },
    { title: "provides", bindings: providedBy(instance) },
  ];
}

/** Why a component shows less than it has. */
export function whyHidden(instance: Instance): string | undefined {
  if (instance.asyncDep && !instance.asyncResolved) return "Its async setup has not finished.";
  if (!hasHiddenState(instance)) return undefined;
  return "Its setup variables have no names: it was built for production, or setup returns a " +
    "render function.";
}

export async function inspect(
  { uid, capture, ...slice }: Params<"inspect">,
  view: View,
): Promise<Result<"inspect">> {
  const instance = findInstance(uid);
  const reads = capture ? await captureReads(instance) : undefined;
  const groups = groupsOf(instance);
  const captured = reads &&
    nameReads(reads.sources, instance, groups.flatMap((it) => it.bindings), view);
  if (captured) {
    groups.push({
      title: "captured",
      bindings: captured.bindings,
      kind: (it) => it.kind,
    });
  }
  const bound = groups.flatMap(({ bindings }) => bindings).filter(({ kind }) => kind === "store");
  const stores = new Set([
    ...storesUsedBy(instance),
    ...captured?.stores ?? [],
    ...bound.map((each) => (each.source as Store).$id),
  ]);
  // A store has its own tool, so the list gives only its name.
  if (!slice.path) {
    for (const group of groups) {
      group.bindings = group.bindings.filter((each) => !bound.includes(each));
    }
  }
  const owner = ownerOf(instance);
  const note = whyHidden(instance);
  if (note && slice.path && groups.every(({ bindings }) => !bindings.length)) throw new Error(note);
  return {
    component: describe(instance),
    parent: owner && describe(owner),
    ...contentsOf(groups, slice, labelOf(instance), view),
    stores: slice.path ? [] : someNames([...stores], 200),
    notes: note && !slice.path ? [note] : [],
    unnamed: hasHiddenState(instance),
    remote: remoteOf(instance),
    missed: reads?.missed,
  };
}
