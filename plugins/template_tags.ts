/**
 * Marks each element and component of a template with its place in the file. The mark is a
 * `ref_key` attribute: Vue reserves that name, so it stays on the vnode and never reaches the DOM,
 * `$attrs` or a component's props.
 *
 * Its value is `@<offset>+<length>`, counted from the template's first element. Unlike a line, that
 * is the same for every version of the compiler, and survives an edit above the template that
 * causes no hot update.
 *
 * @module
 */

const ROOT = 0;
const ELEMENT = 1;
const TEXT = 2;
const ATTRIBUTE = 6;
/** The kinds of tag that make a vnode: an element and a component, not `<slot>` or `<template>`. */
const TAGGED_KINDS = [0, 1];

interface Location {
  start: { offset: number };
  end: { offset: number };
}

interface Prop {
  type: number;
  name: string;
  arg?: { content?: string };
  value?: { type: number; content: string; loc: Location };
  loc: Location;
  nameLoc?: Location;
}

interface TemplateNode {
  type: number;
  tagType?: number;
  props?: Prop[];
  children?: TemplateNode[];
  loc: Location;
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

/** Where the first element of each template in hand starts. */
const origins = new WeakMap<TransformContext, number>();

function tag(node: TemplateNode, context: TransformContext): void {
  const { type, tagType, props, children, loc } = node;
  if (type === ROOT) {
    origins.set(context, children?.find((child) => child.type === ELEMENT)?.loc.start.offset ?? 0);
  }
  if (type !== ELEMENT || !props || !TAGGED_KINDS.includes(tagType!)) return;
  if (context.inSSR || !context.helperString) return;
  // Beside a bound `ref`, Vue would take the mark for a key of `$refs`.
  if (props.some(({ name, arg }) => name === "ref_key" || arg?.content === "ref")) return;
  const { start, end } = loc;
  const content = `@${start.offset - origins.get(context)!}+${end.offset - start.offset}`;
  const value = { type: TEXT, content, loc };
  props.push({ type: ATTRIBUTE, name: "ref_key", value, loc, nameLoc: loc });
}
