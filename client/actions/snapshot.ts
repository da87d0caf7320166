import { pathOf, type Visit, walkState } from "../values/walk.ts";
import { isData, isDate, isMap, isSet, isVast } from "../values/shape.ts";
import { tryPeek } from "../guard/peek.ts";
import { isRef, toRaw } from "../vue/reactivity.ts";
import type { Bag } from "../vue/types.ts";
import { ABSENT } from "../guard/path.ts";
import type { Edit } from "./ledger.ts";
import { CONTENTS, readSlot, sameReading, shallowCopy } from "./slot.ts";

const MAX_CONTAINERS = 300_000;
/** A visit is retraced by recursion, and a linked list is as deep as it is long. */
const MAX_DEPTH = 200;

/** A container. It starts at the index of its root. */
type Container = Visit<number>;

/**
 * Remembers all that can be reached from some reactive roots, to tell later what the app's own
 * code changed. It is for the writes that cannot be planned: an action's, or a setter's.
 */
export class Snapshot {
  #before = new Map<object, [Container, unknown]>();
  /** Whether the state was too large to remember whole. */
  partial = false;

  /** @param roots Reactive objects or refs, each with its own path. */
  constructor(private readonly roots: readonly [keys: unknown[], root: object][]) {
    for (const visit of this.#walk()) {
      const { raw } = visit;
      this.#before.set(raw, [visit, isRef(raw) ? toRaw(tryPeek(raw)) : shallowCopy(raw)]);
    }
  }

  /** What differs now. */
  edits(): Edit[] {
    const reachable = new Map(this.#walk().map((visit) => [visit.raw, visit]));
    const edits: Edit[] = [];
    for (const [raw, [then, before]] of this.#before) {
      const keys = isVast(raw) ? [] : changedKeys(raw, before);
      if (!keys.length) continue;
      // A container that has left the state has no readers, so it can be mended raw.
      const visit = reachable.get(raw);
      const holder = visit ? this.#reactive(visit) : raw;
      const { start, keys: above } = pathOf(visit ?? then);
      for (const key of keys) {
        const whole = key === CONTENTS || isRef(raw);
        const slot = { holder, key };
        edits.push({
          keys: [...this.roots[start][0], ...above, ...whole ? [] : [key]],
          slot,
          before: whole ? before : readSlot({ holder: before as object, key }),
          after: readSlot(slot),
          detached: !visit,
        });
      }
    }
    return edits;
  }

  #walk(): Container[] {
    const roots = this.roots.map(([, root], index) => [index, root] as const);
    const visits = [...walkState(roots, MAX_DEPTH, MAX_CONTAINERS)];
    const containers = visits.filter(({ raw, depth }) => depth < MAX_DEPTH && !isVast(raw));
    this.partial ||= visits.length === MAX_CONTAINERS || containers.length < visits.length;
    return containers.filter(({ raw }) => isData(raw));
  }

  /** The proxy through which the app sees a container, found by retracing the walk. */
  #reactive({ raw, start, key, parent }: Container): object {
    if (isRef(raw)) return raw;
    if (!parent) return this.roots[start][1];
    const above = this.#reactive(parent);
    if (isSet(above)) return [...above][key as number] as object;
    return (isMap(above) ? above.get(key) : (above as Bag)[key as string]) as object;
  }
}

function changedKeys(raw: object, before: unknown): unknown[] {
  if (isRef(raw)) return Object.is(toRaw(tryPeek(raw)), before) ? [] : ["value"];
  const old = before as object;
  if (Array.isArray(raw) || isSet(raw) || isDate(raw)) {
    return sameReading({ holder: raw, key: CONTENTS }, old, raw) ? [] : [CONTENTS];
  }
  const now = isMap(raw) ? raw : shallowCopy(raw);
  const keysOf = (each: object) => isMap(each) ? [...each.keys()] : Object.keys(each);
  const added = keysOf(now).filter((key) => readSlot({ holder: old, key }) === ABSENT);
  return keysOf(old)
    .filter((key) => !Object.is(readSlot({ holder: old, key }), readSlot({ holder: now, key })))
    .concat(added);
}
