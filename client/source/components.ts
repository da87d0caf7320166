import type { Component } from "../../protocol/mod.ts";
import { suggest } from "../values/suggest.ts";
import { loadId } from "../dom/tab.ts";
import { fileOf, isLibrary, marksOf, nameOf } from "../vue/component.ts";
import { findRoots } from "../vue/roots.ts";
import { descendants } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";
import { instanceWith, labelOf, ownerOf, uidOf, wasIssued } from "../vue/uids.ts";

export { labelOf, ownerOf, uidOf };

/** An instance as the protocol carries it. */
export function describe(instance: Instance): Component {
  return {
    name: nameOf(instance),
    uid: uidOf(instance),
    file: isLibrary(instance) ? undefined : fileOf(instance.type),
    marks: marksOf(instance),
  };
}

/** Every instance in the page. */
export function allInstances(): Instance[] {
  return descendants(findRoots().map(({ instance }) => instance));
}

/** A name without its spelling: `my-button` and `MyButton` are one component. */
export function foldName(name: string): string {
  return name.replace(/\.vue$|[-_]/g, "").toLowerCase();
}

/** The instance that `Name#uid`, a uid, or a name with exactly one instance stands for. */
export function findInstance(reference: string): Instance {
  const given = reference.trim();
  const uid = given.slice(given.lastIndexOf("#") + 1);
  const instance = instanceWith(uid);
  if (instance && !instance.isUnmounted) return instance;
  if (uid === given && !/^\d([a-z]{2}[a-z0-9]+|\d*)$/.test(uid)) return findByName(given);
  const ours = uid.startsWith(loadId);
  const cause = ours && wasIssued(uid)
    ? "has been unmounted"
    : ours
    ? "was never given out"
    : "is stale: it is from before a reload, or from another tab";
  throw new Error(
    `The uid ${JSON.stringify(given)} ${cause}. Get a new one from vue_find_components.`,
  );
}

function findByName(name: string): Instance {
  const all = allInstances();
  let found = all.filter((instance) => nameOf(instance) === name);
  if (!found.length) {
    found = all.filter((instance) => foldName(nameOf(instance)) === foldName(name));
  }
  if (found.length === 1) return found[0];
  if (!found.length) {
    const advice = suggest(name, all.map(nameOf), "components");
    throw new Error(`No component named ${JSON.stringify(name)} is mounted. ${advice}`);
  }
  throw new Error(
    `${name} has ${found.length} instances: ${found.slice(0, 5).map(labelOf).join(", ")}` +
      `${found.length > 5 ? ", …" : ""}. Pass one as uid; vue_find_components tells them apart.`,
  );
}
