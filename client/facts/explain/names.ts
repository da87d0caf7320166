/** The one registry of names: what an object or a ref is called by the code that owns it. */
import { allRoots } from "../../adapters/mod.ts";
import { withTrueKind } from "../../adapters/pinia.ts";
import { inSlices } from "../../guard/guard.ts";
import { computedBehind } from "../../guard/peek.ts";
import { eachMember, isData } from "../../values/shape.ts";
import { kindOf, stateOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import { introduce, sourcesRead } from "../../guard/tracking.ts";
import { providedBy } from "../../adapters/provides.ts";
import { aliasedBy, isComputed, isObject, isRef, toRaw } from "../../vue/reactivity.ts";
import { appOf } from "../../vue/roots.ts";
import type { App, Instance } from "../../vue/types.ts";
import { allInstances, labelOf } from "../../source/components.ts";

/** Whose a value is, and the keys that lead to it. */
export interface Name {
  /** A component, or the name of a store. */
  owner: Instance | string;
  /** What holds it: `ref`, `reactive`, `state`, `computed`… */
  kind: string;
  keys: unknown[];
  /** The raw objects and refs on the way, from the owner's own down to the one that is named. */
  objects?: object[];
  /** For a store's getter, the function that its author wrote. */
  getter?: unknown;
}

/** An object that has a name. Its path is spelt out only when asked for. */
interface Entry {
  raw: object;
  kind: string;
  root: Name;
  parent?: Entry;
  key?: unknown;
}

/** A search that finds nothing must still be a short task. */
const MAX_SEARCHED = 100_000;
const FIRST_SEARCHED = 300;

/** An object that two owners hold is named by the earlier of these. */
const STORES = 0, COMPONENTS = 1, ROUTE = 2;

/** Names refs and raw objects for the length of one request. It looks only as far as it has to. */
export class Names {
  #entries = new Map<unknown, Entry>();
  #instances = new Set<Instance>();
  #apps = new Set<App>();
  #queues: Entry[][] = [[], [], []];
  #opened = [0, 0, 0];

  /** Adds the stores of some apps. */
  addApps(apps: App[]): void {
    if (apps.every((app) => this.#apps.has(app))) return;
    for (const app of apps) this.#apps.add(app);
    for (const { name, kind, keys, source, getter } of allRoots([...this.#apps])) {
      this.#root(source, { owner: name, kind, keys, getter }, kind === "route" ? ROUTE : STORES);
    }
  }

  /** Adds one of the app's components, after those above it: what is passed down keeps its first name. */
  add(instance: Instance | null): void {
    if (!instance || this.#instances.has(instance)) return;
    this.#instances.add(instance);
    this.add(instance.parent);
    this.addApps([appOf(instance) ?? []].flat());
    if (isLibrary(instance)) return;
    this.#root(instance.data, { owner: instance, kind: "data", keys: [] }, COMPONENTS);
    // Vapor passes a prop as a computed of the parent's expression.
    for (const key of instance.vapor || instance.parent?.vapor ? Object.keys(instance.props) : []) {
      const [source] = sourcesRead(instance, () => instance.props[key]).filter(isComputed);
      this.#root(source, { owner: instance, kind: "prop", keys: [key] }, COMPONENTS);
    }
    for (const binding of [...stateOf(instance).map(withTrueKind), ...providedBy(instance)]) {
      const { name, kind } = binding;
      const isOption = typeof binding.source === "function" && kind.endsWith("computed");
      const source = isOption ? computedBehind(() => instance.proxy![name]) : binding.source;
      // What a prop holds is named by the component that passes it.
      const isProp = isRef(source) && toRaw(aliasedBy(source)) === toRaw(instance.props);
      if (kind !== "store" && !isProp) {
        this.#root(source, { owner: instance, kind, keys: [name] }, COMPONENTS);
      }
    }
  }

  /** The name of a ref or a raw object, looking through the state if need be. */
  of(target: object): Name | undefined {
    for (let tier = 0; tier < this.#queues.length; tier++) {
      while (!this.#entries.has(target) && this.#openNext(tier));
    }
    const entry = this.#entries.get(target);
    return entry && nameOf(entry);
  }

  /** Every object of the stores and the components, nearest to its owner first. */
  *all(): Generator<[raw: object, name: () => Name]> {
    for (const [tier, queue] of this.#queues.slice(0, ROUTE).entries()) {
      for (const [index, entry] of queue.entries()) {
        if (index >= this.#opened[tier]) this.#openNext(tier);
        yield [entry.raw, () => nameOf(entry)];
      }
    }
  }

  #root(value: unknown, root: Name, tier: number): void {
    this.#enter({ raw: toRaw(value) as object, kind: root.kind, root }, tier);
  }

  #enter(entry: Entry, tier: number): void {
    const { raw } = entry;
    if (!isObject(raw) || this.#entries.has(raw)) return;
    this.#entries.set(raw, entry);
    if (isRef(raw)) introduce(raw);
    if (this.#queues[tier].length < MAX_SEARCHED) this.#queues[tier].push(entry);
  }

  #openNext(tier: number): boolean {
    const parent = this.#queues[tier][this.#opened[tier]];
    if (!parent) return false;
    this.#opened[tier]++;
    if (!isData(parent.raw)) return true;
    eachMember(parent.raw, (child, key) => {
      if (!isObject(child)) return;
      const inherited = parent.kind === "plain" ? kindOf(child) : parent.kind;
      const kind = isComputed(child) ? "computed" : inherited;
      this.#enter({ raw: toRaw(child), kind, root: parent.root, parent, key }, tier);
    });
    return true;
  }
}

function nameOf(entry: Entry): Name {
  const keys: unknown[] = [];
  for (let at = entry; at.parent; at = at.parent) if (!isRef(at.parent.raw)) keys.unshift(at.key);
  const objects: object[] = [];
  for (let at: Entry | undefined = entry; at; at = at.parent) objects.unshift(at.raw);
  const { root, kind, parent } = entry;
  return {
    ...root,
    kind,
    objects,
    keys: [...root.keys, ...keys],
    getter: parent ? undefined : root.getter,
  };
}

/** The names of everything in the page, or in some of its components. It lets the page run while it gathers them. */
export async function namesOfPage(instances: Instance[] = allInstances()): Promise<Names> {
  const names = new Names();
  await inSlices(instances, (instance) => names.add(instance));
  return names;
}

/**
 * Tells `found` of each raw object and ref in the state, until it returns true.
 * @param found Given a function for the path, such as `["auth", "user"]` or `["Pay#1ab4", "form"]`.
 */
export async function searchState(
  found: (raw: object, path: () => unknown[]) => boolean,
): Promise<void> {
  const instances = allInstances();
  let done = false;
  function* untilDone(names: Names) {
    for (const each of names.all()) {
      if (done) return;
      yield each;
    }
  }
  // Most state is held near the root, above the thousands of rows that show it.
  for (
    const some of instances.length > FIRST_SEARCHED
      ? [instances.slice(0, FIRST_SEARCHED / 10), instances.slice(0, FIRST_SEARCHED), instances]
      : [instances]
  ) {
    done ||= some.some((instance) =>
      !isLibrary(instance) && found(toRaw(instance.props), () => [labelOf(instance)])
    );
    if (done) return;
    await inSlices(untilDone(await namesOfPage(some)), ([raw, name]) => {
      done = found(raw, () => {
        const { owner, keys } = name();
        return [typeof owner === "string" ? owner : labelOf(owner), ...keys];
      });
    });
  }
}
