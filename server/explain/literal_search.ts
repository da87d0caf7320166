/** Looks for a value's literal, within the declaration of the state or the getter that holds it. */
import type { Fact } from "../../protocol/mod.ts";
import { type Declaration, Declarations } from "../source/declarations.ts";
import { bare } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { findLiterals, literalAt, nodeAt } from "./literals.ts";

/** The literal of a field: by its path, or in a row that has moved, by the fields beside it. */
export async function literalOf(
  sources: Sources,
  fact: Fact,
  declaration?: Declaration,
  getter?: Declaration,
): Promise<Declaration | undefined> {
  const rest = declaration?.rest ?? [];
  const list = rest.length ? await new Declarations(sources).list(declaration!) : undefined;
  if (fact.holder === "plain" && list && /^[[{]/.test(fact.value ?? "")) {
    // The rows of a list that is not reactive are taken to stand where they were written.
    const node = nodeAt(list.node, rest).place;
    return node && { file: list.file, node };
  }
  if (!/^("|-?\d|true|false)/.test(fact.value ?? "") || fact.kind === "prop") return undefined;
  if (declaration?.value && !rest.length) {
    const isField = fact.kind === "derived" && declaration.node.type === "ObjectProperty";
    return isField && /Literal$/.test(declaration.value.type) ? declaration : undefined;
  }
  if (rest.at(-1) === "length" || !(fact.record || rest.length)) return undefined;
  const exact = list && literalAt(list.node, rest, fact);
  if (
    exact && /Literal$/.test((exact.type === "ObjectProperty" ? bare(exact.value) : exact).type)
  ) {
    return { file: list.file, node: exact };
  }
  const home = list ?? getter;
  const [near, twin] = home ? findLiterals([home.node], fact) : [];
  return near && !twin ? { file: home!.file, node: near.node } : undefined;
}
