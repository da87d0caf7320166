/** Pairs the elements of two looks, so that one new row shifts nothing. */
import { diffArrays } from "diff";
import type { Drawn, Look } from "../../protocol/mod.ts";
import { fingerprintOf } from "../../protocol/secrets/values.ts";

/** One of a look's `drawn`, in its tree. */
export interface Shape extends Drawn {
  index: number;
  above?: Shape;
  children: Shape[];
  /** Stands for its tags and values, and those of all within it. */
  content: number;
  /** Whether it or anything within it has a value. */
  says: boolean;
}

/** Which element of the new look is which of the old. */
export interface Matching {
  before: Shape[];
  after: Shape[];
  /** Leads both ways. */
  twins: Map<Shape, Shape>;
  /** Those of `after` that have changed places with their siblings. */
  reordered: Set<Shape>;
}

type Likeness = (shape: Shape) => string;

const make: Likeness = ({ component, tag }) => `${component} ${tag}`;
const kind: Likeness = (shape) => `${make(shape)} ${shape.firstClass}`;

/** From the surest. A key that is a row's number says less than the row's content. */
const SURE: Likeness[] = [
  ({ content, key, firstClass }) => `${content} ${key} ${firstClass}`,
  ({ content, says, firstClass }) => `${content} ${says || firstClass}`,
];
const LIKELY: Likeness[] = [
  (shape) => `${kind(shape)} ${shape.key}`,
  (shape) => `${make(shape)} ${shape.key}`,
];
/** These pair what is left only where as many are left on both sides. */
const LAST: Likeness[] = [make, ({ tag }) => tag];

/** Matches two looks. */
export function match(old: Look, fresh: Look): Matching {
  const [before, after] = [treeOf(old), treeOf(fresh)];
  const twins = new Map<Shape, Shape>();
  const reordered = new Set<Shape>();
  const free = (shapes: Shape[]) => shapes.filter((shape) => !twins.has(shape));

  function pair(a: Shape, b: Shape): void {
    twins.set(a, b).set(b, a);
    const pairs: [Shape, Shape][] = [];
    let [left, right] = [free(a.children), free(b.children)];
    for (const likeness of [...SURE, ...LIKELY, ...LAST]) {
      if (!left.length || !right.length) break;
      const groups = Map.groupBy(right, likeness);
      for (const [name, these] of Map.groupBy(left, likeness)) {
        const those = groups.get(name) ?? [];
        if (LAST.includes(likeness) && these.length !== those.length) continue;
        for (const [x, y] of likest(these, those)) {
          twins.set(x, y).set(y, x);
          pairs.push([x, y]);
        }
      }
      [left, right] = [free(left), free(right)];
    }
    for (const shape of outOfOrder(pairs)) reordered.add(shape);
    for (const [x, y] of pairs) pair(x, y);
  }
  pair(before[0], after[0]);

  // What has only gained or lost a wrapper is still the same.
  const strays = Map.groupBy(free(before).filter(({ says }) => says), ({ content }) => content);
  for (const shape of after) {
    const twin = !twins.has(shape) &&
      strays.get(shape.content)?.find((each) =>
        !twins.has(each) && twins.get(holderOf(each, twins)) === holderOf(shape, twins) &&
        (twins.has(each.above!) || twins.has(shape.above!))
      );
    if (twin) pair(twin, shape);
  }
  return { before, after, twins, reordered };
}

/** The nearest element around one that both looks have. */
export function holderOf({ above }: Shape, twins: Matching["twins"]): Shape {
  return twins.has(above!) ? above! : holderOf(above!, twins);
}

/** Pairs in order. Where one side has more, those that share the least are left over. */
function likest(these: Shape[], those: Shape[]): [Shape, Shape][] {
  if (these.length > those.length) return likest(those, these).map(([y, x]) => [x, y]);
  let from = 0;
  return these.map((shape, index) => {
    const spare = Math.min(those.length - from - (these.length - index), 20);
    const own = spare ? new Set(within(shape).map(({ content }) => content)) : undefined;
    const scores = those.slice(from, from + spare + 1)
      .map((other) => own ? within(other).filter(({ content }) => own.has(content)).length : 0);
    from += scores.indexOf(Math.max(...scores)) + 1;
    return [shape, those[from - 1]];
  });
}

/** An element and all within it. */
export function within(shape: Shape): Shape[] {
  return [shape, ...shape.children.flatMap(within)];
}

/** The fewest that must move to give the new order. What the body holds is in order of arrival. */
function outOfOrder(pairs: [Shape, Shape][]): Shape[] {
  const telling = pairs.filter(([x]) => x.says && x.above!.above);
  const order = (side: 0 | 1) =>
    telling.toSorted((a, b) => a[side].index - b[side].index).map(([, y]) => y);
  const [old, fresh] = [order(0), order(1)];
  const comparator = (a: Shape, b: Shape) => a.content === b.content;
  if (old.every((shape, index) => comparator(shape, fresh[index]))) return [];
  return diffArrays(old, fresh, { comparator, maxEditLength: 200 })
    ?.flatMap(({ added, value }) => added ? value : []) ?? fresh;
}

function treeOf({ drawn }: Look): Shape[] {
  const shapes = drawn.map((each, index): Shape => (
    { ...each, index, children: [], content: 0, says: false }
  ));
  for (const shape of shapes) (shape.above = shapes[shape.parent ?? -1])?.children.push(shape);
  for (const shape of shapes.toReversed()) {
    const { tag, values, children } = shape;
    const parts = [tag, Object.entries(values).sort(), children.map(({ content }) => content)];
    shape.content = fingerprintOf(JSON.stringify(parts));
    shape.says = Object.keys(values).length > 0 || children.some(({ says }) => says);
  }
  return shapes;
}
