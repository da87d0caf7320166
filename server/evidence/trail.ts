/** Follows a template's expressions through aliases, props and computeds, down to the state. */
import type { Page } from "../mcp/page.ts";
import type { Branches, Component, GraphNode, Reading, ValuePath } from "../../protocol/mod.ts";
import { argumentsOf, bodyOf, calleeOf, Declarations } from "../source/declarations.ts";
import { type Chain, chainsIn, keysTo, splitLoop } from "../source/expressions.ts";
import { nameOf, parseExpression } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { ancestry, type Attribute, directiveOf } from "../source/template.ts";
import { aliasOf } from "./aliases.ts";
import { copiedAt, declaredIn, type Described, describeNode, formatKeys } from "./nodes.ts";
import type { Scope } from "./scope.ts";
import { excerpt, type Step } from "./steps.ts";
import { suppliers } from "./suppliers.ts";

type Steps = ValuePath["steps"];

/** More questions than this would not fit in a reply. */
const MAX_QUESTIONS = 60;
/** The note on a name that its component does not have. */
export const UNKNOWN = "no such name at run time";
const TOO_FAR = "not followed: the trail is too long";

/** One explanation under way. It remembers what it has explained, so that it says it once. */
export class Trail {
  #explained = new Set<string>();
  #questions = 0;

  constructor(readonly page: Page, readonly sources: Sources) {}

  /** A line of a scope's file. */
  at({ file }: Scope, line: number): string | undefined {
    return file && this.sources.files.location(file.path, line);
  }

  /** An attribute as written, and below it what it reads. */
  async attribute(scope: Scope, attribute: Attribute, note?: string): Promise<Step> {
    const { directive, value, source, line } = attribute;
    // A `v-if` or a `v-for` is evaluated outside the loop on its own tag.
    const outside = /^(for|if|else-if)$/.test(directive ?? "");
    const children = !directive ? [] : await this.expression(
      outside ? { ...scope, element: scope.element?.parent } : scope,
      directive === "for" ? splitLoop(value)[1] : value,
    );
    const frozen = ancestry(scope.element).map((each) => directiveOf(each, "once", "memo"))
      .find((each) => each);
    note ??= !directive ? "static" : frozen && `may be out of date, under v-${frozen.directive}`;
    return { label: excerpt(source), note, at: this.at(scope, line), children };
  }

  /** Several attributes of one scope. */
  async attributes(scope: Scope, attributes: Attribute[]): Promise<Step[]> {
    const steps: Step[] = [];
    for (const attribute of attributes) steps.push(await this.attribute(scope, attribute));
    return steps;
  }

  /** One step for each name or path that an expression reads. */
  async expression(scope: Scope, expression: string): Promise<Step[]> {
    return await this.#chains(scope, chainsIn(parseExpression(expression)));
  }

  async #chains(scope: Scope, chains: Chain[]): Promise<Step[]> {
    const steps: Step[] = [];
    for (const chain of chains) {
      const step = await this.#path(scope, await this.#bind(scope, chain), textOf(chain));
      if (!steps.some(({ label }) => label === step.label)) steps.push(step);
    }
    return steps;
  }

  /** Ties a chain's computed keys to their instance. It stops at a key that cannot be read. */
  async #bind(scope: Scope, chain: Chain): Promise<Steps> {
    const steps: Steps = [];
    for (const key of chain) {
      const step = Array.isArray(key)
        ? await this.#resolve(scope, await this.#bind(scope, key))
        : key;
      if (step === undefined) break;
      steps.push(step);
    }
    return steps;
  }

  async #resolve(scope: Scope, steps: Steps): Promise<ValuePath | string | number | undefined> {
    const alias = await aliasOf(this.sources, scope, steps);
    if (!alias) return valuePath(scope, steps);
    if (!alias.chain) return alias.literal;
    const whole = [...await this.#bind(alias.scope, alias.chain), ...alias.rest];
    const path = await this.#resolve(alias.scope, whole);
    if (!alias.isKey || typeof path !== "object") return path;
    // The list that a row's key comes from is no input of the value under that key.
    return (await this.page.read("reading", path)).keys.at(-1);
  }

  async #path(scope: Scope, steps: Steps, label: string): Promise<Step> {
    const alias = await aliasOf(this.sources, scope, steps);
    if (!alias) return this.#read(scope, steps, label);
    const { note, written, chain, rest, literal } = alias;
    const step = {
      label,
      note,
      from: excerpt(written.source),
      at: this.at(alias.scope, written.line),
    };
    if (literal !== undefined) return { ...step, value: String(literal) };
    if (!chain) return { ...step, children: await this.expression(alias.scope, alias.expression) };
    const suffix = rest.map((key) =>
      typeof key !== "object" ? formatKeys(["", key]) : "row" in key ? `[${key.row}]` : "[…]"
    );
    const whole = [...await this.#bind(alias.scope, chain), ...rest];
    const inner = await this.#path(alias.scope, whole, textOf(chain) + suffix.join(""));
    return { ...step, value: inner.value, children: alias.isKey ? [] : [inner] };
  }

  async #read(scope: Scope, steps: Steps, label: string): Promise<Step> {
    if (++this.#questions > MAX_QUESTIONS) return { label, note: TOO_FAR };
    const { author } = scope;
    const reading = await this.page.read("reading", valuePath(scope, steps));
    const { keys, value, kind, injected, next } = reading;
    if (keys.length) label = formatKeys([String(steps[0]), ...keys.slice(1)]);
    if (kind === "function") return this.#function(scope, reading, label);
    if (keys[0] === "$attrs" && keys.length > 1) {
      return this.#supplied({ label, value, note: "attribute" }, author, String(keys[1]));
    }

    const provider = injected && `injected from ${injected.provider?.name ?? "the app"}`;
    if (next.length === 1 && next[0].value === value) {
      // The path is that very value, perhaps by another name.
      const step = await this.node(next[0], author);
      const same = step.label === label || label === `props.${step.label}`;
      const note = [step.note, provider].filter(Boolean).join(", ");
      return { ...step, note, label: same ? label : `${label} = ${step.label}` };
    }
    if (next.length) {
      return { label, value, note: provider, children: await this.nodes(reading, author) };
    }
    return this.#untracked(scope, label, reading, provider);
  }

  /** A value whose reading Vue did not track. */
  async #untracked(
    { author, file }: Scope,
    label: string,
    { keys, value, kind, injected }: Reading,
    provider?: string,
  ): Promise<Step> {
    if (kind === "prop") return this.#supplied({ label, value, note: kind }, author, `${keys[0]}`);
    if (kind === "unknown") return { label, value, note: UNKNOWN };
    const copy = kind === "plain" && file && copiedAt(this.sources, file, String(keys[0]));
    if (copy) return { label, value, note: `not reactive: ${copy.code}`, at: copy.at };
    const { at } = injected?.provider
      ? await declaredIn(this.sources, injected.provider, [injected.key], "provided")
      : await declaredIn(this.sources, author, keys);
    const note = [kind === "plain" ? "not reactive" : kind, provider].filter(Boolean).join(", ");
    return { label, value, note, at };
  }

  /** A function is never called. What it reads of its component is taken from its source. */
  async #function(scope: Scope, reading: Reading, label: string): Promise<Step> {
    const { author, file } = scope;
    const { at, declaration } = await declaredIn(this.sources, author, reading.keys);
    const step = { label: `${label}()`, note: "not called", at: declaration && at };
    if (!declaration || declaration.file.path !== file?.path || !bodyOf(declaration.value)) {
      const note = "not called, so what it reads is unknown";
      return { ...step, note, children: await this.nodes(reading, author) };
    }
    if (!this.#first(author.uid, reading.keys)) return { ...step, note: "see above" };
    const chains: Chain[] = [];
    for (const [name, ...rest] of chainsIn(declaration.value!)) {
      const known = await new Declarations(this.sources).inComponent(declaration.file, [name]);
      if (known) chains.push([name, ...rest.slice(rest[0] === "value" ? 1 : 0)]);
    }
    const children = await this.#chains({ ...scope, element: undefined }, chains);
    const note = children.length ? "not called; its reads are inferred from its source" : step.note;
    return { ...step, note, children };
  }

  /** The nodes that something reads, each followed on. */
  async nodes({ next, more }: Branches, within?: Component): Promise<Step[]> {
    const steps: Step[] = [];
    for (const node of next) steps.push(await this.node(node, within));
    return more ? [...steps, { label: `… ${more} more` }] : steps;
  }

  /** A node of the reactive graph. Vue links no prop to its parent, so the template must. */
  async node(node: GraphNode, within?: Component, inputsApart = false): Promise<Step> {
    const { component, store, keys, kind, next, end } = node;
    const step: Described = await describeNode(this.sources, node, { within });
    const owner = component?.uid ?? store;
    const made = step.declaration?.value;
    if (component && kind === "prop") return this.#supplied(step, component, String(keys[0]));
    if (component && calleeOf(made) === "defineModel") {
      const name = nameOf(argumentsOf(made)[0]) ?? "modelValue";
      return this.#supplied({ ...step, note: "model" }, component, name);
    }
    if (end === "deep") return { ...step, children: [{ label: `… ${TOO_FAR}` }] };
    if (end || (next.length && owner && !this.#first(owner, keys))) {
      return { ...step, note: `${kind}, see above`, at: undefined };
    }
    // A getter that returns a function does its reading when that is called.
    const inert = /computed|getter/.test(kind) && step.declaration && !next.length &&
      !inputsApart && !node.value?.startsWith("ƒ");
    const children = inert
      ? [{ label: "it reads nothing reactive" }]
      : await this.nodes(node, within);
    return { ...step, children };
  }

  /** Adds to a prop's or an attribute's step whoever supplies it. */
  async #supplied(step: Step, { uid }: Component, name: string): Promise<Step> {
    if (!this.#first(uid, [name])) {
      return { ...step, note: `${step.note}, see above`, at: undefined };
    }
    if (++this.#questions > MAX_QUESTIONS) return { ...step, note: TOO_FAR };
    const { lineage } = await this.page.read("subject", { uid, what: name });
    const children = await suppliers(this, lineage, name);
    if (children.length !== 1) return { ...step, children };
    const [{ label, note, at, children: below }] = children;
    return {
      ...step,
      from: note ? `${label} (${note})` : label,
      at: at ?? step.at,
      children: below,
    };
  }

  #first(owner: string, keys: unknown[]): boolean {
    const id = JSON.stringify([owner, keys]);
    return !this.#explained.has(id) && Boolean(this.#explained.add(id));
  }
}

/** A path by its name at run time: `useAttrs()` is `$attrs`, and a renamed prop has its own. */
function valuePath({ author, file }: Scope, [name, ...rest]: Steps): ValuePath {
  for (const node of file?.nodes() ?? []) {
    if (node.type !== "VariableDeclarator") continue;
    const [callee, keys] = [calleeOf(node.init), keysTo(node.id, String(name))];
    if (keys && callee === "useAttrs" && !keys.length) name = "$attrs";
    else if (keys?.length && callee === "defineProps") name = keys[0];
  }
  return { uid: author.uid, steps: [name, ...rest] };
}

function textOf([name, ...keys]: Chain): string {
  return name + keys.map((key) => Array.isArray(key) ? `[${textOf(key)}]` : formatKeys(["", key]))
    .join("");
}
