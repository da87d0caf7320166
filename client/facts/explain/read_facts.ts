/** Follows what a function read: through computeds and props, to the state that holds it. */
import type { Fact } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { originOf } from "../../adapters/mod.ts";
import type { Read } from "../../replay/reads.ts";
import { isLibrary } from "../../vue/component.ts";
import type { Spot } from "../../vue/lineage.ts";
import { isComputed, isRef } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { entrancesAbove, type Part, propsGiven } from "./bindings.ts";
import { Computeds } from "./computed_facts.ts";
import type { Context } from "./links.ts";
import { originalField } from "./inferences.ts";
import { type Input, isByApp, isPlainOfLibrary } from "./read_inputs.ts";
import { originFact } from "./libraries.ts";
import type { Session } from "./question.ts";
import { States } from "./state_facts.ts";
import type { Tracer } from "./tracer.ts";
import { type Way, wayTo } from "./object_paths.ts";

const MAX_ENTRANCES = 12;

/** Makes the fact about each read. */
export class Sources {
  readonly states: States;
  readonly computeds: Computeds;
  #session: Session;

  constructor(private readonly tracer: Tracer) {
    this.#session = tracer.session;
    this.states = new States(tracer);
    this.computeds = new Computeds(tracer, this.states);
  }

  /** The binding by which the app hands a library the object of a field. */
  givenByApp(leaf: Read, instance: Instance): Fact | undefined {
    const tags = entrancesAbove(instance).slice(0, MAX_ENTRANCES);
    const given = tags.flatMap((spot) =>
      propsGiven(spot.vnode).map((
        [name, value],
      ): [[Spot, string], unknown] => [[spot, name], value])
    );
    const way = wayTo(leaf.target, given, 5);
    return way && this.tracer.binding(...way.start, partOf(way, leaf));
  }

  /** The fact about what was read. A field is reached through the binding that gave its object. */
  factOf(read: Input, context: Context, carries: boolean): Fact {
    const { tracer, states } = this;
    const session = this.#session;
    const { target, key } = read;
    const origin = isComputed(target) ? undefined : originOf(target, key);
    if (origin) {
      const fact = originFact(session.graph, origin);
      if (origin.kind === "query") session.origins?.addSource(fact, { ...read, holder: target });
      return fact;
    }
    if (isComputed(target)) return this.computeds.factOf(target, { keys: [] }, context.instance);
    const owner = session.ownerOf(target);
    if (owner && !session.scopeOf(target)) return tracer.prop(owner, String(key));
    if (owner || isRef(target)) return states.of(read, context, carries);

    const way = tracer.links.readBehind(target, context);
    if (read.others) return states.of(read, context, carries, way);
    const start = way?.start;
    const from = start && session.ownerOf(start.target);
    const isProp = from && !session.scopeOf(start.target);
    const isApps = start &&
      (from ? !isLibrary(from) : session.names.of(start.target) ?? isByApp(start));
    const given = !isApps && this.givenByApp(read, context.instance);
    if (given) return given;
    const wrappers = (way?.objects ?? context.wrappers ?? []).toReversed();
    const original = carries && isPlainOfLibrary(read) && !isApps &&
      originalField(session.names, read, wrappers);
    if (original) {
      return states.copyOf(read, this.factOf(original, { ...context, reads: [] }, true));
    }
    const goesOn = isApps || !session.names.of(target);
    if (way && goesOn && isProp) {
      return tracer.prop(from, camelize(String(start.key)), partOf(way, read));
    }
    if (way && goesOn && isComputed(way.start.target)) {
      return this.computeds.factOf(way.start.target, partOf(way, read), context.instance);
    }
    return states.of(read, context, carries, way);
  }
}

function partOf({ keys }: Way<unknown>, leaf: Read): Part {
  return { keys: leaf.key === undefined ? keys : [...keys, leaf.key], leaf };
}
