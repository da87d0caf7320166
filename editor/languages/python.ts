/** Python, without Python: ruff checks it, and Lezer's grammar finds its functions. */
import process from "node:process";
import type { Workspace } from "@astral-sh/ruff-wasm-web";
import type { parser } from "@lezer/python";
import { type Definition, type Fault, SyntaxFault } from "./language.ts";

/** The lint rules that stand for errors which CPython raises when it compiles, after parsing. */
const COMPILE_ERRORS = [
  ...["F404", "F407", "F622", "F701", "F702", "F704", "F706", "F707"],
  ...["PLE0115", "PLE0117", "PLE0118", "PLE1142", "PLE1700"],
];

interface Diagnostic {
  message: string;
  start_location: { row: number; column: number };
}

let ruff: Promise<Workspace> | undefined;
let lezer: Promise<typeof parser> | undefined;

/** What CPython's `compile` would refuse. */
export async function faults(source: string): Promise<Fault[]> {
  // A comment can silence a lint rule, but not the interpreter.
  const loud = source.replace(/#.*/g, (text) => text.replace(/noqa|ruff(?=\s*:)/gi, "note"));
  const diagnostics: Diagnostic[] = (await (ruff ??= loadRuff())).check(loud);
  if (diagnostics.length === 0) return [];
  const starts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return diagnostics.map(({ message, start_location: { row, column } }) => ({
    message,
    offset: (starts[row - 1] ?? source.length) + column - 1,
  })).sort((a, b) => a.offset - b.offset);
}

/** Every `def`, from its first decorator to its last statement. */
export async function functions(source: string): Promise<Definition[]> {
  const tree = (await (lezer ??= loadLezer())).parse(source);
  const found: Definition[] = [];
  const scopes: { name: string; isFunction: boolean }[] = [];
  const isScope = (type: string) => type === "FunctionDefinition" || type === "ClassDefinition";
  let stumbled = false;
  tree.iterate({
    enter({ type, node }) {
      stumbled ||= type.isError;
      if (!isScope(type.name)) return;
      const id = node.getChild("VariableName");
      const name = id ? source.slice(id.from, id.to) : "";
      const isFunction = type.name === "FunctionDefinition";
      if (isFunction) {
        // A body's node runs on over the comments and blank lines after it.
        let last = node;
        for (let child = last.lastChild; child;) {
          if (child.name === "Comment" || child.from === child.to) child = child.prevSibling;
          else child = (last = child).lastChild;
        }
        const lineEnd = source.slice(last.from, last.to).trimEnd().length + last.from;
        const outer = scopes.at(-1);
        found.push({
          path: [...scopes.map((scope) => scope.name), name],
          start: node.parent?.name === "DecoratedStatement" ? node.parent.from : node.from,
          end: lineEnd,
          parent: outer?.isFunction ? outer.name : undefined,
        });
      }
      scopes.push({ name, isFunction });
    },
    leave({ type }) {
      if (isScope(type.name)) scopes.pop();
    },
  });
  // The grammar stumbles over some valid code and recovers, so ruff has the last word.
  const [fault] = stumbled ? await faults(source) : [];
  if (fault) throw new SyntaxFault(fault);
  return found;
}

async function loadRuff(): Promise<Workspace> {
  const [{ initSync, PositionEncoding, Workspace }, module] = await Promise.all([
    import("@astral-sh/ruff-wasm-web"),
    // Unlike reading the file from Deno's cache, importing it takes no permission.
    // @ts-ignore TypeScript does not know source phase imports yet.
    import.source("@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm"),
  ]);
  initSync({ module });
  const settings = { "target-version": "py314", lint: { select: COMPILE_ERRORS } };
  return new Workspace(settings, PositionEncoding.Utf16);
}

/**
 * Lezer reads the variable LOG as it loads. That throws without the permission, and with it could
 * send a trace to stdout, so the variable is hidden meanwhile.
 */
async function loadLezer(): Promise<typeof parser> {
  const { env } = process;
  process.env = new Proxy(env, {
    get: (target, key) => key === "LOG" ? undefined : Reflect.get(target, key),
  });
  try {
    return (await import("@lezer/python")).parser;
  } finally {
    process.env = env;
  }
}
