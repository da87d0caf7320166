/** JSON, with comments and trailing commas in the files whose readers accept them. */
import type { ParseError } from "jsonc-parser";
import type { Fault } from "./language.ts";

const LENIENT = [
  /\.jsonc$/,
  /(^|\/)[tj]sconfig([.-][^/]*)?\.json$/,
  /(^|\/)\.(vscode|devcontainer|zed)\/.*\.json$/,
  /(^|\/)\.?(deno|devcontainer|eslintrc|oxlintrc|babelrc|swcrc|tslint|typedoc|turbo|nx)\.json$/,
  /(^|\/)(api-extractor|cspell|rush|language-configuration|babel\.config)\.json$/,
];

/** An empty file has none: it is how every file starts. */
export async function faults(source: string, name: string, original: string): Promise<Fault[]> {
  try {
    JSON.parse(source);
    return [];
  } catch {
    // The engine is fast, but says little and knows no comments.
  }
  const { parse, printParseErrorCode, visit } = await import("jsonc-parser");
  // Whatever reads a file that has comments already must accept them.
  let lenient = LENIENT.some((pattern) => pattern.test(name));
  visit(original, { onComment: () => void (lenient = true) });
  const errors: ParseError[] = [];
  parse(source, errors, {
    disallowComments: !lenient,
    allowTrailingComma: lenient,
    allowEmptyContent: true,
  });
  return errors.map(({ error, offset }) => ({
    offset,
    message: !lenient && isAfterLastComma(source, offset)
      ? "Trailing comma before the bracket"
      : printParseErrorCode(error).replace(/\B[A-Z]/g, (c) => ` ${c.toLowerCase()}`),
  }));
}

function isAfterLastComma(source: string, offset: number): boolean {
  return /[\]}]/.test(source.charAt(offset)) && source.slice(0, offset).trimEnd().endsWith(",");
}
