/** What webpack and Rspack, and so Vue CLI and Rsbuild, have in common: the compiler. */
import { resolve } from "node:path";
import type { CompileError } from "../protocol/mod.ts";
import { compileError } from "./compile_error.ts";
import { FOLDER } from "./routes.ts";
import { Saves } from "./saves.ts";
import { type CompilerOptions, withTemplateTags } from "./template_tags.ts";

const NAME = "vuesonde";
/** `PROCESS_ASSETS_STAGE_SUMMARIZE`: every HTML plugin has emitted its pages by then. */
const AFTER_HTML = 1000;

interface Hook<T> {
  tap(options: string | { name: string; stage: number }, listener: (value: T) => void): void;
}

interface Source {
  source(): { toString(): string };
}

interface Compilation {
  hooks: { processAssets: Hook<Record<string, Source>> };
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

/** A rule of `module.rules`, or one of its loaders. */
export interface Rule {
  loader?: string;
  options?: { compilerOptions?: CompilerOptions };
  use?: unknown;
  oneOf?: unknown;
  rules?: unknown;
}

/** The part of a compiler that we use. */
export interface Compiler {
  context: string;
  modifiedFiles?: Iterable<string>;
  removedFiles?: Iterable<string>;
  options: {
    mode?: string;
    target?: unknown;
    module: Rule;
    output: { publicPath?: unknown };
    devServer?: { host?: unknown; allowedHosts?: unknown };
  };
  hooks: {
    afterPlugins: Hook<unknown>;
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
    sources: { RawSource: new (text: string) => Source };
  };
}

/** Follows a compiler's builds, for as long as the dev server runs. */
export class Builds {
  readonly saves: Saves;
  #files = new Set<string>();
  #missing: string[] = [];
  #error?: CompileError;

  constructor(root: string) {
    this.saves = new Saves(root, {
      files: () => [...this.#files, ...this.#missing],
      // One error anywhere holds back every update.
      errorOf: () => this.#error,
      needsReload: (file) => /(^|[\\/])index\.(html|ejs)$/.test(file),
    });
  }

  /** Puts the client into a compiler's pages, tags its templates and follows its builds. */
  apply(compiler: Compiler): void {
    const { context, hooks, options, webpack } = compiler;
    const entry = `data:text/javascript,${encodeURIComponent(PAGE_SCRIPT.replace(/\n */g, ""))}`;
    new webpack.EntryPlugin(context, entry, { name: undefined }).apply(compiler);
    // By then vue-loader's plugin has added its own rule for templates.
    hooks.afterPlugins.tap(NAME, () => tagTemplates(options.module));
    hooks.thisCompilation.tap(NAME, (compilation) => {
      compilation.hooks.processAssets.tap({ name: NAME, stage: AFTER_HTML }, (assets) => {
        for (const name of Object.keys(assets).filter((name) => name.endsWith(".html"))) {
          const html = withScript(assets[name].source().toString(), options.output.publicPath);
          compilation.updateAsset(name, new webpack.sources.RawSource(html));
        }
      });
    });

    let startedAt = 0;
    hooks.invalid.tap(NAME, () => void this.saves.begin());
    hooks.watchRun.tap(NAME, () => {
      startedAt = Date.now();
      this.saves.begin([...compiler.modifiedFiles ?? [], ...compiler.removedFiles ?? []]);
    });
    hooks.done.tap(NAME, (stats) => {
      const files = own(stats.compilation.fileDependencies);
      const added = files.filter((file) => !this.#files.has(file));
      this.#files = new Set(files);
      this.#error = stats.hasErrors() ? firstError(stats, context) : undefined;
      this.#missing = this.#error ? own(stats.compilation.missingDependencies) : [];
      this.saves.begin(added, startedAt).version = stats.hash;
    });
  }
}

function own(files: Iterable<string>): string[] {
  return [...files].filter((file) => !file.includes("node_modules"));
}

function firstError(stats: Stats, context: string): CompileError {
  const errors = stats.toJson({ all: false, errors: true }).errors.map((error) => {
    const file = error.moduleIdentifier?.split("!").at(-1)?.split("|")
      .find((part) => /[\\/].*\.\w+(\?|$)/.test(part));
    return compileError(error.message, file && resolve(context, file));
  });
  return errors.find(({ line }) => line) ?? errors[0] ?? compileError("");
}

/** Adds our transform wherever vue-loader, or the template loader that it adds, is configured. */
function tagTemplates(rule: Rule): void {
  if (/vue-loader\b/.test(rule.loader ?? "") && typeof rule.options === "object") {
    rule.options.compilerOptions = withTemplateTags(rule.options.compilerOptions);
  }
  for (const inner of [rule.rules, rule.oneOf, rule.use].flat()) {
    if (inner && typeof inner === "object") tagTemplates(inner);
  }
}

/** A page with our script ahead of its own, under the same nonce. */
function withScript(html: string, publicPath: unknown): string {
  if (html.includes(`${FOLDER}/client.js`)) return html;
  const base = /^(https?:)?\/(.*\/)?$/.test(String(publicPath)) ? publicPath : "/";
  const nonce = /<script[^>]*( nonce=("[^"]*"|[^\s>]+))/i.exec(html)?.[1] ?? "";
  const tag = `<script src="${base}${FOLDER}/client.js"${nonce}></script>`;
  const first = [...html.matchAll(/<!--[^]*?-->|(<script\b)/gi)].find(([, script]) => script);
  return first ? html.slice(0, first.index) + tag + html.slice(first.index) : html;
}

/**
 * Runs first in each bundle, and reports each build as a `HotUpdate`. An update that replaced no
 * module which had run is not this page's. It also loads the client for HTML that a backend wrote.
 */
const PAGE_SCRIPT = `if (globalThis.document) {
  if (!(Symbol.for("vuesonde") in globalThis)) {
    const { src, nonce } = document.currentScript ?? {};
    const url = new URL("/${FOLDER}/client.js", src || location.href);
    document.head.append(Object.assign(document.createElement("script"), { src: url, nonce }));
  }
  const report = (detail) => dispatchEvent(new CustomEvent("vuesonde:hot", {
    detail: { version: __webpack_hash__, has, ...detail },
  }));
  const cache = __webpack_require__.c;
  const fileOf = (id) => id.split("!").pop().replace(/^\\.\\/|\\?.*/g, "");
  const has = (file) => Object.keys(cache).some((id) => fileOf(id) === file);
  let before, time;
  report({ skipped: true });
  import.meta.webpackHot?.addStatusHandler((status) => {
    if (status === "dispose") [before, time] = [Object.entries(cache), performance.now()];
    if (!before || (status !== "idle" && status !== "fail")) return;
    const ids = before.filter(([id, module]) => cache[id] !== module).map(([id]) => id);
    const files = [...new Set(ids.map(fileOf))];
    report({ files, time, skipped: !ids.length, busy: status === "fail" });
    before = undefined;
  });
}`;
