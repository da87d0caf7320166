/** Vue single-file components: the template by Vue's compiler, the scripts by Babel. */
// The other builds read NODE_ENV as they load, which takes a permission.
// @ts-types="@vue/compiler-sfc"
import { parse, parseCache } from "@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js";
import { type Definition, type Fault, SyntaxFault } from "./language.ts";
import * as script from "./script.ts";

/** Errors in the blocks' tags, the template and its expressions, and the scripts. */
export function faults(source: string): Fault[] {
  if (source.trim() === "") return [];
  const { errors, scripts } = read(source);
  return [
    ...errors.map((error) => ({
      offset: ("loc" in error && error.loc?.start.offset) || 0,
      message: error.message.replace(/\.?( \(\d+:\d+\))?( \S*anonymous\.vue)?$/, ""),
    })),
    ...scripts.flatMap(({ content, name, offset }) =>
      script.faults(content, name).map((fault) => ({ ...fault, offset: fault.offset + offset }))
    ),
  ].sort((a, b) => a.offset - b.offset);
}

/** The functions of both script blocks. */
export function functions(source: string): Definition[] {
  return read(source).scripts.flatMap(({ content, name, offset }) => {
    try {
      return script.functions(content, name)
        .map((found) => ({ ...found, start: found.start + offset, end: found.end + offset }));
    } catch (error) {
      if (!(error instanceof SyntaxFault)) throw error;
      throw new SyntaxFault({ message: error.message, offset: error.offset + offset });
    }
  });
}

function read(source: string) {
  const { descriptor, errors } = parse(source, { sourceMap: false });
  // It would keep the trees of the last 500 versions, and none is ever seen twice.
  parseCache.clear();
  const scripts = [descriptor.script, descriptor.scriptSetup]
    .filter((block) => block !== null)
    .filter(({ lang = "js" }) => /^[jt]sx?$/.test(lang))
    .map(({ content, lang = "js", loc }) => ({
      content,
      name: `block.${lang.endsWith("x") ? lang : `m${lang}`}`,
      offset: loc.start.offset,
    }));
  return { errors, scripts };
}
