/** Chooses the pages that a comparison visits. */
import { dirname, join } from "node:path";
import type { Workspace } from "../../editor/mod.ts";
import type { RouteFiles } from "../../protocol/mod.ts";
import type { Page } from "../mcp/page.ts";
import type { Base } from "./base.ts";
import type { Changes } from "./changes.ts";
import { ModuleGraph } from "./module_graph.ts";
import { type Edited, Reach } from "./reach.ts";

/** What the choice is made from. */
export interface RouteOptions {
  root: string;
  changes: Changes;
  base: Base;
  workspace: Workspace;
  /** The address of a page of the app, as the browser has it. */
  url: string;
  /** Its path for the router: the one page of an app that has no router. */
  path: string;
  /** Gives the signed-in pages of both versions. Their routers and their links are read. */
  sides(): Page[];
  /** The agent's own tab, whose visits and links give params too. */
  tab?: Page;
}

const SIGNS_OUT = /(log|sign)[-_]?(out|off)/i;
/** How many pages are visited only for their links, for one route and in all. */
const FOR_LINKS = { each: 2, all: 6 };

/**
 * The paths to visit, likeliest first. Go to each on both sides before asking for the next, since
 * its links may give the params of a later one.
 */
export class Routes implements AsyncIterable<string> {
  /** How many paths there will be, as far as is known. */
  planned = 0;
  /** Sentences on what was left out, and why. Complete once the last path has been given. */
  readonly notes: string[] = [];

  private constructor(
    private readonly options: RouteOptions,
    private readonly all: RouteFiles[],
    private readonly reached: RouteFiles[],
    /** The changed files that some module imports. */
    readonly modules: string[],
  ) {
    this.planned = all.length ? reached.length : 1;
  }

  /** The first call for a base has it compile the whole app. */
  static async choose(options: RouteOptions): Promise<Routes> {
    const { root, changes, base, workspace, url, sides } = options;
    const tables = await Promise.all(sides().map((page) => page.read("routeFiles", {})));
    const all = [...Map.groupBy(tables.flat(), ({ pattern }) => pattern).values()].map((same) => ({
      ...same.find(({ path }) => path) ?? same[0],
      files: same.flatMap(({ files }) => files),
      unsure: same.every(({ unsure }) => unsure),
    }));
    const files: Edited[] = await Promise.all(changes.files.map(async (file, i) => {
      const text = i < 500 ? workspace.readText(join(root, file.path)) : undefined;
      return { ...file, text: await text?.catch(() => undefined) };
    }));
    const graph = await ModuleGraph.of(base, new URL(url).pathname);
    const reach = new Reach(graph, all, root);
    const reached = reach.routesOf(files);
    const modules = files.filter((file) => reach.moduleOf(file)).map(({ path }) => path);
    const routes = new Routes(options, all, reached, modules);
    const rest = all.filter((it) => !reached.includes(it) && it.path !== options.path).length;
    if (rest) {
      routes.notes.push(`Skipped ${rest} of ${all.length} routes, which no change reaches.`);
    }
    for (const built of graph.within(base.borrowed, root)) {
      if (!files.some(({ path }) => path.startsWith(`${dirname(built)}/`))) continue;
      routes.notes.push(
        `Git ignores ${built}, so both sides have it as it is now. A change that gets into the ` +
          "app through it is not compared.",
      );
    }
    return routes;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    const { path: start, sides, tab } = this.options;
    if (!this.all.length) return yield start;
    const harmful = this.reached.filter(({ pattern }) => SIGNS_OUT.test(pattern));
    const left = this.reached.filter((route) => !harmful.includes(route));
    const paths = new Map(left.flatMap((route) => route.path ? [[route, route.path]] : []));
    const visited = new Set<string>();
    const learn = async (pages: Page[]) => {
      const open = left.filter((route) => !paths.has(route));
      for (const page of open.length ? pages : []) {
        const patterns = open.map(({ pattern }) => pattern);
        // A page that is broken has no links.
        const found = await page.read("knownPaths", { patterns }).catch(() => []);
        for (const [i, path] of found.entries()) {
          if (path && !paths.has(open[i]) && !SIGNS_OUT.test(path)) paths.set(open[i], path);
        }
      }
    };
    await learn([...tab ? [tab] : [], ...sides()]);
    for (let extra = 0;;) {
      const next = left.findIndex((route) => paths.has(route));
      const path = next >= 0
        ? paths.get(left.splice(next, 1)[0])
        : left.flatMap((route) => this.#mayLinkTo(route)).find((it) => !visited.has(it));
      if (!path || (next < 0 && extra++ === FOR_LINKS.all)) break;
      if (visited.has(path)) continue;
      this.planned = visited.add(path).size + left.length;
      yield path;
      await learn(sides());
    }
    this.planned = visited.size;
    this.#skipped(left, "since no link or visit gave the params. Name a path in routes");
    this.#skipped(harmful, "which could end the sign-in");
  }

  /** The pages without params whose paths begin most like a route's, such as its list. */
  #mayLinkTo({ pattern }: RouteFiles): string[] {
    const likeness = (path: string) => {
      const length = [...path].findIndex((letter, i) => letter !== pattern[i]);
      return length < 0 ? path.length : length > 3 ? length - 0.5 : 0;
    };
    return this.all.flatMap(({ path }) =>
      path && likeness(path) && !SIGNS_OUT.test(path) ? path : []
    )
      .sort((a, b) => likeness(b) - likeness(a)).slice(0, FOR_LINKS.each);
  }

  #skipped(routes: RouteFiles[], why: string): void {
    if (!routes.length) return;
    const names = routes.slice(0, 6).map(({ pattern }) => pattern.slice(0, 80)).join(", ");
    const more = routes.length > 6 ? ` and ${routes.length - 6} more` : "";
    this.notes.push(`Skipped ${names}${more}, ${why}.`);
  }
}
