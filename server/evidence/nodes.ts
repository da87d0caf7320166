/** Gives the nodes of the reactive graph their names, definitions and lines. */
import type { Component, GraphNode } from "../../protocol/mod.ts";
import {
  argumentsOf,
  bodyOf,
  calleeOf,
  type Declaration,
  Declarations,
} from "../source/declarations.ts";
import { keysTo } from "../source/expressions.ts";
import { bare, childrenOf, nameOf, type Node, type SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { excerpt, type Step } from "./steps.ts";

/** A node as a step, and where it is declared. */
export interface Described extends Step {
  declaration?: Declaration;
}

/** Keys as a path: `user.tags[0]`. A key that is no name or number is written as it comes. */
export function formatKeys(keys: readonly (string | number)[]): string {
  return keys.map((key, index) => {
    if (typeof key === "number" || /^(\*|\d+)$/.test(key)) return `[${key}]`;
    if (index && !/^[\p{L}_$][\p{L}\d_$]*$/u.test(key)) return `[${JSON.stringify(key)}]`;
    return index ? `.${key}` : key;
  }).join("");
}

/** The location of a declaration. */
export function placeOf({ files }: Sources, { file, node }: Declaration): string {
  return files.location(file.path, file.lineAt(node.start!));
}

/** Where a component declares a value: its file alone, when the line cannot be told. */
export async function declaredIn(
  sources: Sources,
  { file: reported }: Component,
  keys: (string | number)[],
  kind?: string,
): Promise<Pick<Described, "at" | "declaration">> {
  if (!reported) return {};
  const file = await sources.open(reported);
  const declaration = file &&
    (kind === "provided"
      ? provision(file, String(keys[0]))
      : await new Declarations(sources).inComponent(file, keys, kind === "prop"));
  const at = declaration ? placeOf(sources, declaration) : sources.files.location(reported);
  return { declaration, at };
}

/**
 * Describes one node.
 * @param within The component whose values need no prefix.
 * @param reader Whether the node was found as a reader, and so its `site` lies inside it.
 */
export async function describeNode(
  sources: Sources,
  node: GraphNode,
  { within, reader }: { within?: Component; reader?: boolean } = {},
): Promise<Described> {
  const { component, store, keys, kind, value, count = 1 } = node;
  const times = count > 1 ? ` ×${count}` : "";
  if (kind === "render" || kind === "watcher") {
    if (!component) return { label: `a watcher outside any component${times}` };
    const { name, uid, file } = component;
    const owner = count > 1 ? `${name}${times}, first ${name}#${uid}` : `${name}#${uid}`;
    // Slot content is rendered by the component that shows it, not by the one that wrote it.
    const library = component.marks.includes("library");
    const note = !library ? undefined : kind === "render" ? "library, or its slot" : "library";
    return { label: `${kind} of ${owner}`, note, at: file && sources.files.location(file) };
  }

  let found: Pick<Described, "at" | "declaration">;
  let path = keys;
  if (component) {
    found = await declaredIn(sources, component, keys, kind);
    if (component.uid !== within?.uid) path = [component.name, ...keys];
  } else if (store) {
    const declaration = kind === "router"
      ? undefined
      : await new Declarations(sources).inStore(store.replace(/@\d+$/, ""), keys);
    found = { declaration, at: declaration && placeOf(sources, declaration) };
    path = [store, ...keys];
  } else {
    const [name, rest] = await nameBySite(sources, node, reader);
    found = rest;
    path = [name ?? `(unnamed ${kind})`, ...keys];
  }
  const definition = found.declaration &&
    (/computed|getter/.test(kind) ? definitionOf(found.declaration) : seedOf(found.declaration));
  const note = definition ? `${kind}: ${definition}` : kind;
  return { label: formatKeys(path) + (times && `${times}, first`), value, note, ...found };
}

/** The expression of a computed or a getter. */
function definitionOf({ file, value }: Declaration): string | undefined {
  let getter = calleeOf(value) === "computed" ? argumentsOf(value)[0] : value;
  if (getter?.type === "ObjectExpression") {
    const get = childrenOf(getter).find((each) => "key" in each && nameOf(each.key) === "get");
    getter = get?.type === "ObjectProperty" ? get.value : get;
  }
  const body = bodyOf(getter);
  const [only, ...others] = body?.type === "BlockStatement" ? body.body : [];
  const shown = only?.type === "ReturnStatement" && !others.length ? only.argument : body;
  return shown ? excerpt(file.textOf(shown), 80) : undefined;
}

/** `ref(props.value)` does not follow what it starts from, which is a common surprise. */
function seedOf({ file, value }: Declaration): string | undefined {
  const [seed] = /^(shallowRef|ref)$/.test(calleeOf(value) ?? "") ? argumentsOf(value) : [];
  return seed?.type.endsWith("MemberExpression")
    ? `starts as ${excerpt(file.textOf(seed), 60)}`
    : undefined;
}

/** Where a component copies a value out of something else, and so cuts its tie to it. */
export function copiedAt(
  sources: Sources,
  file: SourceFile,
  name: string,
): { code: string; at: string } | undefined {
  const node = file.nodes().find((each) =>
    each.type === "VariableDeclarator" && keysTo(each.id, name)
  );
  const copies = node?.type === "VariableDeclarator" &&
    (node.id.type !== "Identifier" || node.init?.type.endsWith("MemberExpression"));
  if (!copies) return undefined;
  return { code: excerpt(file.textOf(node), 80), at: placeOf(sources, { file, node }) };
}

/** The `provide` call for a key, or the `provide` option. */
function provision(file: SourceFile, key: string): Declaration | undefined {
  const nodes = file.nodes();
  const calls = nodes.filter((node) => calleeOf(node) === "provide");
  const node = calls.find((call) => nameOf(argumentsOf(call)[0]) === key) ??
    (calls.length === 1 ? calls[0] : undefined) ??
    nodes.find((each) => "key" in each && nameOf(each.key as Node) === "provide");
  return node && { file, node };
}

/** A value that is private to a composable has no name at run time, but the code around it does. */
async function nameBySite(
  sources: Sources,
  { site, kind, keys }: GraphNode,
  reader?: boolean,
): Promise<[string | undefined, Pick<Described, "at" | "declaration">]> {
  const file = site?.line ? await sources.open(site.file) : undefined;
  const at = site && sources.files.location(site.file, site.line);
  if (!file) return [undefined, { at }];
  const offset = file.offsetAt(site!.line!, site!.column);
  const around = file.around(offset).reverse();
  if (reader) {
    const node = around.find((each) => each.type === "VariableDeclarator" && calleeOf(each.init));
    if (node?.type !== "VariableDeclarator" || calleeOf(node.init) !== "computed") {
      return [undefined, { at }];
    }
    const declaration = { file, node, value: node.init };
    return [nameOf(node.id), { declaration, at: placeOf(sources, declaration) }];
  }
  // The engine reports a read at its key, which a source map may round down to the object.
  const key = kind === "reactive" ? String(keys[0]) : "value";
  const name = around.map((node) => {
    if ("property" in node && "object" in node && nameOf(node.property) === key) return node.object;
    return /^(unref|toValue)$/.test(calleeOf(node) ?? "") ? argumentsOf(node)[0] : undefined;
  }).filter((holder) => holder).map((holder) => nameOf(bare(holder as Node)))[0];
  if (!name) return [undefined, { at: `read at ${at}` }];
  const declarations = new Declarations(sources);
  const declaration = await declarations.below(await declarations.named(file, name, offset), keys);
  return [name, { declaration, at: declaration ? placeOf(sources, declaration) : at }];
}
