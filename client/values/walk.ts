/** The one walk of state: breadth first, through containers and refs, running none of the app's code. */
import { isObject, isRef, toRaw } from "../vue/reactivity.ts";
import { eachMember, isData } from "./shape.ts";

/** A raw object or a ref, and how a walk got to it. */
export interface Visit<Start> {
  raw: object;
  /** It as its holder has it, which may be a proxy. */
  value: object;
  /** What the caller knows the value by at which the path began. */
  start: Start;
  parent?: Visit<Start>;
  /** Its key in `parent`. */
  key?: unknown;
  /** How many visits lie above it. */
  depth: number;
}

/** How an object is reached from one of several values. */
export interface ObjectPath<Start> {
  start: Start;
  /** As a template spells them: without a ref's `value`. */
  keys: unknown[];
  /** The raw objects and refs passed, from the start's own down to the one that was found. */
  objects: object[];
}

interface WalkOptions<Start> {
  maxDepth?: number;
  maxVisits?: number;
  /** Every object that has been met. Walks that share it meet each object once. */
  found?: Map<object, Visit<Start>>;
  onFound?(raw: object): void;
}

/** A walk that goes only as far as it is asked to, and can be given more values on the way. */
export class StateWalk<Start> {
  #queue: Visit<Start>[] = [];
  #taken = 0;
  readonly #options: Required<WalkOptions<Start>>;

  constructor(options: WalkOptions<Start> = {}) {
    const { maxDepth = Infinity, maxVisits = 100_000, found = new Map(), onFound = () => {} } =
      options;
    this.#options = { maxDepth, maxVisits, found, onFound };
  }

  /** Adds a value to walk from, unless it is no object or has been met. */
  add(start: Start, value: unknown, parent?: Visit<Start>, key?: unknown): void {
    if (!isObject(value)) return;
    const [raw, { found, maxVisits, onFound }] = [toRaw(value), this.#options];
    if (found.has(raw)) return;
    const visit = { raw, value, start, parent, key, depth: parent ? parent.depth + 1 : 0 };
    found.set(raw, visit);
    onFound(raw);
    if (this.#queue.length < maxVisits) this.#queue.push(visit);
  }

  /** The next object, for a caller that chooses its members itself. */
  take(): Visit<Start> | undefined {
    return this.#taken < this.#queue.length ? this.#queue[this.#taken++] : undefined;
  }

  /** Adds the members of the next object. Gives nothing when none is left. */
  step(): Visit<Start> | undefined {
    const visit = this.take();
    if (visit && visit.depth < this.#options.maxDepth && isData(visit.raw)) {
      eachMember(visit.raw, (value, key) => this.add(visit.start, value, visit, key));
    }
    return visit;
  }

  /** Every object, nearest to its start first. */
  *visits(): Generator<Visit<Start>> {
    for (const [index, visit] of this.#queue.entries()) {
      yield visit;
      if (index === this.#taken) this.step();
    }
  }
}

/** Every object within `maxDepth` keys of some values, nearest first. */
export function walkState<Start>(
  starts: Iterable<readonly [Start, unknown]>,
  maxDepth?: number,
  maxVisits?: number,
): Generator<Visit<Start>> {
  const walk = new StateWalk<Start>({ maxDepth, maxVisits });
  for (const [start, value] of starts) walk.add(start, value);
  return walk.visits();
}

export function pathOf<Start>(visit: Visit<Start>): ObjectPath<Start> {
  const path: ObjectPath<Start> = { start: visit.start, keys: [], objects: [] };
  for (let at: Visit<Start> | undefined = visit; at; at = at.parent) {
    path.objects.unshift(at.raw);
    if (at.parent && !isRef(at.parent.raw)) path.keys.unshift(at.key);
  }
  return path;
}

/** The shortest path from some values to a raw object. */
export function pathTo<Start>(
  target: object,
  starts: Iterable<readonly [Start, unknown]>,
  maxDepth = 6,
): ObjectPath<Start> | undefined {
  const visit = walkState(starts, maxDepth).find(({ raw }) => raw === target);
  return visit && pathOf(visit);
}
