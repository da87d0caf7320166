/** Reads and edits editors' config files, leaving every other character as it is. */
import {
  applyEdits,
  findNodeAtLocation,
  modify,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import {
  type AST,
  getStaticTOMLValue,
  ParseError as TomlError,
  parseTOML,
} from "toml-eslint-parser";
import { lineEnding, type Range, relisted, without } from "./layout.ts";

/** A place in a text that breaks its format. */
export class Malformed extends Error {
  constructor(message: string, readonly offset: number) {
    super(message);
  }
}

/** The way to a value: names, and places in lists. */
export type Key = readonly (string | number)[];

/** A language of config files. */
export interface Format {
  /** Throws {@link Malformed}. */
  read(text: string): unknown;
  /** Sets one value, making the objects on the way to it. */
  set(text: string, path: Key, value: unknown): string;
  /** Removes a value that is there, with its key. */
  remove(text: string, path: Key): string;
}

/** The format that a file's name promises. */
export function formatOf(file: string): Format {
  return file.endsWith(".toml") ? TOML : JSONC;
}

const JSONC: Format = {
  read(text) {
    const errors: ParseError[] = [];
    const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors.length) return value;
    const message = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw new Malformed(message, errors[0].offset);
  },

  set(text, path, value) {
    const eol = lineEnding(text);
    if (JSONC.read(text) === undefined) text += `${/[^\n]$/.test(text) ? eol : ""}{}${eol}`;
    const old = jsonNode(text, path);
    if (old?.type === "array" && Array.isArray(value)) {
      const all: Range[] = [];
      visit(text, { onComment: (offset, length) => void all.push([offset, offset + length]) });
      const items = old.children!.map((item) => ({ value: item.value, range: rangeOf(item) }));
      const range = rangeOf(old);
      const comments = all.filter((comment) => within(comment, range));
      if (comments.length) return relisted(text, { range, items, comments }, value);
    }
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol };
    // A member that went last would take over the comment at the end of the line before it.
    const isOurs = at(JSONC.read(text), path.slice(0, 2)) !== undefined;
    const getInsertionIndex = isOurs ? undefined : () => 0;
    return applyEdits(
      text,
      modify(text, [...path], value, { formattingOptions, getInsertionIndex }),
    );
  },

  remove(text, path) {
    const member = jsonNode(text, path)!.parent!;
    const members = member.parent!.children!;
    const previous = members[members.indexOf(member) - 1];
    return without(text, rangeOf(member), previous && rangeOf(previous)[1]);
  },
};

const TOML: Format = {
  read: (text) => getStaticTOMLValue(tomlTree(text)),

  set(text, path, value) {
    const eol = lineEnding(text);
    const written = Array.isArray(value)
      ? `[${eol}${value.map((item) => `  ${JSON.stringify(item)},${eol}`).join("")}]`
      : JSON.stringify(value);
    const tree = tomlTree(text);
    const { body } = tree.body[0];
    const pairs = allTomlPairs(tree);
    const old = pairs.find((pair) => String(pair.path) === String(path))?.node.value;
    if (old?.type === "TOMLArray" && Array.isArray(value)) {
      const { range, elements } = old;
      const items = elements.map((item) => ({
        value: getStaticTOMLValue(item),
        range: item.range,
      }));
      const comments = tree.comments.map(({ range }) => range).filter((each) =>
        within(each, range)
      );
      if (comments.length) return relisted(text, { range, items, comments }, value);
    }
    if (old) return text.slice(0, old.range[0]) + written + text.slice(old.range[1]);

    // The value goes into the innermost table on its way, which may be an inline one.
    const inline = pairs.findLast((pair) =>
      pair.node.value.type === "TOMLInlineTable" && startsWith(path, pair.path)
    );
    if (inline) {
      const { range: [start], body } = inline.node.value as AST.TOMLInlineTable;
      const pair = ` ${path.slice(inline.path.length).join(".")} = ${JSON.stringify(value)}`;
      return `${text.slice(0, start + 1)}${pair}${body.length ? "," : " "}${text.slice(start + 1)}`;
    }
    const table = body.filter((node) => node.type === "TOMLTable")
      .filter(({ resolvedKey }) => resolvedKey.length > 1 && startsWith(path, resolvedKey))
      .sort((a, b) => b.resolvedKey.length - a.resolvedKey.length)[0];
    if (table) {
      const end = table.range[1] + /^[^\r\n]*/.exec(text.slice(table.range[1]))![0].length;
      const key = path.slice(table.resolvedKey.length).join(".");
      return `${text.slice(0, end)}${eol}${key} = ${written}${text.slice(end)}`;
    }
    const gap = text.trim() ? eol.repeat(text.endsWith("\n") ? 1 : 2) : "";
    return `${text}${gap}[${path.slice(0, -1).join(".")}]${eol}${path.at(-1)} = ${written}${eol}`;
  },

  remove(text, path) {
    const tree = tomlTree(text);
    const pair = allTomlPairs(tree).find((pair) => String(pair.path) === String(path))?.node;
    if (!pair) {
      const table = tree.body[0].body.find((node) =>
        node.type === "TOMLTable" && String(node.resolvedKey) === String(path)
      );
      return table ? without(text, table.range) : text;
    }
    const members: AST.TOMLNode[] = pair.parent.type === "TOMLInlineTable" ? pair.parent.body : [];
    return without(text, pair.range, members[members.indexOf(pair) - 1]?.range[1]);
  },
};

/** The value at the end of a path, if the way leads there. */
export function at(value: unknown, path: Key): unknown {
  return path.reduce((inner: unknown, key) => (inner as Record<string, unknown>)?.[key], value);
}

function within(inner: Range, outer: Range): boolean {
  return inner[0] > outer[0] && inner[1] < outer[1];
}

function jsonNode(text: string, path: Key): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, [...path]);
}

function rangeOf({ offset, length }: Node): Range {
  return [offset, offset + length];
}

function tomlTree(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const loneCr = text.search(/\r(?!\n)/);
    if (loneCr >= 0) throw new Malformed("it ends in CR without LF, which TOML forbids", loneCr);
    // The parser looks for a missing value on the lines that follow, and blames those.
    const missing = /=[ \t]*\r?\n\s*$/.exec(text.slice(0, error.index));
    throw missing
      ? new Malformed("Value expected", missing.index)
      : new Malformed(error.message, error.index);
  }
}

/** Every assignment with its whole key, outer ones first. */
function allTomlPairs({ body: [{ body }] }: AST.TOMLProgram): ReturnType<typeof tomlPairs> {
  return body.flatMap((node) =>
    node.type === "TOMLTable" ? tomlPairs(node.body, node.resolvedKey) : tomlPairs([node], [])
  );
}

function tomlPairs(
  nodes: AST.TOMLKeyValue[],
  prefix: Key,
): { path: Key; node: AST.TOMLKeyValue }[] {
  return nodes.flatMap((node) => {
    const path = [...prefix, ...getStaticTOMLValue(node.key)];
    const inner = node.value.type === "TOMLInlineTable" ? tomlPairs(node.value.body, path) : [];
    return [{ path, node }, ...inner];
  });
}

function startsWith(path: Key, prefix: Key): boolean {
  return prefix.every((key, index) => key === path[index]);
}
