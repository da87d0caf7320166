/** Accounts for the names in a computed's getter that Vue's records lack. They hold only reactive reads. */
import type { Component, Fact } from "../../protocol/mod.ts";
import { type Declaration, Declarations } from "../source/declarations.ts";
import { keysTo } from "../source/expressions.ts";
import { bare } from "../source/source_file.ts";
import type { Edge } from "./evidence.ts";
import { type Use, usesIn } from "../source/free_names.ts";
import { sourceNames } from "./operands.ts";
import { excerpt, type Step } from "./steps.ts";
import type { TrailContext } from "./trail_context.ts";
import { placeOf } from "./declared_values.ts";

const MAX_CONSTANTS = 4;

/** Asks the page for the plain values that a component's own getter names, such as a prop's field. */
export async function wantPlainValues(
  trail: TrailContext,
  fact: Fact,
  getter: Declaration,
): Promise<void> {
  const { file } = (fact.owner ?? {}) as Partial<Component>;
  if (!file || await trail.sources.open(file) !== getter.file) return;
  const inputs = trail.captured.inputs(fact);
  const isSettled = ({ keys }: Use) =>
    inputs.some(({ to }) => to.path?.at(-1) === keys.findLast((key) => key !== "value"));
  for (const { code, keys, call } of usesIn(getter.node).filter((use) => !isSettled(use))) {
    if (call === "function") continue;
    trail.want(fact, { code, keys: keys[1] === "value" ? keys.toSpliced(1, 1) : keys });
  }
}

/** A line for each constant that a getter names, and one for all other names that no input accounts for. */
export async function unrecordedSteps(
  { sources }: TrailContext,
  getter: Declaration,
  inputs: Edge[],
): Promise<Step[]> {
  const recorded = new Set(inputs.flatMap(({ to, frames = [] }) => [
    ...to.path?.map(String) ?? [],
    ...frames.slice(0, 1).flatMap((frame) => sourceNames(frame).split(".")),
  ]));
  const isRecorded = ({ keys, call }: Use) =>
    // A function's reactive reads are among the inputs.
    (call === "function" && inputs.length > 0) ||
    keys.slice(/^(props|state)$/.test(keys[0]) && keys[1] ? 1 : 0)
      .some((key) => key !== "value" && recorded.has(key));
  const [constants, others]: [Step[], Use[]] = [[], []];
  for (const use of usesIn(getter.node).filter((use) => !isRecorded(use))) {
    const constant = !use.code.includes(".value") && use.call !== "function" &&
      constants.length < MAX_CONSTANTS && await constantOf(new Declarations(sources), getter, use);
    if (constant) {
      const note = `not reactive: ${excerpt(constant.file.textOf(constant.node), 60)}`;
      constants.push({ label: use.code, note, at: placeOf(sources, constant) });
    } else others.push(use);
  }
  const byNote = Map.groupBy(
    others,
    ({ mayBeSkipped }) =>
      mayBeSkipped
        ? "not evaluated, or not reactive"
        : "not followed, because Vue recorded no read",
  );
  const nameOf = ({ code, call }: Use) => call === "function" ? `${code}()` : code;
  return [
    ...constants,
    ...[...byNote].map(([note, uses]) => ({ label: excerpt(uses.map(nameOf).join(", ")), note })),
  ];
}

/** Where a name is given a literal, or is copied out of an object and so loses its tie to that. */
async function constantOf(
  declarations: Declarations,
  { file, node }: Declaration,
  { keys: [name, ...keys], mayBeSkipped }: Use,
): Promise<Declaration | undefined> {
  const copy = file.nodes().findLast((each) =>
    each.type === "VariableDeclarator" && each.start! < node.start! &&
    each.id.type === "ObjectPattern" && keysTo(each.id, name)
  );
  if (copy) return mayBeSkipped ? undefined : { file, node: copy };
  const named = await declarations.named(file, name, node.start!);
  const isLiteral = named?.value &&
    /Literal$|^(Array|Object)Expression$/.test(bare(named.value).type);
  return isLiteral ? await declarations.below(named, keys) : undefined;
}
