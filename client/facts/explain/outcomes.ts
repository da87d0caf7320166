/** Decides which of the reads of a render or a computed a value was made from. */
import type { Fact } from "../../../protocol/mod.ts";
import { INDIRECT, type Read } from "../../replay/reads.ts";
import { isLibrary } from "../../vue/component.ts";
import { isComputed, isObject, isRef, toRaw } from "../../vue/reactivity.ts";
import { keyGiven, MERGED, type Part, TEXT, valueBelow } from "./bindings.ts";
import {
  type Input,
  inputsAmong,
  isByApp,
  isForApp,
  isScalar,
  repeatsOf,
  spreadReads,
} from "./read_inputs.ts";
import { isWordOf, knownAmong } from "./libraries.ts";
import {
  isMergedInto,
  isSameName,
  matchOf,
  partsOf,
  resembles,
  selectorOf,
} from "./equal_values.ts";
import type { Question } from "./question.ts";
import { type Context, type Links, MAX_INPUTS } from "./links.ts";
import type { Tracer } from "./tracer.ts";
import { pathTo } from "../../values/walk.ts";

/** A value that a render or a computed gave. */
export interface Outcome {
  /** What was read for it, or for the vnode that has it. */
  reads: Read[];
  /** All that a render had read by then. */
  earlier?: Read[];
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

/** Past so many candidates for one field, none is named. */
const MAX_UNDECIDED = 12;

/** Links values to their inputs. */
export class Outcomes {
  #question: Question;
  #links: Links;

  constructor({ question, links }: Tracer) {
    this.#question = question;
    this.#links = links;
  }

  /** Links a fact to what its value was made from. */
  explain(fact: Fact, outcome: Outcome): void {
    const { reads, value, part, context, name, maker } = outcome;
    if (part.leaf && this.#passesThrough(outcome)) {
      const wrappers = part.keys.map((_, at) => valueBelow(outcome.whole, part.keys.slice(0, at)));
      return this.#links.passOn(fact, part.leaf, { ...context, wrappers });
    }
    // A field's error, or the one message among a list's, is all that there is to say of a text that equals it.
    const equal = knownAmong(reads, value).filter(({ origin }) =>
      origin.wording === value && (origin.kind === "field" || part.keys.length > 0)
    );
    if (equal.length) {
      return equal.slice(0, MAX_INPUTS).forEach((each) => this.#links.linkKnown(fact, each));
    }
    if (maker === "library") return this.#explainLibrary(fact, outcome);

    const spread = name ? spreadReads(reads) : new Set<Read>();
    const member = [...spread].findLast((read) =>
      isSameName(read.key, name) && read.value !== INDIRECT && isForApp(read)
    );
    if (member) this.#links.link(fact, member, context, { carries: true });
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
    const indirect = inputsAmong(
      reads.filter((read) => (name ? isForApp(read) : read.error) && !isByApp(read)),
    )
      .filter((read) => this.mayLeadToApp(read));
    const isWhole = !part.keys.length || part.keys.at(-1) === "length";
    if (isWhole && maker !== "function") this.#explainExpression(fact, outcome, inputs, indirect);
    else this.#explainPiece(fact, outcome, [...inputs, ...indirect], isWhole);
  }

  /** All that an expression has read is an input of it. */
  #explainExpression(fact: Fact, outcome: Outcome, inputs: Input[], indirect: Input[]): void {
    const { reads, earlier = [], value, context, name } = outcome;
    // The server asks for more when an expression has a name that no read accounts for.
    const isPressed = fact.id in (this.#question.request.paths ?? {});
    const operands = new Set(reads.filter(isByApp));
    const others = (isPressed || !inputs.length ? [...reads, ...earlier] : reads)
      .filter((read) => !operands.has(read));
    const match = !inputs.some((input) => resembles(input.value, value) || input.value === value) &&
      !knownAmong(reads, value).length &&
      matchOf(value, { near: others, far: [], key: name, isSole: false });
    if (match) this.#linkMatch(fact, match, outcome);
    const rest = indirect.filter(({ target, key }) =>
      !match || match.target !== target || match.key !== key
    );
    // Each attribute of a tag that reads a value has its own read of it.
    const repeats = name ? inputs.flatMap((input) => repeatsOf(input, [...operands])) : [];
    this.#links.linkAll(fact, [...inputs, ...repeats, ...rest], context, reads, value);
  }

  /** One field of an object, or one value of a render function: its code has read for others too. */
  #explainPiece(fact: Fact, outcome: Outcome, inputs: Input[], isWhole: boolean): void {
    const { reads, earlier = [], value, part, context, name } = outcome;
    const isJoined = isWhole && MERGED.test(name);
    const near = reads.filter((read) => !read.error || isForApp(read));
    const far = earlier.filter(isForApp).reverse();
    const key = part.keys.at(-1) ?? name;
    const match = !isJoined &&
      matchOf(value, { near, far, key, isSole: isWhole && name === TEXT });
    if (match) {
      const isOnly = isWhole && inputs.length === 1 && inputs[0].target === match.target;
      return this.#linkMatch(fact, match, outcome, isOnly);
    }
    const parts = isJoined ? [] : partsOf(value, near, isWhole);
    if (parts.length && !knownAmong(reads, value).length) {
      const isAll = parts.length === inputs.length && isWhole;
      const how = isAll ? {} : { kind: "sameContents", basis: "inferred" } as const;
      return parts.slice(0, MAX_INPUTS).forEach((read) =>
        this.#links.link(fact, read, context, how)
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
    this.#links.linkAll(fact, listed, context, told, value);
    if (possible.length > 1) this.#question.graph.unknown(fact, "undecided");
  }

  /** A library's code reads much that is its own business. Only what may be the app's is followed. */
  #explainLibrary(fact: Fact, outcome: Outcome): void {
    const { value, part, context, name } = outcome;
    const [near, far] = [outcome.reads, outcome.earlier?.toReversed() ?? []]
      .map((reads) => reads.filter((read) => !this.#isDefault(read)));
    if (MERGED.test(name) && !part.keys.length) {
      return this.#explainMerged(fact, outcome, near, far);
    }
    const key = part.keys.at(-1) ?? name;
    // A prop that equals a small number may have been read for a class, as a pager's page is.
    const isSole = name === TEXT && (inputsAmong(near).length === 1 ||
      !near.some((read) =>
        this.#question.ownerOf(read.target) && isScalar(read.value) && `${read.value}` === value
      ));
    const match = matchOf(value, { near, far, key, isSole });
    if (match) {
      this.#linkMatch(fact, match, outcome);
      const selector = name === TEXT && selectorOf(match, far);
      return void (selector && this.#linkMatch(fact, selector, outcome));
    }
    // A vnode's reads include those of the app's slot within it.
    const inputs = inputsAmong(name ? near.filter((read) => !isForApp(read)) : near)
      .slice(0, 2 * MAX_INPUTS)
      .filter((read) => this.#mayBearOn(read, outcome));
    // All that a computed has read has gone into its value.
    if (!name && !part.keys.length) return this.#links.linkAll(fact, inputs, context, [], value);
    const equal = inputs.filter((read) => isComputed(read.target) && read.value === value);
    if (equal.length === 1) return this.#linkMatch(fact, equal[0], outcome);
    const unset = inputs.filter((read) => (read.value ?? "") === "" && !isComputed(read.target));
    const shown = name !== TEXT ? [] : value === "" ? unset : partsOf(value, inputs, true);
    // A text that holds none of several inputs may as well come from elsewhere.
    const rest = typeof value === "string" && inputs.length > 1 ? [] : inputs;
    const possible = [equal, shown, rest].find(({ length }) => length) ?? [];
    if (!possible.length || possible.length > MAX_UNDECIDED) return;
    this.#links.linkAll(fact, possible, context, [], value);
    this.#question.graph.unknown(fact, "undecided");
  }

  /** A library's classes or styles: those that it was handed whole, and those that it works out. */
  #explainMerged(fact: Fact, outcome: Outcome, near: Read[], far: Read[]): void {
    const { value, context, name } = outcome;
    const merged = far.filter((read) => isMergedInto(read.value, value, name));
    this.#links.linkAll(fact, inputsAmong(merged, () => true), context, [], value);
    // Of the many flags that are read beside a class, most have no part in it.
    if (name === "class") return;
    const possible = inputsAmong(near.filter((read) => !isForApp(read) && !merged.includes(read)))
      .filter((read) => isScalar(read.value) && read.value && this.#mayBearOn(read, outcome));
    for (const read of possible.slice(0, MAX_UNDECIDED)) {
      this.#links.link(fact, read, context, { basis: "inferred" });
    }
    if (possible.length > 1) this.#question.graph.unknown(fact, "undecided");
  }

  /**
   * Whether a library's read is worth following. An object that another component was given, such as
   * a kit's settings, is not: Vue keeps no record of which of its plain fields were read.
   */
  #mayBearOn(read: Read, { context, name }: Outcome): boolean {
    const { target, value } = read;
    if (this.#question.names.of(target)) return true;
    if (isObject(value) && !Array.isArray(value)) {
      const isOwnProp = this.#question.ownerOf(target) === context.instance;
      if (name || !(isComputed(target) || isOwnProp)) return false;
    }
    if (isRef(target) || this.#question.ownerOf(target)) return this.mayLeadToApp(read);
    const start = this.#links.readBehind(target, context)?.start;
    return start !== undefined && !isRef(start.target) && !this.#isDefault(start);
  }

  /** @param isOnly Whether nothing else was read for the value, so that this is no inference. */
  #linkMatch(fact: Fact, match: Read, { value, context }: Outcome, isOnly = false): void {
    const basis = isOnly || isObject(value) ? "observed" : "inferred";
    this.#links.link(fact, match, context, { basis, carries: true });
  }

  /** Whether a read is of a prop that a library's component was not given. */
  #isDefault({ target, key }: Read): boolean {
    const owner = this.#question.ownerOf(target);
    return owner !== undefined && isLibrary(owner) && !keyGiven(owner.vnode!, String(key));
  }

  /** Whether a read is of the app's state, or of a prop or a computed that may lead there. */
  mayLeadToApp(read: Read): boolean {
    const { target } = read;
    const question = this.#question;
    if (question.ownerOf(target)) return read.key !== undefined && !this.#isDefault(read);
    return isComputed(target) || question.names.of(target) !== undefined;
  }

  /** Whether a run hands on the very object that was read, and has not made it. */
  #passesThrough({ whole, part: { leaf, keys }, reads, name, context }: Outcome): boolean {
    const holder = valueBelow(whole, leaf!.key === undefined ? keys : keys.slice(0, -1));
    if (toRaw(holder) !== leaf!.target) return false;
    // A render that is run again makes its objects anew, but a computed's cache has the old ones.
    return name !== "" ||
      this.#links.readBehind(leaf!.target, context) !== undefined ||
      pathTo(leaf!.target, reads.flatMap(({ target, value }) => [[0, value], [0, target]])) !==
        undefined ||
      this.#question.names.of(leaf!.target)?.kind === "plain";
  }
}
