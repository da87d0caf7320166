/** The ids of components. The recorders need them, so they are apart from the search for one. */
import { loadId } from "../dom/tab.ts";
import { isLibrary, nameOf } from "./component.ts";
import { authorOf } from "./tree.ts";
import type { Instance } from "./types.ts";

// Vue's own uids repeat across copies, frames and reloads. Ours are given out when a reply first
// names an instance, and hold it weakly.
const uids = new WeakMap<Instance, string>();
const instances = new Map<string, WeakRef<Instance>>();
const collected = new FinalizationRegistry<string>((uid) => instances.delete(uid));
let issued = 0;

/** An instance's id for this page load. */
export function uidOf(instance: Instance): string {
  let uid = uids.get(instance);
  if (!uid) {
    uids.set(instance, uid = loadId + (++issued).toString(36));
    instances.set(uid, new WeakRef(instance));
    collected.register(instance, uid);
  }
  return uid;
}

/** An instance as replies write it: `Name#uid`. */
export function labelOf(instance: Instance): string {
  return `${nameOf(instance)}#${uidOf(instance)}`;
}

/** The instance that has a uid, while it is alive. */
export function instanceWith(uid: string): Instance | undefined {
  return instances.get(uid)?.deref();
}

/** Whether a uid of this page load has been given out. */
export function wasIssued(uid: string): boolean {
  return parseInt(uid.slice(loadId.length), 36) <= issued;
}

/** The nearest of the app's own components that uses this one. */
export function ownerOf(instance: Instance): Instance | undefined {
  let owner = authorOf(instance);
  while (owner && isLibrary(owner)) owner = authorOf(owner);
  return owner;
}
