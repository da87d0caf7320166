/** Finds the functions that V8 has counted in the app's source, with a count for each statement. */
import type { Place } from "../../protocol/mod.ts";
import {
  counter,
  type FunctionCounts,
  type ScriptCounts,
  withoutLoaders,
} from "../browser/counts.ts";
import type { Page } from "../mcp/page.ts";
import { childrenOf, type Node, parseExpression, type SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { functionName, isFunction, type SourceFunction } from "./syntax.ts";

/** A function of the source that has run. */
export interface RanFunction extends SourceFunction {
  /** 0 if it only went on after an `await`. */
  calls: number;
  /** Of its statements, the arms of its expressions, and the ends of its `await`s. May be empty. */
  counts: Map<Node, number>;
}

/** What one script has run, apart from renders. */
export interface Found {
  functions: RanFunction[];
  /** The listeners that are written in a template. */
  listeners: Place[];
  /** Some more ran, whose source was not found. */
  hasUnknown: boolean;
}

/** An answer of the page holds this many places with ease. */
const MAX_PLACES = 1000;
/** What Vue's compiler writes before a listener. Any other function in a template renders. */
const BEFORE_LISTENER = /(\] = |\b"?on[A-Z][\w:-]*"?: )(\S*( \S*)?with(Modifiers|Keys)\W*\()*$/;
/** Compilers and bundlers write one of these for each binding and each export. */
const ACCESSOR =
  /^[\w$ ]*\(\)\s*(=>)?[\s({]*(\/\*[^*]*\*\/)?\s*(return )?(\/\*[^*]*\*\/ )?[\w$.]+[\s;)}]*$/;
/** A compiler keeps these as they are, or else the function cannot be compared with its source. */
const STATEMENT = /^(?!Block|Empty|TS)\w+Statement$|^(VariableDeclaration|SwitchCase|CatchClause)$/;

/** @param code The script's text, as it ran. */
export async function findFunctions(
  { url, functions }: ScriptCounts,
  code: string,
  page: Page,
  sources: Sources,
): Promise<Found> {
  const ran = functions.filter(({ ranges: [whole, ...blocks] }) =>
    whole.startOffset > 0 && [whole, ...blocks].some(({ count }) => count) &&
    !ACCESSOR.test(code.slice(whole.startOffset, whole.endOffset))
  );
  const positionOf = positions(code);
  const found: Found = { functions: [], listeners: [], hasUnknown: false };
  for (let at = 0; at < ran.length; at += MAX_PLACES) {
    const some = ran.slice(at, at + MAX_PLACES);
    const placesOf = (offsets: number[]) =>
      page.read("sourcePlaces", { url: withoutLoaders(url), positions: offsets.map(positionOf) });
    const places = await placesOf(some.map(({ ranges }) => ranges[0].startOffset));
    for (const [index, counted] of some.entries()) {
      const place = places[index];
      if (!place) continue;
      const { startOffset, endOffset } = counted.ranges[0];
      const file = await sources.open(place.file);
      const compiled = file && parseFunction(code.slice(startOffset, endOffset));
      const written = compiled && sourceOf(compiled, counted.functionName, place, file);
      if (written) found.functions.push(withCounts(written, compiled, counted));
      else if (!compiled || !file.path.endsWith(".vue")) found.hasUnknown = true;
      else if (BEFORE_LISTENER.test(code.slice(Math.max(0, startOffset - 150), startOffset))) {
        // The compiler gives a place to the expression, and none to the function around it.
        found.listeners.push((await placesOf([endOffset - 1]))[0] ?? { file: place.file });
      } else if (
        isInScript(place, file) && !/^(setup|.*render)$/.test(counted.functionName)
      ) {
        found.hasUnknown = true;
      }
    }
  }
  return found;
}

/** Makes a function that gives the line and the column of an offset, from 1. */
function positions(code: string): (offset: number) => [number, number] {
  const starts = [0, ...code.matchAll(/\r\n?|\n/g).map((end) => end.index + end[0].length)];
  return (offset) => {
    const line = starts.findLastIndex((start) => start <= offset);
    return [line + 1, offset - starts[line] + 1];
  };
}

function isInScript({ line }: Place, file: SourceFile): boolean {
  return !line ||
    file.statements.some(({ start, end }) =>
      file.lineAt(start!) <= line && line <= file.lineAt(end!)
    );
}

/** A function's tree, and the offset that its first character has in that. */
type Compiled = { node: Node; start: number };

function parseFunction(text: string): Compiled | undefined {
  const plain = parseExpression(text);
  if (isFunction(plain)) return { node: plain, start: 1 };
  const holder = parseExpression(`{${text}}`);
  const method = holder?.type === "ObjectExpression" ? holder.properties[0] : undefined;
  return isFunction(method) ? { node: method, start: 2 } : undefined;
}

/**
 * Many source maps have lines and no columns, and some scripts have no map. So a function is known
 * by its statements, and then by its name, its line and its column, as far as there are any.
 */
function sourceOf(
  compiled: Compiled,
  name: string,
  { line, column }: Place,
  file: SourceFile,
): SourceFunction | undefined {
  const all = file.nodes().filter(isFunction);
  const shape = shapeOf(compiled.node);
  const isNamed = (node: Node) => Boolean(name) && functionName({ file, node }).own === name;
  const onLine = all.filter((node) => file.lineAt(node.start!) === line);
  const distance = (node: Node) => Math.abs(node.start! - file.offsetAt(line!, column));
  const alike = onLine.filter((node) =>
    shapeOf(node) === shape && (shape !== "" || !name || isNamed(node))
  )
    .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)) || distance(a) - distance(b));
  const elsewhere = () => {
    const [only, other] = all.filter((node) => shapeOf(node) === shape && isNamed(node));
    return other ? undefined : only;
  };
  const node = alike[0] ?? onLine.find(isNamed) ?? elsewhere();
  return node && { file, node };
}

function shapeOf(fn: Node): string {
  return ownNodes(fn, STATEMENT).map(({ type }) => type).join();
}

/** The nodes of some types in a function, but not in the functions within it, in source order. */
function ownNodes(parent: Node, types: RegExp): Node[] {
  return childrenOf(parent).sort((a, b) => a.start! - b.start!).flatMap((node) =>
    isFunction(node) ? [] : [...types.test(node.type) ? [node] : [], ...ownNodes(node, types)]
  );
}

/** The n-th statement of the source has run as often as the n-th of the compiled function. */
function withCounts(
  written: SourceFunction,
  compiled: Compiled,
  { ranges, isBlockCoverage }: FunctionCounts,
): RanFunction {
  const [{ startOffset, count: calls }] = ranges;
  const countAt = counter(ranges);
  const counts = new Map<Node, number>();
  const pair = (
    types: RegExp,
    partsOf = (node: Node) => [node],
    at = (node: Node) => node.start!,
  ) => {
    const [ours, theirs] = [written.node, compiled.node]
      .map((fn) => ownNodes(fn, types).flatMap(partsOf));
    if (ours.length !== theirs.length) return;
    for (const [index, node] of theirs.entries()) {
      counts.set(ours[index], countAt(at(node) - compiled.start + startOffset));
    }
  };
  if (isBlockCoverage && shapeOf(written.node) === shapeOf(compiled.node)) {
    pair(STATEMENT);
    pair(/^AwaitExpression$/, undefined, (node) => node.end! + 1);
    pair(/^ConditionalExpression$/, (node) => childrenOf(node).slice(1));
    pair(/^LogicalExpression$/, (node) => childrenOf(node).slice(1));
  }
  return { ...written, calls, counts };
}
