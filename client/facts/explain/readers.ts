/** Follows a value down to the computeds, watchers and renders that read it. */
import type { Fact } from "../../../protocol/mod.ts";
import { peek } from "../../guard/peek.ts";
import { isLibrary, nameOf } from "../../vue/component.ts";
import { effectsOf, readersOfComputed } from "../../vue/effects.ts";
import { getterOf, isComputed } from "../../vue/reactivity.ts";
import { eachVNode } from "../../vue/tree.ts";
import type { Computed, Instance } from "../../vue/types.ts";
import { describe, ownerOf } from "../../source/components.ts";
import { stackInGetter } from "./dependencies.ts";
import { idOf } from "./graph.ts";
import type { Tracer } from "./trace.ts";
import { rootSpot } from "../../vue/lineage.ts";

const MAX_BRANCHES = 12;

/** Whose an effect is, and its place among that component's: the render is first. */
export type Effects = Map<unknown, [owner: Instance, nth: number]>;

/** Notes the effects of a component. */
export function addEffects(effects: Effects, instance: Instance): void {
  effectsOf(instance).forEach((effect, nth) => effects.set(effect, [instance, nth]));
}

/** Like readers of like components are one fact, and what reads any of them lies below it. */
export class Readers {
  #followed = new Set<Fact>();

  constructor(private readonly tracer: Tracer, private readonly effects: Effects) {}

  /** Links a fact to its readers, and those to theirs, for `depth` levels. */
  link(from: Fact, readers: object[], depth: number): void {
    const { graph } = this.tracer.session;
    const groups = [
      ...Map.groupBy(new Set(readers), (reader) => this.#likenessOf(reader)).values(),
    ];
    for (const like of groups.slice(0, MAX_BRANCHES)) {
      const [first] = like;
      const made = isComputed(first) ? this.#computed(first) : this.#effect(first);
      const fact = graph.add({ ...made, id: `${made.id}/reader`, count: like.length }, (fact) => {
        if (isComputed(first) && !fact.owner) graph.locate(fact, stackInGetter(first), "outermost");
      });
      graph.link(from, fact, { kind: "readBy", basis: "observed" });
      if (!isComputed(first) || this.#followed.has(fact)) continue;
      this.#followed.add(fact);
      const below = like.filter(isComputed).flatMap(readersOfComputed);
      if (depth > 1 && !graph.isFull) this.link(fact, below, depth - 1);
      else if (below.length) graph.unknown(fact, "too deep");
    }
    if (groups.length > MAX_BRANCHES) from.moreReaders = groups.length - MAX_BRANCHES;
  }

  #likenessOf(reader: object): string {
    const effect = this.effects.get(reader);
    if (effect) {
      return idOf(effect[0].type, effect[1], effect[1] ? "" : slotWriterIn(effect[0])?.type);
    }
    if (!isComputed(reader)) return "";
    const name = this.tracer.session.names.of(reader);
    if (!name) return String(getterOf(reader));
    return typeof name.owner === "string"
      ? [name.owner, ...name.keys].join()
      : idOf(name.owner.type, ...name.keys);
  }

  #computed(computed: Computed): Fact {
    return this.tracer.sources.states.named(computed, "derived", [], () => peek(computed));
  }

  #effect(effect: object): Fact {
    const [instance, nth] = this.effects.get(effect) ?? [];
    const fact: Fact = {
      id: idOf(effect),
      kind: "effect",
      holder: nth === 0 ? "render" : "watcher",
    };
    if (!instance || !isLibrary(instance)) {
      return { ...fact, owner: instance && describe(instance) };
    }
    const writer = nth === 0 ? slotWriterIn(instance) : undefined;
    if (writer) {
      return { ...fact, owner: describe(writer), text: `its slot, shown by ${nameOf(instance)}` };
    }
    const user = ownerOf(instance);
    return {
      ...fact,
      owner: describe(instance),
      text: user ? `library, used by ${nameOf(user)}` : "library",
    };
  }
}

/** The app's component whose slot a library component renders, and whose reads it therefore has. */
function slotWriterIn(instance: Instance): Instance | undefined {
  let writer: Instance | undefined;
  if (!isLibrary(instance)) return undefined;
  eachVNode(
    rootSpot(instance)?.vnode,
    ({ ctx }) => writer ??= ctx && !isLibrary(ctx) ? ctx : undefined,
  );
  return writer;
}
