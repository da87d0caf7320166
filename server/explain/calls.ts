/** Where a render function gives a vnode a value: in a call of `h`, or in an element of JSX. */
import type { Fact, Site } from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { descendantsOf, nameOf, type Node, type SourceFile } from "../source/source_file.ts";
import { spells } from "./literals.ts";

/** The part of a file that gives a binding its value, as narrowly as can be told. */
export function writtenIn(file: SourceFile, site: Site, { path = [] }: Fact): Node | undefined {
  const call = callAt(file, site);
  if (call?.type === "JSXElement") {
    return call.openingElement.attributes.find((each) =>
      each.type === "JSXAttribute" && camelize(file.textOf(each.name)) === path[0]
    ) ?? call;
  }
  const props = call?.type === "CallExpression" ? call.arguments[1] : undefined;
  const given = props?.type === "ObjectExpression" ? props.properties : [];
  return given.find((each) => "key" in each && camelize(nameOf(each.key) ?? "") === path[0]) ??
    call;
}

function callAt(file: SourceFile, { line, column, jsx }: Site): Node | undefined {
  const elements = file.nodes().filter(({ type }) => /^JSX(Element|Fragment)$/.test(type));
  if (!jsx || !elements.length) {
    return file.around(file.offsetAt(line!, column))
      .findLast(({ type }) => /^(CallExpression|JSXElement)$/.test(type));
  }
  const element = elements.sort((a, b) => a.start! - b.start!)[jsx.index];
  if (elements.length !== jsx.count) return undefined;
  // The compiler moves the JSX that is inside a directive.
  const name = element.type === "JSXElement"
    ? file.textOf(element.openingElement.name)
    : "Fragment";
  return jsx.type.includes(name) ? element : undefined;
}

/** The one literal of a text within a node. */
export function literalIn(root: Node, shown = ""): Node | undefined {
  const [node, other] = descendantsOf(root).filter((each) =>
    each.type === "JSXText"
      ? JSON.stringify(each.value.trim()) === shown.replace(/^" | "$/g, '"')
      : /Literal$/.test(each.type) && spells(each, shown)
  );
  return other || !shown.startsWith('"') ? undefined : node;
}
