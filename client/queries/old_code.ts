/** Finds the old code that a hot update has left at work, although every module has run again. */
import type { Accepted, Intake, OldCode } from "../../protocol/mod.ts";
import { isStoreDefinition } from "../adapters/pinia_kept.ts";
import type { Rerun } from "../bundlers/events.ts";
import { nameOf } from "../vue/component.ts";
import {
  hotIdOf,
  isOutdated,
  outdatedVNodeIn,
  type Replacement,
  replacements,
} from "../vue/hot_updates.ts";
import { findRoots } from "../vue/roots.ts";
import { descendants } from "../vue/tree.ts";
import type { Bag, ComponentType } from "../vue/types.ts";

/** A module that a save has run again, with its exports. */
export type Loaded = Omit<Rerun, "exports" | "copies"> & { exports: Bag; copies: Bag[] };

/**
 * What is left of the old code of a file, or of the components that its save replaced.
 * @param until When the next save's update began.
 */
export function oldCodeOf(
  file: string,
  { from }: Intake,
  until: number,
  modules: Loaded[],
): OldCode | undefined {
  // An update of the template does not make up for an earlier one of the script.
  const own = replacements.filter((it) =>
    (it.time >= from && it.time < until) || `/${it.file}`.endsWith(`/${file}`)
  );
  if (!own.length) return;
  const instances = descendants(findRoots().map(({ instance }) => instance));
  const scripts = own.filter(({ definition }) => definition);
  // What is left of any earlier template was still there when the last one came.
  const templates = new Map(own.filter((it) => !it.definition).map((it) => [it.id, it]));
  for (const instance of instances) {
    const script = scripts.find(({ outdated }) => outdated.has(instance));
    if (script) return { component: script.name, kept: "instance" };
    for (const template of templates.values()) {
      const vnode = outdatedVNodeIn(instance, template);
      if (!vnode) continue;
      const holder = vnode.component?.isDeactivated ? vnode.component : instance;
      return { component: template.name, kept: "template", by: nameOf(holder) };
    }
  }
  for (const replacement of own) {
    const kept = replacement.lasting ??
      modules.map((module) => keptByImporters(replacement, module)).find(Boolean);
    if (kept) return { component: replacement.name, kept };
  }
}

/**
 * Where an update was left to a handler of the app's, which may have done anything or nothing.
 * What has become of components and stores is known, whoever accepted them.
 */
export function acceptedIn(modules: Loaded[], intake: Intake): Accepted | undefined {
  const isKnown = ({ exports }: Loaded) => {
    const values = Object.entries(exports).filter(([name]) => !name.startsWith("_"));
    return values.length > 0 && values.every(([, it]) => hotIdOf(it) || isStoreDefinition(it));
  };
  return modules.map((it) => isKnown(it) ? undefined : it.accepted(intake)).find(Boolean);
}

/** A component's update ends at its own module, so its importers keep what they have taken. */
function keptByImporters(
  { id, definition }: Replacement,
  { exports, copies }: Loaded,
): OldCode["kept"] | undefined {
  const entries = Object.entries(exports);
  if (!entries.some(([, value]) => hotIdOf(value) === id)) return;
  const held = copies.flatMap(Object.values).filter((value) => hotIdOf(value) === id);
  if (held.some((copy: ComponentType) => isOutdated(copy))) return "copy";
  // Compilers start the names of their own exports with an underscore.
  const hasOthers = entries.some(([name, value]) => !name.startsWith("_") && !hotIdOf(value));
  if (hasOthers && entries.some(([, value]) => value === definition)) return "exports";
}
