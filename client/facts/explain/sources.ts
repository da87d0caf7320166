/** Follows what a function read: through computeds and props, to the state that holds it. */
import type { Fact, Link } from "../../../protocol/mod.ts";
import { camelize } from "../../../protocol/names.ts";
import { originOf } from "../../adapters/mod.ts";
import type { Read } from "../../replay/reads.ts";
import { isLibrary } from "../../vue/component.ts";
import type { Spot } from "../../vue/lineage.ts";
import { isComputed, isObject, isRef } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import { entrancesAbove, type Part, propsGiven } from "./bindings.ts";
import { originalField } from "./inferences.ts";
import { type Input, isByApp, isPlainOfLibrary } from "./inputs.ts";
import { type Known, knownAmong, originFact } from "./libraries.ts";
import type { Session } from "./session.ts";
import { States } from "./states.ts";
import type { Tracer } from "./trace.ts";
import { type Way, wayTo } from "./ways.ts";
import { appFrames } from "../../source/frames.ts";

/** Where a read was made: in which component, and among which other reads, likeliest holders first. */
export interface Context {
  instance: Instance;
  reads: Read[][];
  /** The objects through which a field was handed on, outermost first. */
  wrappers?: unknown[];
}

/** How a read is linked. `code` stands for its stack, where that does not show the template. */
type How = Partial<Pick<Link, "kind" | "basis" | "carries" | "wanted">> & { code?: string };

/** How many inputs of one value are followed. */
export const MAX_INPUTS = 24;
const MAX_ENTRANCES = 12;

/** Makes the fact about each read, and links to it. */
export class Sources {
  readonly states: States;
  #session: Session;

  constructor(private readonly tracer: Tracer) {
    this.#session = tracer.session;
    this.states = new States(tracer);
  }

  /** Links a fact to a field of an object that it only hands on. */
  passOn(fact: Fact, leaf: Read, context: Context, wanted?: string): void {
    const way = this.readBehind(leaf.target, context);
    // The code that reads a prop says nothing of where a library got it.
    const error = way?.start.error ??
      (fact.kind === "binding" && !fact.tag ? undefined : leaf.error);
    const to = this.factOf({ ...leaf, error }, context, true);
    const how = { kind: "sameObject", basis: "observed", carries: true, wanted } as const;
    this.#session.graph.link(fact, to, how, way?.start.error);
  }

  /** Links a fact to some inputs, and to what a library says of any of the reads beside them. */
  linkAll(
    fact: Fact,
    inputs: Input[],
    context: Context,
    reads: Read[],
    value?: unknown,
    carries?: boolean,
  ): void {
    const known = knownAmong(reads, value);
    // What a library says of one of its calls replaces whatever else that call read.
    const calls = new Set(
      known.map(({ read: { error } }) => appFrames(error?.stack)[0]).map((frame) =>
        JSON.stringify(frame)
      ),
    );
    const others = inputs.filter(({ error }) =>
      !calls.size || !calls.has(JSON.stringify(appFrames(error?.stack)[0]))
    );
    for (const each of known.slice(0, MAX_INPUTS)) this.linkKnown(fact, each);
    // The budget goes first to plain values, and among them to the last read, which is the likeliest.
    const listed = others.slice(0, MAX_INPUTS);
    const facts = new Map<Input, Fact>();
    for (
      const input of listed.toReversed().sort((a, b) => +isObject(a.value) - +isObject(b.value))
    ) {
      if (facts.size && this.#session.graph.isFull) break;
      facts.set(input, this.factOf(input, context, Boolean(carries)));
    }
    for (const input of listed.filter((each) => facts.has(each))) {
      const how = { kind: "reads", basis: "observed", carries } as const;
      this.#session.graph.link(fact, facts.get(input)!, how, input.error);
    }
    if (others.length > facts.size) fact.more = others.length - facts.size;
  }

  /** Links a fact to what a library says of a read. */
  linkKnown(fact: Fact, { read, origin }: Known): void {
    const to = originFact(this.#session.graph, origin);
    this.#session.graph.link(fact, to, { kind: "reads", basis: "observed" }, read.error);
  }

  /** Links a fact to one thing that it read. */
  link(fact: Fact, read: Input, context: Context, { code, ...how }: How = {}): void {
    const to = this.factOf(read, context, Boolean(how.carries));
    const frames = code ? [{ file: "", code }] : undefined;
    const link = { kind: "reads", basis: "observed", frames, ...how } as const;
    this.#session.graph.link(fact, to, link, code ? undefined : read.error);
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

  /** The read that first gave a run an object: of a ref, a computed, a prop or a setup binding. */
  readBehind(target: object, { reads }: Context): Way<Read> | undefined {
    const isStart = ({ target, value }: Read) =>
      isObject(value) && !isRef(value) && (isRef(target) || this.#session.ownerOf(target));
    for (const group of reads) {
      // A library may hold the app's object too, in a ref that the app knows nothing of.
      const starts = group.filter(isStart).reverse().sort((a, b) => +isByApp(b) - +isByApp(a));
      const way = wayTo(target, starts.map((read) => [read, read.value]));
      if (way) return way;
    }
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
    if (isComputed(target)) return tracer.computeds.factOf(target, { keys: [] }, context.instance);
    const owner = session.ownerOf(target);
    if (owner && !session.scopeOf(target)) return tracer.prop(owner, String(key));
    if (owner || isRef(target)) return states.of(read, context, carries);

    const way = this.readBehind(target, context);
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
      return tracer.computeds.factOf(way.start.target, partOf(way, read), context.instance);
    }
    return states.of(read, context, carries, way);
  }
}

function partOf({ keys }: Way<unknown>, leaf: Read): Part {
  return { keys: leaf.key === undefined ? keys : [...keys, leaf.key], leaf };
}
