/** Finds the line of what a finding is about, in files that have been parsed already. */
import type { Component, Place } from "../../protocol/mod.ts";
import { nameOf, type Node, type SourceFile } from "../source/source_file.ts";
import type { TemplateElement } from "../source/template.ts";

/** A name as a whole word. */
export function word(name: string): RegExp {
  return new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`);
}

/** `my-button` and `MyButton` are one name. */
export function fold(name: string): string {
  return name.replace(/[-_]/g, "").toLowerCase();
}

/** Each method gives the component's file alone where it finds no line. */
export class Lines {
  constructor(private readonly files: ReadonlyMap<string, SourceFile | undefined>) {}

  /** Where a variable or a key of `data` is declared, with the declaration's text. */
  declaration(of: Component | undefined, name: string): (Place & { code?: string }) | undefined {
    const file = this.#file(of);
    const declares = (node: Node) =>
      node.type === "VariableDeclarator" && word(name).test(file!.textOf(node.id));
    const topLevel = file?.statements.flatMap((statement): Node[] =>
      statement.type === "VariableDeclaration" ? statement.declarations : []
    );
    const node = topLevel?.find(declares) ?? file?.nodes().find(declares) ??
      file?.nodes().find((each) => "key" in each && nameOf(each.key as Node) === name);
    return node
      ? { file: of!.file!, line: file!.lineAt(node.start!), code: file!.textOf(node) }
      : this.#at(of);
  }

  /** The first place in a file whose text matches. */
  text(of: Component | undefined, pattern: RegExp, after = /^/): Place | undefined {
    const file = this.#file(of);
    const start = Math.max(0, file?.text.search(after) ?? 0);
    const offset = file?.text.slice(start).search(pattern) ?? -1;
    return this.#at(of, offset < 0 ? undefined : file!.lineAt(start + offset));
  }

  /** The tags of a template that pass a test. */
  tags(of: Component | undefined, test: (tag: TemplateElement) => unknown): TemplateElement[] {
    return this.#file(of)?.elements.filter(test) ?? [];
  }

  /** The line of the one tag that passes a test. */
  tag(of: Component | undefined, test: (tag: TemplateElement) => unknown): Place | undefined {
    const [tag, other] = this.tags(of, test);
    return this.#at(of, other ? undefined : tag?.line);
  }

  /** The line of the one tag of a component, or of the one that a label such as `b#out` can mean. */
  named(of: Component | undefined, label = ""): Place | undefined {
    return this.tag(of, isNamed(label));
  }

  #file(of: Component | undefined): SourceFile | undefined {
    return this.files.get(of?.file ?? "");
  }

  #at(of: Component | undefined, line?: number): Place | undefined {
    return of?.file ? { file: of.file, line } : undefined;
  }
}

/** Makes a test for the tags that a component's name, or a label such as `b#out`, can mean. */
export function isNamed(label: string): (tag: TemplateElement) => boolean {
  const [, name, id, firstClass] = /^([\w-]*)(?:#([\w-]+)|\.([\w-]+))?/.exec(label)!;
  return ({ name: its, attributes }) => {
    const allows = (attribute: string, value: string | undefined) =>
      !value ||
      attributes.some((each) =>
        each.name === attribute && (each.directive || each.value.split(/\s+/).includes(value))
      );
    return fold(its) === fold(name) && allows("id", id) && allows("class", firstClass);
  };
}
