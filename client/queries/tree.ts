import type { Params, Result, TreeRow } from "../../protocol/mod.ts";
import { describe, findInstance } from "../source/components.ts";
import { isLibrary, nameOf } from "../vue/component.ts";
import { findRoots } from "../vue/roots.ts";
import { childrenOf, descendants } from "../vue/tree.ts";
import type { Instance } from "../vue/types.ts";

/** This many siblings of one type fold into one line. */
const RUN = 4;
/** With no depth given, the tree is as deep as fits in this many lines. */
const COMFORTABLE_ROWS = 55;
const MAX_ROWS = 150;

/** A line of the folded tree, before any instance is given an id. */
type Line =
  | { depth: number; instance: Instance; count: number }
  | { depth: number; hidden: Instance[] };

export function tree(params: Params<"tree">): Result<"tree"> {
  const { uid, library = false, offset = 0 } = params;
  const roots = uid ? [findInstance(uid)] : findRoots().map(({ instance }) => instance);
  const lines: Line[] = [];
  fold(roots, 0, library, lines);
  const depth = params.depth ?? fittingDepth(lines);
  const shown = lines.filter((line) => line.depth <= depth);
  return {
    rows: shown.slice(offset, offset + MAX_ROWS).map((line) => toRow(line, depth)),
    totalRows: shown.length,
    components: descendants(roots).length,
  };
}

function fold(siblings: Instance[], depth: number, library: boolean, lines: Line[]): void {
  const byType = Map.groupBy(siblings, ({ type }) => type);
  for (const instance of siblings) {
    const run = byType.get(instance.type)!;
    const count = run.length < RUN ? 1 : run.length;
    if (count > 1 && instance !== run[0]) continue;
    lines.push({ depth, instance, count });
    const hidden: Instance[] = [];
    const children = library ? childrenOf(instance) : ownChildren(instance, hidden, []);
    if (hidden.length) lines.push({ depth: depth + 1, hidden });
    fold(children, depth + 1, library, lines);
  }
}

/** The app's own components nearest below an instance. Library ones on the way go to `hidden`. */
function ownChildren(instance: Instance, hidden: Instance[], own: Instance[]): Instance[] {
  for (const child of childrenOf(instance)) {
    if (!isLibrary(child)) own.push(child);
    else {
      hidden.push(child);
      ownChildren(child, hidden, own);
    }
  }
  return own;
}

function fittingDepth(lines: Line[]): number {
  const depths = lines.map(({ depth }) => depth).sort((a, b) => a - b);
  return depths.length > COMFORTABLE_ROWS ? Math.max(2, depths[COMFORTABLE_ROWS] - 1) : Infinity;
}

function toRow(line: Line, limit: number): TreeRow {
  const { depth } = line;
  if ("instance" in line) {
    const below = depth === limit ? descendants([line.instance]).length - 1 : 0;
    return { depth, component: describe(line.instance), count: line.count, below };
  }
  // The ones that the app's templates use say more than the library's own parts.
  const used = line.hidden.filter(({ vnode }) => !vnode?.ctx || !isLibrary(vnode.ctx));
  const names = [...Map.groupBy(used.length ? used : line.hidden, nameOf)].slice(0, 6);
  const library = names.map(([name, { length }]): [string, number] => [name, length]);
  return { depth, library, total: line.hidden.length };
}
