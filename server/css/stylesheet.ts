/** Reads the declarations of a source file, each under the selectors that it compiles to. */
import { type AtRule, type Container, type Declaration, list, parse } from "postcss";
import { parse as parseScss } from "postcss-scss";

/** More than this, and a selector list is the product of several nested ones. */
const MAX_SELECTORS = 200;
const MAX_MIXIN_DEPTH = 4;
/** What mixins may add to a file, since those that include each other multiply. */
const MAX_DECLARATIONS = 100_000;

/** A parsed file, with the blocks of a component on the lines where they stand. */
export interface Stylesheet {
  file: string;
  roots: Container[];
}

/** What surrounds a declaration. */
export interface Context {
  /** With nesting resolved. */
  selectors: string[];
  atRules: string[];
}

/** A declaration in a source file. */
export interface Written extends Context {
  file: string;
  line: number;
  node: Declaration;
}

/** A Sass mixin's body, and its file. */
export type Mixins = Map<string, { file: string; body: Container }>;

/** Throws when the text is not CSS, SCSS or Less that looks like it. */
export async function parseStylesheet(file: string, text: string): Promise<Stylesheet> {
  const rootOf = (css: string, lang = "css") =>
    (/^(p|post)?css$/.test(lang) ? parse : parseScss)(css, { map: false }) as Container;
  if (!/\.vue$/i.test(file)) return { file, roots: [rootOf(text, file.split(".").at(-1))] };
  // The other builds require every template engine there is, and so cannot be bundled.
  const sfc: typeof import("@vue/compiler-sfc") = await import(
    "@vue/compiler-sfc/dist/compiler-sfc.esm-browser.js"
  );
  const { styles } = sfc.parse(text, { sourceMap: false }).descriptor;
  const roots = styles.filter(({ lang = "" }) => !/^(sass|styl)/.test(lang))
    .map(({ content, lang, loc }) => rootOf("\n".repeat(loc.start.line - 1) + content, lang));
  return { file, roots };
}

/** The at-rules of one name in a sheet. */
export function atRulesOf({ roots }: Stylesheet, name: string): AtRule[] {
  const found: AtRule[] = [];
  for (const root of roots) root.walkAtRules(name, (rule) => void found.push(rule));
  return found;
}

/** The mixins that some sheets define. */
export function mixinsOf(sheets: Stylesheet[]): Mixins {
  return new Map(
    sheets.flatMap((sheet) =>
      atRulesOf(sheet, "mixin").map((body) =>
        [mixinName(body), { file: sheet.file, body }] as const
      )
    ),
  );
}

function mixinName({ params }: AtRule): string {
  return /^(?:[\w-]+\.)?([\w-]*)/.exec(params)![1];
}

/** The context inside a selector or an at-rule. `&` may have a suffix, as in Sass. */
export function enter(outer: Context, prelude: string): Context {
  if (prelude.startsWith("@")) return { ...outer, atRules: [...outer.atRules, prelude] };
  const selectors = list.comma(prelude).flatMap((own) => {
    if (!outer.selectors.length) return own;
    return outer.selectors.map((parent) =>
      own.includes("&") ? own.replaceAll("&", () => parent) : `${parent} ${own}`
    );
  });
  return { ...outer, selectors: selectors.slice(0, MAX_SELECTORS) };
}

/** Every declaration of a sheet, with those of the mixins that it includes. */
export function declarationsOf(sheet: Stylesheet, mixins: Mixins): Written[] {
  const written: Written[] = [];
  const visit = (parent: Container, file: string, context: Context, depth: number): void => {
    for (const node of parent.nodes ?? []) {
      if (node.type === "decl") {
        written.push({ ...context, file, line: node.source!.start!.line, node });
      } else if (node.type === "rule") visit(node, file, enter(context, node.selector), depth);
      else if (node.type !== "atrule" || node.name === "mixin") continue;
      // Tailwind's block of tokens.
      else if (node.name === "theme") visit(node, file, enter(context, ":root, :host"), depth);
      else {
        const mixin = node.name === "include" ? mixins.get(mixinName(node)) : undefined;
        if (mixin && depth < MAX_MIXIN_DEPTH && written.length < MAX_DECLARATIONS) {
          visit(mixin.body, mixin.file, context, depth + 1);
        }
        visit(node, file, enter(context, `@${node.name} ${node.params}`), depth);
      }
    }
  };
  for (const root of sheet.roots) visit(root, sheet.file, { selectors: [], atRules: [] }, 0);
  return written;
}
