/**
 * Which module imports which, as the base's dev server compiles them: with aliases, globs and
 * automatic imports resolved, and with the lazy routes that nobody has visited. The base is asked
 * since it never changes, and since the user's server would reload its tabs for a new package.
 */
import { join } from "node:path";
import type { Base } from "./base.ts";
import { get } from "./http.ts";

/** A file or a virtual module. */
export interface Module {
  /** Its address, without the query: from Vite's root, or the path of the original. */
  name: string;
  imports: Set<Module>;
  lazyImports: Set<Module>;
  /** See {@linkcode wordsIn}. */
  words: Set<string>;
  /** It did not compile, so it may import anything. */
  isUnread?: boolean;
}

const IMPORT = /\b(?:from|import(\()?)\s*(?:\/\*.*?\*\/\s*)*["'](\/(?!\/)[^"'\n]+)["']/g;
const MODULE_TAG = /<script(?=[^>]*type="module")[^>]*\ssrc="(\/(?!\/)[^"]+)"/g;
const SCRIPT = /^\/@|\.(vue|[cm]?[jt]sx?|mdx?)$/;
const STYLE = /[?&]type=style|\.(css|s[ac]ss|less|styl)(\?|$)/;
const AT_ONCE = 8;
const COMPILING_MS = 120_000;

const graphs = new WeakMap<Base, Promise<ModuleGraph>>();

/** The modules of an app. It has none under a bundler that serves no module by itself. */
export class ModuleGraph {
  readonly entries = new Set<Module>();
  readonly #modules = new Map<string, Module>();

  /** The graph of a base, which is read once. `path` is a page that the app's entry is in. */
  static of(base: Base, path: string): Promise<ModuleGraph> {
    if (!graphs.has(base)) graphs.set(base, new ModuleGraph().#read(base, path));
    return graphs.get(base)!;
  }

  /** The module that a router names, by its address or by its file in either version. */
  named(path: string): Module | undefined {
    const steps = asAddress(decoded(path)).split("/");
    return this.#first(steps.map((_, i) => `/${steps.slice(i + 1).join("/")}`));
  }

  /** The module of a file, from `root`. Vite's own root may be one folder down, as Nuxt's is. */
  at(path: string, root: string): Module | undefined {
    return this.#first([
      asAddress(join(root, path)),
      `/${path}`,
      path.replace(/^(app|src)\//, "/"),
    ]);
  }

  #first(names: string[]): Module | undefined {
    return names.map((name) => this.#modules.get(name)).find(Boolean);
  }

  /** Those of some folders, from `root` and with a last `/`, that hold a module. */
  within(folders: string[], root: string): string[] {
    const names = [...this.#modules.keys()];
    return folders.filter((folder) => {
      const path = asAddress(join(root, folder));
      return names.some((name) => name.startsWith(path) || name.startsWith(`/${folder}`));
    });
  }

  async #read(base: Base, path: string): Promise<this> {
    const textOf = async (path: string, accept?: string, hops = 3): Promise<string | undefined> => {
      const url = new URL(path, base.url).href;
      if (!url.startsWith(base.url)) return "";
      const reply = await get(url, AbortSignal.timeout(COMPILING_MS), accept).catch(() =>
        undefined
      );
      if (reply?.location && hops) return textOf(reply.location, accept, hops - 1);
      return reply && reply.status < 500 ? reply.body : undefined;
    };
    const tags = [...(await textOf(path) ?? "").matchAll(MODULE_TAG)].map(([, src]) => src);
    const prefix = tags.map((src) => /^(.*)\/@vite\/client$/.exec(src)).find(Boolean)?.[1];
    if (prefix === undefined) return this;

    const seen = new Set<string>();
    const queue: [string, Module][] = [];
    const add = (url: string, mayBePackage: boolean) => {
      const name = decoded(url.slice(prefix.length).split("?")[0])
        .replace(/^\/@fs/, "").replace(/^.*\/vuesonde-base-[^/]+/, "");
      const module = this.#modules.get(name) ??
        { name, imports: new Set(), lazyImports: new Set(), words: new Set() };
      this.#modules.set(name, module);
      const isWanted = SCRIPT.test(name) && !STYLE.test(url) &&
        !/\/(\.vite|\.cache)\//.test(name) &&
        (mayBePackage || !name.includes("/node_modules/"));
      if (isWanted && !seen.has(url)) queue.push([url, module]);
      seen.add(url);
      return module;
    };
    for (const src of tags) if (!src.endsWith("/@vite/client")) this.entries.add(add(src, true));
    while (queue.length) {
      await Promise.all(
        queue.splice(0, AT_ONCE).map(async ([url, module]) => {
          const text = await textOf(url, "*/*");
          module.isUnread ||= text === undefined;
          const [code] = (text ?? "").split("\n//# sourceMappingURL=");
          // A framework's entry is in its package, and leads to the app through virtual modules.
          const isFramework = /^\/@|\/node_modules\//.test(module.name);
          if (!isFramework) module.words = module.words.union(wordsIn(code.replace(IMPORT, "")));
          for (const [, isLazy, imported] of code.matchAll(IMPORT)) {
            module[isLazy ? "lazyImports" : "imports"].add(add(imported, isFramework));
          }
        }),
      );
    }
    return this;
  }
}

/** The names in a text, spelt so that `price-tag` and `PriceTag` are one. */
export function wordsIn(text: string): Set<string> {
  return new Set(text.toLowerCase().replaceAll("-", "").match(/[a-z]\w{2,}/g));
}

/** A path as the base's copy mirrors it. */
function asAddress(path: string): string {
  return path.replace(/^(\w):/, "/$1").replaceAll("\\", "/");
}

function decoded(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}
