/**
 * Compares two versions of a single-file component block by block. Vue's plugin replaces only the
 * blocks that an edit changed, so a page rightly runs parts of several versions.
 */

interface Block {
  content: string;
  lang?: string;
  attrs: Record<string, unknown>;
}

interface Descriptor {
  template: Block | null;
  script: Block | null;
  scriptSetup: Block | null;
  styles: Block[];
  customBlocks: Block[];
  cssVars: string[];
}

/** The part of `vue/compiler-sfc` that we use: the project's own copy, as Vue's plugin holds it. */
export interface SfcCompiler {
  parse(source: string, options: object): { descriptor: Descriptor };
  babelParse(source: string, options: object): { program: unknown };
}

/** `main` is all that a component's own module holds but its template. The rest are a query's `type`. */
export interface Part {
  type: string;
  index?: number;
}

/** What Vue's plugin ignores in a script: positions and comments. */
const INCIDENTAL = /^(start|end|loc|range|extra|\w+Comments)$/;

/** The block that a module's id names, if it names one of the component's own file. */
export function blockOf(id: string): Part | undefined {
  const query = new URLSearchParams(/\?vue&(type=.*)/.exec(id)?.[1]);
  const type = query.get("type");
  if (type && !query.has("src")) return { type, index: Number(query.get("index")) };
}

/** A text that is the same for two sources when this part of them is. None: there is no such part. */
export function essenceOf(compiler: SfcCompiler, source: string, part: Part): string | undefined {
  const { descriptor } = compiler.parse(source, { sourceMap: false });
  const { template, script, scriptSetup, styles, customBlocks, cssVars } = descriptor;
  const plain = (block?: Block | null) =>
    block ? JSON.stringify([block.attrs, block.content]) : undefined;
  const scripts = () => [script, scriptSetup].map((block) => block && syntaxOf(compiler, block));
  switch (part.type) {
    case "main": {
      const isScoped = styles.some(({ attrs }) => attrs.scoped);
      return JSON.stringify([scripts(), styles.length, customBlocks.length, isScoped, cssVars]);
    }
    case "script":
      return JSON.stringify(scripts());
    case "template":
      return plain(template);
    case "style":
      return plain(styles[part.index!]);
    default:
      return plain(customBlocks[part.index!]);
  }
}

/** The text of a style, template or custom block. A script reaches Vite compiled. */
export function textOf(
  compiler: SfcCompiler,
  source: string,
  { type, index }: Part,
): string | undefined {
  const { template, styles, customBlocks } =
    compiler.parse(source, { sourceMap: false }).descriptor;
  if (type === "script") return;
  return (type === "template" ? template : (type === "style" ? styles : customBlocks)[index!])
    ?.content;
}

function syntaxOf(compiler: SfcCompiler, { content, lang = "js", attrs }: Block): string {
  const plugins = [
    ...lang.startsWith("ts") ? ["typescript"] : [],
    ...lang.endsWith("x") ? ["jsx"] : [],
  ];
  try {
    const { program } = compiler.babelParse(content, { sourceType: "module", plugins });
    return JSON.stringify(
      [attrs, program],
      (key, value) => INCIDENTAL.test(key) ? undefined : value,
    );
  } catch {
    return content;
  }
}
