/** The command that runs a project's own Vitest, as its user would from a shell. */
import { join, relative, sep } from "node:path";
import { EditorError } from "./error.ts";
import { type Command, installedAbove, isFile, notInstalled, upwards } from "./program.ts";
import { below } from "./spelling.ts";
import type { TestRequest } from "./test_runner.ts";
import { walk } from "./walk.ts";
import type { Workspace } from "./workspace.ts";

const SCRIPT = "vitest/vitest.mjs";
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
  if (collectOnly) {
    const { version } = JSON.parse(await Deno.readTextFile(join(modules, "vitest/package.json")));
    if (parseInt(version) < 2) {
      throw new EditorError(`collect_only needs Vitest 2 or later, and this is ${version}.`);
    }
  }

  // Vitest reads a config's paths from where it is started, so that is the config's folder.
  const folders = upwards(target)
    .filter((folder) => workspace.exists(folder) || below(installed, folder) !== undefined)
    .toArray();
  const having = (names: string[]) =>
    folders.find((folder) => names.some((name) => isFile(join(folder, name))));
  const cwd = having(CONFIGS) ?? having(["package.json"]) ?? installed;

  const words = ["node", join(modules, SCRIPT), collectOnly ? "list" : "run"];
  if (target !== cwd) words.push(...await filterFor(workspace, target, cwd));
  if (name) words.push(`--testNamePattern=${namePattern(name)}`);
  // Their summary tells whether any test ran, which the project's own reporter may not.
  if (!collectOnly) words.push(`--reporter=${verbose ? "verbose" : "default"}`);
  return { words, cwd, env: {} };
}

/** Vitest runs each file whose path contains the filter, so the others that do are excluded. */
async function filterFor(workspace: Workspace, target: string, cwd: string): Promise<string[]> {
  if (!workspace.exists(target)) return [target];
  const end = isFile(target) ? "" : sep;
  const part = (relative(cwd, target) + end).toLowerCase();
  const strays = new Set<string>();
  for await (const files of walk(workspace, workspace.exists(cwd) ? cwd : ".")) {
    for (const file of files) {
      const at = file.toLowerCase().indexOf(part, cwd.length);
      if (at < 0 || below(target, file) !== undefined) continue;
      const stray = end ? file.slice(0, at + part.length) : file;
      const glob = stray.replaceAll(sep, "/").replace(/[()[\]{}*?!+@|]/g, "\\$&");
      strays.add(`--exclude=${glob}${end && "**"}`);
    }
  }
  return [target + end, ...strays];
}

/** Matches the name as it is written, and also as the regular expression that it may be. */
function namePattern(name: string): string {
  if (/^[\w -]*$/.test(name)) return name;
  // A listing puts " > " between a suite and its test, and some versions match without it.
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" > ", " (?:> )?");
  try {
    return `${literal}|${new RegExp(name).source}`;
  } catch {
    return literal;
  }
}
