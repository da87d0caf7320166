/** Follows what a function read: through computeds and props, to the state that holds it. */
import type { Fact, Link } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { originOf } from "../adapters/mod.ts";
import { getterBehind } from "../adapters/pinia.ts";
import { peek } from "../replay/peek.ts";
import { isAppsComputed } from "../record/computeds.ts";
import { isLibrary } from "../vue/component.ts";
import { cacheOf } from "../vue/computed.ts";
import { getterOf, isComputed, isObject, isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import type { Computed, Instance } from "../vue/types.ts";
import {
  entrancesAbove,
  keyGiven,
  MERGED,
  type Part,
  propsGiven,
  TEXT,
  valueBelow,
} from "./bindings.ts";
import { constantsNamedIn, dependenciesOf, stackInGetter } from "./dependencies.ts";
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
import { INDIRECT, type Read, type Stacked } from "../replay/reads.ts";
import {
  type Candidates,
  isMergedInto,
  isSameName,
  matchOf,
  partsOf,
  resembles,
  selectorOf,
} from "./matches.ts";
import type { Session } from "./session.ts";
import { States } from "./states.ts";
import type { Tracer } from "./trace.ts";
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

/** A value that a render or a computed gave. */
export interface Outcome {
  /** What was read for it, or for the vnode that has it. */
  reads: Read[];
  /** All that a render had read by then. For a computed, the constants that it may have read. */
  earlier: Read[];
  value: unknown;
  /** The value of which `value` is a part. */
  whole: unknown;
  part: Part;
  context: Context;
  /** The prop, attribute or `#text` that it is. A computed's value has none. */
  name: string;
  /** The app's template, computed or render function, or else a library's code. */
  maker: "template" | "computed" | "function" | "library";
}

/** How a read is linked. `code` stands for the stack, where the template was read and not run. */
type How = Pick<Link, "carries"> & Partial<Pick<Link, "basis">> & { code?: string };

/** How many computeds in a row are followed. */
export const MAX_DEPTH = 12;
const MAX_INPUTS = 24, MAX_UNDECIDED = 12, MAX_ENTRANCES = 12;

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
    const { reads, value, part, context, name, maker } = outcome;
    if (part.leaf && this.#passesThrough(outcome)) {
      const wrappers = part.keys.map((_, at) => valueBelow(outcome.whole, part.keys.slice(0, at)));
      if (this.passOn(fact, part.leaf, { ...context, wrappers })) return;
    }
    // A field's error, or the one message among a list's, is all that there is to say of a text that equals it.
    const equal = knownAmong(reads, value).filter(({ origin }) =>
      origin.wording === value && (origin.kind === "field" || part.keys.length > 0)
    );
    if (equal.length) {
      return equal.slice(0, MAX_INPUTS).forEach((each) => this.#linkKnown(fact, each));
    }
    if (maker === "library") return this.#explainLibrary(fact, outcome);

    const spread = name ? spreadReads(reads) : new Set<Read>();
    const member = [...spread].findLast((read) =>
      isSameName(read.key, name) && read.value !== INDIRECT && isForApp(read)
    );
    if (member) this.link(fact, member, context, { carries: true });
    if (member && !MERGED.test(name)) return;
    const copied = new Set<unknown>(member ? [...spread].map(({ target }) => target) : []);
    // Not every read of a computed has a stack.
    const own = reads.filter((read) =>
      (isByApp(read) || (maker === "computed" && !read.error)) && !spread.has(read)
    );
    // An object that is spread counts as a whole, though a neighbour goes on to read one of its fields.
    const wholes = reads.filter((read, index) =>
      spread.has(reads[index + 1]) && !spread.has(read) && isByApp(read) &&
      reads[index + 1].target === toRaw(read.value)
    );
    const inputs = [
      ...new Set([...wholes, ...inputsAmong(own, (read) => toRaw(read.value) === toRaw(value))]),
    ].filter((input) => !copied.has(toRaw(input.value)));
    // What a library reads when the app calls it counts, if it is the app's or leads on.
    const lent = inputsAmong(reads.filter((read) => isForApp(read) && !isByApp(read)))
      .filter((read) => this.#mayLeadToApp(read));
    const isWhole = !part.keys.length || part.keys.at(-1) === "length";
    if (isWhole && maker !== "function") this.#explainExpression(fact, outcome, inputs, lent);
    else this.#explainPiece(fact, outcome, [...inputs, ...lent], isWhole);
  }

  /** All that an expression has read is an input of it. */
  #explainExpression(fact: Fact, outcome: Outcome, inputs: Input[], lent: Input[]): void {
    const { reads, earlier, value, context, name } = outcome;
    // The server asks for more when an expression has a name that no read accounts for.
    const isPressed = fact.id in (this.#session.request.paths ?? {});
    const operands = new Set(reads.filter(isByApp));
    const others = (isPressed || !inputs.length || !name ? [...reads, ...earlier] : reads)
      .filter((read) => !operands.has(read));
    const match = !inputs.some((input) => resembles(input.value, value) || input.value === value) &&
      !knownAmong(reads, value).length &&
      this.#matchOf(outcome, { near: others, far: [], key: name, isSole: false });
    if (match) this.#linkMatch(fact, match, outcome);
    const rest = lent.filter(({ target, key }) =>
      !match || match.target !== target || match.key !== key
    );
    this.linkAll(fact, [...inputs, ...rest], context, reads, value);
  }

  /** One field of an object, or one value of a render function: its code has read for others too. */
  #explainPiece(fact: Fact, outcome: Outcome, inputs: Input[], isWhole: boolean): void {
    const { reads, earlier, value, part, context, name } = outcome;
    const isJoined = isWhole && MERGED.test(name);
    const near = reads.filter((read) => !read.error || isForApp(read));
    const far = earlier.filter((read) => !name || isForApp(read)).reverse();
    const key = part.keys.at(-1) ?? name;
    const match = !isJoined &&
      this.#matchOf(outcome, { near, far, key, isSole: isWhole && name === TEXT });
    if (match) {
      const isOnly = isWhole && inputs.length === 1 && inputs[0].target === match.target;
      return this.#linkMatch(fact, match, outcome, isOnly);
    }
    const parts = isJoined ? [] : partsOf(value, near, isWhole);
    if (parts.length && !knownAmong(reads, value).length) {
      const basis = parts.length === inputs.length && isWhole ? "observed" : "inferred";
      return parts.slice(0, MAX_INPUTS).forEach((read) =>
        this.link(fact, read, context, { basis })
      );
    }
    // A field of one row is not made from the messages of all rows.
    const told = isWhole
      ? reads
      : knownAmong(reads, value).filter(({ origin }) =>
        origin.wording === undefined || isWordOf(origin.wording, value)
      ).map(({ read }) => read);
    // Of what a render function read near a vnode, only a plain value can be said to bear on it.
    const possible = outcome.maker === "function"
      ? inputs.filter(({ value }) => isJoined || !isObject(value))
      : inputs;
    // The other rows of a list were read too, and to name them would point away from this one.
    const listed = possible.length > MAX_UNDECIDED && !isWhole ? [] : possible;
    this.linkAll(fact, listed, context, told, value);
    if (possible.length > 1) this.#session.graph.unknown(fact, "undecided");
  }

  /** A library's code reads much that is its own business. Only what may be the app's is followed. */
  #explainLibrary(fact: Fact, outcome: Outcome): void {
    const { value, part, context, name } = outcome;
    const matters = (read: Read) => !this.#isDefault(read);
    const [near, far] = [outcome.reads, outcome.earlier.toReversed()].map((all) =>
      all.filter(matters)
    );
    const isJoined = MERGED.test(name) && !part.keys.length;
    const key = part.keys.at(-1) ?? name;
    const isSole = name === TEXT;
    const match = !isJoined && this.#matchOf(outcome, { near, far, key, isSole });
    if (match) {
      this.#linkMatch(fact, match, outcome);
      const selector = name === TEXT && selectorOf(match, outcome.earlier.filter(matters));
      return void (selector && this.#linkMatch(fact, selector, outcome));
    }
    const isPartOfIt = (read: Read) => isMergedInto(read.value, value, name);
    const joined = isJoined ? inputsAmong(far.filter(isPartOfIt), () => true) : [];
    const makeAll = joined.length > 0 &&
      isMergedInto(value, joined.map((read) => read.value), name);
    if (makeAll) return this.linkAll(fact, joined, context, [], value);
    const inputs = inputsAmong(near).filter((read) =>
      !(name && isObject(read.value) && isComputed(read.target))
    ).filter((read, index) =>
      this.#mayLeadToApp(read) || (index < MAX_INPUTS && this.#isInProp(read, context))
    );
    const shown = name === TEXT ? partsOf(value, inputs, true) : [];
    const possible = [...joined, ...shown.length ? shown : inputs];
    if (part.keys.length && possible.length > MAX_UNDECIDED) return;
    this.linkAll(fact, possible, context, [], value);
    // All that a computed has read has gone into its value.
    if (possible.length && (name || part.keys.length)) {
      this.#session.graph.unknown(fact, "undecided");
    }
  }

  #matchOf({ value }: Outcome, candidates: Candidates): Read | undefined {
    return value === undefined && !candidates.key ? undefined : matchOf(value, candidates);
  }

  /** @param isOnly Whether nothing else was read for the value, so that this is no inference. */
  #linkMatch(fact: Fact, match: Read, { value, context }: Outcome, isOnly = false): void {
    const basis = isOnly || isObject(value) ? "observed" : "inferred";
    this.link(fact, match, context, { basis, carries: true });
  }

  /** Whether a read is of a prop that a library's component was not given. */
  #isDefault({ target, key }: Read): boolean {
    const owner = this.#session.ownerOf(target);
    return owner !== undefined && isLibrary(owner) && !keyGiven(owner.vnode!, String(key));
  }

  #mayLeadToApp(read: Read): boolean {
    const { target } = read;
    const session = this.#session;
    if (session.ownerOf(target)) return read.key !== undefined && !this.#isDefault(read);
    return isComputed(target) || session.names.of(target) !== undefined;
  }

  #isInProp({ target }: Read, context: Context): boolean {
    const start = isRef(target) ? undefined : this.#wayTo(target, context)?.start;
    return start !== undefined && !isRef(start.target) && !this.#isDefault(start);
  }

  /** Whether a run hands on the very object that was read, and has not made it. */
  #passesThrough({ whole, part: { leaf, keys }, reads, name, context }: Outcome): boolean {
    const holder = valueBelow(whole, leaf!.key === undefined ? keys : keys.slice(0, -1));
    if (toRaw(holder) !== leaf!.target) return false;
    // A render that is run again makes its objects anew, but a computed's cache has the old ones.
    return name !== "" ||
      this.#wayTo(leaf!.target, context) !== undefined ||
      wayTo(leaf!.target, reads.flatMap(({ target, value }) => [[0, value], [0, target]])) !==
        undefined ||
      this.#session.names.of(leaf!.target)?.kind === "plain";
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
    error?: Stacked,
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
    if (owner || isRef(target)) return states.of(read, context, carries);

    const way = this.#wayTo(target, context);
    if (read.others) return states.of(read, context, carries, way);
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
      const { reads, unknown } = dependenciesOf(computed);
      const stack = stackInGetter(computed);
      const isApps = Boolean(stack || name?.getter || (name && !reads.length)) ||
        isAppsComputed(computed);
      if (stack) graph.locate(fact, stack, "outermost");
      else if (isApps) {
        graph.locateCode(fact, name?.getter ?? getterOf(computed));
      }
      if (cacheOf(computed) === "not computed yet") return graph.unknown(fact, "not run");
      const whole = storedValue(computed);
      const value = valueBelow(whole, part.keys);
      const earlier = isApps ? constantsNamedIn(name?.getter ?? getterOf(computed), owner) : [];
      const context = { instance: owner, reads: [reads, earlier] };
      const maker = isApps ? "computed" : "library";
      this.#depth++;
      this.explain(fact, { reads, earlier, value, whole, part, context, name: "", maker });
      this.#depth--;
      const unnamed = unknown + (isApps ? this.#countUnnamed(reads, context) : 0);
      if (unnamed) graph.unknown(fact, "unnamed", String(unnamed));
      else if (!reads.length && !part.keys.length) graph.unknown(fact, "not reactive");
    });
  }

  /** State that is private to a module is known only by the stack of a read. */
  #countUnnamed(reads: Read[], context: Context): number {
    return inputsAmong(reads).slice(0, MAX_INPUTS).filter((read) =>
      !read.error && !this.#mayLeadToApp(read) && !this.#wayTo(read.target, context)
    ).length;
  }
}

function partOf({ keys }: Way<unknown>, leaf: Read): Part {
  return { keys: leaf.key === undefined ? keys : [...keys, leaf.key], leaf };
}
