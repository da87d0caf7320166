/** Finds the old code that a hot update has left at work, although every module has run again. */
import type { Intake, OldCode } from "../../protocol/mod.ts";
import type { Rerun } from "../bundlers/events.ts";
import { nameOf } from "../vue/component.ts";
import { hotIdOf, outdatedVNodeIn, type Replacement, replacements } from "../vue/hot_updates.ts";
import { isObject } from "../vue/reactivity.ts";
import { findRoots } from "../vue/roots.ts";
import { descendants } from "../vue/tree.ts";

/** A module that a save has run again, with its exports. */
export type Loaded = Omit<Rerun, "exports"> & { exports: unknown };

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

/** A component's update ends at its own module, so its importers keep what they have taken. */
function keptByImporters(
  { id, definition, hadInstances }: Replacement,
  { exports, isCopied }: Loaded,
): OldCode["kept"] | undefined {
  const entries = Object.entries(isObject(exports) ? exports : {});
  if (!entries.some(([, value]) => hotIdOf(value) === id)) return;
  if (!hadInstances && isCopied()) return "copy";
  // Compilers start the names of their own exports with an underscore.
  const hasOthers = entries.some(([name, value]) => !name.startsWith("_") && !hotIdOf(value));
  if (hasOthers && entries.some(([, value]) => value === definition)) return "exports";
}
