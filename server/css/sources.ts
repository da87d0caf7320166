/** Finds the page's declarations in the project's files. */
import { dirname, join } from "node:path";
import valueParser from "postcss-value-parser";
import type { Workspace } from "../../editor/mod.ts";
import type { CssAgreement, CssDeclaration } from "../../protocol/mod.ts";
import type { Page } from "../mcp/page.ts";
import { sets } from "./properties.ts";
import {
  atRulesOf,
  type Context,
  declarationsOf,
  enter,
  mixinsOf,
  parseStylesheet,
  type Stylesheet,
  type Written,
} from "./stylesheet.ts";

/** Where a declaration is written, and its text there if it was found. */
export interface Located {
  place: string;
  written?: { name: string; value: string };
}

const MAX_FILES = 2000;
const MAX_COMPARED = 50;
/** A value that a preprocessor or Vue computes. */
const COMPUTED = /[$@]|v-bind/;

/** Use one for each request: it keeps what it has read. */
export class CssSources {
  #sheets = new Map<string, Promise<Stylesheet | undefined>>();
  #declarations = new Map<string, Promise<Written[]>>();

  constructor(private readonly page: Page, private readonly workspace: Workspace) {}

  /** A line is given only when one declaration in the source fits. */
  async locate(declaration: CssDeclaration): Promise<Located> {
    const { source: { file, url }, within } = declaration;
    if (!within.length) return { place: "" };
    const { files } = this.page;
    const isOurs = !url || URL.parse(url)?.origin === URL.parse(this.page.tab.url)?.origin;
    // A bundle does not say which file a rule is from, so all of the build's are searched.
    const entries = file ? [file.replace(/\?.*/, "")] : isOurs ? [...servedAt(url), ""] : [];
    for (const entry of entries) {
      const found = await this.#fitting(await this.#read(entry), declaration, !entry);
      const [first] = found;
      if (found.length === 1) {
        const written = { name: first.node.prop, value: first.node.value };
        return { place: files.location(first.file, first.line), written };
      }
      if (first && found.every((it) => it.file === first.file)) {
        return { place: files.location(first.file) };
      }
    }
    // The sheet was built from this file, but the rule is generated, or comes from a package.
    if (file) return { place: `via ${files.location(file)}` };
    return { place: url?.slice(0, 150) ?? "(a sheet with no file)" };
  }

  /** The declarations of a file and of all that it imports; for no file, of a whole bundle. */
  #read(entry: string): Promise<Written[]> {
    if (!this.#declarations.has(entry)) this.#declarations.set(entry, this.#gather(entry));
    return this.#declarations.get(entry)!;
  }

  async #gather(entry: string): Promise<Written[]> {
    // The dev server knows what an alias or a Sass load path stands for.
    const known = await this.page.read("cssFiles", { entry: entry || undefined });
    const pending = [...entry ? [entry] : [], ...known];
    const sheets = new Map<string, Stylesheet>();
    for (const file of pending) {
      if (sheets.size === MAX_FILES) break;
      const sheet = await this.#parse(file);
      if (!sheet || sheets.has(sheet.file)) continue;
      sheets.set(sheet.file, sheet);
      pending.push(...relativeImports(sheet));
    }
    const mixins = mixinsOf([...sheets.values()]);
    return [...sheets.values()].flatMap((sheet) => declarationsOf(sheet, mixins));
  }

  /** A file that is refused, gone or not CSS has no lines to give. */
  #parse(reported: string): Promise<Stylesheet | undefined> {
    const parse = async () => {
      const { files } = this.page;
      const path = files.resolve(reported);
      const text = (await this.workspace.readText(path)).replace(/\r\n?/g, "\n");
      if (/\.vue$/i.test(path) && !text.includes("<style")) return;
      files.masking?.learn(path, text);
      return await parseStylesheet(files.spell(path), text);
    };
    if (!this.#sheets.has(reported)) this.#sheets.set(reported, parse().catch(() => undefined));
    return this.#sheets.get(reported)!;
  }

  /** The declarations in the source that could be this one of the page's. */
  async #fitting(
    all: Written[],
    declaration: CssDeclaration,
    isBundle: boolean,
  ): Promise<Written[]> {
    const { name, value, within, important } = declaration;
    const context = within.reduce<Context>(enter, { selectors: [], atRules: [] });
    const named = all.filter(({ node }) =>
      sets(node.prop, name) && Boolean(node.important) === important
    );
    const [selected = []] = SELECTOR_TESTS.map((test) => named.filter((it) => test(it, context)))
      .filter((found) => found.length);
    // In one rule the last declaration counts.
    let found = [...new Map(selected.map((it) => [it.node.parent, it])).values()];

    // The browser respells any value without a `var()`, and a bundler may respell any at all.
    if (value.includes("var(") || (value && name.startsWith("--"))) {
      const same = found.filter(({ node }) =>
        COMPUTED.test(node.value) || squash(node.value) === squash(value)
      );
      const colours = same.length ? [] : await this.#compare(found, value, "color");
      const respelled = found.filter((_, index) => colours[index] === "same");
      found = [same, respelled, isBundle ? found : []].find((it) => it.length) ?? [];
    } else if (value && found.length) {
      const agreements = await this.#compare(found, value, name);
      found = found.filter((_, index) => agreements[index] !== "differs");
    }
    return [/^@(?!layer)/, /^@layer/].reduce((left, kind) => {
      const rules = ({ atRules }: Context) =>
        squash(atRules.filter((it) => kind.test(it)).join(""));
      const same = left.filter((it) => rules(it) === rules(context));
      return same.length ? same : left;
    }, found);
  }

  /** How some declarations stand to a value of a longhand. A token is read as that longhand. */
  async #compare(found: Written[], other: string, name: string): Promise<CssAgreement[]> {
    const claims = found.slice(0, MAX_COMPARED).map(({ node: { prop, value } }) => (
      { name, written: prop.startsWith("--") ? name : prop, value, other }
    ));
    return claims.length ? await this.page.read("cssCheck", { claims }) : [];
  }
}

/** The ways in which a source's selectors may give those of the page, from the surest. */
const SELECTOR_TESTS: ((source: Context, page: Context) => boolean)[] = [
  (source, page) => spelled(source, spaced) === spelled(page, spaced),
  (source, page) => spelled(source, squash) === spelled(page, squash),
  // `@extend` and minifiers join the selectors of several rules.
  (source, page) =>
    source.selectors.length > 0 &&
    source.selectors.every((it) => page.selectors.some((other) => squash(other) === squash(it))),
  // Sass fills `#{…}` in, and Less `@{…}`.
  (source, page) =>
    source.selectors.some((it) => {
      const literals = squash(it).split(/[#@]\{[^}]*\}/);
      if (literals.length < 2 || literals.length > 4 || literals.join("").length < 4) return false;
      const pattern = new RegExp(
        `^${literals.map((it) => it.replace(/\W/g, "\\$&")).join("\\.?[\\w-]*")}$`,
      );
      return page.selectors.some((other) => pattern.test(squash(other)));
    }),
];

function spelled({ selectors }: Context, spell: (selector: string) => string): string {
  return selectors.map(spell).sort().join();
}

/** A selector without what scoping and the spelling of the browser or a minifier change. */
function spaced(text: string): string {
  return text.toLowerCase().replace(
    /\/\*[^]*?\*\/|\[data-v-[\w-]+\]|::?(v-)?(deep|global|slotted)\b|["']/g,
    "",
  )
    .replaceAll("::", ":").replace(/\s+/g, " ").replace(/ ?([>+~]) ?/g, "$1").trim();
}

/** The same for a value too, without the spaces and brackets that `:deep()` moves. */
function squash(text: string): string {
  return spaced(text).replace(/[\s&()*]/g, "");
}

/** The files that the page's own server may have served at an address. */
function servedAt(address?: string): string[] {
  const path = address && URL.parse(address)?.pathname;
  return path ? [`public${path}`, path.slice(1)] : [];
}

function relativeImports(sheet: Stylesheet): string[] {
  return atRulesOf(sheet, "import").flatMap(({ params }) => {
    const [first] = valueParser(params).nodes;
    const target = first?.type === "function" ? first.nodes[0]?.value : first?.value;
    return target && !/^(\/|\w+:)/.test(target) ? join(dirname(sheet.file), target) : [];
  });
}
