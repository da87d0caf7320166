/**
 * Marks each element and component of a template with its place in it. The mark is a
 * `ref_key` attribute: Vue reserves that name, so it stays on the vnode and never reaches the DOM,
 * `$attrs` or a component's props.
 *
 * @module
 */
import { templateTags } from "../protocol/mod.ts";

const ROOT = 0;
const ELEMENT = 1;
const TEXT = 2;
const ATTRIBUTE = 6;
/** The kinds of tag that make a vnode: an element and a component, not `<slot>` or `<template>`. */
const TAGGED_KINDS = [0, 1];

interface Prop {
  type: number;
  name: string;
  arg?: { content?: string };
  value?: { type: number; content: string; loc: unknown };
  loc: unknown;
  nameLoc?: unknown;
}

interface TemplateNode {
  type: number;
  tag?: string;
  tagType?: number;
  props?: Prop[];
  children?: TemplateNode[];
  loc: unknown;
}

interface TransformContext {
  inSSR?: boolean;
  /** Vapor's compiler, which makes no vnodes, has none. */
  helperString?: unknown;
}

/** The part of Vue's compiler options that we add to. */
export interface CompilerOptions {
  nodeTransforms?: unknown[];
}

/** The same compiler options, with tagging turned on. */
export function withTemplateTags(options: CompilerOptions = {}): CompilerOptions {
  const others = options.nodeTransforms?.filter((transform) => transform !== tag) ?? [];
  return { ...options, nodeTransforms: [...others, tag] };
}

function tag(root: TemplateNode, context: TransformContext): void {
  if (root.type !== ROOT || context.inSSR || !context.helperString) return;
  const elements = elementsBelow(root);
  const tags = templateTags(elements.map((element) => element.tag!));
  elements.forEach(({ tagType, props = [], loc }, i) => {
    if (!TAGGED_KINDS.includes(tagType!)) return;
    // Beside a bound `ref`, Vue would take the mark for a key of `$refs`.
    if (props.some(({ name, arg }) => name === "ref_key" || arg?.content === "ref")) return;
    const value = { type: TEXT, content: tags[i], loc };
    props.push({ type: ATTRIBUTE, name: "ref_key", value, loc, nameLoc: loc });
  });
}

function elementsBelow({ children = [] }: TemplateNode): TemplateNode[] {
  return children.filter(({ type }) => type === ELEMENT)
    .flatMap((element) => [element, ...elementsBelow(element)]);
}
