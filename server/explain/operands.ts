/** Tells which of the reads that went into a vnode belong to one expression, and which decided it. */
import type { Site } from "../../protocol/mod.ts";
import { bare, type Node, parseExpression } from "../source/source_file.ts";
import type { Attribute } from "../source/template.ts";
import type { Edge } from "./evidence.ts";

/** The names at a frame as its source has them: `$setup.order.total` was `order.total`. */
export function sourceNames({ code = "" }: Site): string {
  const names = code.replace(/^(\$(setup|props|data|options)|_\w*)(\.|$)/, "").replace(/\(\)$/, "");
  return code.startsWith("_") && !code.includes(".") ? "" : names;
}

/** Whether some code has the names that a frame has. */
export function mentions(code: string, frame: Site): boolean {
  const names = sourceNames(frame);
  // Quotes in a template literal may stand around code.
  const plain = code.replace(/'[^'\n`]*'|"[^"\n`]*"/g, (text) => text.includes("${") ? text : "''")
    .replace(/\s*[?!]*\.\s*(?!\.)/g, ".")
    .replaceAll("...", " ");
  const isFirst = /^(\$\w+|_ctx)\./.test(frame.code ?? "");
  return names !== "" &&
    new RegExp(`(?<![\\w$${isFirst ? "." : ""}])${RegExp.escape(names)}(?![\\w$])`).test(plain);
}

/** The index of the frame at which an attribute's expression made a read, or -1. */
export function frameIn(
  { value, source, line, column = 0 }: Attribute,
  { frames = [] }: Edge,
): number {
  const lines = source.split("\n").length;
  // A prop that was renamed is compiled to `$props["…"]`, and only its position tells.
  const isHere = (frame: Site) =>
    /^\$(props|setup)$/.test(frame.code ?? "") && frame.line! >= line &&
    frame.line! < line + lines &&
    (lines > 1 || (frame.column! >= column && frame.column! < column + source.length));
  // A called function may use the same names, so the search starts from the template's side.
  const last = frames.findLastIndex((frame) => mentions(value, frame) || isHere(frame));
  // A callback in the expression, as in `list.filter((x) => x.done)`, is part of it.
  const isInline = (frame: Site) =>
    frame.file === frames[last].file && mentions(value, frame) && value.includes("=>");
  const inner = frames.slice(0, Math.max(last, 0)).findIndex(isInline);
  return inner < 0 ? last : inner;
}

/**
 * Leaves out the reads that a neighbour has made through the same names. A source map may be coarse
 * or out of date, so a position counts only if it puts another read of those names in the attribute.
 */
export function madeAt(attribute: Attribute, edges: Edge[]): Edge[] {
  const { source, line, column = 0 } = attribute;
  const last = line + source.split("\n").length - 1;
  const frameOf = (edge: Edge) => edge.frames?.[frameIn(attribute, edge)];
  const isOnLine = (at?: Site) => at?.line! >= line && at?.line! <= last;
  const isHere = (at?: Site) =>
    isOnLine(at) &&
    (last > line || (at!.column! >= column && at!.column! < column + source.length));
  const rivals = Map.groupBy(edges, (edge) => frameOf(edge)?.code);
  return edges.filter((edge) => {
    const frames = rivals.get(frameOf(edge)?.code)!.map(frameOf);
    return [isHere, isOnLine].find((test) => frames.some(test))?.(frameOf(edge)) ?? true;
  });
}

/**
 * The inputs of an expression that did not decide its value: the false operands of a true `||`, the
 * true ones of a false `&&`, and the classes that are switched off.
 */
export function idleInputs(code: string, shown: string | undefined, inputs: Edge[]): Set<Edge> {
  const root = parseExpression(code);
  const node = root && bare(root);
  const textOf = ({ start, end }: Node) => code.slice(start! - 1, end! - 1);
  const within = (operand: Node) =>
    inputs.filter(({ frames = [] }) => frames.some((frame) => mentions(textOf(operand), frame)));
  const isFalsy = (value = "") => /^(false|0|""|null|undefined|NaN)$/.test(value);
  if (node?.type === "ObjectExpression") {
    const plain = node.properties.flatMap((each) =>
      each.type === "ObjectProperty" && /^(Identifier|\w*MemberExpression)$/.test(each.value.type)
        ? within(each.value)
        : []
    );
    return new Set(inputs.length > 1 ? plain.filter(({ to }) => isFalsy(to.value)) : []);
  }
  if (
    node?.type !== "LogicalExpression" || shown === undefined ||
    (node.operator === "&&") !== isFalsy(shown)
  ) return new Set();
  const operands = (each: Node): Node[] =>
    each.type === "LogicalExpression" && each.operator === node.operator
      ? [...operands(each.left), each.right]
      : [each];
  const groups = operands(node).map(within).filter((group) => group.length);
  // A later operand may only share a name with the one that decided.
  const isEarly = !isFalsy(shown) && groups[0]?.some(({ to }) => to.value === shown);
  if (isEarly) return new Set();
  return new Set(groups.slice(0, -1).flat().filter((edge) => !groups.at(-1)!.includes(edge)));
}
