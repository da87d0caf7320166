/** Runs the app's renders on the side, and compares them with what Vue has. */
import type { NoReplay, Sightings, Untracked } from "../../../protocol/mod.ts";
import { elementLabel, isElement } from "../../dom/elements.ts";
import { seenStale } from "../explain/session.ts";
import { inSlices, type SideEffect } from "../../guard/guard.ts";
import type { Patches } from "../../patches/temporary.ts";
import { tryPeek } from "../../guard/peek.ts";
import { adoptElements, cachedVNodes, canRender, renderAside } from "../../replay/render.ts";
import { outlastingOf, refusalOf, replay } from "../../replay/replay.ts";
import { compare, isContainer } from "../../record/difference.ts";
import { bindingsIn, stateOf } from "../../adapters/component.ts";
import { codeOf, isVariable, wordFor } from "../../vue/compiled.ts";
import { isLibrary, nameOf } from "../../vue/component.ts";
import { childrenOfVNode, isOutlet, kindOfVNode, rootSpot } from "../../vue/lineage.ts";
import { renderings } from "../../vue/owners.ts";
import { isObject, isReactive, isRef, isShallow } from "../../vue/reactivity.ts";
import { eachVNode, isVNode } from "../../vue/tree.ts";
import type { Instance, VNode } from "../../vue/types.ts";
import type { Scope } from "./scope.ts";

const BUDGET_MS = 2500;

/** The first place at which two results differ. */
interface Difference {
  subject: string;
  /** The component that wrote it. */
  writer: Instance;
  element?: Node | null;
  shown: unknown;
  fresh: unknown;
}

/** What running the renders has shown. */
export interface Replayed {
  stale: Sightings["stale"][];
  /** The first write or request of each render that has one. */
  effects: [Instance, SideEffect][];
  /** Why some render was not run, if one was not. */
  refusal?: NoReplay;
}

const done = new WeakMap<Scope, Promise<Replayed>>();

/** What running the renders shows. They are run once for each diagnosis. */
export function replayed(scope: Scope): Promise<Replayed> {
  if (!done.has(scope)) done.set(scope, replayAll(scope));
  return done.get(scope)!;
}

async function replayAll(scope: Scope): Promise<Replayed> {
  const { params, view, notes } = scope;
  const result: Replayed = { stale: [], effects: [] };
  // A step can leave stale a component that it has not touched, and that is the very fault.
  const meant = scope.instances.filter((each) => scope.covers(each, Infinity));
  const holder = params.explained && scope.element && renderings()(scope.element)?.instance;
  // The explanation has run that render, and a second run is only to find the cause of a fault.
  const queue = holder && seenStale.has(holder) ? [holder] : params.explained ? [] : meant;
  const deadline = performance.now() + BUDGET_MS;

  const examine = (instance: Instance) => {
    const check = renderCheck(instance, deadline + BUDGET_MS);
    const { found, effects = [] } = check?.() ?? {};
    const effect = effects.find(({ kind, error }) => error && /write|request/.test(kind));
    if (effect && !isLibrary(instance)) result.effects.push([instance, effect]);
    if (!found || effects.some(({ kind }) => kind !== "log") || !isSteady(found, check!)) return;
    const code = codeOf(found.writer).render;
    const keys = [found.subject.split(" ")[0]];
    result.stale.push({
      ...scope.sighting(found.subject, found.writer),
      place: scope.placeOf(found.element),
      shown: view.show(found.shown, { keys }),
      fresh: view.show(found.fresh, { keys }),
      untracked: untrackedIn(found.writer).filter(({ name }) =>
        new RegExp(wordFor(name)).test(code)
      ),
    });
  };

  let left = 0;
  // The page runs between slices, and Vue has flushed by the start of each.
  await inSlices(queue, (instance) => {
    if (performance.now() > deadline) return void left++;
    if (!canRender(instance)) return;
    const refusal = refusalOf(instance, params.replay);
    if (refusal) result.refusal ??= refusal;
    else if (!outlastingOf(instance)) examine(instance);
  });
  if (left) notes.push(`Time ran out with ${left} renders not checked. Pass selector or uid.`);
  return result;
}

/** A render that reads a clock or calls `Math.random`, or gives another result each time, is never stale. */
function isSteady(first: Difference, check: Check): boolean {
  let varies = false;
  const { found: second } = check((patches) => {
    const clocks = [[Date, "now"], [globalThis, "Date"], [Math, "random"], [performance, "now"]];
    for (const [owner, name] of clocks as [object, string][]) {
      const value = new Proxy(Reflect.get(owner, name), {
        apply(call, self, args) {
          // Vue times each render, and so do we.
          varies ||= !/(start|end)Measure/.test(new Error().stack!);
          return Reflect.apply(call, self, args);
        },
        construct: (make, args, as) => (varies ||= !args.length, Reflect.construct(make, args, as)),
      });
      patches.define(owner, name, { value, writable: true });
    }
  });
  return !varies && second?.subject === first.subject && !differ(first.fresh, second.fresh);
}

function differ(a: unknown, b: unknown): boolean {
  if (isContainer(a) && isContainer(b)) {
    // Functions and instances of classes are made anew by every run.
    return compare(a, b, 8, 2000).fields.some(([, x, y]) => isPlainValue(x) || isPlainValue(y));
  }
  return !Object.is(a, b) && isPlainValue(a) && isPlainValue(b);
}

function isPlainValue(value: unknown): boolean {
  return !isObject(value) && typeof value !== "function";
}

/** Runs one render, and gives where it differs from the page. */
type Check = (
  prepare?: (patches: Patches) => void,
) => { found?: Difference; effects: SideEffect[] };

/** A library's render is run only for the sake of the app's slots in it. */
function renderCheck(instance: Instance, deadline: number): Check | undefined {
  const live = rootSpot(instance)!.vnode;
  const authors = new Set([instance]);
  eachVNode(live, ({ ctx, patchFlag }) => {
    if (ctx && patchFlag > 0 && !isLibrary(ctx)) authors.add(ctx);
  });
  if (isLibrary(instance) && authors.size === 1) return undefined;
  // `v-once` and `v-memo` ask for the screen to stay behind.
  // Vue patches a clone of the cached vnode, which has the same element.
  const frozen = new Set<unknown>(
    [...authors].flatMap(cachedVNodes).flatMap((cached) => [cached, cached.el ?? cached]),
  );
  const render = () => renderAside(instance, [...authors].slice(1));
  return (prepare) => {
    const how = { deadline, authors: [...authors], prepare };
    const { result: fresh, effects, threw } = replay(instance, render, how);
    const found = threw ? undefined : firstDifference(live, fresh, frozen, instance, "");
    adoptElements(fresh, live);
    return { found, effects };
  };
}

function firstDifference(
  live: unknown,
  fresh: unknown,
  frozen: Set<unknown>,
  owner: Instance,
  around: string,
): Difference | undefined {
  if (!isVNode(live) || !isVNode(fresh)) return;
  if (frozen.has(live) || frozen.has(live.el) || "memo" in live && live.memo) return;
  const writer = live.ctx ?? owner;
  const label = live.component
    ? nameOf(live.component)
    : isElement(live.el)
    ? elementLabel(live.el)
    : around;
  const differs = (what: string, shown: unknown, now: unknown) =>
    isLibrary(writer) ? undefined : {
      subject: `${what} ${label || "its root"}`,
      writer,
      element: live.component ? undefined : live.el,
      shown,
      fresh: now,
    };
  if (live.type !== fresh.type || live.key !== fresh.key) {
    const [was, is] = [live, fresh].map((each) => each.children === "v-if" ? "absent" : "present");
    const isBranch = typeof live.key === "number" && typeof fresh.key === "number" &&
      live.key !== fresh.key;
    if (was !== is) return differs("a v-if in or at", was, is);
    return isBranch ? differs("the key or v-if branch of", live.key, fresh.key) : undefined;
  }
  if (typeof live.children === "string" && differ(live.children, fresh.children)) {
    return differs("text of", live.children, fresh.children);
  }
  // A root's class and style have its parent's merged in.
  const merged = live.el === owner.vnode?.el && !around;
  for (const name of [...fresh.dynamicProps ?? [], ...merged ? [] : ["class"]]) {
    const [shown, now] = [live.props?.[name], fresh.props?.[name]];
    const overridden = merged && name in owner.attrs;
    const bound = name !== "class" ||
      (fresh.patchFlag > 0 && (fresh.patchFlag & 2) > 0 && live.patchFlag === fresh.patchFlag);
    if (bound && !overridden && isPlainValue(now) && differ(shown, now)) {
      return differs(`${name} of`, shown, now);
    }
  }
  const [shows, wouldShow] = [live, fresh].map(shownBy);
  if (shows !== wouldShow) return differs("v-show of", shows, wouldShow);
  if (live.component) return undefined;
  const [before, after] = [live, fresh].map(childrenOfVNode);
  if (before.length !== after.length) {
    // A `v-for` over a constant is compiled as if its length could not change.
    const isRows = live.patchFlag > 0 && kindOfVNode(live) === "fragment" && !isOutlet(live);
    return isRows ? differs("the number of rows in", before.length, after.length) : undefined;
  }
  for (const [index, child] of before.entries()) {
    const found = firstDifference(child, after[index], frozen, writer, label || "its root");
    if (found) return found;
  }
}

function shownBy({ dirs }: VNode): boolean {
  return !dirs?.some(({ dir, value }) => dir.name === "show" && !value);
}

function untrackedIn(instance: Instance): Untracked[] {
  const isInert = (value: unknown) =>
    isObject(value) && !isReactive(value) && !isRef(value) && !(value instanceof Node);
  const given = Object.keys(instance.vnode?.props ?? {}).map((name) =>
    name.replaceAll("-", "").toLowerCase()
  );
  const defaults = new Set<unknown>();
  const props = bindingsIn(instance.props, "prop").filter(({ source }) => isInert(source)).map(
    ({ name, source }): Untracked => {
      const passed = given.includes(name.toLowerCase());
      if (!passed) defaults.add(source);
      return { name, holder: passed ? "prop" : "default" };
    },
  );
  const state = stateOf(instance).flatMap(({ name, kind, source }): Untracked | [] => {
    if (isVariable(instance, name)) return { name, holder: "variable" };
    if (kind.endsWith("computed")) return [];
    if (isRef(source) && defaults.has(tryPeek(source))) return { name, holder: "default" };
    if (isShallow(source)) return { name, holder: "shallow" };
    return isInert(tryPeek(source)) ? { name, holder: "plain" } : [];
  });
  return [...state, ...props].slice(0, 30);
}
