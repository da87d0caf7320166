/** Finds the literal that a value was written as. A row may have moved, so it is known by its fields. */
import type { Fact } from "../../protocol/mod.ts";
import type { Key } from "../../protocol/paths.ts";
import { bare, descendantsOf, nameOf, type Node } from "../source/source_file.ts";

/** A literal, and how many other fields of its object agree with the page. */
export interface Literal {
  node: Node;
  agreeing: number;
}

/** Whether a node is the literal of a value as the page showed it. Nothing, if it is no literal. */
export function spells(wrapped: Node, shown: string): boolean | undefined {
  const node = bare(wrapped);
  if (node.type === "UnaryExpression" && node.operator === "-") {
    return spells(node.argument, shown.slice(1));
  }
  const isPlainTemplate = node.type === "TemplateLiteral" && !node.expressions.length;
  if (!isPlainTemplate && !/^(String|Numeric|Boolean)Literal$/.test(node.type)) return undefined;
  const written = JSON.stringify(
    isPlainTemplate ? node.quasis[0].value.cooked : (node as { value: unknown }).value,
  );
  const [, start] = /^(".*)"… \d+ more chars/s.exec(shown) ?? [];
  return start ? written.startsWith(start) : written === shown;
}

type Field = [name: string | undefined, property: Node, value: Node];

function fieldsOf(object: Node): Field[] {
  if (object.type !== "ObjectExpression") return [];
  return object.properties.flatMap((each) =>
    each.type === "ObjectProperty" ? [[nameOf(each.key), each, each.value]] : []
  );
}

function fieldAt(object: Node, [key, ...rest]: Key[]): Field | undefined {
  const field = fieldsOf(bare(object)).findLast(([name]) => name === String(key));
  return field && rest.length ? fieldAt(field[2], rest) : field;
}

/** How many more of an object's literal fields agree with a record than contradict it. */
function agreement(object: Node, record: Fact["record"] = {}): number {
  const verdicts = fieldsOf(object).map(([name = "", , value]) =>
    Object.hasOwn(record, name) ? spells(value, record[name]) : undefined
  );
  return verdicts.filter((each) => each).length - verdicts.filter((each) => each === false).length;
}

/** What keys lead to in nested literals: the `node`, the `place` that names it, and the last `row` on the way. */
export function nodeAt(root: Node, keys: Key[]): { row?: Node; place?: Node; node?: Node } {
  let [row, place, node]: (Node | undefined)[] = [undefined, root, root];
  for (const key of keys) {
    const holder: Node | undefined = node && bare(node);
    if (holder?.type === "ArrayExpression") {
      const isShifted = holder.elements.slice(0, Number(key) + 1).some((item) =>
        item?.type === "SpreadElement"
      );
      row = place = node = isShifted ? undefined : holder.elements[Number(key)] ?? undefined;
    } else [, place, node] = (holder && fieldAt(holder, [key])) ?? [];
  }
  return { row, place, node };
}

/** The same place, if it is still what the page holds. */
export function literalAt(root: Node, keys: Key[], { value = "", record }: Fact): Node | undefined {
  const { row, place, node } = nodeAt(root, keys);
  if (!node || !keys.length) return undefined;
  const agreeing = row ? agreement(row, record) : 0;
  return agreeing > 0 || (agreeing === 0 && spells(node, value)) ? place : undefined;
}

/** The literals below some nodes that fit a field best: one, unless nothing tells them apart. */
export function findLiterals(roots: Node[], { path = [], value = "", record }: Fact): Literal[] {
  const row = path.findLastIndex((key) => /^\d+$/.test(String(key)));
  // The record is that of the row, if the field lies in one.
  const keys = row < 0 ? path.slice(-1) : path.slice(row + 1);
  const rowsAtIndex = new Set<Node | null>();
  const found = roots.flatMap(descendantsOf).flatMap((node): Literal[] => {
    if (node.type === "ArrayExpression") {
      rowsAtIndex.add(node.elements[Number(path[row])]);
      const items = keys.length ? [] : node.elements.filter((item) => item && spells(item, value));
      return items.map((item) => ({ node: item!, agreeing: rowsAtIndex.has(item) ? 0.5 : 0 }));
    }
    const field = keys.length ? fieldAt(node, keys) : undefined;
    if (!field || !spells(field[2], value)) return [];
    const others = record ? agreement(node, record) - Number(keys.length === 1) : 0;
    return [{ node: field[1], agreeing: others + (rowsAtIndex.has(node) ? 0.5 : 0) }];
  });
  const best = Math.max(0, ...found.map(({ agreeing }) => agreeing));
  return found.filter(({ agreeing }) => agreeing === best);
}
