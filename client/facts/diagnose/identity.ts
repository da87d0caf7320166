/** Components that Vue kept when the app meant another. */
import type { Sightings } from "../../../protocol/mod.ts";
import { routerOf } from "../../vue/router.ts";
import type { Entry } from "../../record/log.ts";
import { tryPeek } from "../../guard/peek.ts";
import { mounts } from "../../record/mounts.ts";
import { requests } from "../../record/requests.ts";
import { navigations } from "../../record/routes.ts";
import { watcherRuns } from "../../record/watchers.ts";
import { type WriteEntry, writes } from "../../record/writes.ts";
import { causesOf } from "../timeline/causes.ts";
import { ABSENT } from "../../guard/path.ts";
import { sketchedSizes } from "../../values/sketch.ts";
import { stateOf } from "../../adapters/component.ts";
import { cacheOf, codeOf, keptName, wordFor } from "../../vue/compiled.ts";
import { fileOf } from "../../vue/component.ts";
import { childrenOfVNode, isList, lineageOf, spotOfInstance } from "../../vue/lineage.ts";
import { isObject, toRaw } from "../../vue/reactivity.ts";
import { appOf } from "../../vue/roots.ts";
import { authorOf, childrenOf, isVNode } from "../../vue/tree.ts";
import type { Instance } from "../../vue/types.ts";
import { lineOf, type Scope } from "./scope.ts";

/** What a component is about has changed under it. */
interface Turn {
  subject: string;
  before: unknown;
  now: unknown;
  seq: number;
}

/** The writes to a component's own refs, `reactive` objects and data, oldest first. */
function writesToStateOf(instance: Instance, scope: Scope): [name: string, WriteEntry][] {
  const ofData = scope.writesTo(toRaw(instance.data ?? {})).map((
    write,
  ): [string, WriteEntry] => [String(write.site.key), write]);
  const { declarations } = codeOf(instance);
  const ofSetup = stateOf(instance).flatMap(({ name, source }) =>
    isObject(source) &&
      declarations.some(([target, value]) =>
        target === name && /^(ref|shallowRef|reactive)\(/.test(value)
      )
      ? scope.writesTo(toRaw(source)).map((write): [string, WriteEntry] => [name, write])
      : []
  );
  return [...ofData, ...ofSetup].sort(([, a], [, b]) => a.seq - b.seq);
}

function isByInput(entry: Entry): boolean {
  return causesOf(entry, 2).some(({ kind }) => kind === "input");
}

export async function* kept(scope: Scope): AsyncGenerator<Sightings["kept"]> {
  const { view } = scope;
  for (const { what, owner, start } of mounts.entries) {
    const instance = owner.instance.deref();
    if (
      what !== "mounted" || !instance || instance.isUnmounted ||
      lineOf(instance).some((it) => it.isDeactivated)
    ) continue;
    const turn = paramTurn(instance, start) ?? propTurn(instance, scope);
    if (!turn || !scope.covers(instance, turn.seq)) continue;
    const mentions = (url: string, value: unknown) =>
      new RegExp(`[/=]${wordFor(encodeURIComponent(String(value)))}(?!\\.\\d)`).test(
        url.replace(/^\w+:\/\/[^/]+/, ""),
      );
    const own = writesToStateOf(instance, scope).map(([, write]) => write).filter((write) =>
      !isByInput(write) || write.seq > turn.seq
    );
    const followed = own.some(({ seq }) => seq > turn.seq) ||
      [...requests.entries].some(({ start, url }) => start > turn.seq && mentions(url, turn.now)) ||
      [...watcherRuns.entries].some((run) => run.seq > turn.seq && run.owner === owner);
    const request = [...requests.entries].find((each) =>
      each.start < turn.seq && mentions(each.url, turn.before) &&
      causesOf(each, 3).some((cause) => cause.owner === owner)
    );
    // One that has rendered may pick from all that it loaded, unless that was for the old id alone.
    const rendered = scope.rendersOf(instance).some(({ seq, sites, props }) =>
      seq > turn.seq && (sites?.length || props?.length)
    );
    const holds = ({ after }: WriteEntry, id: unknown) =>
      new RegExp(wordFor(String(id))).test(view.show(after, { budget: 400 }));
    const loaded = request ??
      own.findLast((write) =>
        rendered
          ? !Array.isArray(write.after) && holds(write, turn.before) && !holds(write, turn.now)
          : typeof write.after !== "boolean"
      );
    if (followed || !loaded) continue;
    const keys = [turn.subject.split(" ").at(-1)];
    yield {
      ...scope.sighting(turn.subject, instance),
      before: view.show(turn.before, { keys }),
      now: view.show(turn.now, { keys }),
      loaded: await scope.tell(loaded),
    };
  }
}

function paramTurn(instance: Instance, mounted: number): Turn | undefined {
  const app = appOf(instance);
  const router = app && routerOf(app);
  const arrivals = [...navigations.entries].filter(({ how, from, seq }) =>
    !how && from !== "(start)" && seq > mounted
  );
  if (!router || !arrivals.length) return undefined;
  const [then, now] = [router.resolve(arrivals[0].from), router.currentRoute.value];
  const { script } = codeOf(instance);
  const name = Object.keys(now.params).find((name) =>
    name in then.params && String(then.params[name]) !== String(now.params[name]) &&
    script.includes("params") && new RegExp(wordFor(name)).test(script)
  );
  if (!name || /onBeforeRouteUpdate/.test(script) || "beforeRouteUpdate" in instance.type) {
    return undefined;
  }
  // The navigation's own entry is made after the router has changed the route, and before Vue's flush.
  return {
    subject: `route param ${name}`,
    before: then.params[name],
    now: now.params[name],
    seq: arrivals.at(-1)!.seq,
  };
}

function propTurn(instance: Instance, scope: Scope): Turn | undefined {
  const changes = scope.rendersOf(instance).flatMap(({ props = [], seq }) =>
    props.map((change) => ({ ...change, seq }))
  )
    .filter(({ prop, novelty }) => !novelty && /(^|-)(id|slug)$|[a-z](Id|Slug)$/.test(prop));
  const [first, last] = [changes[0], changes.findLast(({ prop }) => prop === changes[0].prop)];
  if (!last || first.before === last.after) return undefined;
  // Watchers of a prop run just before the render that it causes.
  const burst = scope.entries.findLast((entry) => entry.start < last.seq)?.burst;
  const seq = (scope.entries.find((entry) => entry.burst === burst)?.start ?? last.seq) - 0.5;
  return { subject: `prop ${first.prop}`, before: first.before, now: last.after, seq };
}

/** Whether an instance is in a row of its author's `v-for` that has no key, or its index for one. */
export function isKeyedByPosition(instance: Instance): boolean {
  const row = lineageOf(spotOfInstance(instance)).find(({ parent }) =>
    parent && isList(parent.vnode)
  );
  if (!row || row.vnode.ctx !== authorOf(instance)) return false;
  return childrenOfVNode(row.parent!.vnode).every((each, index) =>
    isVNode(each) && (each.key ?? index) === index
  );
}

export function* movedRows(scope: Scope): Generator<Sightings["movedRows"]> {
  const sizeOf = (list: unknown) =>
    Array.isArray(list) ? sketchedSizes.get(list) ?? list.length : undefined;
  // Replacing one item in place is an edit of that row, and moves none.
  const shifts = [...writes.entries].filter(({ into, before, after, stack = "", difference }) =>
    into === "array"
      ? before !== ABSENT && /\b(splice|shift|unshift|sort|reverse)\b/.test(stack)
      : sizeOf(before) !== sizeOf(after) ||
        difference?.fields.some(([keys]) => keys.length === 2 && keys[1] === "id")
  );
  const inArrays = Map.groupBy(
    [...writes.entries].filter(({ into }) => into === "array"),
    ({ burst }) => burst,
  );
  const moves = shifts.filter(({ into, burst, count }) =>
    into !== "array" || count > 1 || inArrays.get(burst)!.length > 1
  );
  if (!moves.length) return;
  for (const instance of scope.own) {
    const render = scope.rendersOf(instance).findLast(({ props }) => props?.some(isOtherItem));
    const latest = render && scope.entries.findLast(({ start }) => start < render.seq);
    const move = render &&
      moves.findLast(({ start, burst }) => start < render.seq && burst === latest!.burst);
    if (!move || !scope.covers(instance, move.seq)) continue;
    const own = writesToStateOf(instance, scope);
    const [name, write] = own.findLast(([, write]) => isByInput(write)) ?? [];
    const first = own.find(([other]) => other === name)?.[1];
    if (
      !write || own.at(-1)![1].seq > move.start || first!.before === write.after ||
      !isKeyedByPosition(instance)
    ) continue;
    yield {
      ...scope.sighting(name!, instance),
      parent: scope.describe(authorOf(instance)),
      prop: render.props!.find(isOtherItem)!.prop,
      value: scope.view.show(write.after, { keys: [name, write.site.key] }),
    };
  }
}

function isOtherItem({ prop, novelty }: { prop: string; novelty?: string }): boolean {
  return novelty ? novelty === "new object" : /(^|-)(id|name|label|title|text)$|Id$/.test(prop);
}

export function* keepAlives(scope: Scope): Generator<Sightings["keepAlives"]> {
  for (const keeper of scope.instances) {
    const cache = cacheOf(keeper);
    const given = cache && toRaw(keeper.props).include;
    const include = typeof given === "string" ? given.split(",") : toRaw(tryPeek(given));
    if (!cache || !Array.isArray(include) || !include.every((name) => typeof name === "string")) {
      continue;
    }
    const [current] = childrenOf(keeper);
    const restored = [...mounts.entries].findLast((entry) =>
      entry.keeper?.instance.deref() === keeper
    );
    if (!scope.covers(keeper, restored?.seq) && !scope.covers(current)) continue;
    const text = (name: string) => scope.view.text(name, 60);
    const stem = (child: Instance) =>
      fileOf(child.type)?.replace(/(\/index)?\.\w+$/, "").split("/").at(-1) ?? "";
    const gone = [...mounts.entries].filter(({ what }) => what === "unmounted")
      .flatMap(({ owner }) => owner.instance.deref() ?? []).filter(({ parent }) =>
        parent === keeper
      );
    const app = appOf(keeper);
    const route = app && routerOf(app)?.currentRoute.value;
    const isPage = Object.values(route?.matched.at(-1)?.components ?? {}).includes(current?.type);
    yield {
      ...scope.sighting("KeepAlive", keeper),
      route: isPage && typeof route?.name === "string" ? text(route.name) : undefined,
      include: include.slice(0, 30).map(text),
      cached: cache.filter((child) => child.isDeactivated).slice(0, 10).map((child) =>
        text(keptName(child))
      ),
      children: [current ?? [], gone].flat().slice(0, 10).map((
        child,
      ) => [text(keptName(child)), text(stem(child))]),
    };
  }
}
