/** Where the app's computeds make their reads. That is how state that is private to a module gets a name. */
import type { ReadListener } from "../patches/computeds.ts";
import { withinGetter } from "../vue/computed.ts";
import { getterOf } from "../vue/reactivity.ts";
import type { Computed } from "../vue/types.ts";
import { Ration } from "./ration.ts";
import { hasAppFrame } from "../source/scripts.ts";
import { attachStack, deepError } from "../source/stacks.ts";

/** The first read of one value by one computed. */
export interface FirstRead {
  target: WeakRef<object>;
  key: unknown;
  stack?: string;
}

const MAX_READS = 24, MAX_PROBES = 5, FRAMES = 16;

/** The first reads of each computed of the app's, as far as they were kept. */
export const firstReads: WeakMap<Computed, FirstRead[]> = new WeakMap();

/** The stacks that all computeds with one getter's text may take. A library's take none. */
const rations = new Map<string, Ration | undefined>();

/** Starts following a computed, at its first read. */
export function followComputed(computed: Computed): ReadListener | undefined {
  const code = String(getterOf(computed));
  // The first one with this text shows whose it is. A store may read some state before it calls a getter.
  let probesLeft = rations.has(code) ? 0 : MAX_PROBES;
  if (probesLeft) rations.set(code, undefined);
  else if (!rations.get(code)?.take()) return;
  const reads: FirstRead[] = [];
  firstReads.set(computed, reads);
  let lookups = 0;
  return ({ target, key }) => {
    if (!target || reads.length === MAX_READS || ++lookups > 50 * MAX_READS) return;
    const ration = rations.get(code);
    if (typeof key === "object" || (!ration && !probesLeft)) return;
    if (reads.some((read) => read.key === key && read.target.deref() === target)) return;
    if (ration && !ration.take()) return;
    const read: FirstRead = { target: new WeakRef(target), key };
    reads.push(read);
    if (ration) return attachStack(read, FRAMES);
    probesLeft--;
    read.stack = String(deepError(FRAMES).stack);
    if (hasAppFrame(withinGetter(read.stack) ?? read.stack)) rations.set(code, new Ration(150, 30));
  };
}

/** Whether a computed runs code of the app's. */
export function isAppsComputed(computed: Computed): boolean {
  return rations.get(String(getterOf(computed))) !== undefined;
}
