/** Which routes a changed file can reach, and which of them most likely show it. */
import { basename, dirname } from "node:path";
import type { RouteFiles } from "../../protocol/mod.ts";
import type { ChangedFile } from "./changes.ts";
import { type Module, type ModuleGraph, wordsIn } from "./module_graph.ts";

/** A changed file, with its text in the working tree if that may be read. */
export type Edited = ChangedFile & { text?: string };

/** Modules, each with the number of imports that lead to it. */
type Distances = Map<Module, number>;

/** What no dev server reads, unless a module imports it. */
export const INERT = new RegExp(
  [
    /\.(d\.ts|mdx?|txt|log|snap|lock|lockb|(test|spec|cy|stories)\.\w+)$/,
    /(^|\/)(__tests__|tests?|e2e|cypress|\.[^./][^/]*)\//,
    /(^|\/)(LICENSE|Dockerfile|\.(git|docker|editor|npm|nvm|eslint|prettier|stylelint)[^/]*)$/,
    /(^|\/)((eslint|prettier|stylelint|vitest|playwright|cypress)\.config\.\w+|[^/]*-lock\.\w+)$/,
  ].map(({ source }) => source).join("|"),
);

/** The routes of an app, with the modules that each can load. */
export class Reach {
  /** What every page loads: the entry, and all but the routes' components below it. */
  readonly #shell: Distances;
  /** What is loaded at the start, with the components of the routes that are not lazy. */
  readonly #eager: Distances;
  readonly #pages: Map<RouteFiles, Distances>;

  constructor(
    private readonly graph: ModuleGraph,
    private readonly routes: RouteFiles[],
    private readonly root: string,
  ) {
    const modulesOf = ({ files }: RouteFiles) => files.flatMap((file) => graph.named(file) ?? []);
    const components = new Set(routes.flatMap(modulesOf));
    const all = (module: Module) => [...module.imports, ...module.lazyImports];
    // The router imports every page, and with a glob much else, but shows only one.
    const shown = (module: Module) =>
      module.name.endsWith(".vue") ? all(module) : [
        ...module.imports.difference(components),
        ...module.lazyImports.isDisjointFrom(components) ? module.lazyImports : [],
      ];
    this.#shell = walk(graph.entries, shown);
    this.#eager = walk(graph.entries, (module) => module.imports);
    const next = (module: Module) => this.#shell.has(module) ? shown(module) : all(module);
    this.#pages = new Map(routes.map((route) => [route, walk(modulesOf(route), next)]));
  }

  /** The routes that some files reach. Each file's likeliest comes before any file's second. */
  routesOf(files: Edited[]): RouteFiles[] {
    const lists = files.map((file) => this.#routesOf(file, files)).filter((list) => list.length)
      .sort((a, b) => a.length - b.length);
    const ranked = this.routes.flatMap((_, rank) => lists.flatMap((list) => list[rank] ?? []));
    const mayMatter = files.some((file) => this.moduleOf(file) || !INERT.test(file.path));
    return [...new Set([...ranked, ...this.routes.filter(({ unsure }) => unsure && mayMatter)])];
  }

  /** A file's module in the base. */
  moduleOf({ path, status }: Edited): Module | undefined {
    return status === "added" ? undefined : this.graph.at(path, this.root);
  }

  #routesOf(file: Edited, files: Edited[]): RouteFiles[] {
    const module = this.moduleOf(file);
    const name = nameOf(file.path);
    let routes = this.routes;
    if (module) {
      const mayHave = (modules: Distances) =>
        modules.has(module) || modules.keys().some((it) => it.isUnread);
      const isGlobal = mayHave(this.#shell) || (this.#eager.has(module) && isGlobalStyle(file));
      if (!isGlobal) routes = routes.filter((route) => mayHave(this.#pages.get(route)!));
    } else {
      const ending = `/${file.path.split("/").slice(-2).join("/")}`;
      const own = routes.filter((route) => route.files.some((it) => it.endsWith(ending)));
      if (own.length && this.graph.entries.size) return own;
      // The base does not import it. If a changed file does now, that one leads to its pages.
      const isNamed = file.status === "added" &&
        files.some((other) => this.moduleOf(other) && wordsIn(other.patch.join("\n")).has(name));
      if (isNamed || INERT.test(file.path)) return [];
      // It is a config, a mock, a part of a style sheet or the like, which could change any page.
    }
    const scores = this.#likelihoods(routes, module, wordsIn(changedText(file)).add(name));
    return routes.toSorted((a, b) => scores.get(b)! - scores.get(a)!);
  }

  /** A page is likelier for importing a file closely, and for sharing rare words with its change. */
  #likelihoods(routes: RouteFiles[], module: Module | undefined, words: Set<string>) {
    const scores = new Map<RouteFiles, number>();
    const users = new Map<string, RouteFiles[]>();
    for (const route of routes) {
      const modules = this.#pages.get(route)!;
      scores.set(route, 1 / (1 + (modules.get(module!) ?? Infinity)));
      const own = modules.keys().filter((it) => it !== module && !this.#shell.has(it));
      for (const word of new Set(own.flatMap((it) => it.words.intersection(words)))) {
        users.set(word, [...users.get(word) ?? [], route]);
      }
    }
    for (const sharers of users.values()) {
      for (const route of sharers) scores.set(route, scores.get(route)! + 1 / sharers.length);
    }
    return scores;
  }
}

function walk(from: Iterable<Module>, next: (module: Module) => Iterable<Module>): Distances {
  const found = new Map([...from].map((module) => [module, 0]));
  for (const [module, distance] of found) {
    for (const other of next(module)) if (!found.has(other)) found.set(other, distance + 1);
  }
  return found;
}

/** The word by which other files name this one. */
function nameOf(path: string): string {
  const [stem] = basename(path).split(".");
  return (stem === "index" ? basename(dirname(path)) : stem).toLowerCase().replaceAll("-", "");
}

/** Whether it has rules that apply wherever it is loaded, and the change may be among them. */
function isGlobalStyle({ path, text = "", lines, cuts, patch }: Edited): boolean {
  if (!path.endsWith(".vue")) return /\.(css|s[ac]ss|less|styl)$/.test(path);
  if (patch.some((row) => /<style|:global/.test(row))) return true;
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  return text.matchAll(/<style\b([^>]*)>[^]*?<\/style>/g).some(({ 0: block, 1: tag, index }) => {
    const [from, to] = [lineAt(index), lineAt(index + block.length)];
    return (!/\b(scoped|module)\b/.test(tag) || block.includes(":global")) &&
      [...lines, ...cuts].some((line) => line >= from && line <= to);
  });
}

/** The changed lines, and the two that each lies in: its selector, its function or its key. */
function changedText({ text = "", lines, cuts, patch }: Edited): string {
  const rows = text.split("\n");
  const depth = (row = "") => row.trim() ? row.search(/\S/) : Infinity;
  const around = [...lines, ...cuts].slice(0, 200).flatMap((line) => {
    const outer = [rows[line - 1]];
    for (let i = line - 2; i >= 0 && outer.length < 3; i--) {
      if (depth(rows[i]) < depth(outer.at(-1))) outer.push(rows[i]);
    }
    return outer;
  });
  return [...patch.slice(0, 400), ...around].join("\n");
}
