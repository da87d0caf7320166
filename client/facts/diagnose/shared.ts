/** Objects that were meant as a fresh value each time, and are one and the same. */
import type { Sightings } from "../../../protocol/mod.ts";
import { membersOf } from "../../adapters/pinia.ts";
import { allStores } from "../../adapters/stores.ts";
import { labelOf } from "../../source/components.ts";
import { actions } from "../../record/actions.ts";
import { mounts } from "../../record/mounts.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { findSites, pathOfSite } from "../timeline/sites.ts";
import { actionName } from "../timeline/write_words.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { bindingOf, stateOf } from "../../adapters/component.ts";
import { codeOf, wordFor } from "../../vue/compiled.ts";
import {
  isComputed,
  isObject,
  isReactive,
  isRef,
  isShallow,
  storedValue,
  toRaw,
} from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { tryPeek } from "../../guard/peek.ts";
import type { Scope } from "./scope.ts";

type Shared = Sightings["shared"];

/** A name that says that its object is a starting point. */
const TEMPLATE = /default|initial|blank|empty/i;

/** One component's hold on an object that has been written. */
interface Hold {
  instance: Instance;
  name: string;
  /** The ref or the object in which it is held. Sharing that is sharing on purpose. */
  holder: object;
  write: WriteEntry;
}

export async function* shared(scope: Scope): AsyncGenerator<Shared> {
  yield* afterResets(scope);
  yield* twinRows(scope);
  yield* spoiltDefaults(scope);
  if (!scope.own.some((instance) => holdsOf(instance, scope).length)) return;
  const holds = new Map<object, Hold[]>();
  for (const instance of scope.everyOwn()) {
    for (const [raw, hold] of holdsOf(instance, scope)) {
      if (holds.has(raw)) holds.get(raw)!.push(hold);
      else holds.set(raw, [hold]);
    }
  }
  for (const [raw, [first, ...others]] of holds) {
    const { instance, name, write, holder } = first;
    const other = others.find((each) => each.instance !== instance && each.holder !== holder);
    if (!scope.covers(instance, write.seq) && !(other && scope.covers(other.instance))) continue;
    const template = templateOf(first, raw, scope);
    if (!template && (!other || [first, other].some((hold) => isHandedDown(hold, raw)))) continue;
    yield {
      ...scope.sighting(name, instance),
      how: other ? "instances" : "default",
      other: scope.view.text(other ? `${labelOf(other.instance)}.${other.name}` : template!),
      write: await scope.tell(write),
    };
  }
}

/** The written objects that a component has had from its start: in a ref, its data or a prop's default. */
function holdsOf(instance: Instance, scope: Scope): [object, Hold][] {
  const found: [object, Hold][] = [];
  const add = (name: string, holder: object, value: unknown, key?: unknown, depth = 1) => {
    const raw = toRaw(value);
    const assigned = scope.writesTo(holder).some(({ site }) =>
      key === undefined || site.key === key
    );
    if (!isObject(raw) || isRef(raw) || !isData(raw) || assigned) return;
    const write = scope.writesTo(raw).at(-1);
    if (write) found.push([raw, { instance, name, holder, write }]);
    // A spread makes a new object around the same members.
    if (depth && !Array.isArray(raw)) {
      eachMember(raw, (member, key) => add(`${name}.${String(key)}`, raw, member, key, 0));
    }
  };
  for (const { name, kind, source } of stateOf(instance)) {
    if (kind === "data" && !isReactive(source)) add(name, toRaw(instance.data!), source, name);
    else if (isRef(source) && !isComputed(source) && !isShallow(source) && "_rawValue" in source) {
      add(name, source, storedValue(source));
    } else if (kind === "reactive" && /^reactive\(/.test(declarationOf(instance, name))) {
      // `reactive` gives all its callers one proxy, so each counts as a holder of its own.
      add(name, instance, source);
    }
  }
  return found;
}

function declarationOf(instance: Instance, name: string): string {
  return codeOf(instance).declarations.find(([target]) => target === name)?.[1] ?? "";
}

/** Whether a component may have been given the object: as a prop, by a store or by `inject`. */
function isHandedDown({ instance, name }: Hold, raw: object): boolean {
  const [root] = name.split(".");
  const text = declarationOf(instance, root) ||
    (new RegExp(`${wordFor(root)}:(.*)`).exec(codeOf(instance).data)?.[1] ?? "");
  const isProp = Object.values(toRaw(instance.props)).some((prop) => toRaw(prop) === raw);
  const [, from] = /^reactive\(([\w$]+)\)/.exec(text) ?? [];
  return isProp || /props|this\.|[sS]tore|inject|\.value/.test(text) ||
    (from !== undefined && !TEMPLATE.test(from));
}

/** The plain variable that this state was made from, if the app still takes that for untouched. */
function templateOf(
  { instance, name, write }: Hold,
  raw: object,
  scope: Scope,
): string | undefined {
  const [root, member] = name.split(".");
  const [, from] =
    /^(?:ref|reactive)\((?:\{\s*\.\.\.)?([\w$]+)\s*\}?\)/.exec(declarationOf(instance, root)) ?? [];
  const binding = from ? bindingOf(instance, from) : undefined;
  if (!from || (binding && binding.kind !== "plain")) return undefined;
  if (binding && toRaw(member ? Object(binding.source)[member] : binding.source) !== raw) {
    return undefined;
  }
  const { setup } = codeOf(instance);
  const resets = new RegExp(
    String.raw`${wordFor(root)}(\.value)?(\s*=|,)\s*(\{\s*\.\.\.)?${wordFor(from)}`,
  ).test(
    setup.replace(/__returned__ = [^]*/, ""),
  );
  const mounted = [...mounts.entries].find(({ owner }) => owner.instance.deref() === instance);
  const inherited = mounted && scope.writesTo(raw)[0].start < mounted.start && TEMPLATE.test(from);
  return (resets && write) || inherited ? from : undefined;
}

/** Defaults that were written through state which has since been given a copy of them. */
async function* spoiltDefaults(scope: Scope): AsyncGenerator<Shared> {
  for (const instance of scope.own) {
    for (const [name, value] of codeOf(instance).declarations) {
      const [, from] = /^ref\(([\w$]+)\)/.exec(value) ?? [];
      const ref = from && TEMPLATE.test(from) && bindingOf(instance, name)?.source;
      const { kind, source } = from && bindingOf(instance, from) || {};
      if (!isRef(ref) || kind !== "plain" || !isObject(source) || !scope.writesTo(ref).length) {
        continue;
      }
      const write = scope.writesTo(source).at(-1);
      if (!write || !scope.covers(instance, write.seq)) continue;
      yield {
        ...scope.sighting(name, instance),
        how: "default",
        other: scope.view.text(from),
        write: await scope.tell(write),
      };
    }
  }
}

/** A written object that stands twice in a list, and is no row of another, as a cart's product is. */
async function* twinRows(scope: Scope): AsyncGenerator<Shared> {
  for (const instance of scope.own) {
    const lists = stateOf(instance).flatMap(({ name, kind, source }) => {
      const list = /^(ref|reactive|data)$/.test(kind) && toRaw(tryPeek(source));
      return Array.isArray(list) ? [{ name, rows: list.map(toRaw) }] : [];
    });
    for (const { name, rows } of lists) {
      const seen = new Map<unknown, number>();
      const index = rows.findIndex((row, at) =>
        isObject(row) && (seen.has(row) ? scope.writesTo(row).length : !seen.set(row, at))
      );
      const write = index > 0 && scope.writesTo(rows[index]).at(-1);
      if (!write || !scope.covers(instance, write.seq)) continue;
      await findSites([write.site]);
      const home = pathOfSite(write.site) ?? [];
      const isBorrowed = lists.some((each) =>
        each.rows !== rows && each.rows.includes(rows[index])
      ) ||
        (!home.includes(name) && home.some((key) => typeof key === "number"));
      if (isBorrowed) continue;
      yield {
        ...scope.sighting(`${name}[${seen.get(rows[index])}]`, instance),
        how: "rows",
        other: scope.view.text(`${name}[${index}]`),
        write: await scope.tell(write),
      };
    }
  }
}

/** Pinia resets a store to what its `state()` returns, which may be the very objects that it has. */
async function* afterResets(scope: Scope): AsyncGenerator<Shared> {
  const stores = allStores();
  for (const action of actions.entries) {
    const store = stores?.get(action.store);
    const isBuiltIn = action.name === "$patch" && actionName(action) === "$reset";
    if (!store || !isBuiltIn || action.seq <= scope.since) continue;
    for (const { name, source } of membersOf(store).state) {
      const raw = toRaw(tryPeek(source));
      const write = isObject(raw)
        ? scope.writesTo(raw).findLast(({ start }) => start < action.start)
        : undefined;
      if (!write) continue;
      yield {
        ...scope.sighting(`${action.store}.${name}`),
        place: (await scope.tell(action)).place,
        how: "reset",
        other: "state()",
        write: await scope.tell(write),
      };
    }
  }
}
