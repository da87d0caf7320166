/** Vue single-file components: the template by Vue's compiler, the scripts by Babel. */
// The other builds read NODE_ENV as they load, which takes a permission.
// @ts-types="@vue/compiler-sfc"
import {
  compileTemplate,
  parse,
  parseCache,
  type SFCTemplateBlock,
} from "@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js";
import { type Definition, type Fault, SyntaxFault } from "./language.ts";
import * as script from "./script.ts";

/** The template that was compiled last, and its faults. Most edits leave it as it is. */
let compiled: { key: string; faults: Fault[] } | undefined;

/** Errors in the blocks' tags, the template with its directives and expressions, and the scripts. */
export function faults(source: string): Fault[] {
  if (source.trim() === "") return [];
  const { errors, template, scripts } = read(source);
  const isTyped = scripts.some(({ name }) => /tsx?$/.test(name));
  return [
    ...errors.map(toFault),
    ...template && errors.length === 0 ? directiveFaults(source, template, isTyped) : [],
    ...scripts.flatMap(({ content, name, offset, setup }) =>
      moved((setup ? script.setupFaults : script.faults)(content, name), offset)
    ),
  ].sort((a, b) => a.offset - b.offset);
}

/** What only compiling finds, such as a `v-else` without its `v-if`. */
function directiveFaults(source: string, template: SFCTemplateBlock, isTyped: boolean): Fault[] {
  const { content, ast, src, lang = "html", loc: { start: { offset } } } = template;
  if (src || lang !== "html") return [];
  const key = `${isTyped}${content}`;
  if (compiled?.key !== key) {
    const { errors } = compileTemplate({
      source,
      ast,
      id: "check",
      filename: "anonymous.vue",
      transformAssetUrls: false,
      compilerOptions: {
        expressionPlugins: isTyped ? ["typescript"] : [],
        hoistStatic: false,
        sourceMap: false,
      },
    });
    const faults = errors.filter((error) => typeof error !== "string").map(toFault);
    compiled = { key, faults: moved(faults, -offset) };
  }
  return moved(compiled.faults, offset);
}

function toFault(error: { message: string; loc?: { start: { offset: number } } }): Fault {
  return {
    offset: error.loc?.start.offset ?? 0,
    message: error.message.replace(/\.?( \(\d+:\d+\))?( \S*anonymous\.vue)?$/, ""),
  };
}

function moved(faults: Fault[], by: number): Fault[] {
  return faults.map((fault) => ({ ...fault, offset: fault.offset + by }));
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

/** A component's template and scripts, and the errors in its tags. */
export function blocks(source: string) {
  // In Vue 3.6 `vapor` implies `setup`. Our compiler is older, and both words have five letters.
  const known = source.replace(
    /^<script\s[^>]{0,500}>/gm,
    (tag) => /\ssetup\b/.test(tag) ? tag : tag.replace(/(?<=\s)vapor(?=[\s>])/, "setup"),
  );
  const { descriptor, errors } = parse(known, { sourceMap: false });
  // It would keep the trees of the last 500 versions, and none is ever seen twice.
  parseCache.clear();
  const scripts = [descriptor.script, descriptor.scriptSetup].filter((block) => block !== null);
  return { errors, template: descriptor.template, scripts };
}

function read(source: string) {
  const found = blocks(source);
  const scripts = found.scripts
    .filter(({ lang = "js" }) => /^[jt]sx?$/.test(lang))
    .map(({ content, lang = "js", loc, setup }) => ({
      content,
      setup,
      name: `block.${lang.endsWith("x") ? lang : `m${lang}`}`,
      offset: loc.start.offset,
    }));
  return { ...found, scripts };
}
