/** A template as written, reduced to what explaining needs. */
import type { SFCTemplateBlock } from "@vue/compiler-sfc";
import { templateTags } from "../../protocol/mod.ts";

type Child = NonNullable<SFCTemplateBlock["ast"]>["children"][number];

/** An attribute, a directive or a `{{ }}`. */
export interface Attribute {
  /** `bind`, `model`, `if`… and `text` for a `{{ }}`. A static attribute has none. */
  directive?: string;
  /** The attribute's name or the directive's argument, in camel case. Empty if it has none. */
  name: string;
  /** The static value, or the expression. */
  value: string;
  source: string;
  line: number;
}

/** One tag of a template. */
export interface TemplateElement {
  name: string;
  kind: "element" | "component" | "slot" | "template";
  /** The mark that the plugins put on its vnodes, if they put one. */
  tag?: string;
  line: number;
  parent?: TemplateElement;
  /** The tag before it, which for a `v-else` is the branch before. */
  previous?: TemplateElement;
  children: TemplateElement[];
  attributes: Attribute[];
  /** The `{{ }}` directly inside it. */
  interpolations: Attribute[];
  /** The static text directly inside it. */
  text: string;
}

const ELEMENT = 1, TEXT = 2, INTERPOLATION = 5, ATTRIBUTE = 6;
const KINDS = ["element", "component", "slot", "template"] as const;

/** `aria-label` and `ariaLabel` are one name to Vue. */
export function camelize(name: string): string {
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/** Every element of a template, in order. */
export function readTemplate(
  roots: Child[],
  lineAt: (offset: number) => number,
): TemplateElement[] {
  const all: TemplateElement[] = [];
  const read = (nodes: Child[], parent?: TemplateElement) => {
    let previous: TemplateElement | undefined;
    for (const node of nodes) {
      const { start, source } = node.loc;
      const line = lineAt(start.offset);
      if (node.type === TEXT && parent) parent.text += node.content;
      if (node.type === INTERPOLATION) {
        const value = node.content.loc.source;
        parent?.interpolations.push({ directive: "text", name: "", value, source, line });
      }
      if (node.type !== ELEMENT) continue;
      const attributes = node.props.map((prop): Attribute => {
        const written = { source: prop.loc.source, line: lineAt(prop.loc.start.offset) };
        if (prop.type === ATTRIBUTE) {
          return { name: camelize(prop.name), value: prop.value?.content ?? "", ...written };
        }
        const name = camelize(prop.arg?.loc.source ?? "");
        // `:id` alone binds the variable of that name.
        const shorthand = prop.name === "bind" ? name : "";
        const value = prop.exp && "content" in prop.exp ? prop.exp.content : shorthand;
        return { directive: prop.name, name, value, ...written };
      });
      const kind = KINDS[node.tagType];
      const element: TemplateElement = {
        name: node.tag,
        kind,
        line,
        parent,
        previous,
        children: [],
        attributes,
        interpolations: [],
        text: "",
      };
      all.push(previous = element);
      parent?.children.push(element);
      read(node.children, element);
    }
  };
  read(roots);
  templateTags(all.map(({ name }) => name)).forEach((tag, i) => {
    const { kind, attributes } = all[i];
    const hasRef = attributes.some(({ directive, name }) => directive && name === "ref");
    if (!hasRef && (kind === "element" || kind === "component")) all[i].tag = tag;
  });
  return all;
}

/** An element's directive of one of these names. */
export function directiveOf(element: TemplateElement, ...names: string[]): Attribute | undefined {
  return element.attributes.find(({ directive }) => directive && names.includes(directive));
}

/** The value of a static attribute. */
export function staticOf({ attributes }: TemplateElement, name: string): string | undefined {
  return attributes.find((each) => !each.directive && each.name === name)?.value;
}

/** An element and those above it, innermost first. */
export function ancestry(element: TemplateElement | undefined): TemplateElement[] {
  return element ? [element, ...ancestry(element.parent)] : [];
}

/** An element and all below it. */
export function subtree(element: TemplateElement): TemplateElement[] {
  return [element, ...element.children.flatMap(subtree)];
}

/** The slot that a component's direct child fills, or that a `<slot>` shows. */
export function slotName(element: TemplateElement): string {
  if (element.kind === "slot") return camelize(staticOf(element, "name") ?? "default");
  const holder = element.kind === "template" && directiveOf(element, "slot")
    ? element
    : element.parent;
  return (holder && directiveOf(holder, "slot")?.name) || "default";
}

/** Whether two spellings name one tag: `my-button` and `MyButton` do. */
export function sameTag(a: string, b: string): boolean {
  const fold = (name: string) => name.replaceAll("-", "").toLowerCase();
  return fold(a) === fold(b);
}
