/** A project file, parsed: its scripts by Babel and its template by Vue's compiler. */
import { extname } from "node:path";
// The other builds read NODE_ENV as they load, which takes a permission.
// @ts-types="@vue/compiler-sfc"
import {
  babelParse,
  parse,
  parseCache,
  walkIdentifiers,
} from "@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js";
import { readTemplate, type TemplateElement } from "./template.ts";

/** A node of Babel's tree. */
export type Node = Parameters<typeof walkIdentifiers>[0];

/** One file's text and syntax. Offsets count from the start of the file, in a `.vue` too. */
export class SourceFile {
  /** The top-level statements of all its scripts. */
  readonly statements: Node[] = [];
  /** Its template, and every element of that in order. */
  readonly elements: TemplateElement[] = [];
  /** Why `elements` may be empty though the component renders something. */
  readonly noTemplate: string | undefined = "it has no template";
  #lineStarts = [0];
  #nodes?: Node[];

  constructor(readonly path: string, readonly text: string) {
    // As in the editor, so that a line of ours can be selected there.
    for (const end of text.matchAll(/\r\n?|\n/g)) this.#lineStarts.push(end.index + end[0].length);
    if (extname(path) === ".json") {
      this.statements = parseJson(text);
      return;
    }
    if (extname(path) !== ".vue") {
      this.statements = parseScript(text, extname(path).slice(1));
      return;
    }
    const { script, scriptSetup, template } = parse(text, { sourceMap: false }).descriptor;
    // It would keep the trees of the last 500 versions.
    parseCache.clear();
    this.statements = [script, scriptSetup].flatMap((block) =>
      block ? parseScript(" ".repeat(block.loc.start.offset) + block.content, block.lang) : []
    );
    if (template?.src) this.noTemplate = "its template is in another file";
    else if (template?.lang && template.lang !== "html") {
      this.noTemplate = `its template is in ${template.lang}`;
    } else if (template?.ast) {
      this.elements = readTemplate(template.ast.children, (offset) => this.lineAt(offset));
      this.noTemplate = undefined;
    }
  }

  /** The line of an offset, from 1. */
  lineAt(offset: number): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#lineStarts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The offset of a line, from 1, and a column, from 0. */
  offsetAt(line: number, column = 0): number {
    return (this.#lineStarts[line - 1] ?? this.text.length) + column;
  }

  textOf({ start, end }: Node): string {
    return this.text.slice(start!, end!);
  }

  /** The nodes that hold an offset, outermost first. */
  around(offset: number): Node[] {
    const found: Node[] = [];
    const holds = ({ start, end }: Node) => start! <= offset && offset < end!;
    for (let at = this.statements.find(holds); at; at = childrenOf(at).find(holds)) found.push(at);
    return found;
  }

  /** Every node of its scripts. */
  nodes(): Node[] {
    return this.#nodes ??= this.statements.flatMap(descendantsOf);
  }
}

/** A script that does not parse has no declarations to show; the rest of the file still may. */
function parseScript(text: string, lang = "js"): Node[] {
  try {
    return babelParse(text, {
      sourceType: "module",
      errorRecovery: true,
      attachComment: false,
      plugins: [
        "decorators-legacy",
        .../ts/.test(lang) ? ["typescript" as const] : [],
        .../ts$/.test(lang) ? [] : ["jsx" as const],
      ],
    }).program.body as Node[];
  } catch {
    return [];
  }
}

/** A JSON file as the module that a bundler makes of it. */
function parseJson(text: string): Node[] {
  const declaration = parseExpression(text);
  if (!declaration) return [];
  for (const node of descendantsOf(declaration)) {
    [node.start, node.end] = [node.start! - 1, node.end! - 1];
  }
  return [{ type: "ExportDefaultDeclaration", declaration, start: 0, end: text.length } as Node];
}

/** A template's expression, which may be in TypeScript. Its offsets count from 1. */
export function parseExpression(text: string): Node | undefined {
  const [statement] = parseScript(`(${text}\n)`, "ts");
  return statement?.type === "ExpressionStatement" ? statement.expression : undefined;
}

/** The names that some code reads from outside itself. */
export function freeNames(root: Node): Set<Node> {
  const names = new Set<Node>();
  walkIdentifiers(root, (name) => void names.add(name));
  return names;
}

/** The nodes directly below one. */
export function childrenOf(node: Node): Node[] {
  return Object.values(node).flat().filter((child) => typeof child?.type === "string");
}

/** A node and all below it, in source order. */
export function descendantsOf(root: Node): Node[] {
  const found: Node[] = [];
  const stack = [root];
  for (let node; (node = stack.pop());) {
    found.push(node);
    for (const child of childrenOf(node).reverse()) stack.push(child);
  }
  return found;
}

/** An expression without the TypeScript and the `await` around it. */
export function bare(node: Node): Node {
  if (node.type === "AwaitExpression") return bare(node.argument);
  const wrapped = /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/;
  return wrapped.test(node.type) && "expression" in node ? bare(node.expression as Node) : node;
}

/** The name that an identifier or a literal key spells. */
export function nameOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "Identifier") return node.name;
  const literal = node?.type === "StringLiteral" || node?.type === "NumericLiteral";
  return literal ? String(node.value) : undefined;
}
