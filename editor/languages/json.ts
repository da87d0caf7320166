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
export async function faults(source: string, name: string): Promise<Fault[]> {
  try {
    JSON.parse(source);
    return [];
  } catch {
    // The engine is fast, but says little and knows no comments.
  }
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const lenient = LENIENT.some((pattern) => pattern.test(name));
  const errors: ParseError[] = [];
  parse(source, errors, {
    disallowComments: !lenient,
    allowTrailingComma: lenient,
    allowEmptyContent: true,
  });
  return errors.map(({ error, offset }) => ({
    offset,
    message: printParseErrorCode(error).replace(/\B[A-Z]/g, (c) => ` ${c.toLowerCase()}`),
  }));
}
