import { onHook } from "../patches/devtools_hook.ts";
import { sketch } from "../values/sketch.ts";
import { keeperOf, textShownBy, wrappedBy } from "../patches/observe.ts";
import type { Instance } from "../vue/types.ts";
import { tick } from "./tick.ts";
import { running } from "./cause.ts";
import { type Entry, Log, stamp, traced } from "./log.ts";
import { kindFor, type Owner, ownerFor } from "./owner.ts";
import { cut } from "./payloads.ts";
import { deepError } from "../source/stacks.ts";

/** One of the app's components coming or going. With a `count`, `owner` is the first of them. */
export interface MountEntry extends Entry {
  kind: "mount";
  /** `called` is a tree that a function has made, as it does a toast. */
  what: "mounted" | "unmounted" | "cached" | "restored" | "called";
  owner: Owner;
  /** The KeepAlive that cached or restored it, with sketches of its props. */
  keeper?: { instance: WeakRef<Instance>; include: unknown; exclude: unknown };
  /** The text that a called tree showed. */
  shown?: string;
}

/** Mounts, unmounts, and what KeepAlive does in their place. */
export const mounts: Log<MountEntry> = new Log("mount", 400, 10);

/** How many components have begun to mount. Only a development build tells. */
export const allMounts = { count: 0 };

const calls = new WeakMap<Instance, { error: Error; entry?: MountEntry }>();
const kept = new WeakSet<Instance>();

/** An error whose stack has the call that made a root. */
export function callThatMounted(root: Instance): Error | undefined {
  return calls.get(root)?.error;
}

/** Starts recording. Only a development build tells. */
export function followMounts(): void {
  onHook("perf:start", (_app, _uid, instance, phase) => {
    if (phase !== "mount") return;
    allMounts.count++;
    if (instance.uid > running.newestUid) running.newestUid = instance.uid;
    if (!instance.parent) return noteRoot(instance);
    const kind = kindFor(instance);
    if (kind.library) return;
    // The rows of a list share one entry.
    if (kind.mount?.tick === tick.number) kind.mount.count++;
    else kind.mount = record("mounted", instance);
  });
  onHook("component:added", (_app, _uid, _parent, instance) => {
    const entry = instance.parent ? undefined : calls.get(instance)?.entry;
    if (entry) entry.shown = cut(textShownBy(instance), 1000);
    const keeper = keeperOf(instance);
    // KeepAlive announces a child again each time that it puts it away or brings it back.
    if (keeper && kept.has(instance)) noteKept(instance, keeper);
    else if (keeper) kept.add(instance);
  });
  let gone: MountEntry | undefined;
  onHook("component:removed", (_app, _uid, _parent, instance) => {
    const kind = kindFor(instance);
    if (kind.library || !kind.file) return;
    if (gone?.owner.kind === kind && gone.tick === tick.number) gone.count++;
    else gone = record("unmounted", instance);
  });
}

function record(what: MountEntry["what"], instance: Instance): MountEntry | undefined {
  const { name, file } = kindFor(instance);
  const make = () => ({ ...stamp("mount"), what, owner: ownerFor(instance) });
  return mounts.record(`${what} ${name} ${file}`, make);
}

function noteRoot(root: Instance): void {
  const kind = kindFor(root);
  const entry = kind.mount = record(kind.library ? "called" : "mounted", root);
  const fresh = entry?.count === 1 ? traced(entry, 30) : undefined;
  calls.set(root, { error: deepError(30), entry: kind.library ? fresh : undefined });
}

function noteKept(child: Instance, keeper: Instance): void {
  const entry = record(child.isDeactivated ? "restored" : "cached", wrappedBy(child));
  const { include, exclude } = keeper.vnode?.props ?? {};
  if (entry?.count !== 1) return;
  const [first, second] = [include, exclude].map((it) => it instanceof RegExp ? it : sketch(it));
  entry.keeper = { instance: new WeakRef(keeper), include: first, exclude: second };
}
