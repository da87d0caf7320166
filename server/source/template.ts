/** A template as written, reduced to what explaining needs. */
import type { SFCTemplateBlock } from "@vue/compiler-sfc";
import { camelize } from "../../protocol/names.ts";

type Child = NonNullable<SFCTemplateBlock["ast"]>["children"][number];

/** An attribute, a directive or a `{{ }}`. */
export interface Attribute {
  /** `bind`, `model`, `if`… and `text` for a `{{ }}`. A static attribute has none. */
  directive?: string;
  /** The attribute's name or the directive's argument, in camel case. Empty if it has none. */
  name: string;
  /** The static value, or the expression. */
  value: string;
  source: string;
  line: number;
  /** Where it starts in its line, from 0. */
  column?: number;
}

/** Text and `{{ }}` that stand together, and so make one text node. */
export interface TextRun {
  /** The static parts. */
  text: string;
  interpolations: Attribute[];
  /** The line of its first character that is not a space. */
  line: number;
  /** The tag before it. */
  previous?: TemplateElement;
}

/** One tag of a template. The `<template>` of the file itself has no `parent`. */
export interface TemplateElement {
  name: string;
  kind: "element" | "component" | "slot" | "template";
  line: number;
  /** Where its `<` is in that line, from 0. */
  column?: number;
  parent?: TemplateElement;
  /** The tag before it, which for a `v-else` is the branch before. */
  previous?: TemplateElement;
  children: TemplateElement[];
  attributes: Attribute[];
  /** The text directly inside it. */
  runs: TextRun[];
}

const ELEMENT = 1, TEXT = 2, INTERPOLATION = 5, ATTRIBUTE = 6;
const KINDS = ["element", "component", "slot", "template"] as const;

/** Every element of a template in order, after the one that stands for the template itself. */
export function readTemplate(
  roots: Child[],
  lineAt: (offset: number) => number,
): TemplateElement[] {
  const blank = () => ({ children: [], attributes: [], runs: [] });
  const all: TemplateElement[] = [{ name: "template", kind: "template", line: 1, ...blank() }];
  const read = (nodes: Child[], parent: TemplateElement) => {
    let previous: TemplateElement | undefined;
    let run: TextRun | undefined;
    for (const node of nodes) {
      const { start, source } = node.loc;
      const line = lineAt(start.offset + source.search(/\S|$/));
      if (node.type === INTERPOLATION || (node.type === TEXT && (run || node.content.trim()))) {
        if (!run) parent.runs.push(run = { text: "", interpolations: [], line, previous });
        if (node.type === TEXT) run.text += node.content;
        else {
          const value = node.content.loc.source;
          run.interpolations.push({
            directive: "text",
            name: "",
            value,
            source,
            line,
            column: start.column - 1,
          });
        }
      } else run = undefined;
      if (node.type !== ELEMENT) continue;
      const attributes = node.props.map((prop): Attribute => {
        const written = {
          source: prop.loc.source,
          line: lineAt(prop.loc.start.offset),
          column: prop.loc.start.column - 1,
        };
        if (prop.type === ATTRIBUTE) {
          return { name: camelize(prop.name), value: prop.value?.content ?? "", ...written };
        }
        const name = camelize(prop.arg?.loc.source ?? "");
        // `:id` alone binds the variable of that name.
        const shorthand = prop.name === "bind" ? name : "";
        const value = prop.exp && "content" in prop.exp ? prop.exp.content : shorthand;
        return { directive: prop.name, name, value, ...written };
      });
      const kind = KINDS[node.tagType];
      const place = { line, column: start.column - 1 };
      const element = { name: node.tag, kind, ...place, parent, previous, ...blank(), attributes };
      all.push(previous = element);
      parent.children.push(element);
      read(node.children, element);
    }
  };
  read(roots, all[0]);
  return all;
}

/** The first branch of the `v-if` chain that an element is in, up to the element itself. */
export function branchesUpTo(element: TemplateElement): TemplateElement[] {
  const { previous } = element;
  return previous && directiveOf(element, "else", "else-if")
    ? [...branchesUpTo(previous), element]
    : [element];
}

/** All the branches of the `v-if` chain that an element is in. */
export function branchesOf(element: TemplateElement): TemplateElement[] {
  const [head] = branchesUpTo(element);
  const siblings = element.parent!.children;
  const start = siblings.indexOf(head);
  const end = siblings.findIndex((each, i) => i > start && !directiveOf(each, "else", "else-if"));
  return siblings.slice(start, end < 0 ? undefined : end);
}

/** An element's directive of one of these names. */
export function directiveOf(element: TemplateElement, ...names: string[]): Attribute | undefined {
  return element.attributes.find(({ directive }) => directive && names.includes(directive));
}

/** The value of a static attribute. */
export function staticOf({ attributes }: TemplateElement, name: string): string | undefined {
  return attributes.find((each) => !each.directive && each.name === name)?.value;
}

/** An element and those above it, innermost first. */
export function ancestry(element: TemplateElement | undefined): TemplateElement[] {
  return element ? [element, ...ancestry(element.parent)] : [];
}

/** An element and all below it. */
export function subtree(element: TemplateElement): TemplateElement[] {
  return [element, ...element.children.flatMap(subtree)];
}

/** The slot that a component's direct child fills, or that a `<slot>` shows. */
export function slotName(element: TemplateElement): string {
  if (element.kind === "slot") return camelize(staticOf(element, "name") ?? "default");
  const holder = element.kind === "template" && directiveOf(element, "slot")
    ? element
    : element.parent;
  return (holder && directiveOf(holder, "slot")?.name) || "default";
}

/** Whether two spellings name one tag: `my-button` and `MyButton` do. */
export function sameTag(a: string, b: string): boolean {
  const fold = (name: string) => name.replaceAll("-", "").toLowerCase();
  return fold(a) === fold(b);
}
