/**
 * Reads and extends a bundler's config. Text is inserted at the parser's positions and nothing is
 * printed anew, so every other byte of the file stays as it is.
 */
import { parse } from "@babel/parser";
import type { PluginName } from "../installation.ts";
import { endingAt, indentAt } from "./layout.ts";

type Program = ReturnType<typeof parse>["program"];
type Statement = Program["body"][number];
type Expression = Extract<Statement, { type: "ExpressionStatement" }>["expression"];
type Of<Type> = Extract<Expression, { type: Type }>;
type Property = Extract<Of<"ObjectExpression">["properties"][number], { type: "ObjectProperty" }>;

/** Any node, as far as its place in the text matters. */
interface Located {
  type: string;
  start?: number | null;
  end?: number | null;
}

type Insertion = [offset: number, text: string];

/** The import or `require` that is left when the plugin's call has been commented out. */
const BINDS_PLUGIN = /^(import\s+vuesonde\s|\w+\s*\{\s*vuesonde[\s,]*\})/;
/** One of the plugins, by the package's name or by a path. */
const SPECIFIER = /vuesonde.*[\\/](vite|rsbuild|webpack|nuxt)(\.[jt]s)?$/;

/** A config, and the plugin that it takes. */
export interface BundlerConfig {
  file: string;
  plugin: PluginName;
  source: string;
}

/**
 * The source with the plugin added. Throws the reason where it cannot be sure of the place.
 * @param options The plugin's argument as code, or "".
 */
export function withPlugin({ file, plugin, source }: BundlerConfig, options: string): string {
  if (/\r(?!\n)/.test(source)) throw new Error("it has a line that ends in CR without LF");
  const program = programOf(source);
  const exported = exportedValue(program);
  const object = exported && objectOf(exported, [program.body]);
  if (!object) {
    throw new Error("it does not export one object that can be found without running it");
  }
  const string = descendants(program).find(({ type }) => type === "StringLiteral");
  const quote = string ? source[string.start!] : '"';
  const from = `${quote}vuesonde/${plugin}${quote}`;

  let insertions: Insertion[];
  if (plugin === "nuxt") {
    insertions = extend(source, object, ["modules"], options ? `[${from}, ${options}]` : from);
  } else {
    const keys = /\bvue\.config\.\w+$/.test(file) ? ["configureWebpack", "plugins"] : ["plugins"];
    const isImported = program.body.some((node) => BINDS_PLUGIN.test(textOf(source, node)));
    insertions = [
      ...isImported ? [] : [importing(source, program, from)],
      ...extend(source, object, keys, `vuesonde(${options})`, plugin === "webpack"),
    ];
  }
  const edited = insertions.sort(([a], [b]) => a - b).reduceRight(
    (text, [offset, added]) => text.slice(0, offset) + added + text.slice(offset),
    source,
  );
  programOf(edited);
  return edited;
}

/** Whether the code uses the plugin. A comment does not, nor does an import alone. */
export function usesPlugin(source: string): boolean {
  let program: Program;
  try {
    program = programOf(source);
  } catch {
    return /^(?!\s*(\/\/|\/?\*)).*vuesonde/m.test(source);
  }
  const names = ["vuesonde", ...aliasesOf(program)];
  return program.body
    .filter((node) => node.type !== "ImportDeclaration" && !BINDS_PLUGIN.test(textOf(source, node)))
    .flatMap((node) => descendants(node) as Expression[])
    .some((node) =>
      node.type === "Identifier"
        ? names.includes(node.name)
        : node.type === "StringLiteral" && SPECIFIER.test(node.value)
    );
}

/** The plugin's `port` option: a number, "unset", or "unknown" where only running it would tell. */
export function pluginPort(source: string): number | "unset" | "unknown" {
  let program: Program;
  try {
    program = programOf(source);
  } catch {
    return "unknown";
  }
  const aliases = aliasesOf(program);
  const isOurs = (node?: Located | null) => {
    const text = node ? textOf(source, node) : "";
    return aliases.includes(text) || /^(vuesonde|["'].*vuesonde.*["'])$/.test(text);
  };
  const options = (descendants(program) as (Expression | Property)[]).flatMap((node) => {
    if (node.type === "CallExpression" && isOurs(node.callee)) return node.arguments[0] ?? [];
    if (node.type === "ObjectProperty" && isOurs(node.key)) return node.shorthand ? [] : node.value;
    const [first, second] = node.type === "ArrayExpression" ? node.elements : [];
    return isOurs(first) && second?.type === "ObjectExpression" ? second : [];
  })[0];
  if (!options) return "unset";
  if (options.type !== "ObjectExpression" || hasSpread(options)) return "unknown";
  const port = propertyOf(options, "port")?.value;
  if (!port) return "unset";
  return port.type === "NumericLiteral" ? port.value : "unknown";
}

function programOf(source: string): Program {
  // Babel has dropped the older keyword of import attributes. The padding keeps every offset.
  const modern = source.replace(/(["'][ \t]*)assert(?=[ \t]*\{)/g, "$1with  ");
  return parse(modern, { sourceType: "unambiguous", plugins: ["typescript"] }).program;
}

/** The names under which the plugin is imported. */
function aliasesOf({ body }: Program): string[] {
  return body.flatMap((node) =>
    node.type === "ImportDeclaration" && node.source.value.includes("vuesonde")
      ? node.specifiers.map(({ local }) => local.name)
      : []
  );
}

/** The right side of `export default` or `module.exports =`. */
function exportedValue({ body }: Program): Located | undefined {
  for (const node of body) {
    if (node.type === "ExportDefaultDeclaration") return node.declaration;
    if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression") {
      continue;
    }
    const { left, right } = node.expression;
    const isExports = left.type === "MemberExpression" && left.object.type === "Identifier" &&
      left.object.name === "module";
    if (isExports) return right;
  }
}

/** Looks through `defineConfig()`, a cast, a constant and a function with one `return`. */
function objectOf(value: Located, scopes: Statement[][]): Of<"ObjectExpression"> | undefined {
  const node = value as Expression | Statement;
  switch (node.type) {
    case "ObjectExpression":
      return node;
    case "TSAsExpression":
    case "TSSatisfiesExpression":
      return objectOf(node.expression, scopes);
    case "CallExpression": {
      const defines = node.callee.type === "Identifier" &&
        /^define\w*Config$/.test(node.callee.name);
      return defines && node.arguments.length ? objectOf(node.arguments[0], scopes) : undefined;
    }
    case "Identifier": {
      const declaration = scopes.flat()
        .flatMap((each) => each.type === "VariableDeclaration" ? each.declarations : [])
        .find(({ id }) => id.type === "Identifier" && id.name === node.name);
      const init = declaration?.init;
      return init && init.end! <= node.start! ? objectOf(init, scopes) : undefined;
    }
    case "ArrowFunctionExpression":
    case "FunctionExpression":
    case "FunctionDeclaration": {
      if (node.body.type !== "BlockStatement") return objectOf(node.body, scopes);
      const returns = descendants(node.body, ({ type }) => !/Function|Method/.test(type))
        .filter(({ type }) => type === "ReturnStatement");
      const { argument } = returns[0] as Extract<Statement, { type: "ReturnStatement" }> ?? {};
      if (returns.length !== 1 || !argument) return undefined;
      return objectOf(argument, [node.body.body, ...scopes]);
    }
  }
}

/**
 * Adds an item to the list at `keys`, making what is missing on the way.
 * @param flat Whether the bundler refuses a list inside the list.
 */
function extend(
  source: string,
  object: Of<"ObjectExpression">,
  [key, ...deeper]: string[],
  item: string,
  flat = true,
): Insertion[] {
  const property = propertyOf(object, key);
  const later = object.properties.slice(property ? object.properties.indexOf(property) + 1 : 0);
  if (hasSpread({ properties: later })) throw new Error(`a spread may set its ${key}`);
  if (!property) {
    if (object.properties.some((each) => each.type === "ObjectMethod" && nameOf(each) === key)) {
      throw new Error(`its ${key} is a function`);
    }
    const value = deeper.reduceRight((inner, name) => `{ ${name}: ${inner} }`, `[${item}]`);
    return appending(source, object, object.properties, `${key}: ${value}`);
  }
  const { value } = property;
  if (deeper.length) {
    if (value.type !== "ObjectExpression") throw new Error(`its ${key} is not a plain object`);
    return extend(source, value, deeper, item, flat);
  }
  if (value.type === "ArrayExpression") {
    return appending(source, value, value.elements.filter((each) => each !== null), item);
  }
  if (flat) throw new Error(`its ${key} is not a plain list`);
  if (property.shorthand) return [[property.end!, `: [${key}, ${item}]`]];
  const start = Number(value.extra?.parenStart ?? value.start);
  return [[start, "["], [property.end!, `, ${item}]`]];
}

/** Adds a last member to an array or an object, laid out like the one before it. */
function appending(source: string, list: Located, members: Located[], text: string): Insertion[] {
  const last = members.at(-1);
  if (!last) return [[list.start! + 1, list.type === "ObjectExpression" ? ` ${text} ` : text]];
  // What follows the last member can only be closing parentheses, a comma and comments.
  const tail = source.slice(last.end!, list.end! - 1)
    .replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => " ".repeat(comment.length));
  const end = last.end! + tail.lastIndexOf(")") + 1;
  const breakAt = tail.search(/\r?\n\s*$/);
  if (breakAt < 0) return [[end, `, ${text}`]];
  const hasComma = tail.includes(",");
  const lineEnd = last.end! + tail.search(/\r?\n[^\n]*$/);
  const line = `${endingAt(source, lineEnd)}${indentAt(source, last.start!)}${text}`;
  return hasComma ? [[lineEnd, `${line},`]] : [[end, ","], [lineEnd, line]];
}

/** The plugin's import or `require`, after the others and in their style. */
function importing(source: string, program: Program, from: string): Insertion {
  const isModule = program.sourceType === "module";
  const last = program.body.findLast((node) =>
    isModule
      ? node.type === "ImportDeclaration"
      : /^\w+[^=]*=\s*require\(/.test(textOf(source, node))
  );
  const semicolon = textOf(source, last ?? program.body.at(-1)!).endsWith(";") ? ";" : "";
  const line = isModule
    ? `import { vuesonde } from ${from}${semicolon}`
    : `const { vuesonde } = require(${from})${semicolon}`;
  const eol = endingAt(source, last?.end ?? 0);
  const rest = last &&
    /^[ \t]*(\/\/.*|\/\*((?!\*\/).)*\*\/[ \t]*(?=\r?\n))?/.exec(source.slice(last.end!))![0];
  if (last && (isModule || last.end! < exportedValue(program)!.start!)) {
    return [last.end! + rest!.length, eol + line];
  }
  // A comment such as `/** @type … */` belongs to the statement below it.
  const [first] = program.body;
  const doc = first.leadingComments?.findLast(({ value }) => /^[*/]/.test(value));
  // A `/// <reference>` counts only above every statement.
  return [(doc?.type === "CommentBlock" ? doc : first).start!, line + eol + eol];
}

function propertyOf({ properties }: Of<"ObjectExpression">, key: string): Property | undefined {
  return properties.filter((each) => each.type === "ObjectProperty")
    .findLast((each) => nameOf(each) === key);
}

function nameOf({ key }: Pick<Property, "key">): unknown {
  return key.type === "Identifier" ? key.name : "value" in key && key.value;
}

function hasSpread({ properties }: { properties: Located[] }): boolean {
  return properties.some(({ type }) => type === "SpreadElement");
}

/** The nodes below one, without those that `enters` turns away. */
function descendants(node: Located, enters = (_: Located) => true): Located[] {
  return Object.values(node).flat()
    .filter((child): child is Located => typeof child?.type === "string" && enters(child))
    .flatMap((child) => [child, ...descendants(child, enters)]);
}

function textOf(source: string, { start, end }: Located): string {
  return source.slice(start!, end!);
}
