/** The values that settings, scripts and tables give a name, with no quotes around them. */

/** A value with its names, the outermost first, and where it starts in the text. */
export interface Named {
  keys: string[];
  value: string;
  index: number;
}

/** `[section]`, or `name = value`, `name := value`, `ENV NAME value` and `name value`. */
const ASSIGNMENT =
  /^\[([\w.-]+)\]|^[ \t]*(?:(?:export|ENV|ARG|set) +)?([\w.-]{1,60})(?:[ \t]*[:?+]?=[ \t]*|[ \t]+)["']?([^\s"']*[^\s"';])["']?;?(?:[ \t]+(?:[#;].*)?)?$/dgm;
/** `--token value`. */
const FLAG = /(?<=\s--)([a-z-]{3,30}) +["']?([^\s"'`-][^\s"'`]*)/dg;
/** The password in `curl -u ada:…`, `btoa("ada:…")` and `auth: "ada:…"`. */
const LOGIN =
  /(?:\s(?:-u|--user|--proxy-user)[ =]?["']?|(?:btoa\(|Buffer\.from\(|\bauth: ?)["'`])[\w.@-]{0,64}:([^\s"'`]+)/dg;
/** A line of YAML: its indentation, its key, and a value of one word. */
const YAML_LINE =
  /^([ -]*)(?![ -])(?:["']?([\w.-]{1,60})["']?:(?: +(?! )|$))?(?:[|>][+-]?|["']?([^\s"']+)["']?)?(?: +(?:#.*)?)?$/dgm;

/** What a file of settings, a script or a note names. */
export function* settingsIn(path: string, text: string): Generator<Named> {
  let section: string[] = [];
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [, heading, key, value] = match;
    if (heading) section = heading.split(".");
    else yield { keys: [...section, key], value, index: match.indices![3]![0] };
  }
  for (const match of text.matchAll(FLAG)) {
    yield { keys: [match[1]], value: match[2], index: match.indices![2]![0] };
  }
  if (/\.ya?ml$/i.test(path)) yield* yamlIn(text);
  if (/\.(mdx?|[ct]sv)$/i.test(path)) yield* cellsIn(text, /v$/i.test(path));
  // A file of one word goes by its own name, as `token.txt` does.
  if (/^\S+\s*$/.test(text)) {
    const name = path.replace(/^.*[\\/]\.?|\.txt$/g, "");
    yield { keys: [name], value: text.trim(), index: 0 };
  }
}

/** The passwords that follow a user's name, in any file. */
export function* loginsIn(text: string): Generator<Named> {
  for (const match of text.matchAll(LOGIN)) {
    yield { keys: ["login", "password"], value: match[1], index: match.indices![1]![0] };
  }
}

function* yamlIn(text: string): Generator<Named> {
  let above: { depth: number; key: string }[] = [];
  for (const match of text.matchAll(YAML_LINE)) {
    const [, { length: depth }, key, value] = match;
    if (!key && !value) continue;
    above = above.filter((it) => it.depth < depth);
    if (key) above.push({ depth, key });
    if (value) yield { keys: above.map((it) => it.key), value, index: match.indices![3]![0] };
  }
}

/** Each cell of a table, under the heading of its column. */
function* cellsIn(text: string, isCsv: boolean): Generator<Named> {
  const separator = isCsv ? /[,;\t]/.exec(text)?.[0] ?? "," : "|";
  const cell = new RegExp(`(?<=^|[${separator}])(?: *"[^"]*"|[^${separator}]*)`, "g");
  let headings: string[] | undefined;
  for (const { 0: line, index } of text.matchAll(/^.+/gm)) {
    if (!isCsv && !line.includes(separator)) {
      headings = undefined;
      continue;
    }
    const cells = [...line.matchAll(cell)];
    const values = cells.map(([it]) => it.trim().replace(/^["`]|["`]$/g, ""));
    for (const [column, value] of values.entries()) {
      if (!headings?.[column] || !value) continue;
      const start = line.indexOf(value, cells[column].index);
      yield { keys: [headings[column]], value, index: index + start };
    }
    headings ??= values;
  }
}
