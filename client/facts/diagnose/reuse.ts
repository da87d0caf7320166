/** Component instances that Vue has reused where the app meant a new one, or the reverse. */
import type { Fault } from "../../../protocol/mod.ts";
import { bindingOf } from "../../adapters/component.ts";
import type { Entry } from "../../record/log.ts";
import { mounts } from "../../record/mounts.ts";
import { requests } from "../../record/requests.ts";
import { navigations } from "../../record/routes.ts";
import { watcherRuns } from "../../record/watchers.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { foldName } from "../../source/components.ts";
import { hasCall } from "../../source/frames.ts";
import { ABSENT } from "../../values/absent.ts";
import { sketchedSizes } from "../../values/sketch.ts";
import { fileOf, keptBy, keptName } from "../../vue/component.ts";
import { isList, lineageOf, vnodeOfInstance } from "../../vue/lineage.ts";
import { toRaw } from "../../vue/reactivity.ts";
import { appOf } from "../../vue/roots.ts";
import { routerOf } from "../../vue/router.ts";
import { authorOf, childrenOf, childrenOfVNode, isVNode } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";
import { causesOf } from "../timeline/causes.ts";
import type { Scope } from "./scope.ts";

/** A change of the route param or the prop that says what a component is about. */
interface IdChange {
  by: Fault<"reused">["by"];
  name: string;
  before: unknown;
  now: unknown;
  seq: number;
}

/** The writes to the refs, reactive objects and data that a component makes itself, oldest first. */
function ownWrites(instance: Instance, scope: Scope): { name: string; write: WriteEntry }[] {
  const ofData = scope.writesTo(toRaw(instance.data))
    .map((write) => ({ name: String(write.property.key), write }));
  const ofSetup = (scope.sourceOf(instance)?.state ?? []).flatMap(({ name }) =>
    scope.writesTo(toRaw(bindingOf(instance, name)?.source)).map((write) => ({ name, write }))
  );
  return [...ofData, ...ofSetup].sort((a, b) => a.write.seq - b.write.seq);
}

function isByInput(entry: Entry): boolean {
  return causesOf(entry, 2).some(({ kind }) => kind === "input");
}

export async function* reused(scope: Scope): AsyncGenerator<Fault<"reused">> {
  const { view } = scope;
  const inPage = new Set(scope.own);
  for (const { what, owner, start } of mounts.entries) {
    const instance = owner.instance.deref();
    if (what !== "mounted" || !instance || !inPage.has(instance)) continue;
    const change = paramChange(instance, start, scope) ?? propChange(instance, scope);
    if (!change || !scope.covers(instance, change.seq)) continue;
    const { by, name, before, now, seq } = change;
    const has = (text: string, id: unknown) => text.split(/[^\w.%-]+/).includes(String(id));
    const asksFor = (id: unknown) =>
      [...requests.entries].filter(({ url }) =>
        has(
          url.replace(/^\w+:\/\/[^/]+/, "").replace(/\.json\b/, ""),
          encodeURIComponent(String(id)),
        )
      );
    const own = ownWrites(instance, scope).map(({ write }) => write);
    const runs = [...watcherRuns.entries].filter((run) => run.owner === owner);
    if ([...own, ...runs, ...asksFor(now)].some((entry) => entry.seq > seq)) continue;
    const request = asksFor(before).find((each) =>
      each.start < seq && causesOf(each, 3).some((cause) => cause.owner === owner)
    );
    // One that has rendered may pick from all that it loaded, unless that was for the old id alone.
    const hasRendered = scope.rendersOf(instance).some((render) =>
      render.seq > seq && (render.properties?.length || render.props?.length)
    );
    const loaded = request ?? own.filter((write) => !isByInput(write)).findLast(({ after }) => {
      const text = view.show(after, { budget: 400 });
      return hasRendered
        ? !Array.isArray(after) && has(text, before) && !has(text, now)
        : typeof after !== "boolean";
    });
    if (!loaded) continue;
    const event = await scope.event(loaded);
    const show = (value: unknown) => view.show(value, { keys: [name] });
    const ids = { by, before: show(before), now: show(now) };
    yield { ...scope.about(name, instance), ...ids, place: event.place, loaded: event };
  }
}

function paramChange(instance: Instance, mounted: number, scope: Scope): IdChange | undefined {
  const app = scope.sourceOf(instance)?.readsParams && appOf(instance);
  const router = app && routerOf(app);
  const arrivals = [...navigations.entries].filter(({ how, from, seq }) =>
    !how && from !== "(start)" && seq > mounted
  );
  if (!router || !arrivals.length) return;
  const [then, now] = [router.resolve(arrivals[0].from).params, router.currentRoute.value.params];
  const name = Object.keys(now).find((key) =>
    key in then && String(then[key]) !== String(now[key])
  );
  // The navigation's own entry is made after the router has changed the route, and before Vue's flush.
  const { seq } = arrivals.at(-1)!;
  return name ? { by: "route param", name, before: then[name], now: now[name], seq } : undefined;
}

function propChange(instance: Instance, scope: Scope): IdChange | undefined {
  const changes = scope.rendersOf(instance)
    .flatMap(({ props = [], seq }) => props.map((change) => ({ ...change, seq })))
    .filter(({ prop, novelty }) => !novelty && /(^|-)(id|slug)$|[a-z](Id|Slug)$/.test(prop));
  const [first, last] = [changes[0], changes.findLast(({ prop }) => prop === changes[0].prop)];
  if (!last || first.before === last.after) return;
  // Watchers of a prop run just before the render that it causes.
  const tick = scope.entries.findLast((entry) => entry.start < last.seq)?.tick;
  const seq = (scope.entries.find((entry) => entry.tick === tick)?.start ?? last.seq) - 0.5;
  return { by: "prop", name: first.prop, before: first.before, now: last.after, seq };
}

/** Whether an instance is in a row of its author's `v-for` that has no key, or its index for one. */
export function isKeyedByPosition(instance: Instance): boolean {
  const row = lineageOf(vnodeOfInstance(instance)).find(({ parent }) =>
    parent && isList(parent.vnode)
  );
  if (!row || row.vnode.ctx !== authorOf(instance)) return false;
  return childrenOfVNode(row.parent!.vnode).every((each, index) =>
    isVNode(each) && (each.key ?? index) === index
  );
}

/** Whether a write has moved the items of a list. Replacing one item in place moves none. */
function movesItems({ into, before, after, stack, difference }: WriteEntry): boolean {
  if (into === "array") {
    return before !== ABSENT && hasCall(stack, /^(splice|shift|unshift|sort|reverse)$/);
  }
  const sizeOf = (list: unknown) => Array.isArray(list) && (sketchedSizes.get(list) ?? list.length);
  return sizeOf(before) !== sizeOf(after) ||
    Boolean(difference?.fields.some(([keys]) => keys.length === 2 && keys[1] === "id"));
}

export function* movedRows(scope: Scope): Generator<Fault<"movedRows">> {
  for (const instance of scope.own) {
    const render = scope.rendersOf(instance).findLast(({ props }) => props?.some(isOtherItem));
    if (!render || !scope.covers(instance, render.seq)) continue;
    const own = ownWrites(instance, scope);
    const { name, write } = own.findLast(({ write }) => isByInput(write)) ?? {};
    if (!write || own.find((it) => it.name === name)!.write.before === write.after) continue;
    const { tick } = scope.entries.findLast(({ start }) => start < render.seq)!;
    const together = [...writes.entries].filter((it) => it.tick === tick && it.start < render.seq);
    const move = together.findLast(movesItems);
    const inArrays = together.filter(({ into }) => into === "array");
    if (!move || (move.into === "array" && move.count === 1 && inArrays.length === 1)) continue;
    if (own.at(-1)!.write.seq > move.start || !isKeyedByPosition(instance)) continue;
    yield {
      ...scope.about(name!, instance),
      place: scope.tagOf(instance),
      prop: scope.view.text(render.props!.find(isOtherItem)!.prop, 60),
      value: scope.view.show(write.after, { keys: [name, write.property.key] }),
    };
  }
}

function isOtherItem({ prop, novelty }: { prop: string; novelty?: string }): boolean {
  return novelty ? novelty === "new object" : /(^|-)(id|name|label|title|text)$|Id$/.test(prop);
}

export function* keepAlives(scope: Scope): Generator<Fault<"keepAlives">> {
  for (const keeper of scope.instances) {
    const cache = keptBy(keeper);
    const given = cache && toRaw(toRaw(keeper.props).include);
    const include = typeof given === "string" ? given.split(",") : given;
    if (!Array.isArray(include) || !include.every((name) => typeof name === "string")) continue;
    const [current] = childrenOf(keeper);
    if (!scope.covers(keeper) && !scope.covers(current)) continue;
    const text = (name: string) => scope.view.text(name, 60);
    const cached = cache!.filter((it) => it.isDeactivated).slice(0, 10).map(keptName).map(text);
    const fault = (entry: string, name?: string) => (
      { ...scope.about(entry, keeper), place: scope.tagOf(keeper), name, cached }
    );
    if (given === "" && cached.length) yield fault("");

    const app = appOf(keeper);
    const route = app && routerOf(app)?.currentRoute.value;
    const pages = Object.values(route?.matched.at(-1)?.components ?? {});
    const former = [...mounts.entries].flatMap(({ owner }) => owner.instance.deref() ?? [])
      .filter(({ parent }) => parent === keeper);
    for (const child of new Set([current ?? [], former].flat())) {
      const name = keptName(child);
      const file = fileOf(child.type)?.replace(/(\/index)?\.\w+$/, "").split("/").at(-1);
      const aliases = [name, file, pages.includes(child.type) && route?.name];
      const entry = include.find((each) =>
        aliases.some((it) => typeof it === "string" && foldName(it) === foldName(each.trim()))
      );
      if (entry && !include.includes(name)) yield fault(entry, text(name));
    }
  }
}
