/** How a package's own scripts call `vue-tsc` or `tsc`. No script is ever run. */
import { dirname, join, resolve } from "node:path";
import { upwards } from "./program.ts";
import type { Workspace } from "../files/workspace.ts";

/** One config to check, and how. */
export interface Invocation {
  config: string;
  cwd: string;
  flags: string[];
  env: Record<string, string>;
  /** The script that it comes from. */
  script?: string;
}

/** The first of these that names a script which calls the compiler decides. */
const SCRIPT_NAMES = [/^(?!build|dev|watch|gen).*(type|tsc|check)/i, /^(build|lint|test)$/, /./];
const WORD = /&&|\|\||[;&|\n]|(?:"[^"]*"|'[^']*'|[^\s;&|"'])+/g;
const LAUNCHER = /^(npx|bunx|pnpm|yarn|exec|cross-env|\w+=.*)$/;
const COMPILER = /(^|\/)(vue-tsc(\.js)?|tsc)$/;
/** A command with one of these checks nothing. */
const NO_CHECK = /^--(init|clean|dry|showConfig|listFilesOnly|version|help|all)$|^-h$/i;
/** These write files, keep running, or change what is printed. */
const DROPPED = new RegExp(
  "^-(-(build|force|verbose|stopBuildOnErrors|builders|watch\\w*|preserveWatchOutput|noEmit|" +
    "emitDeclarationOnly|incremental|tsBuildInfoFile|generate\\w+|pprofDir|pretty|locale|quiet|" +
    "list\\w+|explainFiles|traceResolution|(extended)?diagnostics)|[bfvwiq])$",
  "i",
);

/** What the scripts of the package around `target` check, each config once. */
export async function scriptedChecks(workspace: Workspace, target: string): Promise<Invocation[]> {
  const manifest = upwards(target).map((folder) => join(folder, "package.json"))
    .find((path) => workspace.exists(path));
  if (!manifest) return [];
  const { parse } = await import("jsonc-parser");
  const scripts = Object.entries(parse(await workspace.readText(manifest))?.scripts ?? {});
  // `typecheck` comes before `typecheck:strict`.
  const all = scripts.sort(([a], [b]) => a.length - b.length).flatMap(([script, text]) =>
    invocationsIn(String(text), dirname(manifest)).map((found) => ({ ...found, script }))
  );
  const chosen = SCRIPT_NAMES.map((names) => all.filter(({ script }) => names.test(script)))
    .find((some) => some.length > 0) ?? [];
  return [...Map.groupBy(chosen, ({ config }) => config).values()].map(([first]) => first);
}

/** The config that a reference or `--project` means by `path`. */
export function configAt(folder: string, path: string): string {
  return resolve(folder, path, path.endsWith(".json") ? "" : "tsconfig.json");
}

function invocationsIn(script: string, cwd: string): Invocation[] {
  const commands: string[][] = [[]];
  for (const word of script.match(WORD) ?? []) {
    if (/^[;&|\n]/.test(word)) commands.push([]);
    else commands.at(-1)!.push(word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return commands.flatMap((words) => {
    if (words[0] === "cd") cwd = resolve(cwd, words[1] ?? ".");
    const at = words.findIndex((word) => !LAUNCHER.test(word));
    if (!COMPILER.test(words[at] ?? "")) return [];
    const env = words.slice(0, at).map((word) => /^(\w+)=([^$`]*)$/.exec(word)?.slice(1))
      .filter((pair) => pair !== undefined);
    const { configs, flags } = readArguments(words.slice(at + 1));
    return configs.map((path) => {
      return { config: configAt(cwd, path), cwd, flags, env: Object.fromEntries(env) };
    });
  });
}

/** Gives no config for a command that names source files, or that only a shell could read. */
function readArguments(all: string[]): { configs: string[]; flags: string[] } {
  const redirect = all.findIndex((word) => /^\d?[<>]/.test(word));
  const words = redirect < 0 ? all : all.slice(0, redirect);
  const builds = /^(-b|--build)$/.test(words[0] ?? "");
  const [configs, flags]: string[][] = [[], []];
  const nothing = { configs: [], flags: [] };
  if (words.some((word) => NO_CHECK.test(word) || /^@|[$`]/.test(word))) return nothing;
  for (let i = 0; i < words.length; i++) {
    const [word, next = "-"] = words.slice(i);
    if (!word.startsWith("-")) {
      if (!builds) return nothing;
      configs.push(word);
      continue;
    }
    const isValue = builds
      ? /^(true|false|\d+)$/.test(next) || /^--(locale|generate|pprof)/i.test(word)
      : !/^-|\.([mc]?[jt]sx?|vue)$/.test(next);
    const value = isValue ? words.slice(++i, i + 1) : [];
    if (/^(-p|--project)$/.test(word)) configs.push(...value);
    else if (!DROPPED.test(word)) flags.push(word, ...value);
  }
  return { configs: configs.length > 0 ? configs : ["."], flags };
}
