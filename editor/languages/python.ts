/** Python, without Python: ruff's parser, as WebAssembly. */
import type { Workspace } from "@astral-sh/ruff-wasm-web";
import { type Definition, type Fault, SyntaxFault } from "./language.ts";

/** The lint rules that stand for errors which CPython raises when it compiles, after parsing. */
const COMPILE_ERRORS = [
  ...["F404", "F407", "F622", "F701", "F702", "F704", "F706", "F707"],
  ...["PLE0115", "PLE0117", "PLE0118", "PLE1142", "PLE1700"],
];

interface Diagnostic {
  code: string;
  message: string;
  start_location: { row: number; column: number };
}

let ruff: Promise<Workspace> | undefined;

/** What CPython's `compile` would refuse. */
export function faults(source: string): Promise<Fault[]> {
  // A comment can silence a lint rule, but not the interpreter.
  return diagnose(source.replace(/#.*/g, (text) => text.replace(/noqa|ruff(?=\s*:)/gi, "note")));
}

/**
 * Every `def`, from its first decorator to its last statement. The parser's tokens carry the
 * whole block structure, and are far smaller than its tree, which it also gives only as text.
 */
export async function functions(source: string): Promise<Definition[]> {
  const fault = (await diagnose(source)).find(({ code }) => code === "invalid-syntax");
  if (fault) throw new SyntaxFault(fault);
  // ruff counts bytes. With only ASCII left, those are our offsets too.
  const listing = (await ruff!).tokens(source.replace(/[\u0080-\uffff]/g, "_"));

  const found: Definition[] = [];
  const open: { definition: Definition; depth: number; isFunction: boolean }[] = [];
  let depth = 0;
  let previous = "Newline";
  /** Where the last token ended, and where its statement, or that one's decorators, began. */
  let [end, start] = [0, 0];
  let decorated = false;
  const close = () => {
    while (open.length > 0 && open.at(-1)!.depth >= depth) open.pop()!.definition.end = end;
  };
  for (const [, kind, from, to] of listing.matchAll(/^ +(\w+) (\d+)\.\.(\d+)/gm)) {
    if (kind === "Indent") depth++;
    else if (kind === "Dedent") depth--;
    if (/^(Indent|Dedent|Comment|NonLogicalNewline)$/.test(kind)) continue;
    if (previous === "Newline") {
      close();
      if (!decorated) start = Number(from);
      decorated = kind === "At";
    } else if (previous === "Def" || previous === "Class") {
      const outer = open.at(-1);
      const around = outer?.definition.path ?? [];
      const path = [...around, source.slice(Number(from), Number(to))];
      const definition = {
        path,
        start,
        end,
        parent: outer?.isFunction ? around.at(-1) : undefined,
      };
      open.push({ definition, depth, isFunction: previous === "Def" });
      if (previous === "Def") found.push(definition);
    }
    if (kind !== "Newline") end = Number(to);
    previous = kind;
  }
  depth = 0;
  close();
  return found;
}

async function diagnose(source: string): Promise<(Fault & { code: string })[]> {
  const diagnostics: Diagnostic[] = (await (ruff ??= loadRuff())).check(source);
  if (diagnostics.length === 0) return [];
  const starts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return diagnostics.map(({ code, message, start_location: { row, column } }) => ({
    code,
    message,
    offset: (starts[row - 1] ?? source.length) + column - 1,
  })).sort((a, b) => a.offset - b.offset);
}

async function loadRuff(): Promise<Workspace> {
  const [{ initSync, PositionEncoding, Workspace }, module] = await Promise.all([
    import("@astral-sh/ruff-wasm-web"),
    // Unlike reading the file from Deno's cache, importing it takes no permission.
    // @ts-expect-error TypeScript does not know source phase imports yet.
    import.source("@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm"),
  ]);
  initSync({ module });
  const settings = { "target-version": "py314", lint: { select: COMPILE_ERRORS } };
  return new Workspace(settings, PositionEncoding.Utf16);
}
