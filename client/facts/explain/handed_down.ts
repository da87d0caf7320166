/**
 * A library may call a slot in one component's render, and hand the vnodes down to another, as a
 * dropdown does with its trigger. The render that shows them then reads nothing of the app's.
 */
import { withPatches } from "../../patches/temporary.ts";
import { isLibrary } from "../../vue/component.ts";
import { lineageOf, type PlacedVNode, routeOf, writerOf } from "../../vue/lineage.ts";
import { cachedVNodes, renderAside } from "../../replay/render.ts";
import { childrenOfVNode, isVNode } from "../../vue/tree.ts";
import type { Instance, VNode } from "../../vue/types.ts";
import { MERGED } from "./bindings.ts";
import { signature } from "./equal_values.ts";
import { isForApp, isScalar } from "./read_inputs.ts";
import { type Run, vnodeAt } from "./side_run.ts";
import type { Question } from "./question.ts";

type Slot = (...args: unknown[]) => unknown;

const MAX_ABOVE = 6, MAX_DEPTH = 4;

/** Whether a run has given a vnode of the app's without running any of the app's code. */
export function isHandedDown(
  { seen: { reads, marks } }: Run,
  { vnode, instance }: PlacedVNode,
): boolean {
  return vnode.patchFlag > 0 && isLibrary(instance) &&
    [...reads, ...marks].every((each) => each.error && !isForApp(each));
}

/** Whether a run has taken a vnode from its cache, as `v-once` and `v-memo` ask, and so read nothing for it. */
export function isCached({ seen: { result } }: Run, placed: PlacedVNode): boolean {
  const cached = new Set([placed.instance, writerOf(placed)].flatMap(cachedVNodes));
  const route = routeOf(placed);
  return cached.size > 0 &&
    [...route.keys(), route.length].some((depth) =>
      cached.has(vnodeAt(result, route.slice(0, depth)) as VNode)
    );
}

/** The run of the one call of a slot that makes a vnode, and the vnode's place in what it gives. */
export function slotRunOf(question: Question, placed: PlacedVNode): [Run, PlacedVNode] | undefined {
  const top = topOf(placed);
  const lineage = [...new Set(lineageOf(placed).map(({ instance }) => instance))];
  const above = lineage.slice(1, lineage.indexOf(writerOf(placed))).slice(0, MAX_ABOVE);
  for (const instance of above) {
    if (!question.hasTime() || !question.mayRender(instance)) return undefined;
    const [found, other] = slotCalls(question, instance, lineage).flatMap(([slot, args, made]) =>
      routesTo(top.vnode, made).map((route) => ({ slot, args, route }))
    );
    if (other) return undefined;
    if (!found || !question.mayRender(instance)) continue;
    const call = () => vnodeAt(found.slot(...found.args), found.route);
    const run = question.slot(
      placed,
      instance,
      () => renderAside(instance, lineage, call),
      found.args,
    );
    if (!isHandedDown(run, placed)) return [run, within(top, placed)];
  }
}

/** The outermost vnode around one, in the same tree, that the same slot has made. */
function topOf(placed: PlacedVNode): PlacedVNode {
  const { parent } = placed;
  return parent && writerOf(parent) === writerOf(placed) ? topOf(parent) : placed;
}

/** A vnode as it stands in a tree that begins at `top`. */
function within(top: PlacedVNode, placed: PlacedVNode): PlacedVNode {
  return { ...placed, parent: placed === top ? undefined : within(top, placed.parent!) };
}

/** Each call that a component's render makes of its slots. */
function slotCalls(question: Question, instance: Instance, writers: Instance[]) {
  const calls: [Slot, args: unknown[], made: unknown][] = [];
  const slots = Object.entries(instance.slots ?? {}) as [string, Slot][];
  const wrapped = slots.filter(([, slot]) => typeof slot === "function").map(([name, slot]) => [
    name,
    new Proxy(slot, {
      apply(slot, self, args) {
        const made = Reflect.apply(slot, self, args);
        return (calls.push([slot, args, made]), made);
      },
    }),
  ]);
  if (!wrapped.length) return calls;
  const render = () =>
    withPatches((patches) => {
      patches.assign(instance.slots!, Object.fromEntries(wrapped));
      return renderAside(instance, writers);
    });
  question.run(render, [], { authors: [instance, ...writers.filter((each) => !isLibrary(each))] });
  // A library may call a slot once to look, and once to render.
  return Map.groupBy(calls, ([slot]) => slot).values().flatMap((own) =>
    new Map(own.map((call) => [signature(call[1][0] ?? {}), call])).values()
  ).toArray();
}

function routesTo(live: VNode, tree: unknown, depth = MAX_DEPTH): number[][] {
  if (looksLike(tree, live)) return [[]];
  return (depth ? childrenOfVNode(tree) : []).flatMap((child, index) =>
    routesTo(live, child, depth - 1).map((route) => [index, ...route])
  );
}

/** Whether a new vnode shows what a live one does. A library may have added to its props. */
function looksLike(fresh: unknown, live: unknown): boolean {
  if (!isVNode(fresh) || !isVNode(live) || fresh.type !== live.type) return false;
  const isSame = ([name, value]: [string, unknown]) =>
    !isScalar(value) || MERGED.test(name) || live.props?.[name] === value;
  const [mine, theirs] = [fresh, live].map(childrenOfVNode);
  return Object.entries(fresh.props ?? {}).every(isSame) &&
    (typeof fresh.children !== "string" || fresh.children === live.children) &&
    mine.length === theirs.length && mine.every((child, index) => looksLike(child, theirs[index]));
}
