/** Looks for a value's literal, from its own declaration out to every file that the page has loaded. */
import type { Fact } from "../../protocol/mod.ts";
import { type Declaration, Declarations } from "../source/declarations.ts";
import { bare, descendantsOf, nameOf, type Node, type SourceFile } from "../source/source_file.ts";
import type { Sources } from "../source/sources.ts";
import { findLiterals, literalAt, nodeAt, onlyLiteral, spells } from "./literals.ts";

const MAX_CONSTANTS = 6;

/** The literal of a field: by its path, by its record in the same file, or in any that is loaded. */
export async function literalOf(
  sources: Sources,
  fact: Fact,
  declaration?: Declaration,
  getter?: Declaration,
): Promise<(Declaration & { isElsewhere?: boolean; repeats?: Declaration[] }) | undefined> {
  const rest = declaration?.rest ?? [];
  if (fact.holder === "plain" && rest.length && /^[[{]/.test(fact.value ?? "")) {
    // The rows of a list that is not reactive are taken to stand where they were written.
    const list = await new Declarations(sources).list(declaration!);
    const node = list && nodeAt(list.node, rest).place;
    return node && { file: list.file, node };
  }
  if (!/^("|-?\d|true|false)/.test(fact.value ?? "") || fact.kind === "prop") return undefined;
  if (
    declaration?.value && declaration.node.type === "ObjectProperty" && !rest.length &&
    fact.kind === "derived" && /Literal$/.test(declaration.value.type)
  ) {
    return declaration;
  }
  const isKnown = declaration?.value && !rest.length;
  if (isKnown || rest.at(-1) === "length" || !(fact.record || rest.length)) return undefined;
  const list = declaration && await new Declarations(sources).list(declaration);
  const exact = list && literalAt(list.node, rest, fact);
  if (
    exact && /Literal$/.test((exact.type === "ObjectProperty" ? bare(exact.value) : exact).type)
  ) return { file: list.file, node: exact };
  const home = list ?? getter;
  const [near, twin] = home ? findLiterals([home.node], fact) : [];
  if (near && !twin) return { file: home!.file, node: near.node };
  if (fact.kind !== "derived") return await literalAnywhere(sources, fact);
  return getter && await literalInConstants(sources, fact, getter);
}

/** The one literal of a field in the constants that a getter names. Their reads cannot be seen. */
async function literalInConstants(
  sources: Sources,
  fact: Fact,
  { file, node }: Declaration,
): Promise<(Declaration & { isElsewhere: true }) | undefined> {
  const declarations = new Declarations(sources);
  const names = descendantsOf(node).flatMap((each) =>
    each.type === "MemberExpression" && each.object.type === "Identifier" &&
      nameOf(each.property) !== "value"
      ? each.object.name
      : []
  );
  const found: Declaration[] = [];
  for (const name of [...new Set(names)].slice(0, MAX_CONSTANTS)) {
    const { file: home, value } = await declarations.named(file, name, node.start!) ?? {};
    const isLiteral = value && /^(Array|Object)Expression$/.test(bare(value).type);
    if (isLiteral) {
      found.push(...findLiterals([value], fact).map(({ node }) => ({ file: home!, node })));
    }
  }
  return found.length === 1 ? { ...found[0], isElsewhere: true } : undefined;
}

/** The one route record that spells the current route's name, or a field of its `meta`. */
export async function literalInRoutes(
  sources: Sources,
  { path = [], value = "" }: Fact,
): Promise<(Declaration & { isElsewhere: true; repeats?: undefined }) | undefined> {
  const [, text] = /^"([^"\\]+)"$/.exec(value) ?? [];
  if (!text || !/^(name|meta)$/.test(String(path[0]))) return undefined;
  const files = await sources.containing((code) => code.includes(text) && /\bpath:/.test(code));
  const [only, other] = files.flatMap((file) =>
    file.statements.flatMap(descendantsOf).flatMap((record) => {
      const { node, place } = nodeAt(record, ["path"]).node ? nodeAt(record, path) : {};
      return record.type === "ObjectExpression" && node && spells(node, value)
        ? { file, node: place! }
        : [];
    })
  );
  return only && !other ? { ...only, isElsewhere: true } : undefined;
}

/** The one literal of a value in all the files that the page has loaded, if it can be told. */
export async function literalAnywhere(
  sources: Sources,
  fact: Fact,
): Promise<(Declaration & { isElsewhere: true; repeats?: Declaration[] }) | undefined> {
  const text = fact.value!.startsWith('"') ? /[\p{L}\d ]{2,}/u.exec(fact.value!)?.[0] : fact.value;
  const others = Object.values(fact.record ?? {}).flatMap((shown) =>
    /^"([\p{L}\d -]{3,})"$/u.exec(shown)?.[1] ?? []
  );
  const files = await sources.containing((code) =>
    // A record may have fields that were made later, such as an id, so a long text goes by itself.
    !!text && code.includes(text) &&
    (text.length > 8 || others.slice(0, 2).every((each) => code.includes(each)))
  );
  const all = files.flatMap((file) =>
    findLiterals(file.statements, fact).map((each) => ({ ...each, file }))
  );
  const best = all.filter(({ agreeing }) =>
    agreeing === Math.max(...all.map((each) => each.agreeing))
  );
  const isSure = best.length === 1 ? best[0].agreeing >= 1 || (text?.length ?? 0) > 3 : false;
  // The same row may be written out several times in one file.
  const isRepeated = best.length > 1 && best[0].agreeing > 1 &&
    best.every(({ file }) => file === best[0].file);
  return isSure || isRepeated
    ? { ...best[0], isElsewhere: true, repeats: isRepeated ? best : undefined }
    : undefined;
}

/** The line of a text's literal in the function around a line of a file. */
export function literalNear(file: SourceFile, offset: number, shown?: string): Node | undefined {
  return file.around(offset).toReversed().map((node) => onlyLiteral([node], shown)).find((node) =>
    node
  );
}

/** The one literal of a text in the files that a file imports. A plain constant there is read unseen. */
export async function importedLiteral(
  sources: Sources,
  from: SourceFile,
  shown?: string,
): Promise<Declaration | undefined> {
  const found: Declaration[] = [];
  for (const statement of from.statements) {
    const file = statement.type === "ImportDeclaration" &&
      await sources.imported(from, statement.source.value);
    const node = file && !file.elements.length && onlyLiteral(file.statements, shown);
    if (node) found.push({ file, node });
  }
  return found.length === 1 ? found[0] : undefined;
}
