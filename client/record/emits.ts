import { labelOf } from "../vue/uids.ts";
import { sketch } from "../values/sketch.ts";
import { authorOf } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";
import { type Entry, Log, stamp, traced } from "./log.ts";
import { kindFor, type Owner, ownerFor } from "./owner.ts";

/** An event that a component emitted. */
export interface EmitEntry extends Entry {
  kind: "emit";
  owner: Owner;
  /** The component as replies write it. */
  label: string;
  event: string;
  /** Sketches. */
  args: unknown[];
}

export const emits: Log<EmitEntry> = new Log("emit", 300);

/** Records an event that a component emits, unless it stays inside a library. */
export function recordEmit(instance: Instance, event: string, args: unknown[]): void {
  const [kind, author] = [kindFor(instance), authorOf(instance)];
  if (kind.library && (!author || kindFor(author).library)) return;
  emits.record(`${kind.name} ${String(event)}`, () =>
    traced({
      ...stamp("emit"),
      owner: ownerFor(instance),
      label: labelOf(instance),
      event: String(event),
      args: args.slice(0, 5).map((arg) => sketch(arg)),
    }));
}
