/** Reads the `var()`s of a value. */
import valueParser, { type FunctionNode, type Node } from "postcss-value-parser";

/** A `var()`. */
export interface Reference {
  name: string;
  fallback?: string;
}

function isVar(node: Node): node is FunctionNode {
  return node.type === "function" && node.value.toLowerCase() === "var";
}

function referenceOf({ nodes }: FunctionNode): Reference {
  const comma = nodes.findIndex(({ type, value }) => type === "div" && value === ",");
  const name = nodes.find(({ type }) => type === "word")?.value ?? "";
  return {
    name: name.replace(/\\(?![\da-f])/gi, ""),
    fallback: comma < 0 ? undefined : valueParser.stringify(nodes.slice(comma + 1)).trim(),
  };
}

/** The outermost `var()`s of a value. Those in a fallback count only if the fallback does. */
export function referencesIn(value: string): Reference[] {
  const references: Reference[] = [];
  valueParser(value).walk((node) => {
    if (isVar(node)) references.push(referenceOf(node));
    return !isVar(node);
  });
  return references;
}

/** The name of every token that a value mentions, in fallbacks too. */
export function tokensIn(value: string): string[] {
  return referencesIn(value).flatMap(({ name, fallback = "" }) => [name, ...tokensIn(fallback)]);
}

/** A value with its `var()`s replaced. There is none if one has neither a value nor a fallback. */
export function substituted(value: string, tokens: Record<string, string>): string | undefined {
  let isWhole = true;
  const text = valueParser.stringify(valueParser(value).nodes, (node) => {
    if (!isVar(node)) return;
    const { name, fallback } = referenceOf(node);
    const replacement = tokens[name] || (fallback && substituted(fallback, tokens));
    isWhole &&= replacement !== undefined;
    // The spaces keep `var(--n)px` two tokens, as it is for the browser.
    return ` ${replacement} `;
  });
  return isWhole ? text.trim() : undefined;
}

/** Whether a value has a keyword, outside its strings and URLs. */
export function hasKeyword(value: string, keyword: string): boolean {
  let found = false;
  valueParser(value).walk((node) => {
    found ||= node.type === "word" && node.value.toLowerCase() === keyword;
    return node.value !== "url";
  });
  return found;
}
