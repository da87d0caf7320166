/** What webpack and Rspack, and so Vue CLI and Rsbuild, have in common: the compiler. */
import { resolve } from "node:path";
import type { CompileError } from "../protocol/mod.ts";
import { WEBPACK_SCRIPT } from "../server/bridge/client.gen.ts";
import type { Builds } from "./builds.ts";
import { compileError } from "./compile_error.ts";
import { FOLDER } from "./routes.ts";

const NAME = "vuesonde";
/** `PROCESS_ASSETS_STAGE_SUMMARIZE`: every HTML plugin has emitted its pages by then. */
const AFTER_HTML = 1000;

interface Hook<T, U = void> {
  tap(
    options: string | { name: string; stage: number },
    listener: (value: T, other: U) => void,
  ): void;
}

interface Source {
  source(): { toString(): string };
}

interface Compilation {
  hooks: {
    processAssets: Hook<Record<string, Source>>;
    additionalTreeRuntimeRequirements: Hook<unknown, Set<string>>;
  };
  fileDependencies: Iterable<string>;
  missingDependencies: Iterable<string>;
  updateAsset(name: string, source: Source): void;
}

interface Stats {
  hash: string;
  compilation: Compilation;
  hasErrors(): boolean;
  toJson(options: object): { errors: { message: string; moduleIdentifier?: string }[] };
}

/** The part of a compiler that we use. */
export interface Compiler {
  context: string;
  modifiedFiles?: Iterable<string>;
  removedFiles?: Iterable<string>;
  options: {
    mode?: string;
    target?: unknown;
    output: { publicPath?: unknown };
    devServer?: { host?: unknown; allowedHosts?: unknown };
  };
  hooks: {
    invalid: Hook<unknown>;
    watchRun: Hook<unknown>;
    watchClose: Hook<unknown>;
    thisCompilation: Hook<Compilation>;
    done: Hook<Stats>;
  };
  webpack: {
    EntryPlugin: new (context: string, entry: string, options: object) => {
      apply(compiler: Compiler): void;
    };
    RuntimeGlobals: { moduleCache: string };
    sources: { RawSource: new (text: string) => Source };
  };
}

/** Puts the client into a compiler's pages, and tells `builds` of its work. */
export function follow(compiler: Compiler, builds: Builds): void {
  const { context, hooks, options, webpack } = compiler;
  const entry = `data:text/javascript,${encodeURIComponent(WEBPACK_SCRIPT)}`;
  new webpack.EntryPlugin(context, entry, { name: undefined }).apply(compiler);
  hooks.thisCompilation.tap(NAME, (compilation) => {
    // Our script reads the cache of modules, which is otherwise exposed only for hot updates.
    compilation.hooks.additionalTreeRuntimeRequirements.tap(NAME, (_chunk, needs) => {
      needs.add(webpack.RuntimeGlobals.moduleCache);
    });
    compilation.hooks.processAssets.tap({ name: NAME, stage: AFTER_HTML }, (assets) => {
      for (const name of Object.keys(assets).filter((name) => name.endsWith(".html"))) {
        const html = withScript(assets[name].source().toString(), options.output.publicPath);
        compilation.updateAsset(name, new webpack.sources.RawSource(html));
      }
    });
  });

  hooks.invalid.tap(NAME, () => builds.expect());
  hooks.watchRun.tap(NAME, () => {
    builds.begin(own([...compiler.modifiedFiles ?? [], ...compiler.removedFiles ?? []]));
  });
  hooks.done.tap(NAME, (stats) => {
    const { fileDependencies, missingDependencies } = stats.compilation;
    const errors = stats.hasErrors() ? errorsOf(stats, context) : [];
    const missing = errors.length ? own(missingDependencies) : [];
    builds.end({ hash: stats.hash, files: own(fileDependencies), missing, errors });
  });
}

function own(files: Iterable<string>): string[] {
  return [...files].filter((file) => !file.includes("node_modules"));
}

function errorsOf(stats: Stats, context: string): CompileError[] {
  const errors = stats.toJson({ all: false, errors: true }).errors.map((error) => {
    const file = error.moduleIdentifier?.split("!").at(-1)?.split("|")
      .find((part) => /[\\/].*\.\w+(\?|$)/.test(part));
    return compileError(error.message, file && resolve(context, file));
  });
  return errors.length ? errors : [compileError("")];
}

/** A page with our script ahead of its own, under the same nonce. */
function withScript(html: string, publicPath: unknown): string {
  if (html.includes(`${FOLDER}/client.js`)) return html;
  const base = /^(https?:)?\/(.*\/)?$/.test(String(publicPath)) ? publicPath : "/";
  const nonce = /<script[^>]*( nonce=("[^"]*"|[^\s>]+))/i.exec(html)?.[1] ?? "";
  // A browser hides the errors that pass through a script of another origin, unless it has this.
  const cors = /^(https?:)?\/\//.test(String(base)) ? " crossorigin" : "";
  const tag = `<script src="${base}${FOLDER}/client.js"${cors}${nonce}></script>`;
  const first = [...html.matchAll(/<!--[^]*?-->|(<script\b)/gi)].find(([, script]) => script);
  return first ? html.slice(0, first.index) + tag + html.slice(first.index) : html;
}
