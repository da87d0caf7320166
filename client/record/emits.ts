import { labelOf } from "../evidence/components.ts";
import { sketch } from "../values/sketch.ts";
import { isLibrary } from "../vue/component.ts";
import { authorOf } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";
import { showArguments } from "./actions.ts";
import { admitted, attachStack } from "./burst.ts";
import { type Entry, lastSeq, Log, stamp } from "./log.ts";

const emits = new Log("emit", 300);

/** Records an event that a component emits, unless it stays inside a library. */
export function recordEmit(instance: Instance, event: string, args: unknown[]): void {
  const author = authorOf(instance);
  if (isLibrary(instance) && (!author || isLibrary(author))) return;
  if (!admitted()) return emits.lose(1, lastSeq());
  const entry = emitEntry(
    labelOf(instance),
    String(event),
    args.slice(0, 5).map((arg) => sketch(arg)),
  );
  attachStack(entry);
  emits.add(entry);
}

function emitEntry(label: string, event: string, args: unknown[]): Entry {
  return {
    ...stamp("emit"),
    text: (view) => `${label} ${event}(${showArguments(event, args, view)})`,
  };
}
