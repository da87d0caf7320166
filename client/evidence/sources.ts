/** Follows what a function read: through computeds and props, to the state that holds it. */
import type { Fact, Link } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { originOf } from "../adapters/mod.ts";
import { getterBehind } from "../adapters/pinia.ts";
import { peek } from "../vue/aside.ts";
import { isLibrary } from "../vue/component.ts";
import { getterOf, isComputed, isObject, isRef, toRaw } from "../vue/reactivity.ts";
import type { Computed, Instance } from "../vue/types.ts";
import { entrancesAbove, MERGED, type Part, propsGiven, valueBelow } from "./bindings.ts";
import { resembles } from "./carriers.ts";
import {
  type Input,
  inputsAmong,
  isByApp,
  isForApp,
  isPlainOfLibrary,
  spreadReads,
} from "./inputs.ts";
import { isWordOf, type Known, knownAmong, originFact } from "./libraries.ts";
import { recordBeside } from "./lookalikes.ts";
import { INDIRECT, type Read } from "./reads.ts";
import type { Run, Span } from "./run.ts";
import type { Session } from "./session.ts";
import { States } from "./states.ts";
import type { Tracer } from "./trace.ts";
import { linkCarriers } from "./trials.ts";
import { type Way, wayTo } from "./ways.ts";
import type { Spot } from "../vue/lineage.ts";
import { appFrames } from "./source_maps.ts";

/** Where a read was made: in which component, and among which other reads, likeliest holders first. */
export interface Context {
  instance: Instance;
  reads: Read[][];
  /** The objects through which a field was handed on, outermost first. */
  wrappers?: unknown[];
}

/** A value that a run gave. */
export interface Outcome {
  run: Run;
  span: Span;
  pick(result: unknown): unknown;
  value: unknown;
  /** The value of which `value` is a part. */
  whole: unknown;
  part: Part;
  context: Context;
  name: string;
  /** Whether an expression of the app's made it, of which every operand is worth showing. */
  isTemplate: boolean;
}

/** How a read is linked. `code` stands for the stack, where the template was read and not run. */
type How = Pick<Link, "carries"> & Partial<Pick<Link, "basis">> & { code?: string };

/** How many computeds in a row are followed. */
export const MAX_DEPTH = 12;
const MAX_INPUTS = 24, MAX_UNTRIED = 12, MAX_ENTRANCES = 12;

/** The second half of a `Tracer`. */
export class Sources {
  readonly states: States;
  #session: Session;
  #depth = 0;

  constructor(private readonly tracer: Tracer) {
    this.#session = tracer.session;
    this.states = new States(tracer);
  }

  /** Links a fact to what its value was made from. */
  explain(fact: Fact, outcome: Outcome): void {
    const { span, value, part, context, name } = outcome;
    if (part.leaf && this.#passesThrough(outcome)) {
      const wrappers = part.keys.map((_, at) => valueBelow(outcome.whole, part.keys.slice(0, at)));
      if (this.passOn(fact, part.leaf, { ...context, wrappers })) return;
    }
    // A field's error, or the one message among a list's, is all that there is to say of a text that equals it.
    const equal = knownAmong(span.reads, value).filter(({ origin }) =>
      origin.wording === value && (origin.kind === "field" || part.keys.length > 0)
    );
    if (equal.length) {
      return equal.slice(0, MAX_INPUTS).forEach((each) => this.#linkKnown(fact, each));
    }
    const spread = name ? spreadReads(span.reads) : new Set<Read>();
    const member = [...spread].findLast((read) =>
      isSameName(read.key, name) && read.value !== INDIRECT && isForApp(read)
    );
    if (member) this.link(fact, member, context, { carries: true });
    const copied = new Set<unknown>(member ? [...spread].map(({ target }) => target) : []);
    const own = span.reads.filter((read) => isByApp(read) && !spread.has(read));
    // An object that is spread counts as a whole, though a neighbour goes on to read one of its fields.
    const wholes = span.reads.filter((read, index) =>
      spread.has(span.reads[index + 1]) && !spread.has(read) && isByApp(read) &&
      span.reads[index + 1].target === toRaw(read.value)
    );
    const inputs = [
      ...new Set([...wholes, ...inputsAmong(own, (read) => toRaw(read.value) === toRaw(value))]),
    ].filter((input) => !copied.has(toRaw(input.value)));
    if (member && !MERGED.test(name)) return;
    const isWhole = !part.keys.length || part.keys.at(-1) === "length";
    const isOwn = inputs.length > 0 || outcome.isTemplate;
    const callsLibrary = span.reads.some((read) => isForApp(read) && !isByApp(read));
    const isFunction = name !== "" && !outcome.isTemplate;
    const isPlain = isOwn && isWhole && !isFunction && inputs.length <= 4 && !callsLibrary &&
      (MERGED.test(name) || inputs.some((input) => resembles(input.value, value)));
    // The server asks for more when an expression has a name that no read accounts for.
    const isPressed = fact.id in (this.#session.request.paths ?? {});
    const carriers = (isPlain && !isPressed) || member ? [] : linkCarriers(
      this,
      this.#session,
      fact,
      outcome,
      !isOwn || !isWhole || isFunction || isPressed,
    );
    if (carriers.length && (!isWhole || (isFunction && carriers.length < 4))) return;
    const rest = inputs.filter(({ target, key }) =>
      !carriers.some((leaf) => leaf.target === target && leaf.key === key)
    );
    // The other rows of a list were read too, and to name them would point away from this one.
    if (
      !isWhole && !isFunction && rest.length > MAX_UNTRIED &&
      this.#session.replays
    ) {
      return this.#session.graph.unknown(fact, "no carrier");
    }
    // Of what a render function read near a vnode, only a plain value can be said to bear on it.
    this.linkAll(
      fact,
      isFunction ? rest.filter(({ value }) => !isObject(value)) : rest,
      context,
      // A field of one row is not made from the messages of all rows.
      isWhole
        ? span.reads
        : knownAmong(span.reads, value).filter(({ origin }) =>
          origin.wording === undefined || isWordOf(origin.wording, value)
        ).map(({ read }) => read),
      value,
    );
  }

  /** Whether a run hands on the very object that was read, and has not made it. */
  #passesThrough({ whole, part: { leaf, keys } }: Outcome): boolean {
    const holder = valueBelow(whole, leaf!.key === undefined ? keys : keys.slice(0, -1));
    return toRaw(holder) === leaf!.target;
  }
  /** Links a fact to a field of an object that it only hands on. */
  passOn(fact: Fact, leaf: Read, context: Context, code?: string): boolean {
    const way = this.#wayTo(leaf.target, context);
    if (!way && code) return false;
    const basis = code ? "compiled" : "observed";
    // The code that reads a prop says nothing of where a library got it.
    const error = way?.start.error ??
      (fact.kind === "binding" && !fact.tag ? undefined : leaf.error);
    const to = this.factOf({ ...leaf, error }, context, true);
    this.#connect(fact, to, { kind: "sameObject", basis, carries: true }, way?.start.error, code);
    return true;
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
    for (const each of known.slice(0, MAX_INPUTS)) this.#linkKnown(fact, each);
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
      this.#connect(
        fact,
        facts.get(input)!,
        { kind: "reads", basis: "observed", carries },
        input.error,
      );
    }
    if (others.length > facts.size) fact.more = others.length - facts.size;
  }

  #linkKnown(fact: Fact, { read, origin }: Known): void {
    const to = originFact(this.#session.graph, origin);
    this.#connect(fact, to, { kind: "reads", basis: "observed" }, read.error);
  }

  /** Links a fact to one thing that it read. */
  link(fact: Fact, read: Input, context: Context, { code, ...how }: How = {}): void {
    const to = this.factOf(read, context, Boolean(how.carries));
    this.#connect(fact, to, { kind: "reads", basis: "observed", ...how }, read.error, code);
  }

  #connect(
    from: Fact,
    to: Fact,
    how: Omit<Link, "from" | "to">,
    error?: Error,
    code?: string,
  ): void {
    const frames = code ? [{ file: "", code }] : undefined;
    this.#session.graph.link(from, to, { ...how, frames }, code ? undefined : error);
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
  #wayTo(target: object, { reads }: Context): Way<Read> | undefined {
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
    if (isComputed(target)) return this.derived(target, { keys: [] }, context.instance);
    const owner = session.ownerOf(target);
    if (owner && !session.scopeOf(target)) return tracer.prop(owner, String(key));
    if (owner || isRef(target) || read.others) return states.of(read, context, carries);

    const way = this.#wayTo(target, context);
    const start = way?.start;
    const from = start && session.ownerOf(start.target);
    const isProp = from && !session.scopeOf(start.target);
    const isApps = start &&
      (from ? !isLibrary(from) : session.names.of(start.target) ?? isByApp(start));
    if (carries && isPlainOfLibrary(read)) {
      const record = recordBeside(
        session.names,
        read,
        (way?.objects ?? context.wrappers ?? []).toReversed(),
        context.instance,
      );
      const isMadeByApp = isComputed(start?.target)
        ? isApps
        : this.#isGiven(target, context.instance) && !/^_/.test(String(way?.keys.at(-1)));
      if (record && record.target !== target && !isMadeByApp) {
        return states.copyOf(read, this.factOf(record, { ...context, reads: [] }, true));
      }
    }
    const given = !isApps && this.givenByApp(read, context.instance);
    if (given) return given;
    const goesOn = isApps || !session.names.of(target);
    if (way && goesOn && isProp) {
      return tracer.prop(from, camelize(String(start.key)), partOf(way, read));
    }
    if (way && goesOn && isComputed(way.start.target)) {
      return this.derived(way.start.target, partOf(way, read), context.instance);
    }
    return states.of(read, context, carries, way);
  }

  #isGiven(target: object, instance: Instance): boolean {
    return entrancesAbove(instance).slice(0, 6)
      .some(({ vnode }) => isLibrary(vnode.component!) && wayTo(target, propsGiven(vnode), 4));
  }

  /** A computed, or a part of its value, and what that was made from. */
  derived(source: Computed, part: Part, instance: Instance): Fact {
    const session = this.#session;
    const { graph } = session;
    const computed = getterBehind(source) ?? source;
    const fact = this.states.named(
      computed,
      "derived",
      part.keys,
      () => valueBelow(peek(computed), part.keys),
    );
    return graph.add(fact, () => {
      if (this.#depth >= MAX_DEPTH || graph.isFull) return graph.unknown(fact, "too deep");
      if (!session.hasTime()) return graph.unknown(fact, "out of time");
      const name = session.names.of(computed);
      const owner = typeof name?.owner === "object" ? name.owner : instance;
      const run = session.getter(computed, owner);
      const { reads, result, threw } = run.seen;
      const own = reads.find(isForApp);
      if (own) graph.locate(fact, own.error, "outermost");
      else if (name?.getter || !reads.length && name) {
        graph.locateCode(fact, name.getter ?? getterOf(computed));
      }
      this.tracer.troubleWith(fact, run);
      const context = { instance: owner, reads: [reads] };
      this.#depth++;
      if (threw) this.linkAll(fact, inputsAmong(reads), context, reads);
      else {
        const pick = (value: unknown) => valueBelow(value, part.keys);
        const outcome = {
          run,
          span: run.whole,
          pick,
          value: pick(result),
          whole: result,
          part,
          context,
        };
        this.explain(fact, { ...outcome, name: "", isTemplate: false });
        if (reads.every(({ isPlain }) => isPlain) && !part.keys.length) {
          graph.unknown(fact, "not reactive");
        }
      }
      this.#depth--;
    });
  }
}

function partOf({ keys }: Way<unknown>, leaf: Read): Part {
  return { keys: leaf.key === undefined ? keys : [...keys, leaf.key], leaf };
}

function isSameName(key: unknown, name: string): boolean {
  return typeof key === "string" && camelize(key) === camelize(name);
}
