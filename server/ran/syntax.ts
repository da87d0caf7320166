/** What a function of the source is called, and what kind of work it does. */
import { bare, descendantsOf, nameOf, type Node, type SourceFile } from "../source/source_file.ts";

/** Picked from the union, since an intersection with all of it is too much for the type checker. */
export type FunctionNode = Extract<Node, { params: unknown; body: object }>;

export interface SourceFunction {
  file: SourceFile;
  node: Node;
}

export function isFunction(node: Node | undefined): node is FunctionNode {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class)Method)$/
    .test(node?.type ?? "");
}

/** A call, whether awaited or optional, or nothing. */
export function asCall(node: Node | null | undefined) {
  const call = node && bare(node);
  return call?.type === "CallExpression" || call?.type === "OptionalCallExpression"
    ? call
    : undefined;
}

interface FunctionName {
  /** Its name, or that of the variable or the key that holds it or its wrapper. */
  own?: string;
  /** The function that it is passed to: `watch`, `then`. */
  passedTo?: string;
}

export function functionName({ file, node }: SourceFunction): FunctionName {
  const path = file.around(node.start!);
  const [parent, above] = path.slice(0, path.indexOf(node)).reverse();
  const declared = (holder?: Node) =>
    holder &&
    ("id" in holder && holder.id
      ? nameOf(holder.id)
      : "key" in holder
      ? nameOf(holder.key)
      : undefined);
  const call = parent?.type === "NewExpression" ? parent : asCall(parent);
  if (!call) return { own: declared(node) ?? (isFunction(parent) ? undefined : declared(parent)) };
  const { callee } = call;
  const isMethod = "property" in callee;
  // `const save = debounce(() => {})` is `save`, but `const rows = list.map(() => {})` is not `rows`.
  const isWrapped = !isMethod && !isFunction(above);
  return {
    own: declared(node) ?? (isWrapped ? declared(above) : undefined),
    passedTo: nameOf(isMethod ? callee.property : callee),
  };
}

/** The names of the functions and methods that some code calls. */
export function namesCalledIn(root: Node): string[] {
  return descendantsOf(root).flatMap((node) => {
    const callee = asCall(node)?.callee;
    return nameOf(callee && "property" in callee ? callee.property : callee) ?? [];
  });
}

/** Whether it only sets a component up or renders it, as it does whatever a step was about. */
export function isRendering(fn: SourceFunction): boolean {
  const { own = "", passedTo = "" } = functionName(fn);
  if (/^(setup|data|render|use[A-Z]\w*)$/.test(own) || /^define(Component|Store)$/.test(passedTo)) {
    return true;
  }
  const { body } = fn.node as FunctionNode;
  const last = body.type === "BlockStatement" ? body.body.at(-1) : body;
  const result = last?.type === "ReturnStatement"
    ? last.argument
    : last === body
    ? body
    : undefined;
  return Boolean(result) && isMarkup(bare(result!));
}

function isMarkup(node: Node): boolean {
  if (node.type === "ConditionalExpression") {
    return [node.consequent, node.alternate].some(isMarkup);
  }
  return node.type.startsWith("JSX") || nameOf(asCall(node)?.callee) === "h";
}

/** Whether it does something, where a getter or a formatter only gives a value. */
export function hasEffects(fn: SourceFunction): boolean {
  const { passedTo = "" } = functionName(fn);
  // A router's guard acts by what it returns.
  if (/^(before(Each|Resolve)|onBeforeRoute\w+|defineNuxtRouteMiddleware)$/.test(passedTo)) {
    return true;
  }
  if (/^(computed|map|filter|find\w*|some|every|sort|reduce)$/.test(passedTo)) return false;
  return descendantsOf(fn.node).some(({ type }) =>
    /^(ExpressionStatement|(Await|Assignment|Update)Expression)$/.test(type)
  );
}
