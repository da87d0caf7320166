/** Runs the app's renders and computeds again on the side, and compares them with what Vue has. */
import type { Sightings, Untracked } from "../../protocol/mod.ts";
import { computedBehind } from "../adapters/probe.ts";
import { options } from "../connection/options.ts";
import { inSlices } from "../connection/tasks.ts";
import { elementLabel, isElement } from "../dom/elements.ts";
import { during, lend } from "../patches/lend.ts";
import type { SideEffect } from "../patches/side_effects.ts";
import { WHOLE } from "../patches/writes.ts";
import { compare, isContainer } from "../record/difference.ts";
import { siteOf } from "../record/identity.ts";
import { placesIn } from "../timeline/places.ts";
import { findSites, nameOfSite, pathOfSite } from "../timeline/sites.ts";
import {
  callGetter,
  collectSideEffects,
  hasFreshCache,
  learn,
  withoutFirstRuns,
} from "../vue/aside.ts";
import { bindingsIn, stateOf } from "../vue/bindings.ts";
import { codeOf, isVariable, wordFor } from "../vue/compiled.ts";
import { isLibrary, nameOf } from "../vue/component.ts";
import { readersOfComputed, trackReads } from "../vue/effects.ts";
import { childrenOfVNode, isOutlet, kindOfVNode, rootSpot, spotsBelow } from "../vue/lineage.ts";
import {
  getterOf,
  isComputed,
  isObject,
  isReactive,
  isRef,
  isShallow,
  storedValue,
  toRaw,
} from "../vue/reactivity.ts";
import { adoptElements, canRender, renderAside } from "../vue/render_aside.ts";
import { renderings } from "../vue/owners.ts";
import { eachVNode, isVNode } from "../vue/tree.ts";
import type { Instance, VNode } from "../vue/types.ts";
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

interface Replayed {
  stale: Sightings["stale"][];
  sideEffects(): AsyncIterable<Sightings["sideEffects"]>;
}

const done = new WeakMap<Scope, Promise<Replayed>>();

/** What running the code again shows. It is run once for each diagnosis. */
export function replayed(scope: Scope): Promise<Replayed> {
  if (!done.has(scope)) done.set(scope, replay(scope));
  return done.get(scope)!;
}

async function replay(scope: Scope): Promise<Replayed> {
  const { params, view, notes } = scope;
  const stale: Replayed["stale"] = [];
  const tried: [subject: string, Instance, SideEffect][] = [];
  const allowed = params.replay && options.replay;
  if (!allowed) {
    notes.push("No render may be run again here, so a stale screen was not looked for.");
  }
  // A step can leave stale a component that it has not touched, and that is the very fault.
  const meant = scope.instances.filter((each) => scope.covers(each, Infinity));
  const holder = params.explained && scope.element && renderings()(scope.element)?.instance;
  const queue = !allowed ? [] : holder ? [holder] : params.explained ? [] : meant;
  const deadline = performance.now() + BUDGET_MS;

  const examine = (
    instance: Instance,
    name: string | undefined,
    run: () => Difference | undefined,
  ) => {
    const effects: SideEffect[] = [];
    const attempt = () => {
      try {
        return withoutFirstRuns(() =>
          during([hearSorting(effects, scope)], () => collectSideEffects(effects, run))
        );
      } catch {
        return undefined; // What cannot be run again shows nothing.
      }
    };
    const found = attempt();
    const effect = effects.find(({ kind }) => kind === "write" || kind === "request");
    if (effect && !isLibrary(instance)) tried.push([name ?? "", instance, effect]);
    if (!found || effect || !isSteady(found, attempt)) return;
    const code = name ? codeOf(instance).script : codeOf(found.writer).render;
    const keys = [found.subject.split(" ")[0]];
    stale.push({
      ...scope.sighting(found.subject, found.writer),
      place: scope.placeOf(found.element),
      computed: Boolean(name),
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
    if (!isLibrary(instance)) {
      for (const [name, run] of computedChecks(instance)) examine(instance, name, run);
    }
    const run = renderCheck(instance);
    if (run) examine(instance, undefined, run);
  });
  if (left) notes.push(`Time ran out with ${left} renders not checked. Pass selector or uid.`);

  async function* sideEffects() {
    // A render repeats the writes of the computeds that it reads, which come before it.
    const told = new Map<string, Instance>();
    for (const [subject, instance, { kind, target, key, error }] of tried) {
      const site = target && siteOf(target, key);
      const [place] = await placesIn(error.stack, 1);
      if (site) await findSites([site]);
      // A library may keep books as it is read, and a cache that has no name is not the app's state.
      if (!place || (site && !pathOfSite(site))) continue;
      const line = `${place.file}:${place.line}`;
      if (told.get(line) === instance) continue;
      told.set(line, instance);
      const effect = site ? `writes ${view.text(nameOfSite(site), 100)}` : `sends a ${kind}`;
      yield { ...scope.sighting(subject, instance), place, effect };
    }
  }
  return { stale, sideEffects };
}

/** A list that is in order already is sorted without a write. It was written the first time. */
function hearSorting(effects: SideEffect[], scope: Scope): () => void {
  const { sort } = Array.prototype;
  return lend(Array.prototype, "sort", {
    writable: true,
    value(this: unknown[], order?: (a: unknown, b: unknown) => number) {
      const target = toRaw(this);
      if (isReactive(this) && scope.writesTo(target).length) {
        effects.push({ kind: "write", target, key: WHOLE, error: new Error() });
      }
      return sort.call(this, order);
    },
  });
}

/** Code that reads a clock or draws lots, or that gives another result each time, is never stale. */
function isSteady(first: Difference, again: () => Difference | undefined): boolean {
  let varies = false;
  const noting = (owner: object, name: string) => {
    const original = Reflect.get(owner, name);
    const value = new Proxy(original, {
      apply(call, self, args) {
        // Vue times each render, and so do we.
        varies ||= !/(start|end)Measure/.test(new Error().stack!);
        return Reflect.apply(call, self, args);
      },
      construct: (make, args, as) => (varies ||= !args.length, Reflect.construct(make, args, as)),
    });
    return lend(owner, name, { value, writable: true });
  };
  const loans = [
    noting(Date, "now"),
    noting(globalThis, "Date"),
    noting(Math, "random"),
    noting(performance, "now"),
  ];
  const second = during(loans, again);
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

function* computedChecks(instance: Instance): Generator<[string, () => Difference | undefined]> {
  for (const { name, kind, source } of stateOf(instance)) {
    if (!kind.endsWith("computed")) continue;
    const computed = isComputed(source) ? source : computedBehind(() => instance.proxy![name]);
    if (!computed) continue;
    learn(computed);
    const getter = typeof source === "function" ? source : getterOf(computed);
    // One of a library's may rest on things that only the library knows to have changed.
    const ours = typeof source === "function" ||
      codeOf(instance).declarations.some(([target, value]) =>
        target === name && value.startsWith("computed(")
      );
    if (!ours || !readersOfComputed(computed).length) continue;
    yield [name, () => {
      const [shown, fresh] = [storedValue(computed), callGetter(computed)];
      // A getter that takes the previous value is meant to remember.
      const remembers = typeof source !== "function" && getter.length > 0;
      const isStale = hasFreshCache(computed) && !remembers && differ(shown, fresh) &&
        !isLentOut(instance, shown);
      return isStale ? { subject: name, writer: instance, shown, fresh } : undefined;
    }];
  }
}

/** Whether an object is given to a library, which may write into it, as a chart does into its options. */
function isLentOut(instance: Instance, value: unknown): boolean {
  const spots = isObject(value) && !Array.isArray(value) ? [rootSpot(instance)!] : [];
  for (const spot of spots) {
    const { component, props } = spot.vnode;
    if (component && isLibrary(component) && Object.values(props ?? {}).includes(value)) {
      return true;
    }
    // Only a component that was given slots can hold more of this one's tags.
    if (!component || spot.vnode.children) spots.push(...spotsBelow(spot));
  }
  return false;
}

/** A library's render is run only for the sake of the app's slots in it. */
function renderCheck(instance: Instance): (() => Difference | undefined) | undefined {
  const live = rootSpot(instance)!.vnode;
  const writers = new Set<Instance>();
  eachVNode(live, ({ ctx, patchFlag }) => {
    if (ctx && patchFlag > 0 && !isLibrary(ctx)) writers.add(ctx);
  });
  if (isLibrary(instance) && !writers.size) return undefined;
  // `v-once` and `v-memo` ask for the screen to stay behind.
  // Vue patches a clone of the cached vnode, which has the same element.
  const frozen = new Set<unknown>(
    [instance, ...writers].flatMap(({ renderCache }) => renderCache ?? []).filter(isVNode)
      .flatMap((cached) => [cached, cached.el ?? cached]),
  );
  return () => {
    let fresh: unknown;
    trackReads(
      instance,
      () => {},
      () => fresh = renderAside(instance, [...writers].filter((each) => each !== instance)),
    );
    const found = firstDifference(live, fresh, frozen, instance, "");
    adoptElements(fresh, live);
    return found;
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
  const state = stateOf(instance).flatMap(({ name, kind, source, read }): Untracked | [] => {
    if (isVariable(instance, name)) return { name, holder: "variable" };
    if (kind.endsWith("computed")) return [];
    if (isRef(source) && defaults.has(read())) return { name, holder: "default" };
    if (isShallow(source)) return { name, holder: "shallow" };
    return isInert(isRef(source) ? read() : source) ? { name, holder: "plain" } : [];
  });
  return [...state, ...props].slice(0, 30);
}
