/** The one registry of names: what an object or a ref is called by the code that owns it. */
import { allRoots } from "../../adapters/mod.ts";
import { withTrueKind } from "../../adapters/pinia.ts";
import { inSlices } from "../../guard/guard.ts";
import { computedBehind } from "../../guard/peek.ts";
import { pathOf, StateWalk, type Visit } from "../../values/walk.ts";
import { kindOf, stateOf } from "../../adapters/component.ts";
import { isLibrary } from "../../vue/component.ts";
import { introduce, sourcesRead } from "../../guard/tracking.ts";
import { providedBy } from "../../adapters/provides.ts";
import { aliasedBy, isComputed, isRef, toRaw } from "../../vue/reactivity.ts";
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

const FIRST_SEARCHED = 300;

/** An object that two owners hold is named by the earlier of these. */
const STORES = 0, COMPONENTS = 1, ROUTE = 2;

/** Names refs and raw objects for the length of one request. It looks only as far as it has to. */
export class Names {
  #instances = new Set<Instance>();
  #apps = new Set<App>();
  #found = new Map<object, Visit<Name>>();
  #walks = [STORES, COMPONENTS, ROUTE].map(() =>
    new StateWalk({ found: this.#found, onFound: (raw) => isRef(raw) && introduce(raw) })
  );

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
    for (const walk of this.#walks) while (!this.#found.has(target) && walk.step());
    const visit = this.#found.get(target);
    return visit && nameOf(visit);
  }

  /** Every object of the stores and the components, nearest to its owner first. */
  *all(): Generator<[raw: object, name: () => Name]> {
    for (const walk of this.#walks.slice(0, ROUTE)) {
      for (const visit of walk.visits()) yield [visit.raw, () => nameOf(visit)];
    }
  }

  #root(value: unknown, root: Name, tier: number): void {
    this.#walks[tier].add(root, value);
  }
}

function nameOf(visit: Visit<Name>): Name {
  const { start: root, keys, objects } = pathOf(visit);
  const getter = visit.parent ? undefined : root.getter;
  // What lies in a plain object is of the kind of the first reactive holder on its path.
  const kinds: string[] = [];
  for (let at = visit; at.parent; at = at.parent) kinds.unshift(kindOf(at.value));
  const held = [root.kind, ...kinds].find((kind) => kind !== "plain") ?? "plain";
  const kind = visit.parent && isComputed(visit.raw) ? "computed" : held;
  return { ...root, kind, objects, keys: [...root.keys, ...keys], getter };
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
