/** JavaScript and TypeScript, with or without JSX, read by Babel's parser. */
import { parse, type ParserOptions, type ParserPlugin } from "@babel/parser";
import { type Definition, type Fault, SyntaxFault } from "./language.ts";

/** As much of Babel's tree as is read here. */
interface Node {
  type: string;
  start: number;
  end: number;
  name?: string;
  [child: string]: unknown;
}

/** One way to parse a file. There is no tree if an error stopped the parser. */
interface Reading {
  program?: Node;
  faults: Fault[];
}

const SOURCE_TYPES = ["module", "commonjs"] as const;
const DECORATORS = ["decorators-legacy", "decorators"] as const;

/** Babel has dropped two older forms that TypeScript and bundlers still take: this and `module A {}`. */
const IMPORT_ASSERTION = /(["'][ \t]{0,8})assert(?=[ \t]*\{)/g;
const OLD_NAMESPACE = "InlineModuleDeclarationMustUseString";

const FUNCTIONS = new Set(["FunctionExpression", "ArrowFunctionExpression"]);
const METHODS = new Set(["ClassMethod", "ClassPrivateMethod", "ObjectMethod"]);
const SIGNATURES = new Set(["TSDeclareFunction", "TSDeclareMethod"]);
const PROPERTIES = /^(Object|Class(Private|Accessor)?)Property$/;
const TRANSPARENT = /^(TS(As|Satisfies|NonNull)Expression|TSTypeAssertion|TypeCastExpression)$/;
/** Methods that wrap a function. Any plain call counts, but `items.map(() => …)` makes no function. */
const WRAPPERS = /^(use[A-Z].*|memo|forwardRef|computed|debounce|throttle|memoize|once|fn)$/;

/** The errors under the reading that gets furthest. */
export function faults(source: string, name: string): Fault[] {
  return read(source, name).faults;
}

/** As {@linkcode faults}, for a `<script setup>`, which can export nothing but types. */
export function setupFaults(source: string, name: string): Fault[] {
  const { program, faults } = read(source, name);
  const message = "<script setup> cannot contain ES module exports";
  const exports = children(program?.body)
    .filter(({ type, exportKind }) => type.startsWith("Export") && exportKind !== "type");
  return [...faults, ...exports.map(({ start }) => ({ offset: start, message }))];
}

/** Functions, methods, and variables or properties that hold a function or a wrapped one. */
export function functions(source: string, name: string): Definition[] {
  const { program, faults } = read(source, name);
  if (!program) throw new SyntaxFault(faults[0]);
  const found: Definition[] = [];
  const signatures: Definition[] = [];

  /** `whole` is the statement that `node` is all of: its `export`, its `const`. */
  function visit(node: Node, whole: Node, path: string[], parent: string | undefined): void {
    const { names, value, isFunction } = describe(node);
    const inner = [...path, ...names];
    if (isFunction && names.length > 0) {
      const start = Math.min(whole.start, ...children(node.decorators).map((item) => item.start));
      const list = SIGNATURES.has(node.type) ? signatures : found;
      list.push({ path: inner, start, end: whole.end, parent });
    }
    if (names.length > 0) parent = isFunction ? names.at(-1) : value ? parent : undefined;
    const wraps = node.type.startsWith("Export") || node.type === "ExpressionStatement" ||
      (node.type === "VariableDeclaration" && children(node.declarations).length === 1);
    for (const key in node) {
      for (const child of children(node[key])) {
        // `const f = function f() {}` is one function, not one inside another.
        const repeats = child === value && nameOf(child.id) === names.at(-1);
        visit(repeats ? { ...child, id: null } : child, wraps ? whole : child, inner, parent);
      }
    }
  }
  for (const statement of children(program.body)) visit(statement, statement, [], undefined);

  // An overload's signatures matter only where there is no body to show.
  const implemented = new Set(found.map(({ path }) => path.join(".")));
  return [...found, ...signatures.filter(({ path }) => !implemented.has(path.join(".")))];
}

/** The names that a node gives to what it holds, and whether that is a function. */
function describe(node: Node): { names: string[]; value?: Node; isFunction: boolean } {
  const named = (name: unknown) => namesOf(name as Node | null);
  const holding = (names: string[], value: unknown) => ({
    names,
    value: value as Node | undefined,
    isFunction: holdsFunction(value as Node | null),
  });
  const { type } = node;
  if (/^(Function(Declaration|Expression)|TSDeclareFunction)$/.test(type)) {
    return { names: named(node.id), isFunction: true };
  }
  if (METHODS.has(type) || SIGNATURES.has(type)) {
    return { names: named(node.key), isFunction: true };
  }
  if (PROPERTIES.test(type)) return holding(named(node.key), node.value);
  if (type === "VariableDeclarator") return holding(named(node.id), node.init);
  if (type === "AssignmentExpression") return holding(named(node.left), node.right);
  if (type === "ExportDefaultDeclaration") {
    const value = node.declaration as Node;
    const anonymous = !value.id && (value.type === "FunctionDeclaration" || holdsFunction(value));
    return { names: anonymous ? ["default"] : [], isFunction: anonymous };
  }
  const isScope = /^(Class(Declaration|Expression)|TSModuleDeclaration)$/.test(type);
  return { names: isScope ? named(node.id) : [], isFunction: false };
}

function holdsFunction(node: Node | null | undefined): boolean {
  if (!node) return false;
  if (FUNCTIONS.has(node.type)) return true;
  if (TRANSPARENT.test(node.type)) return holdsFunction(node.expression as Node);
  // A writable computed: `{ get() {…}, set(value) {…} }`.
  if (node.type === "ObjectExpression") {
    const keys = children(node.properties).map((property) => nameOf(property.key));
    return keys.length === 2 && keys.includes("get") && keys.includes("set");
  }
  if (node.type !== "CallExpression") return false;
  const callee = node.callee as Node;
  const wraps = callee.type === "Identifier" || WRAPPERS.test(nameOf(callee.property) ?? "");
  return wraps && children(node.arguments).some(holdsFunction);
}

function namesOf(node: Node | null | undefined): string[] {
  if (node?.type === "MemberExpression") {
    return [...namesOf(node.object as Node), ...namesOf(node.property as Node)]
      .filter((name) => name !== "prototype");
  }
  const name = nameOf(node);
  return name === undefined ? [] : [name];
}

function nameOf(value: unknown): string | undefined {
  const node = value as Node | null | undefined;
  if (node?.type === "PrivateName") return `#${nameOf(node.id)}`;
  if (node?.type === "StringLiteral") return node.value as string;
  return node?.type === "Identifier" ? node.name : undefined;
}

function children(value: unknown): Node[] {
  const items: (Partial<Node> | null | undefined)[] = Array.isArray(value) ? value : [value];
  return items.filter((item): item is Node => typeof item?.type === "string");
}

/**
 * A file does not say which decorators its project uses, nor whether it is a module, so it is
 * valid if any usual reading accepts it.
 */
function read(source: string, name: string): Reading {
  source = source.replace(IMPORT_ASSERTION, "$1with  ");
  const dialect: ParserPlugin[] = /\.[mc]?tsx?$/.test(name)
    ? [["typescript", { dts: /\.d\.([^./]+\.)?[mc]?ts$/.test(name) }]]
    : /^\s*(\/\/|\/?\*).*@flow\b/m.test(source.slice(0, 2000))
    ? ["flow"]
    : [];
  if (!/\.[mc]?ts$/.test(name)) dialect.push("jsx");
  dialect.push("decoratorAutoAccessors", "deferredImportEvaluation", "sourcePhaseImports");

  const sourceTypes = /\.m[jt]s$/.test(name) ? ["module"] as const : SOURCE_TYPES;
  let best: Reading | undefined;
  for (const sourceType of sourceTypes) {
    for (const decorators of DECORATORS.slice(0, source.includes("@") ? 2 : 1)) {
      const reading = attempt(source, { sourceType, plugins: [...dialect, decorators] });
      if (reading.faults.length === 0) return reading;
      if (!best || reading.faults[0].offset > best.faults[0].offset) best = reading;
    }
  }
  return best!;
}

function attempt(source: string, options: ParserOptions): Reading {
  const toFault = (error: { message: string; pos?: number }): Fault => ({
    offset: error.pos ?? 0,
    message: error.message.replace(/\.? \(\d+:\d+\)$/, ""),
  });
  try {
    const { program, errors } = parse(source, {
      ...options,
      errorRecovery: true,
      attachComment: false,
      // Types, ambient names and a component's other script block are all out of sight.
      allowUndeclaredExports: true,
    });
    const faults = (errors ?? []).filter(({ reasonCode }) => reasonCode !== OLD_NAMESPACE);
    return { program: program as unknown as Node, faults: faults.map(toFault) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return { faults: [toFault(error)] };
  }
}
