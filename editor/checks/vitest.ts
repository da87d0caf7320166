/** The command that runs a project's own Vitest, as its user would from a shell. */
import { basename, join, relative, sep } from "node:path";
import { EditorError } from "../error.ts";
import { type Command, installedAbove, isFile, notInstalled, upwards } from "./program.ts";
import { below } from "../files/spelling.ts";
import type { TestRequest } from "./test_request.ts";
import { walk } from "../files/walk.ts";
import type { Workspace } from "../files/workspace.ts";

const SCRIPT = "vitest/vitest.mjs";
const MAX_EXCLUDED = 100;
const CONFIGS = ["vitest.config", "vite.config", "vitest.workspace"]
  .flatMap((name) =>
    ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((end) => `${name}.${end}`)
  );

/** @throws {EditorError} if Vitest is missing, or too old for the request. */
export async function vitestCommand(workspace: Workspace, request: TestRequest): Promise<Command> {
  const { path, name, verbose, collectOnly } = request;
  const target = workspace.resolve(path || ".", "read");
  const installed = installedAbove(target, SCRIPT);
  if (!installed) throw notInstalled("Vitest", target);
  const modules = join(installed, "node_modules");
  const { version } = JSON.parse(await Deno.readTextFile(join(modules, "vitest/package.json")));
  const major = parseInt(version);
  if (collectOnly && major < 2) {
    throw new EditorError(`collect_only needs Vitest 2 or later, and this is ${version}.`);
  }

  // Vitest reads a config's paths from where it is started, so that is the config's folder.
  const folders = upwards(target)
    .filter((folder) => workspace.exists(folder) || below(installed, folder) !== undefined)
    .toArray();
  const having = (names: string[]) =>
    folders.find((folder) => names.some((name) => isFile(join(folder, name))));
  const cwd = having(CONFIGS) ?? having(["package.json"]) ?? installed;

  const words = ["node", join(modules, SCRIPT), collectOnly ? "list" : "run"];
  // From 5 on it lists from the source's text, which has no names for `each` and shows no failure to load.
  if (collectOnly && major >= 5) words.push("--staticParse=false");
  if (target !== cwd) {
    const isFolder = workspace.exists(target) && !isFile(target);
    words.push(isFolder ? target + sep : target);
    // Only an absolute pattern means the same in every project, but older versions take none.
    const globs = (await lookalikes(workspace, target, isFolder, cwd))
      .map((stray) => (major < 3 ? relative(cwd, stray) : stray).replaceAll(sep, "/"))
      .map((stray) => stray.replace(/[()[\]{}*?!+@|]/g, "\\$&") + (isFolder ? "/**" : ""));
    // Vitest 1 takes the option only once.
    const excluded = major < 2 && globs.length > 1 ? [`{${globs.join(",")}}`] : globs;
    words.push(...excluded.map((glob) => `--exclude=${glob}`));
  }
  if (name) words.push(`--testNamePattern=${namePattern(name)}`);
  // Their summary tells whether any test ran, which the project's own reporter may not.
  if (!collectOnly) words.push(`--reporter=${verbose ? "verbose" : "default"}`);
  return { words, cwd, env: {} };
}

/** Vitest runs each file whose path contains the filter, so `cart/` would run `old-cart/` too. */
async function lookalikes(
  workspace: Workspace,
  target: string,
  isFolder: boolean,
  cwd: string,
): Promise<string[]> {
  // A path that does not exist can only be meant as such a filter.
  if (!workspace.exists(target)) return [];
  const name = basename(target).toLowerCase();
  const found = new Set<string>();
  for await (const files of walk(workspace, workspace.exists(cwd) ? cwd : ".")) {
    for (const file of files) {
      const at = file.toLowerCase().lastIndexOf(isFolder ? name + sep : name);
      if (at <= cwd.length || below(target, file) !== undefined) continue;
      found.add(isFolder ? file.slice(0, at + name.length) : file);
    }
  }
  return [...found].filter((path) => below(path, target) === undefined).slice(0, MAX_EXCLUDED);
}

/** Matches the name as it is written, and also as the regular expression that it may be. */
function namePattern(name: string): string {
  // Between a suite and its test, Vitest 5 and every listing have " > ", and older versions a space.
  const eitherWay = (pattern: string) =>
    pattern.replace(
      /\\[^ s]|\[(?:\\.|[^\]\\])*\]|(\\? > |\\? |\\s)/g,
      (kept, gap) => gap ? `(?: > |${gap.endsWith("> ") ? " " : gap})` : kept,
    );
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  try {
    const either = [...new Set([literal, new RegExp(name).source])].map(eitherWay);
    // Vitest 1 starts a full name with a space.
    return either.map((pattern) => pattern.replace(/^\^/, "^ ?")).join("|");
  } catch {
    return eitherWay(literal);
  }
}
