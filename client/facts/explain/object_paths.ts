/** Finds an object inside others, by identity. */
import { eachMember, isData } from "../../values/shape.ts";
import { isObject, isRef, toRaw } from "../../vue/reactivity.ts";

/** How an object is reached from one of several starting points. */
export interface ObjectPath<Start> {
  start: Start;
  keys: unknown[];
  /** The raw objects passed, from the start's own down to the one that was found. */
  objects: object[];
}

interface Visit<Start> {
  raw: object;
  start: Start;
  parent?: Visit<Start>;
  key?: unknown;
}

const MAX_VISITS = 60_000;

/** The paths to every object within `depth` keys of some values, shortest first. */
export function* pathsFrom<Start>(
  starts: Iterable<[Start, unknown]>,
  depth: number,
): Generator<[raw: object, path: () => ObjectPath<Start>]> {
  const seen = new Set<object>();
  let level: Visit<Start>[] = [];
  const add = (value: unknown, start: Start, parent?: Visit<Start>, key?: unknown) => {
    if (!isObject(value) || seen.size > MAX_VISITS) return;
    const raw = toRaw(value);
    if (!seen.has(raw)) seen.add(raw) && level.push({ raw, start, parent, key });
  };
  for (const [start, value] of starts) add(value, start);
  for (; level.length; depth--) {
    const visits = level;
    level = [];
    for (const visit of visits) yield [visit.raw, () => pathOf(visit)];
    for (const visit of depth > 0 ? visits : []) {
      if (isData(visit.raw)) {
        eachMember(visit.raw, (value, key) => add(value, visit.start, visit, key));
      }
    }
  }
}

/** The shortest path from some values to a raw object. */
export function pathTo<Start>(
  target: object,
  starts: Iterable<[Start, unknown]>,
  depth = 6,
): ObjectPath<Start> | undefined {
  for (const [raw, path] of pathsFrom(starts, depth)) if (raw === target) return path();
}

function pathOf<Start>(visit: Visit<Start>): ObjectPath<Start> {
  const path: ObjectPath<Start> = { start: visit.start, keys: [], objects: [] };
  for (let at: Visit<Start> | undefined = visit; at; at = at.parent) {
    path.objects.unshift(at.raw);
    if (at.parent && !isRef(at.parent.raw)) path.keys.unshift(at.key);
  }
  return path;
}
