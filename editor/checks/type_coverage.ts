/** Sets the files that the compiler checked against those that the project has. */
import { basename, dirname, resolve, sep } from "node:path";
import { isFile, upwards } from "./program.ts";
import { below } from "../files/spelling.ts";
import type { Compiler, Project } from "./type_compiler.ts";
import { DECLARATION, vueOptionsOf, whySkipped } from "./type_skips.ts";
import { walk } from "../files/walk.ts";
import type { Workspace } from "../files/workspace.ts";

/** Files whose types were not checked, or only in part, all for one reason. */
export interface Unchecked {
  /** Why, and what would have them checked. */
  reason: string;
  /** The files. */
  paths: string[];
  /**
   * Whether all are declarations, configs of tools, compiled from a checked file beside them, served
   * as they are, or in a folder that the project's script leaves out too.
   */
  incidental: boolean;
}

/** The compiler's word for an import of a referenced project's source that has no declarations. */
export const NOT_BUILT = "TS6305";
const NO_MODULE = /^TS(2307|7016)$/;
const SOURCE = /\.([mc]?[jt]sx?|vue)$/;
const TOOL_CONFIG = /^\.|\.conf(ig)?\.[mc]?[jt]s$/;
const AS_IT_IS = "it is in the public folder, whose files are served as they are";

/**
 * Which of the source files in `target` the runs of `projects` have checked.
 * @param script The project's script whose configs these are.
 */
export async function coverageOf(
  workspace: Workspace,
  compiler: Compiler,
  projects: Project[],
  target: string,
  script?: string,
): Promise<{ checked: Set<string>; unchecked: Unchecked[] }> {
  const outputs = projects.map(outputFolder).filter((folder) => folder !== undefined);
  const isOutput = (file: string) =>
    file !== target && outputs.some((folder) => below(folder, file) !== undefined);
  const checked = new Set<string>();
  const reasons = new Map<string, string>();
  for (const project of projects) {
    const files = project.files
      .filter((file) => !file.includes(`${sep}node_modules${sep}`) || file === target)
      .filter((file) => workspace.exists(file)).map((file) => workspace.resolve(file, "read"))
      .filter((file) => below(target, file) !== undefined && !isOutput(file));
    if (files.length === 0) continue;
    const doubt = await whyInDoubt(workspace, compiler, project, projects);
    const options = { ...project.options, ...await vueOptionsOf(workspace, project.config) };
    for (const file of files) {
      if (checked.has(file) || (file.endsWith(".json") && file !== target)) continue;
      const why = doubt ?? await whySkipped(workspace, file, options);
      if (why) reasons.set(file, why);
      else checked.add(file);
    }
  }

  const all = isFile(target) ? [target] : (await Array.fromAsync(walk(workspace, target))).flat();
  const folders = new Set(projects.map(({ config }) => dirname(config)));
  const otherConfigs = new Map(
    all.filter((file) => /^[jt]sconfig\.json$/.test(basename(file)) && !folders.has(dirname(file)))
      .map((file) => [dirname(file), file]),
  );
  const names = projects.filter(({ files }) => files.length > 0)
    .map(({ config }) => workspace.shorten(config));
  // End-to-end tests often have a folder of this kind. A package, or a part of the app, is none.
  const isApart = (folder: string) =>
    script !== undefined && !isPackage(folder) && packageOf(folder) === packageOf(target) &&
    !all.some((file) => file.endsWith(".vue") && below(folder, file) !== undefined);
  const apart = new Set(otherConfigs.keys().filter(isApart));
  const ownerOf = (file: string) =>
    upwards(file).find((folder) => folders.has(folder) || otherConfigs.has(folder)) ?? "";
  const isPublic = (file: string) =>
    /\.[mc]?js$/.test(file) &&
    below(resolve(packageOf(file) ?? ownerOf(file), "public"), file) !== undefined;
  for (const file of all) {
    if (checked.has(file) || isOutput(file)) continue;
    if (isPublic(file)) reasons.set(file, AS_IT_IS);
    if (reasons.has(file)) continue;
    if (file !== target && !SOURCE.test(file)) continue;
    const owner = ownerOf(file);
    const too = apart.has(owner) ? `, which the script ${script} does not check either` : "";
    reasons.set(
      file,
      compiler.name === "tsc" && file.endsWith(".vue")
        ? "tsc cannot read .vue files. Install vue-tsc"
        : otherConfigs.has(owner)
        ? `it has a config of its own${too}. Pass ${workspace.shorten(owner)} as filepath`
        : `it is not among the files of ${names.slice(0, 5).join(", ") || "any config"}` +
          (names.length > 5 ? " or the other configs" : ""),
    );
  }

  const isIncidental = (file: string) =>
    DECLARATION.test(file) || isPublic(file) || apart.has(ownerOf(file)) ||
    checked.has(file.replace(/(?<=\.vue)\.js$/, "").replace(/\.([mc]?)js$/, ".$1ts")) ||
    (TOOL_CONFIG.test(basename(file)) &&
      (folders.has(dirname(file)) || isPackage(dirname(file))));
  const left = reasons.keys().filter((file) => !checked.has(file));
  const unchecked = [...Map.groupBy(left, (file) => reasons.get(file)!)].map(([reason, paths]) => {
    paths.sort((a, b) => Number(isIncidental(a)) - Number(isIncidental(b)));
    return { reason, paths, incidental: paths.every(isIncidental) };
  });
  return { checked, unchecked: unchecked.sort((a, b) => +a.incidental - +b.incidental) };
}

function isPackage(folder: string): boolean {
  return isFile(resolve(folder, "package.json"));
}

function packageOf(path: string): string | undefined {
  return upwards(path).find(isPackage);
}

/** Why nothing that the compiler said of a project shows that its types are right. */
async function whyInDoubt(
  workspace: Workspace,
  compiler: Compiler,
  project: Project,
  projects: Project[],
): Promise<string | undefined> {
  const name = workspace.shorten(project.config);
  if (project.stoppers.some(({ code }) => code !== NOT_BUILT)) {
    return `an error in syntax or in the config stopped the check of ${name}. Mend it first`;
  }
  const unbuilt = (what: string) =>
    `${name} takes types from ${what}, whose declarations are missing or out of date. ` +
    `Run ${compiler.name} --build ${name}, which writes them, and check again`;
  const referred = new Set([project]);
  for (const { references } of referred) {
    for (const other of projects) if (references.includes(other.config)) referred.add(other);
  }
  referred.delete(project);
  for (const other of referred) {
    if (dependsOn(workspace, project, other) && !await compiler.isBuilt(other.config)) {
      return unbuilt(workspace.shorten(other.config));
    }
  }
  if (project.problems.some(({ code }) => code === NOT_BUILT)) return unbuilt("a reference");
}

/** Whether `project` read declarations that `other` writes, or may have looked for them in vain. */
function dependsOn(workspace: Workspace, project: Project, other: Project): boolean {
  const folder = outputFolder(other);
  const declarations = project.files.filter((file) => DECLARATION.test(file));
  if (!folder) {
    const stem = (file: string) => file.replace(/(\.d)?\.[mc]?[jt]sx?$/, "");
    const sources = new Set(other.files.filter((file) => !DECLARATION.test(file)).map(stem));
    return declarations.some((file) => sources.has(stem(file)));
  }
  return declarations.some((file) => below(folder, file) !== undefined) ||
    project.problems.some(({ code, message }) =>
      code === NOT_BUILT
        ? message.includes(folder.replaceAll(sep, "/"))
        : NO_MODULE.test(code) && !workspace.exists(folder)
    );
}

/** Where a project's declarations go, unless that is among its sources. */
function outputFolder({ config, options, files }: Project): string | undefined {
  const named = options.declarationDir ?? options.outDir;
  const folder = named && resolve(dirname(config), named);
  const isSource = (file: string) => !DECLARATION.test(file) && below(folder!, file) !== undefined;
  return folder && below(folder, config) === undefined && !files.some(isSource)
    ? folder
    : undefined;
}
