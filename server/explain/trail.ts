/** Walks a captured graph upstream, and gives the steps that are the app's own. */
import type { Component, Fact, PathsByBinding } from "../../protocol/mod.ts";
import { formatPath } from "../../protocol/paths.ts";
import { calleeOf } from "../source/declarations.ts";
import type { Sources } from "../source/sources.ts";
import { Bindings } from "./bindings.ts";
import type { Captured, Edge } from "./evidence.ts";
import { gapSteps, UNDECIDED, withGaps } from "./gaps.ts";
import { mapperStep } from "./mappers.ts";
import { idleInputs } from "./operands.ts";
import { spellingsOf } from "./spellings.ts";
import { flatten, type Step, withNote } from "./steps.ts";
import { declaredIn, describeValue, destructuredIn, isInternal, placeOf } from "./values.ts";
import { literalAnywhere } from "./literal_search.ts";

/** A page can send any graph, so the walk is bounded whatever its shape. */
const MAX_VISITS = 600;
const MAX_INPUTS = 8;

/** One explanation under way. It remembers what it has explained, so that it says it once. */
export class Trail {
  readonly bindings: Bindings = new Bindings(this);
  /** What the page must read for the bindings whose render could not be run. */
  readonly wanted: PathsByBinding = {};
  /** The things that could not be done, each said once at the end. */
  readonly notes: Set<string> = new Set();
  /** The library's own state at which the trail has ended. */
  readonly internals: Set<string> = new Set();
  #explained = new Map<Fact, Step[]>();
  #visits = 0;

  constructor(readonly captured: Captured, readonly sources: Sources) {}

  /** The steps for the far ends of some links. Those in `idle` are not followed further. */
  async follow(edges: Edge[], within?: Component, idle: Set<Edge> = new Set()): Promise<Step[]> {
    const steps: Step[] = [];
    for (const edge of edges) {
      for (const step of await this.steps(edge.to, within, idle.has(edge))) {
        // A library may add props to a vnode of the app's.
        if (edge.basis === "inferred" && / does not set /.test(step.label)) continue;
        const twin = steps.findIndex(({ label, at }) =>
          label === step.label && (at === step.at || !at || !step.at)
        );
        if (twin >= 0 && (steps[twin].at || !step.at)) continue;
        if (twin >= 0) steps.splice(twin, 1);
        const isInferred = edge.basis === "inferred" && !step.note?.includes("inferred") &&
          step.label !== UNDECIDED;
        const isPart = edge.kind === "reads" && !edge.carries;
        const why = isPart ? "inferred: the text contains it" : "inferred from an equal value";
        steps.push(isInferred ? withNote(step, why) : step);
      }
    }
    // An object is not printed beside one of its own fields.
    const kept = steps.filter(({ label, value }) =>
      !/^[[{]/.test(value ?? "") ||
      !steps.some((other) =>
        other.label.startsWith(`${label}.`) || other.label.startsWith(`${label}[`)
      )
    );
    return kept.length > MAX_INPUTS + 1
      ? [...kept.slice(0, MAX_INPUTS), { label: `… ${kept.length - MAX_INPUTS} more` }]
      : kept;
  }

  /** A fact's own step; for a library's fact, the steps of the app's that lie behind it. */
  async steps(fact: Fact, within?: Component, isLeaf = false): Promise<Step[]> {
    if (++this.#visits > MAX_VISITS) return [];
    const known = this.#explained.get(fact);
    if (known) {
      return known.map((step) =>
        step.children?.length
          ? { ...step, children: [], at: undefined, from: undefined, note: "see above" }
          : step
      );
    }
    const isValue = fact.kind === "state" || fact.kind === "derived";
    this.#explained.set(
      fact,
      isValue && fact.owner
        ? [{ label: formatPath(fact.path ?? []), value: fact.value, note: "see above" }]
        : [],
    );
    const steps = await this.#explain(fact, within, isLeaf);
    if (isLeaf) this.#explained.delete(fact);
    else this.#explained.set(fact, steps);
    return isLeaf ? steps.map((step) => ({ ...step, children: [] })) : steps;
  }

  async #explain(fact: Fact, within: Component | undefined, isLeaf: boolean): Promise<Step[]> {
    const { captured, sources: { files } } = this;
    if (fact.kind === "binding") return await this.bindings.steps(fact);
    if (fact.kind === "event" || fact.kind === "external") {
      const at = (fact.written && await this.sources.written.locate(fact.written)) ??
        (fact.site && files.location(fact.site.file, fact.site.line));
      const children = [
        ...await this.follow(captured.inputs(fact), within),
        ...await this.history(fact, within),
      ];
      const step = { label: fact.text ?? "", at, children };
      return [fact.made ? await mapperStep(this.sources, fact.made, step) : step];
    }
    if (!isInternal(fact)) {
      return [
        fact.kind === "prop"
          ? await this.#prop(fact, within)
          : await this.#value(fact, within, isLeaf),
      ];
    }
    const behind = await this.follow(captured.inputs(fact), within);
    const name = fact.kind === "prop" && fact.value === "true" && captured.inputs(fact).length
      ? fact.path?.[0]
      : fact.kind === "state" && fact.text;
    if (!behind.length && name && !/^\d+$/.test(String(name))) {
      this.internals.add(`${name} = ${fact.value}`);
    }
    // A library may keep the rows that it has loaded for the app in state of its own.
    const sources = behind.length
      ? []
      : await this.follow(captured.edges(fact, "cameFrom"), within);
    const writes = behind.length
      ? []
      : await this.follow(captured.edges(fact, "writtenBy", "triggeredBy"), within);
    const written = [
      ...writes.filter(({ at }) => at),
      ...sources.filter(({ at, note }) => at || !note),
    ];
    return withGaps([...behind, ...written], gapSteps(captured.gaps(fact), files, true));
  }

  /** How state came to hold its value: who wrote it, on what cause, and from where. */
  history(fact: Fact, within?: Component): Promise<Step[]> {
    return this.follow(this.captured.edges(fact, "writtenBy", "triggeredBy", "cameFrom"), within);
  }

  async #prop(fact: Fact, within?: Component): Promise<Step> {
    const { captured, sources } = this;
    const owner = fact.owner as Component;
    const label = formatPath([
      ...owner.uid === (within ?? owner).uid ? [] : [owner.name],
      ...fact.path ?? [],
    ]);
    const step = { label, value: fact.value, note: fact.holder };
    const edges = captured.inputs(fact);
    const children = await this.follow(edges);
    const [only, other] = children;
    // A field that is only handed on has its value at the end of the trail.
    if (fact.path!.length > 1 && only?.children?.length) step.value = undefined;
    if (edges[0]?.to.kind === "binding" && only && !other && only.value === undefined) {
      const from = only.note ? `${only.label} (${only.note})` : only.label;
      return { ...step, from, at: only.at, children: only.children };
    }
    if (edges.length && !only) {
      const spelt = await spellingsOf(sources, fact.value);
      children.push({ label: "a library's own component passes it", children: spelt });
    }
    const isDefault = captured.gaps(fact).some(({ reason }) => reason === "default");
    const declaration = await declaredIn(
      sources,
      owner,
      fact.path!.slice(0, 1),
      isDefault ? "default" : "prop",
    );
    const gaps = gapSteps(captured.gaps(fact), sources.files);
    const note = [step.note, ...gaps.map(({ label }) => label)].join(", ");
    return { ...step, note, at: declaration && placeOf(sources, declaration), children };
  }

  async #value(fact: Fact, within: Component | undefined, isLeaf: boolean): Promise<Step> {
    const { captured, sources } = this;
    const { declaration, definition, isLiteral, isAsDeclared, ...step } = await describeValue(
      sources,
      fact,
      within,
      captured.inputs(fact).some(({ kind }) => kind === "sameObject"),
    );
    if (fact.written) step.at ??= await sources.written.locate(fact.written);
    if (isLeaf) return step;
    // A plain `ref` that equals a model is only a copy that the app keeps in step, if it does.
    const isOwnRef = /^(shallowRef|ref)$/.test(calleeOf(declaration?.value) ?? "");
    // Where a computed's field is a constant's, what else the getter read went into other fields.
    const isConstant = fact.kind === "derived" && step.children !== undefined;
    const inputs = captured.inputs(fact).filter(({ kind, basis, carries }) =>
      !isLiteral && (carries || !isConstant) &&
      !(isOwnRef && kind === "sameContents" && basis === "inferred")
    );
    const owner = typeof fact.owner === "object" ? fact.owner : within;
    const children = await this.follow(
      inputs,
      owner,
      idleInputs(definition ?? "", fact.value, inputs),
    );
    const gaps = captured.gaps(fact).filter(({ reason }) =>
      reason === "not reactive"
        ? !(isLiteral || fact.value?.startsWith("ƒ") || !declaration)
        : !/^(undecided|unnamed)$/.test(reason) || !(isLiteral || isConstant)
    );
    // A computed may take a field's text from a plain constant, whose reads cannot be seen.
    const isUnaccounted = fact.kind === "derived" && !isLiteral && !step.children &&
      fact.path!.length > 1 &&
      /^"/.test(fact.value ?? "") &&
      !flatten(children).some(({ label, value }) =>
        value === fact.value || label.includes(fact.value!)
      );
    const literal = isUnaccounted && await literalAnywhere(sources, fact);
    if (literal) {
      children.unshift({
        label: "written as a literal",
        note: "inferred",
        at: placeOf(sources, literal),
      });
    }
    // A library's wrapper of a ref may have that ref's name.
    if (
      children.length === 1 && children[0].label === step.label &&
      children[0].value === step.value && !children[0].from
    ) {
      return { ...children[0], at: children[0].at ?? step.at };
    }
    // What is as it was declared, and was never written, equals a reply's field only by chance.
    const isUntouched = isAsDeclared && !captured.edges(fact, "writtenBy").length &&
      captured.edges(fact, "cameFrom").every(({ basis }) => basis === "inferred");
    const isModel = inputs[0]?.kind === "sameContents" && children.length === 1 && children[0].from;
    if (isModel) {
      return {
        ...children[0],
        label: step.label,
        note: inputs[0].basis === "inferred" ? "model, inferred" : "model",
      };
    }
    return {
      ...step,
      // The field's value stands at the end of the trail.
      value: inputs[0]?.kind === "sameObject" && children.length ? undefined : step.value,
      children: [
        ...children,
        ...fact.more ? [{ label: `… ${fact.more} more` }] : [],
        ...gapSteps(gaps, sources.files),
        ...declaration && gaps.some(({ reason }) => reason === "not reactive")
          ? destructuredIn(sources, declaration)
          : [],
        ...isUntouched ? [] : await this.history(fact, within),
        // A literal elsewhere that looks the same is not where a reply's value came from.
        ...captured.edges(fact, "cameFrom").some(({ basis }) => basis === "observed")
          ? []
          : step.children ?? [],
      ],
    };
  }
}
