/** Runs a project's own `vue-tsc` or `tsc`. That runs code which the project chooses, so it is opt-in. */
import { dirname, join, resolve } from "node:path";
import { EditorError } from "./error.ts";
import { execute, installedAbove, isFile, notInstalled, upwards } from "./program.ts";
import { below } from "./spelling.ts";
import { hashOf } from "./text_file.ts";
import { TypeOutput, type TypeProblem } from "./type_output.ts";
import type { Workspace } from "./workspace.ts";

/** What to check. */
export interface TypeRequest {
  /** A file or folder. It picks the project, and which of the older errors are listed. */
  path?: string;
  /** Defaults to 300. */
  timeoutSeconds?: number;
  /** Ends the run and its processes. */
  signal?: AbortSignal;
}

/** What a check found. */
export interface TypeResult {
  /** The program that ran. */
  checker: "vue-tsc" | "tsc";
  /** The configs that it was run on. */
  configs: string[];
  /** The errors that are new since the last check of this project, then the others in `path`. */
  errors: (TypeProblem & { isNew: boolean })[];
  /** How many errors the whole project has. */
  total: number;
  /** How many errors of the last check are gone. Absent for the first check. */
  fixed?: number;
  /** Why there may be errors that were not found. */
  note?: string;
  /** How long it ran. */
  seconds: number;
}

const CHECKERS = [
  { checker: "vue-tsc", script: "vue-tsc/bin/vue-tsc.js" },
  { checker: "tsc", script: "typescript/bin/tsc" },
] as const;

/** Checks types for one user, and remembers each project's last errors. */
export class TypeChecker {
  readonly #workspace: Workspace;
  readonly #env: Record<string, string>;
  readonly #last = new Map<string, TypeProblem[]>();

  /** `env` is set for the checker, over the variables of this process. */
  constructor(workspace: Workspace, env: Record<string, string> = {}) {
    this.#workspace = workspace;
    this.#env = env;
  }

  /**
   * Writes nothing but the checker's record under `node_modules/.cache`, which makes the next run
   * incremental. Type errors are a result, not an error.
   *
   * @throws {EditorError} if the check cannot start, does not finish, or does not cover `path`.
   */
  async run({ path, timeoutSeconds = 300, signal }: TypeRequest = {}): Promise<TypeResult> {
    const workspace = this.#workspace;
    const target = workspace.resolve(path ?? ".", "read");
    if (!workspace.exists(target)) throw new EditorError(`There is no file '${path}'.`);
    const top = this.#configAbove(target);
    const cwd = dirname(top);
    const found = CHECKERS.map((each) => ({ ...each, folder: installedAbove(cwd, each.script) }))
      .find(({ folder }) => folder);
    if (!found) throw notInstalled("vue-tsc or typescript", cwd);
    const { checker, script } = found;
    const modules = join(found.folder!, "node_modules");

    const configs = [...await this.#projectsOf(top)];
    const output = new TypeOutput(cwd);
    let seconds = 0;
    for (const config of configs) {
      const record = join(
        modules,
        ".cache/vuesonde",
        `${hashOf([config]).slice(0, 12)}.tsbuildinfo`,
      );
      const words = [
        ...["node", join(modules, script), "--project", config, "--noEmit", "--pretty", "false"],
        ...["--incremental", "--tsBuildInfoFile", record, "--listFiles"],
      ];
      const run = await execute({ words, cwd, env: this.#env }, {
        ...output.nextRun(),
        timeoutSeconds: timeoutSeconds - seconds,
        signal,
      });
      seconds += run.seconds;
      if (run.timedOut) {
        throw new EditorError(`${checker} timed out after ${timeoutSeconds} s and was stopped.`);
      }
      const crash = output.endRun(run.code);
      if (crash) throw new EditorError(`${checker} failed, so nothing is known:\n${crash}`);
    }

    const { problems, files } = output;
    const names = configs.map((config) => workspace.shorten(config));
    const inTarget = (file: string) => below(target, file) !== undefined;
    if (files.size > 0 && !files.values().some(inTarget)) {
      const why = checker === "tsc" && target.endsWith(".vue")
        ? "tsc cannot read .vue files. Install vue-tsc"
        : `it is not among the files of ${names.join(", ")}`;
      throw new EditorError(`'${path ?? "."}' was not checked: ${why}.`);
    }
    const { isNew, fixed } = compare(this.#last.get(top), problems);
    this.#last.set(top, problems);
    const errors = problems
      .filter((problem) => isNew.has(problem) || !path || !problem.path || inTarget(problem.path))
      .map((problem) => {
        const shortPath = problem.path && workspace.shorten(problem.path);
        return { ...problem, path: shortPath, isNew: isNew.has(problem) };
      }).sort((a, b) => Number(b.isNew) - Number(a.isNew));
    const note = await this.#caveat(problems, checker, target);
    return { checker, configs: names, errors, total: problems.length, fixed, note, seconds };
  }

  #configAbove(target: string): string {
    const config = upwards(target)
      .flatMap((folder) => [join(folder, "tsconfig.json"), join(folder, "jsconfig.json")])
      .find((path) => this.#workspace.exists(path));
    if (config) return config;
    throw new EditorError(
      `There is no tsconfig.json or jsconfig.json in or above '${target}'. ` +
        "Give a filepath inside the package that has one.",
    );
  }

  /**
   * A config with no files of its own stands for those that it refers to. `--build` would follow
   * them too, but writes output into the project.
   */
  async #projectsOf(top: string): Promise<Set<string>> {
    const { parse } = await import("jsonc-parser");
    const seen = new Set([top]);
    const projects = new Set<string>();
    for (const config of seen) {
      const { files, include, references } = parse(await this.#workspace.readText(config)) ?? {};
      const isEmpty = (files ?? include)?.length === 0 && !include?.length;
      if (!isEmpty || !references?.length) projects.add(config);
      else {
        for (const { path } of references) {
          const named = resolve(dirname(config), String(path));
          seen.add(named.endsWith(".json") ? named : join(named, "tsconfig.json"));
        }
      }
    }
    return projects;
  }

  async #caveat(problems: TypeProblem[], checker: string, target: string) {
    // These codes are for syntax and for options, either of which can end the check early.
    if (problems.some(({ code }) => /^TS(1[01]\d\d|[56]0\d\d|510\d|18003|2688)$/.test(code))) {
      return "An error in syntax or in the config can hide type errors. Mend it, and check again.";
    }
    const isScript = /\.[mc]?jsx?$/.test(target) || (target.endsWith(".vue") && isFile(target) &&
      !/<script[^>]*\slang=["']?ts/.test(await this.#workspace.readText(target)));
    if (isScript && !problems.some(({ path }) => path === target)) {
      return "This file is JavaScript, so it was checked only if the config has checkJs.";
    }
    return checker === "tsc" ? "tsc does not check .vue files; vue-tsc would." : undefined;
  }
}

/** An error is the same one while its file, code and words are, wherever its line has moved. */
function compare(before: TypeProblem[] | undefined, after: TypeProblem[]) {
  if (!before) return { isNew: new Set<TypeProblem>() };
  const key = ({ path, code, message }: TypeProblem) => `${path} ${code} ${message}`;
  const unmatched = Map.groupBy(before, key);
  const take = (problem: TypeProblem, sameLine: boolean) => {
    const like = unmatched.get(key(problem)) ?? [];
    const index = like.findIndex(({ line }) => !sameLine || line === problem.line);
    return index >= 0 && like.splice(index, 1);
  };
  const isNew = new Set(after.filter((one) => !take(one, true)).filter((one) => !take(one, false)));
  return { isNew, fixed: [...unmatched.values()].flat().length };
}
