/** What differs between a revision and the working tree, by git's account. */
import { basename, join, relative, sep } from "node:path";
import { isEnvFile } from "../../editor/mod.ts";
import { git, gitList, textAt, topOf } from "./git.ts";

/** Some lines in a row: how many lie before the first, and the number of the last. */
export type Span = [start: number, end: number];

/** Lines of the commit, and those that the working tree has in their place. Either may be none. */
export interface Hunk {
  before: Span;
  after: Span;
}

/** A file that differs. It may be a protected one: quote it only through the file gate. */
export interface ChangedFile {
  /** From the app's root, with `/`. One elsewhere in the repository starts with `../`. */
  path: string;
  status: "added" | "modified" | "deleted";
  /** The lines that are new or changed, numbered as in the working tree. */
  lines: number[];
  /** The lines that are gone or changed, numbered as in the commit. */
  removed: number[];
  /** The lines after which others were only removed. 0 is the start of the file. */
  cuts: number[];
  /** None if it is untracked or binary. */
  hunks: Hunk[];
  /** The lines that git removed and added, each after its `-` or `+`. None if it is untracked. */
  patch: string[];
}

/** All that differs from a commit. */
export interface Changes {
  commit: string;
  files: ChangedFile[];
  /** Sentences for the reply, on changes that the comparison cannot show. */
  notes: string[];
}

/** What marks a file as a report of ours. */
export const REPORT_TAG = '<meta name="generator" content="vuesonde diff">';

const LOCK_FILE = /(^|\/)(package-lock\.json|(pnpm-lock\.yaml)|(yarn|bun|deno)\.lock|bun\.lockb)$/;
/** As many paths as fit on any system's command line. */
const BATCH = 100;

/**
 * Compares the whole repository that holds `root` with a revision. Untracked files count as added,
 * except env files, which both sides share, and our own reports.
 */
export async function changesSince(root: string, base = "HEAD"): Promise<Changes> {
  const top = await topOf(root);
  const commit = await commitOf(top, base);
  const both = await Promise.all([trackedChanges(top, commit), untrackedFiles(top)]);
  const files = [...new Map(both.flat().map((file) => [file.path, file])).values()];
  const fromRoot = (path: string) => relative(root, join(top, path)).replaceAll(sep, "/");
  return {
    commit,
    files: files.map((file) => ({ ...file, path: fromRoot(file.path) })),
    notes: await dependencyNotes(top, commit, files),
  };
}

async function commitOf(top: string, base: string): Promise<string> {
  const find = async (name: string) => {
    const args = ["--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
    return /^[\da-f]+$/m.exec(await git(top, "rev-parse", ...args).catch(() => ""))?.[0];
  };
  const commit = await find(base);
  if (commit) return commit;
  throw new Error(
    await find("HEAD")
      ? `git knows no commit ${JSON.stringify(base.slice(0, 100))} here. ` +
        "base takes one revision, such as HEAD, HEAD~1, main or a hash."
      : "The repository has no commit yet, so there is no base. Commit the version that works.",
  );
}

/** `git diff` would rewrite the index, and obey the user's settings for its layout. */
async function trackedChanges(top: string, commit: string): Promise<ChangedFile[]> {
  const flags = ["-p", "-U0", "--no-prefix", "--no-renames", "--ignore-cr-at-eol"];
  const diff = (...paths: string[]) => git(top, "diff-index", ...flags, commit, "--", ...paths);
  // A partial clone may lack a file altogether, and then so do both sides.
  const output = await diff().catch(async (error) => {
    const gone = await gitList(top, "diff-index", "--raw", "--diff-filter=D", commit, "--");
    const left: string[] = [];
    for (let i = 0; i < gone.length; i += 2) {
      await git(top, "cat-file", "-e", gone[i].split(" ")[2])
        .catch(() => left.push(`:(exclude,literal)${gone[i + 1]}`));
    }
    if (!left.length) throw error;
    return await diff(...left);
  });
  return `\n${output}`.split("\ndiff --git ").slice(1).flatMap((section) => {
    const [names, ...rows] = section.split("\n");
    const name = names.slice(0, (names.length - 1) / 2);
    const has = (start: string) => rows.some((row) => row.startsWith(start));
    const status = has("new file") ? "added" : has("deleted file") ? "deleted" : "modified";
    if (status === "modified" && !has("@@") && !has("Binary")) return [];
    const hunks = rows.flatMap((row): Hunk[] => {
      const [, before, after] = /^@@ -(\S+) \+(\S+)/.exec(row) ?? [];
      return before ? [{ before: spanOf(before), after: spanOf(after) }] : [];
    });
    const body = hunks.length ? rows.slice(rows.findIndex((row) => row.startsWith("@@"))) : [];
    return {
      path: unquote(name),
      status,
      lines: hunks.flatMap(({ after }) => linesIn(after)),
      removed: hunks.flatMap(({ before }) => linesIn(before)),
      cuts: hunks.flatMap(({ after: [start, end] }) => start === end ? start : []),
      hunks,
      patch: body.filter((row) => /^[-+]/.test(row)),
    };
  });
}

async function untrackedFiles(top: string): Promise<ChangedFile[]> {
  const listed = await gitList(top, "ls-files", "-o", "--exclude-standard", "-x", "node_modules");
  const search = ["--untracked", "--no-color", "-lF", "-e", REPORT_TAG, "--", "*.html", "*.htm"];
  const reports = listed.some((path) => /\.html?$/.test(path))
    ? await gitList(top, "grep", ...search).catch((): string[] => [])
    : [];
  const paths = listed.filter((path) =>
    !isEnvFile(basename(path)) && !path.endsWith("/") && !reports.includes(path)
  );
  const counts = new Map<string, number>();
  for (let i = 0; i < paths.length; i += BATCH) {
    const batch = paths.slice(i, i + BATCH).map((path) => `:(literal)${path}`);
    const flags = ["--untracked", "--no-color", "-czI", "-e", ""];
    // It fails when no file has a line.
    const rows = await git(top, "grep", ...flags, "--", ...batch).catch(() => "");
    for (const [, path, count] of rows.matchAll(/([^\0]+)\0(\d+)\n/g)) counts.set(path, +count);
  }
  return paths.map((path) => {
    const lines = linesIn([0, counts.get(path) ?? 0]);
    return { path, status: "added", lines, removed: [], cuts: [], hunks: [], patch: [] };
  });
}

/** Both sides run on the packages that are installed now. */
async function dependencyNotes(top: string, commit: string, files: ChangedFile[]) {
  const changed = new Set<string>();
  for (const { path, status, patch } of files) {
    if (basename(path) !== "package.json" || status !== "modified") continue;
    const before = dependenciesIn(await textAt(top, commit, path));
    const added = patch.filter((row) => row.startsWith("+")).join("\n").replace(/\s/g, "");
    const removed = patch.filter((row) => row.startsWith("-")).join("\n").replace(/\s/g, "");
    // A package that is only new needs no note: the base does not import it.
    for (const [name, version] of Object.entries(before)) {
      const entry = `"${name}":"${version}"`;
      if (removed.includes(entry) && !added.includes(entry)) {
        changed.add(`${name} (was ${version})`);
      }
    }
  }
  const isRelocked = !files.some(({ path }) => basename(path) === "package.json");
  const lock = files.find(({ path, status }) => status === "modified" && LOCK_FILE.test(path));
  if (!changed.size && lock && isRelocked) changed.add(`those of ${lock.path}`);
  if (!changed.size) return [];
  const names = [...changed].slice(0, 5).join(", ") +
    (changed.size > 5 ? ` and ${changed.size - 5} more` : "");
  return [
    `Dependencies changed: ${names}. Both sides run on the packages that are installed now, ` +
    "so what that change does is not compared.",
  ];
}

function dependenciesIn(manifest = ""): Record<string, string> {
  try {
    const { dependencies, devDependencies } = JSON.parse(manifest);
    return { ...dependencies, ...devDependencies };
  } catch {
    return {};
  }
}

/** Git quotes a name that has a quote, a backslash or a control character, as C would. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const letters: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
  return name.slice(1, -1).replace(/\\(\d{3}|.)/g, (_, code: string) => {
    return /["\\]/.test(code) ? code : String.fromCharCode(letters[code] ?? parseInt(code, 8));
  });
}

/** Git writes `first,count`, and for no lines the one that they would follow. */
function spanOf(text: string): Span {
  const [first, count = 1] = text.split(",").map(Number);
  return count ? [first - 1, first - 1 + count] : [first, first];
}

/** The numbers of a span's lines. */
export function linesIn([start, end]: Span): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i + 1);
}
