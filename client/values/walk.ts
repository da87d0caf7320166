/** The one walk of state: breadth first, through containers and refs, running none of the app's code. */
import { isObject, isRef, toRaw } from "../vue/reactivity.ts";
import { eachMember, isData } from "./shape.ts";

/** A raw object or a ref, and how a walk got to it. */
export interface Visit<Start> {
  raw: object;
  /** What the caller calls the value at which the way began. */
  start: Start;
  parent?: Visit<Start>;
  /** Its key in `parent`. */
  key?: unknown;
  /** How many visits lie above it. */
  depth: number;
}

const MAX_VISITS = 100_000;

/** A walk that goes only as far as it is asked to, and can be given more values on the way. */
export class StateWalk<Start> {
  #queue: Visit<Start>[] = [];
  /** How many of the queue have had their members added. */
  #opened = 0;

  /** @param found Every object that has been met. Walks that share it meet each object once. */
  constructor(
    private readonly maxDepth = Infinity,
    readonly found: Map<unknown, Visit<Start>> = new Map(),
  ) {}

  /** Adds a value to walk from, unless it is no object or has been met. */
  add(start: Start, value: unknown, parent?: Visit<Start>, key?: unknown): void {
    const raw = toRaw(value);
    if (!isObject(raw) || this.found.has(raw)) return;
    const visit = { raw, start, parent, key, depth: parent ? parent.depth + 1 : 0 };
    this.found.set(raw, visit);
    if (this.#queue.length < MAX_VISITS) this.#queue.push(visit);
  }

  /** Adds the members of one more object. Returns false when none is left. */
  step(): boolean {
    const visit = this.#queue[this.#opened];
    if (!visit) return false;
    this.#opened++;
    if (visit.depth < this.maxDepth && isData(visit.raw)) {
      eachMember(visit.raw, (value, key) => this.add(visit.start, value, visit, key));
    }
    return true;
  }

  /** Every object, nearest to its start first. */
  *[Symbol.iterator](): Generator<Visit<Start>> {
    for (const [index, visit] of this.#queue.entries()) {
      yield visit;
      if (index === this.#opened) this.step();
    }
  }
}

/** Every object within `maxDepth` keys of some values, nearest first. */
export function walkState<Start>(
  starts: Iterable<readonly [Start, unknown]>,
  maxDepth?: number,
): Generator<Visit<Start>> {
  const walk = new StateWalk<Start>(maxDepth);
  for (const [start, value] of starts) walk.add(start, value);
  return walk[Symbol.iterator]();
}

/** The visits from a start down to one. */
export function visitsTo<Start>(visit: Visit<Start>): Visit<Start>[] {
  const visits = [];
  for (let at: Visit<Start> | undefined = visit; at; at = at.parent) visits.push(at);
  return visits.reverse();
}

/** The keys from a start down to a visit, as a template spells them: without a ref's `value`. */
export function keysTo(visit: Visit<unknown>): unknown[] {
  return visitsTo(visit).filter(({ parent }) => parent && !isRef(parent.raw)).map(({ key }) => key);
}
