/** Components as the logs know them. An instance leads here, and nothing leads back but weakly. */
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { renderingInstance } from "../patches/renders.ts";
import type { ComponentType, Instance } from "../vue/types.ts";
import { burst } from "./burst.ts";
import type { Entry } from "./log.ts";
import { attachStack } from "../source/stacks.ts";

/** A component's definition, which outlives its instances. */
export interface Kind {
  name: string;
  file?: string;
  library: boolean;
  /** The entry of the latest instance to be mounted. */
  mount?: Entry;
  /** The latest timer, request or change of storage that a render of it has made. */
  started?: { kind: "timer" | "request" | "storage"; burst: number; stack?: string };
}

/** One instance. */
export interface Owner {
  kind: Kind;
  instance: WeakRef<Instance>;
}

const kinds = new WeakMap<ComponentType, Kind>();
const owners = new WeakMap<Instance, Owner>();

let hasFiles = false;

/** Whether an instance is in a tree that a library has made beside the app's, such as a toast. */
function isCalled(instance: Instance | null): boolean {
  for (; instance; instance = instance.parent) {
    if (fileOf(instance.type) || instance.type.template) return false;
  }
  return hasFiles;
}

export function kindFor(instance: Instance): Kind {
  let kind = kinds.get(instance.type);
  if (!kind) {
    const file = fileOf(instance.type);
    kind = { name: nameOf(instance), file, library: isLibrary(instance) || isCalled(instance) };
    hasFiles ||= Boolean(file);
    kinds.set(instance.type, kind);
  }
  return kind;
}

export function ownerFor(instance: Instance): Owner {
  let owner = owners.get(instance);
  if (!owner) {
    owners.set(instance, owner = { kind: kindFor(instance), instance: new WeakRef(instance) });
  }
  return owner;
}

/** Notes a lasting effect on the component whose render is running, if one is. */
export function noteStarted(what: "timer" | "request" | "storage"): void {
  const instance = renderingInstance();
  const kind = instance && kindFor(instance);
  if (!kind || kind.started?.burst === burst.number) return;
  kind.started = { kind: what, burst: burst.number };
  attachStack(kind.started, 30);
}

/** Whether a component has been unmounted. */
export function isGone({ instance }: Owner): boolean {
  return instance.deref()?.isUnmounted !== false;
}
