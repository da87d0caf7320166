/** What Vue's own records say of a computed. Nothing here runs its getter. */
import type { Computed } from "./types.ts";

const TRACKING = 4, DIRTY = 16, PENDING = 32;

/** The frame by which Vue runs a computed's getter: in 3.5, in 3.6, and before. */
const RUNS_GETTER =
  /^.*(refreshComputed|ComputedRefImpl\d*\.update|^update@|(ReactiveEffect\d*\.run|^run@).*\n(.*\n){0,2}?.*\bget value\b).*$/m;

/** Whether Vue would answer from a computed's cache, and if not, why. */
export function cacheOf(computed: Computed): "fresh" | "out of date" | "not computed yet" {
  if (isFresh(computed, new Set())) return "fresh";
  const { _value, effect: { deps } } = computed;
  const hasDeps = Array.isArray(deps) ? deps.length > 0 : deps !== undefined;
  return _value !== undefined || hasDeps ? "out of date" : "not computed yet";
}

function isFresh(computed: Computed, checked: Set<Computed>): boolean {
  const { flags, globalVersion, effect, dep } = computed;
  if (flags === undefined) return !(effect._dirtyLevel ?? computed._dirty);
  if (globalVersion === undefined) return !(flags & (DIRTY | PENDING));
  if ((flags & (TRACKING | DIRTY)) === TRACKING || checked.has(computed)) return true;
  // In 3.5 nothing tells an unobserved computed that it is stale. It compares versions.
  checked.add(computed);
  for (let link = computed.deps; link; link = link.nextDep) {
    const { version, computed: input } = link.dep;
    if (version !== link.version || (input && !isFresh(input, checked))) return false;
  }
  return dep!.version! > 0;
}

/** The part of a stack that lies within a computed's getter. Nothing, if no getter shows in it. */
export function withinGetter(stack = ""): string | undefined {
  const { index } = RUNS_GETTER.exec(stack) ?? {};
  return index === undefined ? undefined : stack.slice(0, index);
}
