/**
 * Finds the tag of a template that made a vnode. A template compiles to a tree of a known shape, so
 * a tag either can have made the vnode and those around it, or cannot. Every tag that can is kept.
 */
import type { TagStep } from "../../protocol/mod.ts";
import {
  ancestry,
  type Attribute,
  branchesUpTo,
  directiveOf,
  subtree,
  type TemplateElement,
  type TextRun,
} from "./template.ts";

/** A place in a template. For a text it is a `run` of its `element`. */
export interface Candidate {
  element: TemplateElement;
  run?: TextRun;
}

/** The vnode that a part of a template compiles to. */
interface Compiled extends Candidate, Pick<TagStep, "kind" | "position" | "key" | "slot"> {}

/** The props that the compiler, or a tool that marks every tag, adds to those that are written. */
const ADDED = /^(key$|ref|on[A-Z:]|data[A-Z]|modelValue$|innerHTML$|textContent$)|Modifiers$/;

/** The places in a template that can have made the vnode of the first step. */
export function tagsThatFit(elements: TemplateElement[], steps: TagStep[]): Candidate[] {
  // A component may be used under a name that the page does not know.
  const seen = steps.map((step) =>
    step.kind === "component" && !elements.some((each) => isNamed(each, step))
      ? { ...step, names: undefined }
      : step
  );
  const fitting = (seen: TagStep[]) =>
    elements.flatMap((element) => chainsFrom(element, seen[0]))
      .filter((chain) => aligns(seen, chain)).map(([{ element, run }]) => ({ element, run }));
  const found = seen.length ? fitting(seen) : [];
  // A component may show its slot anywhere, even inside another tag of the same template.
  const inSlot = seen.slice(0, seen.findIndex(({ slot }) => slot !== undefined) + 1);
  const all = found.length || !inSlot.length ? found : fitting(inSlot);
  return [...new Map(all.map((each) => [each.run ?? each.element, each])).values()];
}

/** For each vnode that an element can make: that one, and those around it. */
function chainsFrom(element: TemplateElement, { kind }: TagStep): Compiled[][] {
  if (kind === "text") {
    return element.runs.map((run) => {
      const before = run.previous ? positionOf(run.previous)[0] + 1 : 0;
      const position: Compiled["position"] = [before, unitsOf(element).length];
      return withAncestors([{ kind, element, run, position, slot: slotIn(element) }], element);
    });
  }
  if (kind === "placeholder") {
    if (!directiveOf(element, "if") || isSlotTemplate(element)) return [];
    return [withAncestors([{ kind, element, ...placeOf(element) }], element.parent!)];
  }
  const all = withAncestors([], element);
  return all.flatMap((each, index) => each.element === element ? [all.slice(index)] : []);
}

function withAncestors(chain: Compiled[], from: TemplateElement): Compiled[] {
  for (const element of ancestry(from)) {
    const { kind, parent } = element;
    if (!parent || isSlotTemplate(element)) continue;
    chain.push({ kind: kind === "slot" || kind === "template" ? "fragment" : kind, element });
    if (directiveOf(element, "for")) chain.push({ kind: "list", element });
    Object.assign(chain.at(-1)!, placeOf(element), { key: branchKey(element) });
  }
  return chain;
}

function isSlotTemplate(element: TemplateElement): boolean {
  return element.kind === "template" && directiveOf(element, "slot") !== undefined;
}

/** The slot that an element's children fill. It is empty where its name is an expression. */
function slotIn(parent: TemplateElement): string | undefined {
  if (parent.kind !== "component" && !isSlotTemplate(parent)) return undefined;
  return (directiveOf(parent, "slot")?.name || "default").replace(/^\[.*/, "");
}

function placeOf(element: TemplateElement): Pick<Compiled, "position" | "slot"> {
  return { position: positionOf(element), slot: slotIn(element.parent!) };
}

const units = new WeakMap<TemplateElement, TemplateElement[]>();

/** The children that each make one vnode: a `v-if` chain makes one, and a named slot none. */
function unitsOf(parent: TemplateElement): TemplateElement[] {
  const isUnit = (each: TemplateElement) =>
    !directiveOf(each, "else", "else-if") && !isSlotTemplate(each);
  if (!units.has(parent)) units.set(parent, parent.children.filter(isUnit));
  return units.get(parent)!;
}

function positionOf(element: TemplateElement): [number, number] {
  const all = unitsOf(element.parent!);
  return [all.indexOf(branchesUpTo(element)[0]), all.length];
}

/** The compiler numbers all the branches among one tag's children, unless the branch has a key. */
function branchKey(element: TemplateElement): number | undefined {
  if (!directiveOf(element, "if", "else-if", "else")) return undefined;
  const keyed = element.kind === "template" ? [element, ...element.children] : [element];
  if (keyed.some(({ attributes }) => attributes.some(({ name }) => name === "key"))) return;
  return element.parent!.children
    .filter((each) => directiveOf(each, "if", "else-if", "else") && !isSlotTemplate(each))
    .indexOf(element);
}

/** Whether the vnodes of the page, innermost first, are those that a chain of tags compiles to. */
function aligns(steps: TagStep[], chain: Compiled[]): boolean {
  return isMadeBy(steps[0], chain[0]) && standsAs(steps, chain);
}

/** Whether the first vnode stands where the first tag does, and all around them align. */
function standsAs([step, ...around]: TagStep[], [tag, ...outer]: Compiled[]): boolean {
  // The compiler makes no fragment for a `<template>` around one tag, and does make one for a
  // comment beside a branch. Either way the tag stands where the fragment would.
  const isAlone = ({ position }: TagStep | Compiled) => position?.[1] === 1;
  const isFolded = isAlone(tag) && outer[0]?.kind === "fragment" &&
    outer[0].element.kind === "template";
  if (isFolded && standsAs([step, ...around], outer)) return true;
  if (isAlone(step) && around[0]?.kind === "fragment" && standsAs(around, [tag, ...outer])) {
    return true;
  }
  // An element of a Vapor component has no vnodes around it to tell its place.
  if (step.slot === undefined && !step.position && !around.length) return true;
  if (!isPlacedAs(step, tag)) return false;
  if (step.slot === undefined) {
    // A template with several roots has a fragment around them.
    if (!outer.length) return around.length <= 1 && around.every(({ kind }) => kind === "fragment");
    return around.length > 0 && aligns(around, outer);
  }
  // A library may unwrap the fragments of a slot, and leave a tag out, as a table does its columns.
  const host = outer.findIndex(({ kind }) => kind === "component");
  if (host < 0 || outer.slice(0, host).some(({ kind }) => kind === "element")) return false;
  // A slot's name is known only where the tag that has the slot was seen to call it.
  if (step.slot) return around.length > 0 && aligns(around, outer.slice(host));
  const end = outer.findIndex(({ kind }) => kind === "element");
  return !around.length || outer.slice(host, end < 0 ? undefined : end + 1)
    .some((_, index) => aligns(around, outer.slice(host + index)));
}

function isPlacedAs({ position, key, slot, open }: TagStep, tag: Compiled): boolean {
  if (slot && tag.slot !== slot && tag.slot !== "") return false;
  if (position && tag.position && position.join() !== tag.position.join()) return false;
  return tag.key === undefined || tag.key === key || (key === undefined && Boolean(open));
}

function isMadeBy(step: TagStep, { kind, element, run }: Compiled): boolean {
  if (step.at && !startsAt(element, step.at)) return false;
  // A loop over a constant makes a fragment like any other.
  if (kind === "list") return step.kind === "list" || step.kind === "fragment";
  if (kind === "text") return hasText(step, run);
  if (kind !== "element" && kind !== "component") return kind === step.kind;
  const isDynamic = /^component$/i.test(element.name);
  if (step.kind !== kind && step.kind !== "element") return false;
  if (!isDynamic && step.names && !isNamed(element, step)) return false;
  const own = element.children.length ? undefined : element.runs[0];
  return hasProps(step, element) && (step.text === undefined || hasText(step, own));
}

/** A source map may know only lines, or count the columns of the first line from `<template>`. */
function startsAt(element: TemplateElement, { line, column }: NonNullable<TagStep["at"]>): boolean {
  const all = subtree(ancestry(element).at(-1)!).filter((each) => each.line === line);
  const exact = all.find((each) => each.column === column);
  return exact ? exact === element : !all.length || all.includes(element);
}

/** A library registers its `Button` as `n-button`, and a framework adds the name of a folder. */
function isNamed(element: TemplateElement, { kind, names = [] }: TagStep): boolean {
  const fold = (name: string) => name.replace(/[-._]/g, "").toLowerCase();
  const tag = fold(element.name);
  return kind === "component"
    ? element.kind === "component" && names.some((name) => tag.endsWith(fold(name)))
    : names.some((name) => tag === fold(name));
}

function hasProps({ given = {}, open }: TagStep, { attributes }: TemplateElement): boolean {
  const fold = (name: string) => name.replace(/^[.^]/, "").toLowerCase();
  const values = new Map(Object.entries(given).map(([name, value]) => [fold(name), value]));
  const isGiven = (each: Attribute) =>
    (each.directive ?? "bind") !== "bind" || !/^(?!(is|key|ref)$)\w+$/.test(each.name) ||
    (values.has(fold(each.name)) && hasValue(each, values.get(fold(each.name))!));
  const written = new Set(attributes.map(({ name }) => fold(name)));
  const isWritten = (name: string) => ADDED.test(name) || written.has(fold(name));
  const isOpen = open ||
    attributes.some(({ directive = "if", name }) => !name && !/^(if|else.*|for)$/.test(directive));
  return attributes.every(isGiven) && (isOpen || Object.keys(given).every(isWritten));
}

function hasValue({ directive, name, value }: Attribute, given: string | null): boolean {
  // A bundler rewrites the address of an asset, and a CSS tool a group such as `hover:(a b)`.
  if (directive || given === null || name === "style" || /^[.@~/]|\(/.test(value)) return true;
  if (name !== "class") return spells(given, value);
  const tokens = squash(given).split(" ");
  return /…$|<masked/.test(given) ||
    squash(value).split(" ").every((token) => !token || tokens.includes(token));
}

/** The compiler folds the interpolation of a constant into the text. */
function hasText({ text }: TagStep, run: TextRun | undefined): boolean {
  if (text !== null && !text?.trim()) return true;
  return Boolean(run && (run.interpolations.length || (text !== null && spells(text, run.text))));
}

const squash = (text: string) => text.replace(/\s+/g, " ").trim();

/** The page cuts a long text, and masks what looks secret. */
function spells(shown: string, written: string): boolean {
  const [start, ...rest] = squash(shown).split(/…$|<masked/);
  return rest.length ? squash(written).startsWith(start) : squash(written) === start;
}
