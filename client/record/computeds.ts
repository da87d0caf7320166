/** Where the app's computeds make their reads. That is how state that is private to a module gets a name. */
import type { ReadListener } from "../patches/computeds.ts";
import { withinGetter } from "../vue/computed.ts";
import { getterOf } from "../vue/reactivity.ts";
import type { Computed } from "../vue/types.ts";
import { Quota } from "./quota.ts";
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
const quotas = new Map<string, Quota | undefined>();

/** Starts following a computed, at its first read. */
export function followComputed(computed: Computed): ReadListener | undefined {
  const code = String(getterOf(computed));
  // The first one with this text shows whose it is. A store may read some state before it calls a getter.
  let probesLeft = quotas.has(code) ? 0 : MAX_PROBES;
  if (probesLeft) quotas.set(code, undefined);
  else if (!quotas.get(code)?.take()) return;
  const reads: FirstRead[] = [];
  firstReads.set(computed, reads);
  let lookups = 0;
  return ({ target, key }) => {
    if (!target || reads.length === MAX_READS || ++lookups > 50 * MAX_READS) return;
    const quota = quotas.get(code);
    if (typeof key === "object" || (!quota && !probesLeft)) return;
    if (reads.some((read) => read.key === key && read.target.deref() === target)) return;
    if (quota && !quota.take()) return;
    const read: FirstRead = { target: new WeakRef(target), key };
    reads.push(read);
    if (quota) return attachStack(read, FRAMES);
    probesLeft--;
    read.stack = String(deepError(FRAMES).stack);
    if (hasAppFrame(withinGetter(read.stack) ?? read.stack)) quotas.set(code, new Quota(150, 30));
  };
}

/** Whether a computed runs code of the app's. */
export function isAppsComputed(computed: Computed): boolean {
  return quotas.get(String(getterOf(computed))) !== undefined;
}
