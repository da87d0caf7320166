/** The files of a project, as git sees them. */
import { dirname, join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { EditorError } from "./error.ts";
import type { Workspace } from "./workspace.ts";

/** The rules of the `.gitignore` in the folder whose path, with its separator, is `prefix`. */
interface Rules {
  prefix: string;
  patterns: Ignore;
}

const SKIPPED = new Set(["node_modules", ".git"]);
const MAX_GLOB_PATTERNS = 100;

/**
 * The real paths of the files below `path`, a folder at a time and in order. It leaves out what the
 * gate refuses, what a `.gitignore` names, `node_modules` and symbolic links. `path` itself is walked
 * even if it is ignored. A folder that cannot be listed is given to `onUnreadable`.
 */
export async function* walk(
  workspace: Workspace,
  path: string,
  onUnreadable?: (folder: string) => void,
): AsyncGenerator<string[]> {
  const { real: top, entriesOf } = workspace.tree(path);
  const inherited = [];
  for (let folder = top; folder !== dirname(folder) && workspace.exists(dirname(folder));) {
    inherited.push(...await rulesIn(workspace, folder = dirname(folder)));
  }

  const waiting = [{ folder: top, rules: inherited }];
  for (let next; (next = waiting.pop());) {
    const { folder } = next;
    let entries;
    try {
      entries = entriesOf(folder);
    } catch {
      onUnreadable?.(folder);
      continue;
    }
    // Rules that name this very folder were overruled, and would name all that it holds.
    const rules = next.rules.filter((each) => !isIgnored([each], folder + sep));
    if (entries.some(({ name }) => name === ".gitignore")) {
      rules.unshift(...await rulesIn(workspace, folder));
    }
    const kept = entries.filter(({ name, path, isDirectory }) =>
      !SKIPPED.has(name) && !isIgnored(rules, isDirectory ? path + sep : path)
    );
    yield kept.filter(({ isDirectory }) => !isDirectory).map(({ path }) => path);
    for (const { path, isDirectory } of kept.reverse()) {
      if (isDirectory) waiting.push({ folder: path, rules });
    }
  }
}

/** A test of relative paths against a glob, which reads as in `.gitignore`, with `{a,b}` and `!`. */
export function globTest(glob: string): (...spellings: string[]) => boolean {
  const negated = glob.startsWith("!");
  const patterns = [glob.normalize().replace(/^!?(\.\/)?/, "")];
  for (let i = 0; i < patterns.length;) {
    const braces = /\{([^{}]*)\}/.exec(patterns[i]);
    const withChoice = (choice: string) => patterns[i].replace(braces![0], () => choice);
    if (braces) patterns.splice(i, 1, ...braces[1].split(",").map(withChoice));
    else i++;
    if (patterns.length > MAX_GLOB_PATTERNS) throw new EditorError("glob has too many choices.");
  }
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (...spellings) => spellings.some((path) => matcher.ignores(path.normalize())) !== negated;
}

async function rulesIn(workspace: Workspace, folder: string): Promise<Rules[]> {
  const text = await workspace.readText(join(folder, ".gitignore")).catch(() => "");
  if (!text) return [];
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  return [{ prefix: join(folder, sep), patterns }];
}

/** `rules` come innermost first, and the first that says anything decides. */
function isIgnored(rules: readonly Rules[], path: string): boolean {
  for (const { prefix, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(prefix.length).replaceAll(sep, "/"));
    if (ignored || unignored) return ignored;
  }
  return false;
}
