/** The names that a template makes itself: those of a `v-for`, and the props of a scoped slot. */
import type { ValuePath } from "../../protocol/mod.ts";
import { asChain, type Chain, findParameter, splitLoop } from "../source/expressions.ts";
import type { Sources } from "../source/sources.ts";
import {
  ancestry,
  type Attribute,
  directiveOf,
  sameTag,
  slotName,
  type TemplateElement,
} from "../source/template.ts";
import { rowOf, type Scope } from "./scope.ts";

type Steps = ValuePath["steps"];

/** What a path that starts with such a name stands for. */
export interface Alias {
  /** The attribute that supplies it, and the scope in which its `expression` is evaluated. */
  written: Attribute;
  scope: Scope;
  expression: string;
  note: string;
  /** The path is `chain` and then `rest`. With no chain, its value cannot be read. */
  chain?: Chain;
  rest: Steps;
  /** Whether it is a row's key, not its item. */
  isKey?: boolean;
  /** The value itself, where the position of the row gives it. */
  literal?: number;
}

/** Nothing, when the path's first name is the component's own. */
export async function aliasOf(
  sources: Sources,
  scope: Scope,
  [name, ...rest]: Steps,
): Promise<Alias | undefined> {
  for (const element of ancestry(scope.element)) {
    const slot = directiveOf(element, "slot");
    const prop = slot && findParameter(slot.value, String(name));
    if (prop) return await slotProp(sources, scope, element, slot, [...prop.keys, ...rest]);

    const written = directiveOf(element, "for");
    const [parameters, expression] = splitLoop(written?.value ?? "");
    const parameter = written && findParameter(parameters, String(name));
    if (!parameter) continue;
    const { position, keys } = parameter;
    const row = rowOf(scope, element);
    const alias = { written, expression, scope: { ...scope, element: element.parent }, rest: [] };
    if (row === undefined) return { ...alias, note: "not read, for want of one known row" };
    const note = `row ${row}`;
    if (position === 2) return { ...alias, note, literal: row };
    if (/^\d+$/.test(expression)) return { ...alias, note, literal: position ? row : row + 1 };
    const chain = asChain(expression);
    if (!chain) return { ...alias, note: `${note}; not read, since the list is computed in place` };
    const isKey = position === 1;
    return { ...alias, note, chain, isKey, rest: [{ row, key: isKey }, ...keys, ...rest] };
  }
}

/** Crosses to the `<slot>` that renders some content, in the component that holds it. */
async function slotProp(
  sources: Sources,
  scope: Scope,
  element: TemplateElement,
  slot: Attribute,
  [name, ...rest]: Steps,
): Promise<Alias> {
  const tag = element.kind === "template" ? element.parent! : element;
  const host = scope.lineage.find((node) =>
    node.component && node.author?.uid === scope.author.uid &&
    (node.tag ? node.tag === tag.tag : sameTag(node.name ?? "", tag.name))
  )?.component;
  const file = host?.file ? await sources.open(host.file) : undefined;
  const outlets =
    file?.elements.filter((each) =>
      each.kind === "slot" && slotName(each) === (slot.name || "default")
    ) ?? [];
  const bound = (wanted: unknown) =>
    outlets[0]?.attributes.find(({ directive = "bind", name }) =>
      directive === "bind" && name === wanted
    );
  const written = bound(name) ?? bound("");
  if (!host || !file || outlets.length !== 1 || !written) {
    const why = file ? `no one <slot> of ${tag.name} passes it` : `${tag.name} has no source here`;
    // A column's cell, say, is made from what its table is given.
    const inputs = ancestry(tag).filter(({ kind }) => kind === "component").slice(0, 2)
      .map(({ attributes }) => attributes.filter(({ directive }) => directive === "bind"))
      .find((bound) => bound.length) ?? [];
    const lead = inputs.length ? "; inferred from what the component is given" : "";
    return {
      written: slot,
      scope: { ...scope, element: tag.parent },
      expression: `[${inputs.map(({ value }) => value)}]`,
      note: `slot prop, not read: ${host || !tag.tag ? why : "its <slot> was not found"}${lead}`,
      rest: [],
    };
  }
  const expression = written.directive ? written.value : "";
  return {
    written,
    scope: { ...scope, author: host, file, element: outlets[0] },
    expression,
    note: "slot prop",
    chain: asChain(expression),
    rest: written.name || name === undefined ? rest : [name, ...rest],
  };
}
