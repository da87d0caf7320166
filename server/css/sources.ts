import { dirname, join } from "node:path";
import { type AtRule, type Container, type Declaration, parse, type Rule } from "postcss";
import type { Workspace } from "../../editor/mod.ts";
import type { CssDeclaration } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";
import { sets } from "./properties.ts";

/** A declaration in a source file. */
interface Written {
  file: string;
  line: number;
  node: Declaration;
  within: string[];
}

/** Where a declaration is written, and its text there if it was found. */
export interface Located {
  place: string;
  written?: { name: string; value: string };
}

const MAX_FILES = 40;

/** Finds the page's declarations in the project's files. Use one for each request. */
export class CssSources {
  #parsed = new Map<string, Promise<Written[] | undefined>>();

  constructor(
    private readonly files: PageFiles,
    private readonly workspace: Workspace,
    private readonly pageUrl: string,
  ) {}

  /** A line is given only when one declaration in the source fits. */
  async locate(declaration: CssDeclaration): Promise<Located> {
    const { source: { file, url }, within } = declaration;
    if (!within.length) return { place: "" };
    for (const entry of file ? [file.replace(/\?.*/, "")] : this.#servedFrom(url)) {
      const all = await this.#read(entry, []);
      const found = all ? fitting(all, declaration) : [];
      const [first] = found;
      if (found.length === 1) {
        const written = { name: first.node.prop, value: first.node.value };
        return { place: this.files.location(first.file, first.line), written };
      }
      if (first && found.every((it) => it.file === first.file)) {
        return { place: this.files.location(first.file) };
      }
    }
    // The sheet was built from this file, but the rule is generated, or comes from an import.
    if (file) return { place: `via ${this.files.location(file)}` };
    return { place: url?.slice(0, 150) ?? "(a sheet with no file)" };
  }

  /** The files that the page's own server may have served at an address. */
  #servedFrom(address?: string): string[] {
    const url = address ? URL.parse(address) : null;
    if (!url || url.origin !== URL.parse(this.pageUrl)?.origin) return [];
    return [`public${url.pathname}`, url.pathname.slice(1)];
  }

  #read(file: string, importers: string[]): Promise<Written[] | undefined> {
    if (importers.includes(file) || this.#parsed.size > MAX_FILES) return Promise.resolve([]);
    // Only entries are shared: two files that import each other would wait for each other.
    const key = [...importers, file].join("\n");
    if (!this.#parsed.has(key)) {
      // A file that is refused, gone or not CSS has no lines to give.
      this.#parsed.set(key, this.#parse(file, importers).catch(() => undefined));
    }
    return this.#parsed.get(key)!;
  }

  async #parse(file: string, importers: string[]): Promise<Written[]> {
    const text = await this.workspace.readText(this.files.resolve(file));
    const root = parse(await cssIn(file, text.replace(/\r\n?/g, "\n")), { map: false });
    const written: Written[] = [];
    const imports: string[] = [];
    root.walk((node) => {
      if (node.type === "decl") {
        written.push({ file, line: node.source!.start!.line, node, within: preludes(node.parent) });
      } else if (node.type === "atrule" && node.name === "import") {
        const target = /^(?:url\()?\s*["']?([^"')\s]+)/.exec(node.params)?.[1];
        if (target && !/^(\/|\w+:)/.test(target)) imports.push(join(dirname(file), target));
      }
    });
    const imported = await Promise.all(imports.map((it) => this.#read(it, [...importers, file])));
    return [...imported.flatMap((it) => it ?? []), ...written];
  }
}

/** The CSS in a file, on the lines where it stands. */
async function cssIn(file: string, text: string): Promise<string> {
  // Sass and Less have line comments, which CSS has not.
  const uncommented = (css: string) => css.replace(/(^|[\s;{}])\/\/(?!.*\*\/).*/g, "$1");
  if (!/\.vue$/i.test(file)) return uncommented(text);
  const { parse } = await import("@vue/compiler-sfc");
  return parse(text, { sourceMap: false }).descriptor.styles.reduce((css, { content, loc }) => {
    const gap = loc.start.line - css.split("\n").length;
    return css + "\n".repeat(gap) + uncommented(content);
  }, "");
}

function preludes(node?: Container): string[] {
  if (!node || node.type === "root") return [];
  const { name, params } = node as AtRule;
  const own = node.type === "rule" ? (node as Rule).selector : name === "theme" // Tailwind's block of tokens
    ? ":root, :host"
    : `@${name} ${params}`;
  return [...preludes(node.parent as Container), own];
}

/** The declarations in the source that could be this one of the page's. */
function fitting(all: Written[], declaration: CssDeclaration): Written[] {
  const { name, value, within, important } = declaration;
  const parts = (list: string[], kind: RegExp) =>
    squash(list.filter((it) => kind.test(it)).join(""));
  const selector = parts(within, /^[^@]/);
  const named = all.filter((it) =>
    sets(it.node.prop, name) && Boolean(it.node.important) === important &&
    parts(it.within, /^[^@]/) === selector
  );
  // In one rule the last declaration counts. The browser respells any value without a `var()`.
  const verbatim = value && (name.startsWith("--") || value.includes("var("));
  const found = [...new Map(named.map((it) => [it.node.parent, it])).values()].filter(({ node }) =>
    !verbatim || /[$@]|v-bind/.test(node.value) || squash(node.value) === squash(value)
  );
  return [/^@(?!layer)/, /^@layer/].reduce((left, kind) => {
    const same = left.filter((it) => parts(it.within, kind) === parts(within, kind));
    return same.length ? same : left;
  }, found);
}

/** A selector or a value without what scoping, nesting and the browser's spelling change. */
function squash(text: string): string {
  return text.toLowerCase()
    .replace(/\/\*[^]*?\*\/|\[data-v-[\w-]+\]|:(deep|global|slotted)\b|[\s&"'()*]/g, "");
}
