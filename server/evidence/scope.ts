/** Finds the place in a template that a vnode came from. */
import type { Ancestor, Component } from "../../protocol/mod.ts";
import type { SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { ancestry, directiveOf, sameTag, type TemplateElement } from "../source/template.ts";

/** A place in one instance's template, with the vnodes that tell which rows and slots it is in. */
export interface Scope {
  author: Component;
  /** Absent when the source cannot be read. */
  file?: SourceFile;
  /** Absent where no `v-for` or slot can be in effect. */
  element?: TemplateElement;
  /** From that place up. */
  lineage: Ancestor[];
}

/** A scope at one tag. */
export type TagScope = Required<Scope>;

/** The tags that may have made a vnode. With none, `reason` says why. */
export interface Origin {
  author?: Component;
  scopes: TagScope[];
  /** Whether it was found by its looks, for want of a template tag. */
  inferred?: boolean;
  reason?: string;
}

/** Where the first vnode of a lineage was written. */
export async function originOf(sources: Sources, lineage: Ancestor[]): Promise<Origin> {
  const [node, ...above] = lineage;
  // An async component's wrapper hands on all that it is given, its tag included.
  const written = node.tag && above[0]?.tag === node.tag && !node.author?.file ? above[0] : node;
  const authors = written.author
    ? [written.author]
    : above.flatMap(({ component }) => component ?? []);
  for (const author of node.tag ? authors : []) {
    const file = author.file ? await sources.open(author.file) : undefined;
    const element = file?.elements.find(({ tag }) => tag === node.tag);
    if (element) return { author, scopes: [{ author, file: file!, element, lineage }] };
  }

  const [author] = authors;
  if (!author) return { scopes: [], reason: "it is the root, so createApp gives it its props" };
  const none = (reason: string) => ({ author, scopes: [], reason });
  if (!author.file) {
    const library = author.marks.includes("library");
    return none(
      `${author.name} ${library ? "is library code" : "has no source file in this build"}`,
    );
  }
  const file = await sources.open(author.file);
  const path = sources.files.location(author.file);
  if (!file) return none(`the source of ${author.name} cannot be read: ${path}`);
  if (file.noTemplate) return none(`${path} cannot be followed: ${file.noTemplate}`);
  if (node.tag) return none(`${path} has changed since the page rendered it`);

  const narrow = (all: TemplateElement[], test: (element: TemplateElement) => boolean) =>
    all.some(test) ? all.filter(test) : all;
  const outer = above.filter((each) => each.name && (each.author ?? author).uid === author.uid);
  const tagged = outer.some(({ tag }) => tag);
  const candidates = [
    (element: TemplateElement) => !tagged || !element.tag,
    (element: TemplateElement) => sameTag(element.name, node.name ?? ""),
    (element: TemplateElement) => explainsAll(element, node),
    (element: TemplateElement) =>
      ancestry(element.parent).filter(({ kind }) => kind === "element" || kind === "component")
        .every((parent, i) => outer[i] && couldMake(parent, outer[i])),
  ].reduce(narrow, file.elements.filter((element) => couldMake(element, node)));
  if (!candidates.length) return none(`no tag in ${path} looks like it`);
  const scopes = candidates.map((element) => ({ author, file, element, lineage }));
  return { author, scopes, inferred: true };
}

/** Whether nothing that a tag says contradicts a vnode. */
function couldMake({ name, kind, attributes }: TemplateElement, node: Ancestor): boolean {
  const fits = name === node.name ||
    (kind === "component" && (node.component || /^component$/i.test(name)));
  return Boolean(fits) && attributes.every(({ directive, name, value }) => {
    if (directive && directive !== "bind" || !/^\w+$/.test(name) || name === "is") return true;
    if (!Object.hasOwn(node.given, name)) return false;
    const given = node.given[name];
    if (directive || given === null || name === "style" || given.startsWith("<")) return true;
    if (name !== "class") return given === JSON.stringify(value);
    return value.split(/\s+/).every((each) => given.includes(each));
  });
}

/** Whether a tag accounts for every name that a vnode was given. */
function explainsAll({ attributes }: TemplateElement, { given }: Ancestor): boolean {
  return Object.keys(given).every((key) =>
    /^(key$|ref|on[A-Z]|model)/.test(key) || attributes.some(({ name }) => name === key)
  );
}

/** The lineage from the author's own vnode up. */
export function aboveAuthor({ author, lineage }: Scope): Ancestor[] {
  const index = lineage.findIndex(({ component }) => component?.uid === author.uid);
  return index < 0 ? [] : lineage.slice(index);
}

/** Which row of the `v-for` on `loop` a scope lies in, if that can be told. */
export function rowOf(scope: Scope, loop: TemplateElement): number | undefined {
  const { author, lineage, element } = scope;
  const inside = lineage.slice(0, lineage.length - aboveAuthor(scope).length);
  const own = (node?: Ancestor) => (node?.author ?? author).uid === author.uid;
  const at = inside.findIndex((node) => loop.tag && node.tag === loop.tag && own(node));
  if (at >= 0) {
    // A component may lift the rows out of their fragment. A TransitionGroup keeps their order.
    const parent = inside[at + 1];
    const grouped = !loop.previous && sameTag(loop.parent?.name ?? "", "TransitionGroup");
    return grouped || (parent && !parent.name && own(parent)) ? inside[at].index : undefined;
  }
  // A `<template v-for>` has no tag, so the lists of the page are paired with those of the source.
  const rows = inside.filter((_, i) => inside[i + 1]?.list && own(inside[i + 1]));
  const loops = ancestry(element).filter((each) => directiveOf(each, "for"));
  return rows.length === loops.length ? rows[loops.indexOf(loop)]?.index : undefined;
}
