import type { Branches, GraphNode } from "../../protocol/mod.ts";
import { describe } from "./components.ts";
import { locateStack } from "./source_maps.ts";
import { isMap, isSet } from "../values/shape.ts";
import type { View } from "../values/view.ts";
import { readsOf, UNKNOWN_REF } from "../vue/effects.ts";
import { getterBehind, isStore } from "../adapters/pinia.ts";
import { aside, getterOf, isComputed, isObject, isRef, peek, toRaw } from "../vue/reactivity.ts";
import type { Bag, Computed, Instance } from "../vue/types.ts";
import { type Home, Homes } from "./homes.ts";

/** Bounds on one reply's graph. */
export const MAX_DEPTH = 12, MAX_BRANCHES = 12;
const MAX_NODES = 200;

/** A value that was read, or the same value of several items of a list. */
interface Input {
  home: Home;
  values: Map<object, () => unknown>;
  computed?: Computed;
}

/** Builds the nodes of one request's graph, and follows computeds to what they read. */
export class Tracer {
  readonly homes = new Homes();
  /** The nodes that have no name, with the stacks that can give them one. */
  #nameless = new Map<GraphNode, Error>();
  #followed = new Set<Computed>();
  #left = MAX_NODES;

  constructor(private readonly view: View) {}

  /** Whether a node at this depth may have children. */
  allows(depth: number): boolean {
    return depth < MAX_DEPTH && this.#left > 0;
  }

  /** Keys as the protocol carries them. */
  shownKeys(keys: unknown[]): (string | number)[] {
    return keys.slice(0, 12).map((key) =>
      typeof key === "number" ? key : isObject(key) ? "(object)" : this.view.text(String(key), 60)
    );
  }

  node({ owner, kind, keys, error }: Home, read?: () => unknown): GraphNode {
    this.#left--;
    const node: GraphNode = {
      ...typeof owner === "string" ? { store: owner } : { component: owner && describe(owner) },
      keys: this.shownKeys(keys),
      kind,
      value: read && this.view.read(read, { budget: 70, depth: 2, keys }),
      next: [],
    };
    if (error) this.#nameless.set(node, error);
    return node;
  }

  /** What `read` reads, and so on down to the state. */
  up(host: Instance, read: () => unknown, depth = 0): Branches {
    const inputs = this.#inputs(host, read);
    const next = inputs.slice(0, MAX_BRANCHES).map(({ home, values, computed }) => {
      const [first, ...rest] = values.values();
      const all = () => [first, ...rest].map((each) => peek(each()));
      const input = this.node(home, rest.length ? all : first);
      if (values.has(UNKNOWN_REF)) input.value = undefined;
      if (!computed) return input;
      if (this.#followed.has(computed)) input.end = "repeat";
      else if (!this.allows(depth)) input.end = "deep";
      else {
        this.#followed.add(computed);
        Object.assign(input, this.up(host, () => getterOf(computed)(), depth + 1));
      }
      return input;
    });
    return { next, more: inputs.length - next.length };
  }

  /** What a function reads, without the steps that only lead to something else that it reads. */
  #inputs(host: Instance, read: () => unknown): Input[] {
    const reads = readsOf(host, read)
      .map((each) => ({ ...each, target: getterBehind(each.target) ?? each.target }));
    const entered = new Set<unknown>(reads.map(({ target }) => target));
    // Versions differ in how a walk over a list is tracked, so all of it counts as one read.
    const walked = new Set(
      reads.filter(({ target, key }) =>
        typeof key === "symbol" || (Array.isArray(target) && key === "length")
      ).map(({ target }) => target),
    );
    const inputs = new Map<unknown, Map<string, Input>>();
    const order: Input[] = [];
    for (const { target, key, error } of reads) {
      if (isStore(target) || target === host || target === host.attrs) continue;
      const list = Array.isArray(target);
      const whole = isRef(target) || walked.has(target) || isSet(target) ||
        (list && !/^\d+$/.test(`${key}`));
      const value = () =>
        whole ? target : isMap(target) ? target.get(key) : aside(() => (target as Bag)[`${key}`]);
      const base = this.homes.of(target, error);
      const computed = isComputed(target) ? target : undefined;
      if (!computed && base.kind !== "prop" && (!whole || isRef(target))) {
        try {
          const held = toRaw(isRef(target) ? peek(target) : value());
          if (held !== target && entered.has(held)) continue;
        } catch {
          // It is listed, with what it throws.
        }
      }
      const keys = whole ? base.keys : [...base.keys, list ? Number(key) : key];
      const pattern = keys.map((each) => typeof each === "number" ? "*" : each);
      const scope = base.owner ?? base.error ?? base;
      const known = inputs.get(scope) ?? new Map<string, Input>();
      const id = pattern.map((each) => isObject(each) ? "" : String(each)).join();
      let input = known.get(id);
      // A store's key can be read through several aliases, and is still one value.
      if (input && typeof scope === "string" && keys.length === 1) continue;
      if (!input) {
        order.push(input = { home: { ...base, keys }, values: new Map(), computed });
        inputs.set(scope, known.set(id, input));
      }
      if (input.values.set(target, value).size > 1) input.home.keys = pattern;
    }
    return order;
  }

  /** Finds where the nameless nodes were read. */
  async finish(): Promise<void> {
    for (const [node, { stack }] of this.#nameless) node.site = await locateStack(stack ?? "");
  }
}
