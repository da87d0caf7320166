/** The values that a file holds under keys, with their lines: in JSON, YAML, a script or an `<i18n>` block. */
import { childrenOf, nameOf, type Node, SourceFile } from "./source_file.ts";

/** A text, a property, or the text that a call is given first. */
export interface Entry {
  /** The keys above it, its own last. A block's `locale` attribute comes first. */
  keys: string[];
  text?: string;
  /** Whether it is a property whose value is a call, a function, a list or an object. */
  isCode?: boolean;
  /** The function that it is the first argument of. */
  callee?: string;
  offset: number;
}

const BLOCK = /^<i18n(\s[^>]*)?>([^]*?)<\/i18n>/dgm;
const CODE = /^(Call|Array|Object|ArrowFunction|Function)Expression$/;

/** The entries of a file. What does not parse has none. */
export async function entriesOf(path: string, text: string): Promise<Entry[]> {
  const language = path.slice(path.lastIndexOf(".") + 1);
  if (/^(ya?ml|json5?)$/.test(language)) return await inData(text, language);
  const entries = inScript(new SourceFile(path, text).statements);
  for (const block of language === "vue" ? text.matchAll(BLOCK) : []) {
    const attribute = (name: string) =>
      new RegExp(`\\s${name}=["'](.+?)["']`).exec(block[1] ?? "")?.[1];
    const locale = attribute("locale");
    // A bundler's plugin can make YAML the default, and YAML reads JSON too.
    for (const { keys, text, offset } of await inData(block[2], attribute("lang") ?? "yaml")) {
      entries.push({
        keys: locale ? [locale, ...keys] : keys,
        text,
        offset: block.indices![2]![0] + offset,
      });
    }
  }
  return entries;
}

async function inData(text: string, language: string): Promise<Entry[]> {
  if (language.startsWith("y")) return await inYaml(text).catch(() => []);
  return inScript(new SourceFile("data.js", `(${text}\n)`).statements)
    .map((entry) => ({ ...entry, offset: entry.offset - 1 }));
}

function inScript(statements: Node[]): Entry[] {
  const entries: Entry[] = [];
  const visit = (node: Node, keys: string[]) => {
    const offset = node.start!;
    if (node.type === "StringLiteral") entries.push({ keys, text: node.value, offset });
    else if (node.type === "TemplateLiteral" && !node.expressions.length) {
      entries.push({ keys, text: node.quasis[0].value.cooked ?? "", offset });
    } else if (node.type === "ObjectProperty") {
      const below = [...keys, nameOf(node.key) ?? ""];
      entries.push({ keys: below, isCode: CODE.test(node.value.type), offset });
      visit(node.value, below);
    } else if (node.type === "ArrayExpression") {
      node.elements.forEach((item, index) => item && visit(item, [...keys, String(index)]));
    } else {
      const [first] = node.type === "CallExpression" ? node.arguments : [];
      const name = node.type === "ObjectMethod"
        ? nameOf(node.key)
        : "id" in node
        ? nameOf(node.id)
        : undefined;
      if (node.type === "CallExpression" && first?.type === "StringLiteral") {
        entries.push({ keys: [first.value], callee: nameOf(node.callee), offset });
      }
      // The name of a variable or a function counts as a key.
      for (const child of childrenOf(node)) visit(child, name ? [...keys, name] : keys);
    }
  };
  for (const statement of statements) visit(statement, []);
  return entries;
}

/** A mapping or a sequence that is being read: how many nodes it has had, and its latest key. */
interface Collection {
  keyed: boolean;
  count: number;
  key: string;
  keyOffset?: number;
}

async function inYaml(text: string): Promise<Entry[]> {
  const { EVENT_ID, getScalarValue, parseEvents } = await import("js-yaml");
  const entries: Entry[] = [];
  const open: Collection[] = [];
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.POP) open.pop();
    if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
    const parent = open.at(-1);
    const position = parent ? parent.count++ : 0;
    if (parent && !parent.keyed) parent.key = String(position);
    if (event.type === EVENT_ID.SCALAR) {
      const value = getScalarValue(text, event);
      if (parent?.keyed && position % 2 === 0) {
        [parent.key, parent.keyOffset] = [value, event.valueStart];
      } else {
        const offset = parent?.keyOffset ?? event.valueStart;
        entries.push({ keys: open.map(({ key }) => key), text: value, offset });
      }
    } else if (event.type !== EVENT_ID.ALIAS) {
      open.push({ keyed: event.type === EVENT_ID.MAPPING, count: 0, key: "" });
    }
  }
  return entries;
}
