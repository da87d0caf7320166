/** Runs a project's own `vue-tsc` or `tsc`. That runs code which the project chooses, so it is opt-in. */
import { dirname, join, sep } from "node:path";
import { EditorError } from "../error.ts";
import { isFile, upwards } from "./program.ts";
import { below } from "../files/spelling.ts";
import { Compiler, type Project } from "./type_compiler.ts";
import type { Unchecked } from "./type_coverage.ts";
import type { TypeProblem } from "./type_output.ts";
import { type Invocation, scriptedChecks } from "./type_scripts.ts";
import type { Workspace } from "../files/workspace.ts";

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
  /** The script of `package.json` that gave the configs and flags. */
  script?: string;
  /** The errors that are new since the last check of this project, then the others in `path`. */
  errors: (TypeProblem & { isNew: boolean })[];
  /** How many errors were found in the whole project. */
  total: number;
  /** How many errors of the last check are gone. Absent for the first check. */
  fixed?: number;
  /** How many files in `path` were checked. */
  checked: number;
  /** The source files in `path` that were not. */
  unchecked: Unchecked[];
  /** Says so if there may be errors that were not found, in files that are not incidental. */
  note?: string;
  /** How long it ran. */
  seconds: number;
}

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
   * Writes nothing. Type errors are a result, not an error. No errors mean that the types are right
   * only for the files that are not in `unchecked`.
   *
   * @throws {EditorError} if the check cannot start, does not finish, or covers nothing in `path`.
   */
  async run({ path, timeoutSeconds = 300, signal }: TypeRequest = {}): Promise<TypeResult> {
    const workspace = this.#workspace;
    const target = workspace.resolve(path ?? ".", "read");
    if (!workspace.exists(target)) throw new EditorError(`There is no file '${path}'.`);
    const inTarget = (file: string) => below(target, file) !== undefined;
    const plans = await this.#plansFor(target);
    const limits = { env: this.#env, timeoutSeconds, signal };
    const compiler = new Compiler(dirname(plans[0][0].config), limits);
    let [plan] = plans;
    let projects: Project[] = [];
    for (plan of plans) {
      projects = await checkAll(compiler, plan);
      if (projects.some(({ files, stoppers }) => stoppers.length || files.some(inTarget))) break;
    }

    const [{ script }] = plan;
    const { coverageOf, NOT_BUILT } = await import("./type_coverage.ts");
    const { checked, unchecked } = await coverageOf(workspace, compiler, projects, target, script);
    // Configs that share a file repeat its errors.
    const problems = distinct(projects.flatMap(({ problems }) => problems))
      .filter(({ code }) => code !== NOT_BUILT);
    const stoppers = new Set(
      projects.filter(({ files }) => files.length === 0 || files.some(inTarget))
        .flatMap(({ stoppers }) => stoppers).map(identity),
    );
    const isAsked = (problem: TypeProblem) =>
      !path || !problem.path || inTarget(problem.path) || stoppers.has(identity(problem));
    if (checked.size === 0 && !problems.some(isAsked)) {
      const why = unchecked.slice(0, 4).map(({ reason, paths: [first, ...more] }) =>
        first === target
          ? reason
          : `${workspace.shorten(first)}${more.length ? ` and ${more.length} more` : ""}: ${reason}`
      );
      throw new EditorError(
        `'${path ?? "."}' was not checked: ${why.join(". ") || "it has no source files"}.`,
      );
    }

    const { isNew, fixed } = this.#remember(plan, projects, problems);
    const rank = (problem: TypeProblem) =>
      isNew.has(problem) ? 0 : problem.path?.includes(`${sep}node_modules${sep}`) ? 2 : 1;
    const errors = problems.filter((problem) => isNew.has(problem) || isAsked(problem))
      .sort((a, b) => rank(a) - rank(b))
      .map((problem) => {
        const shortPath = problem.path && workspace.shorten(problem.path);
        return { ...problem, path: shortPath, isNew: isNew.has(problem) };
      });
    const isWhole = unchecked.every(({ incidental }) => incidental);
    return {
      checker: compiler.name,
      configs: projects.filter(({ files, problems }) => files.length + problems.length > 0)
        .map(({ config }) => workspace.shorten(config)),
      script,
      errors,
      total: problems.length,
      fixed,
      checked: checked.size,
      unchecked: unchecked.map((group) => {
        return { ...group, paths: group.paths.map((file) => workspace.shorten(file)) };
      }),
      note: isWhole ? undefined : "Some files were not checked, and may have errors.",
      seconds: compiler.seconds,
    };
  }

  /** What the package's scripts check, and the nearest config for a file that those leave out. */
  async #plansFor(target: string): Promise<Invocation[][]> {
    const workspace = this.#workspace;
    const scripted = (await scriptedChecks(workspace, target))
      .filter(({ config, cwd }) => workspace.exists(config) && workspace.exists(cwd));
    const config = upwards(target)
      .flatMap((folder) => [join(folder, "tsconfig.json"), join(folder, "jsconfig.json")])
      .find((path) => workspace.exists(path));
    if (!config && scripted.length === 0) {
      throw new EditorError(
        `There is no tsconfig.json or jsconfig.json in or above '${target}'. ` +
          "Give a filepath inside the package that has one.",
      );
    }
    if (!config || scripted.some((each) => each.config === config)) return [scripted];
    const { cwd = dirname(config), flags = [], env = {} } = scripted[0] ?? {};
    const nearest = [{ config, cwd, flags, env }];
    return scripted.length === 0 || below(cwd, dirname(config)) ? [nearest] : [scripted, nearest];
  }

  /** An error that is gone from a check which was cut short is not fixed, and not new on its return. */
  #remember(plan: Invocation[], projects: Project[], problems: TypeProblem[]) {
    const key = plan.map(({ config }) => config).join();
    const before = this.#last.get(key);
    const { isNew, gone } = compare(before ?? problems, problems);
    const finished = projects.filter(({ stoppers }) => stoppers.length === 0);
    const read = new Set(finished.flatMap(({ files, config }) => [config, ...files]));
    const hidden = gone.filter(({ path }) => path && !read.has(path) && isFile(path));
    this.#last.set(key, [...problems, ...hidden]);
    return { isNew, fixed: before && gone.length - hidden.length };
  }
}

/** Checks each config and all that it refers to. `--build` would too, but writes into the project. */
async function checkAll(compiler: Compiler, plan: Invocation[]): Promise<Project[]> {
  const waiting = new Map(plan.map((invocation) => [invocation.config, invocation]));
  const projects = [];
  for (const invocation of waiting.values()) {
    const project = await compiler.check(invocation);
    projects.push(project);
    for (const config of project.references) {
      if (!waiting.has(config)) waiting.set(config, { ...invocation, config });
    }
  }
  return projects;
}

function identity(problem: TypeProblem): string {
  return JSON.stringify(problem);
}

function distinct(problems: TypeProblem[]): TypeProblem[] {
  return [...new Map(problems.map((problem) => [identity(problem), problem])).values()];
}

/** An error is the same one while its file, code and words are, wherever its line has moved. */
function compare(before: TypeProblem[], after: TypeProblem[]) {
  const key = ({ path, code, message }: TypeProblem) => `${path} ${code} ${message}`;
  const unmatched = Map.groupBy(before, key);
  const take = (problem: TypeProblem, sameLine: boolean) => {
    const like = unmatched.get(key(problem)) ?? [];
    const index = like.findIndex(({ line }) => !sameLine || line === problem.line);
    return index >= 0 && like.splice(index, 1);
  };
  const isNew = new Set(after.filter((one) => !take(one, true)).filter((one) => !take(one, false)));
  return { isNew, gone: [...unmatched.values()].flat() };
}
