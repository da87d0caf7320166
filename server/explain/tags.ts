/**
 * Finds the place in a template that made a vnode. A compiled template gives a tree of a known
 * shape, so each candidate is scored by how well the vnodes around it agree with the tags around it.
 */
import type { TagStep } from "../../protocol/mod.ts";
import {
  ancestry,
  branchesUpTo,
  directiveOf,
  sameTag,
  type TemplateElement,
  type TextRun,
} from "../source/template.ts";

/** A place in a template. For a text it is a `run` of its `element`. */
export interface Candidate {
  element: TemplateElement;
  run?: TextRun;
  score: number;
}

/** The vnode that a part of a template makes. */
interface Expected extends Pick<TagStep, "kind" | "position" | "key"> {
  element: TemplateElement;
  run?: TextRun;
}

/** A place that scores less is contradicted by the page. */
const LEAST = -7;

/**
 * The places that fit a vnode best: one, unless nothing tells them apart.
 * @param bonus What other evidence says for a place, such as the reads that went into the vnode.
 */
export function locateTag(
  elements: TemplateElement[],
  steps: TagStep[],
  bonus: (candidate: Candidate) => number = () => 0,
): Candidate[] {
  const scored = elements.flatMap((element) => beginnings(element, steps[0]))
    .map((expected): Candidate => {
      const [{ element, run }] = expected;
      return { element, run, score: align(steps, expected) };
    })
    .filter(({ score }) => score > -Infinity)
    .map((candidate) => ({ ...candidate, score: candidate.score + bonus(candidate) }));
  const best = Math.max(LEAST, ...scored.map(({ score }) => score));
  return scored.filter(({ score }) => score === best);
}

/** For each way in which an element may have made a vnode: the vnodes from that one up. */
function beginnings(element: TemplateElement, { kind }: TagStep): Expected[][] {
  if (kind === "text") {
    return element.runs.map((run) => {
      const before = run.previous ? positionOf(run.previous)[0] + 1 : 0;
      const position: Expected["position"] = [before, unitsOf(element).length];
      return withAncestors({ kind, element, run, position }, element);
    });
  }
  if (!element.parent) return [];
  if (kind === "placeholder") {
    if (!directiveOf(element, "if")) return [];
    return [withAncestors({ kind, element, position: positionOf(element) }, element.parent)];
  }
  const all = withAncestors(undefined, element);
  return all.flatMap((each, index) =>
    each.element === element && !isFolded(element, each) ? [all.slice(index)] : []
  );
}

function withAncestors(first: Expected | undefined, from: TemplateElement): Expected[] {
  const steps = first ? [first] : [];
  for (const element of ancestry(from)) {
    const { kind, parent } = element;
    if (!parent || (kind === "template" && directiveOf(element, "slot"))) continue;
    const own: Expected = {
      kind: kind === "slot" || kind === "template" ? "fragment" : kind,
      element,
    };
    if (!steps.length || !isFolded(element, own)) steps.push(own);
    if (directiveOf(element, "for")) {
      steps.push({ ...steps.pop()!, position: undefined }, { kind: "list", element });
    }
    Object.assign(steps.at(-1)!, { position: positionOf(element), key: branchKey(element) });
  }
  return steps;
}

/** The compiler makes no fragment for a `<template>` around a single tag. */
function isFolded(element: TemplateElement, { kind }: Expected): boolean {
  const { children: [only, other], runs } = element;
  if (element.kind !== "template" || kind !== "fragment" || !only || other || runs.length) {
    return false;
  }
  return !directiveOf(only, "if") && !(directiveOf(only, "for") && directiveOf(element, "for"));
}

const units = new WeakMap<TemplateElement, TemplateElement[]>();

/** The children that each make one vnode: a `v-if` chain makes one, and a named slot none. */
function unitsOf(parent: TemplateElement): TemplateElement[] {
  if (!units.has(parent)) {
    units.set(
      parent,
      parent.children.filter((each) =>
        !directiveOf(each, "else", "else-if") &&
        !(each.kind === "template" && directiveOf(each, "slot"))
      ),
    );
  }
  return units.get(parent)!;
}

function positionOf(element: TemplateElement): [number, number] {
  const all = unitsOf(element.parent!);
  return [all.indexOf(branchesUpTo(element)[0]), all.length];
}

/** The compiler numbers all the branches among one tag's children. */
function branchKey(element: TemplateElement): number | undefined {
  if (element.attributes.some(({ name }) => name === "key")) return undefined;
  const index = element.parent!.children.filter((each) =>
    directiveOf(each, "if", "else-if", "else")
  ).indexOf(element);
  return index < 0 ? undefined : index;
}

/** Walks up both lists. A library may leave out a component, as a table does its columns. */
function align(seen: TagStep[], expected: Expected[]): number {
  let score = agreement(seen[0], expected[0]);
  if (score < LEAST) return -Infinity;
  for (let i = 1, j = 1; i < seen.length;) {
    const own = expected[j] ? agreement(seen[i], expected[j]) : -Infinity;
    const isLater = expected[j]?.kind === "component" && expected[j + 1] &&
      agreement(seen[i], expected[j + 1]) > own + 2;
    if (own > -Infinity && !isLater) [score, i, j] = [score + own, i + 1, j + 1];
    else if (seen[i].kind === "fragment") i++;
    else if (expected[j] && expected[j].kind !== "element") j++;
    else return score - (seen[i].kind === "component" && !expected[j] ? 2 : 6);
  }
  return score;
}

function agreement(seen: TagStep, { kind, element, run, position, key }: Expected): number {
  const isGroup = (each: string) => each === "fragment" || each === "list";
  const isTag = (each: string) => each === "element" || each === "component";
  if (
    kind !== seen.kind && !(isGroup(kind) && isGroup(seen.kind)) &&
    !(kind === "component" && isTag(seen.kind))
  ) {
    return -Infinity;
  }
  let score = seen.kind === "list" && kind !== "list" ? -6 : 0;
  if (isTag(kind)) score += looksLike(seen, element);
  if (position && seen.position?.[1] === position[1] && position[0] >= 0) {
    score += seen.position[0] === position[0] ? 3 : -10;
  }
  if (key !== undefined) score += seen.key === key ? 3 : seen.key === undefined ? -2 : -6;
  const only = run ??
    (kind === "element" && !element.children.length ? element.runs[0] : undefined);
  if (seen.text?.trim()) score += saysSame(seen.text, only) ? 4 : -8;
  else if (run && seen.text === undefined && !run.interpolations.length) score -= 8;
  return score;
}

function looksLike({ kind, name = "", given = {} }: TagStep, element: TemplateElement): number {
  const isNamed = sameTag(element.name, name);
  if (element.kind === "element" && !isNamed) return -Infinity;
  if (kind === "element" && !isNamed && !/^component$/i.test(element.name)) return -Infinity;
  const names = Object.keys(given);
  let score = isNamed ? 3 : element.name.toLowerCase().endsWith(name.toLowerCase()) ? 1 : 0;
  for (const { directive, name, value } of element.attributes) {
    if ((directive && directive !== "bind") || !/^\w+$/.test(name) || /^(is|key)$/.test(name)) {
      continue;
    }
    const key = names.find((each) =>
      each.replace(/^[.^]/, "").toLowerCase() === name.toLowerCase()
    );
    if (key === undefined) {
      if (names.length < 30) return -Infinity;
    } else if (directive || given[key] === null || name === "style") score += 1;
    else score += holds(given[key], value, name) ? 2 : -6;
  }
  const isOpen = element.attributes.some(({ directive, name }) =>
    directive === "bind" && !/^\w/.test(name)
  );
  const extra = names.filter((key) =>
    !/^(key$|ref|on[A-Z]|model|innerHTML|textContent)|Modifiers$/.test(key) &&
    !element.attributes.some(({ name }) => name.toLowerCase() === key.toLowerCase())
  );
  return score - (isOpen ? 0 : Math.min(extra.length, 3));
}

const squash = (text: string) => text.replace(/\s+/g, " ").trim();

/** The page cuts a long text, and masks what looks secret. */
function isStart(shown: string, written: string): boolean {
  const [start, ...rest] = squash(shown).split(/…$|<masked/);
  return rest.length ? squash(written).startsWith(start) : squash(written) === start;
}

function holds(given: string, written: string, name: string): boolean {
  // A bundler rewrites the address of an asset.
  if (/^(src|srcset|href|poster)$/.test(name) && /^[.@~/]/.test(written)) return true;
  if (name !== "class" || /…$/.test(given)) {
    return isStart(given, written) ||
      (name === "class" && squash(given).startsWith(squash(written)));
  }
  const tokens = squash(given).split(" ");
  return squash(written).split(" ").every((token) => !token || tokens.includes(token));
}

function saysSame(text: string, run: TextRun | undefined): boolean {
  // The compiler folds an interpolation of a constant into the text.
  return run !== undefined && (run.interpolations.length > 0 || isStart(text, run.text));
}
