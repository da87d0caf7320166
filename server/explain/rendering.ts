/** Which tags of a template are in the page. */
import type { Rendered, Result } from "../../protocol/mod.ts";
import type { SourceFile } from "../source/source_file.ts";
import { directiveOf, subtree, type TemplateElement } from "../source/template.ts";
import { locateTag } from "./tags.ts";

/** One instance's template, with the vnodes that each of its elements has in the page. */
export class Rendering {
  #vnodes = new Map<TemplateElement, Rendered[]>();
  readonly within?: TemplateElement;

  constructor(readonly file: SourceFile, readonly facts: Result<"rendered">) {
    const { vnodes, within } = facts;
    for (const [index, vnode] of vnodes.entries()) {
      const steps = [vnode];
      while (steps.length < 14 && vnodes[steps.at(-1)!.parent!]) {
        steps.push(vnodes[steps.at(-1)!.parent!]);
      }
      for (const { element } of locateTag(file.elements, steps)) {
        this.#vnodes.set(element, [...this.#vnodes.get(element) ?? [], vnode]);
        if (index === within) this.within ??= element;
      }
    }
  }

  /** The first vnode of some kinds that an element has made. */
  vnode(element: TemplateElement, ...kinds: Rendered["kind"][]): Rendered | undefined {
    return this.#vnodes.get(element)?.find(({ kind }) => kinds.includes(kind));
  }

  /** Whether an element is in the page. Static markup has no vnodes, and is there if its parent is. */
  has(element: TemplateElement): boolean {
    if (
      !element.parent ||
      subtree(element).some((each) => this.vnode(each, "element", "component", "fragment"))
    ) return true;
    if (this.vnode(element, "list")?.empty === false) return true;
    if (subtree(element).slice(1).some((each) => this.vnode(each, "placeholder", "list"))) {
      return true;
    }
    // `<component :is>` may be handed a vnode that another component made, as RouterView's is.
    const host = /^component$/i.test(element.name) && !directiveOf(element, "if") &&
      this.vnode(element.parent, "component");
    if (host && host.absent !== "pending") return true;
    const isPlain = element.kind === "element" &&
      !directiveOf(element, "if", "else-if", "else", "for");
    return isPlain && element.parent.kind !== "component" && !directiveOf(element.parent, "slot") &&
      this.has(element.parent);
  }
}
