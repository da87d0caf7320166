import { noteInstance } from "../vue/roots.ts";
import type { Instance } from "../vue/types.ts";
import { onCurrentInstance, onHook } from "./devtools_hook.ts";

/** Starts noting the instances that only their creation reveals, and tells of each new root. */
export function onRootCreated(listener: (root: Instance) => void): void {
  const note = (instance: Instance) => void (noteInstance(instance) && listener(instance));
  onCurrentInstance(note);
  onHook("component:added", (_app, _uid, _parent, instance) => note(instance));
}
