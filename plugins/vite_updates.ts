import { randomUUID } from "node:crypto";
import type { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { parse, relative } from "node:path";
import type { CompileError } from "../protocol/mod.ts";
import { compileError, lineWith } from "./compile_error.ts";
import { isSource, modifiedAt, Saves } from "./saves.ts";

/** How long after our hook, the last one, Vite has sent what it has to send. */
const DISPATCH_MS = 5;
/** Vite 5 calls no hook for a file that was added or deleted. */
const WITHOUT_HOOK_MS = 100;

interface Module {
  id: string | null;
  url: string;
  file: string | null;
  importers: Set<Module>;
}

interface Graph {
  fileToModulesMap: Map<string, Set<Module>>;
}

interface Environment {
  moduleGraph: Graph;
  transformRequest(url: string): Promise<{ code: string } | null>;
}

interface ViteError {
  message: string;
  frame?: string;
  id?: string;
  loc?: { file?: string; line?: number };
}

/** The part of Vite's dev server that tells what became of a save. */
export interface UpdatingServer extends Environment {
  config: { root: string; configFileDependencies: string[] };
  /** From Vite 6. */
  environments?: { client: Environment };
  watcher: EventEmitter;
  ws: { send(...args: unknown[]): void };
}

/** Brackets each of Vite's hot updates with two messages of ours, which `pageScript` follows. */
export class ViteUpdates {
  readonly saves: Saves;
  /** Vite's own parser of JavaScript, which only a plugin's hooks are given. */
  parse?: (code: string) => unknown;
  #server: UpdatingServer;
  #client: Environment;
  #version = "";
  #startedAt = Date.now();
  /** The files outside the root that Vite has loaded. It watches no others there. */
  #outsiders = new Set<string>();
  #timer?: ReturnType<typeof setTimeout>;

  constructor(server: UpdatingServer) {
    this.#server = server;
    const { config, watcher, ws } = server;
    this.#client = server.environments?.client ?? server;
    this.saves = new Saves(config.root, {
      files: () => [...this.#watched(), ...config.configFileDependencies],
      errorOf: (file, failed) =>
        existsSync(file) ? this.#errorOf(file) : failed ? this.#stillImported(file) : undefined,
      needsReload: (file) => config.configFileDependencies.includes(slashed(file)),
    });
    for (const event of ["change", "add", "unlink"]) {
      watcher.prependListener(event, (file: string) => this.#heard(file, event));
    }
    // Vite has no hook for an error. It sends it to the pages, which may be reloading just then.
    const send = ws.send.bind(ws);
    ws.send = (...args) => {
      const { type, err } = args[0] as { type?: string; err: ViteError };
      if (type === "error" && this.saves.last) this.saves.last.error ??= normalised(err);
      if (type === "error" || type === "full-reload") this.dispatched();
      send(...args);
    };
  }

  /** Notes that Vite has worked out what a save changes. */
  dispatched(delay = DISPATCH_MS): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const build = this.saves.last;
      if (!build || build.version) return;
      build.version = this.#version;
      this.#server.ws.send("vuesonde:end");
    }, delay);
  }

  /** Notes that Vite is loading a module, which may bring in a save that no watcher saw. */
  loading(id: string): void {
    if (this.#isInside(id) || this.#outsiders.has(id) || !this.#modules.has(id)) return;
    this.#outsiders.add(id);
    if (modifiedAt(id) > this.#startedAt && !id.includes("node_modules")) this.#heard(id, "add");
  }

  #watched(): string[] {
    return [...this.#modules].filter(([file, modules]) =>
      this.#isInside(file) || this.#outsiders.has(file) || [...modules].some(({ id }) => !id)
    ).map(([file]) => file);
  }

  #isInside(file: string): boolean {
    return file.startsWith(`${this.#server.config.root}/`);
  }

  get #modules(): Graph["fileToModulesMap"] {
    return this.#client.moduleGraph.fileToModulesMap;
  }

  #heard(file: string, event: string): void {
    const modules = [...this.#modules.get(slashed(file)) ?? []];
    if (!modules.length && !isSource(file)) return;
    const previous = this.saves.last;
    if (this.saves.begin([file]) !== previous) this.#version = randomUUID().slice(0, 8);
    this.#server.ws.send("vuesonde:begin", {
      version: this.#version,
      file: slashed(relative(this.#server.config.root, file)),
      urls: modules.map(({ url }) => url),
    });
    // A plugin that restarts the server, or ignores the file, keeps our hook from being called.
    this.dispatched(event === "change" ? 20 * WITHOUT_HOOK_MS : WITHOUT_HOOK_MS);
  }

  /** Compiles the file as a page's request would. Where one already has, the result is cached. */
  async #errorOf(file: string): Promise<CompileError | undefined> {
    if (!isSource(file) || file.endsWith(".html")) return;
    // A query names a block, which may since have been removed. No id: only another's dependency.
    const whole = [...this.#modules.get(slashed(file)) ?? []]
      .find(({ id }) => id && !id.includes("?"));
    try {
      const built = whole && await this.#client.transformRequest(whole.url);
      if (built && /\.m?js$/.test(file)) return this.#syntaxError(built.code, file);
    } catch (error) {
      // The other codes are of a dependency scan or a restart, which both end in a reload.
      if (!/^ERR_(OUTDATED|CLOSED)/.test(String((error as { code?: string }).code))) {
        return normalised({ id: file, ...error as object, message: (error as Error).message });
      }
    }
  }

  /** Vite answers a request for a deleted file with 404, and reports nothing. */
  #stillImported(file: string): CompileError | undefined {
    const [importer] = [...this.#modules.get(slashed(file)) ?? []]
      .flatMap(({ importers }) => [...importers]);
    if (!importer?.file) return;
    const { base, name } = parse(file);
    const line = lineWith(importer.file, `/${name}`);
    return { message: `${base} is deleted, but still imported.`, file: importer.file, line };
  }

  /** Vite passes plain JavaScript on unparsed, and the browser reports its faults with no line. */
  #syntaxError(code: string, file: string): CompileError | undefined {
    try {
      this.parse?.(code);
    } catch (error) {
      const { message, pos, loc } = error as ViteError & { pos?: number };
      // Vite rewrites imports in place, so the lines are still the file's.
      const line = pos === undefined ? loc?.line : code.slice(0, pos).split("\n").length;
      return compileError(message, file, line);
    }
  }
}

function normalised({ message, frame = "", id, loc }: ViteError): CompileError {
  const file = loc?.file ?? id;
  // Babel counts the lines of a `<script>` block, and names no file.
  return compileError(`${message}\n${frame}`, file, loc?.file ? loc.line : undefined);
}

function slashed(path: string): string {
  return path.replaceAll("\\", "/");
}

/**
 * Joins Vite's own client, and reports each build as a `HotUpdate`. Vite ends an update in the same
 * way whether it was applied, failed to load or concerned no module of this page, so the script
 * keeps its own list of loaded modules, and reads a failure from the line that Vite logs.
 */
export function pageScript(base: string): string {
  return `if (globalThis.document && typeof createHotContext === "function") {
  const hot = createHotContext("/__vuesonde");
  const pathOf = (url) => new URL(${
    JSON.stringify(base)
  } + url.replace(/^\\//, ""), location.href).pathname;
  const loaded = new Set();
  const note = (entries) => entries.forEach(({ name }) => loaded.add(new URL(name).pathname));
  new PerformanceObserver((list) => note(list.getEntries())).observe({ type: "resource", buffered: true });
  const has = (url) => loaded.has(pathOf(url));
  const hasFile = (file) => has(file) || [...loaded].some((path) =>
    path.includes("/@fs/") && path.endsWith(encodeURI("/" + file.replaceAll("../", ""))));
  const broken = new Set();
  let build = { files: [] }, applying = 0, reloading = false, logError;
  const report = () => build.version && dispatchEvent(new CustomEvent("vuesonde:hot", { detail: {
    version: build.version,
    files: build.files,
    has: hasFile,
    busy: !build.ended || applying > 0 || reloading,
    skipped: !build.touched && !(build.has && !build.sent),
    failed: build.failed || (build.ended && build.has && !build.sent && !reloading && broken.size > 0),
  } }));
  const overhear = (...args) => {
    const path = /^\\[(?:vite|hmr)\\] Failed to reload (.+?)\\. This/.exec(args.filter((arg) => typeof arg === "string").join(" "))?.[1];
    if (path) build.failed = !!broken.add(path);
    if (args[0] === "[vite]" && args[1] instanceof Error) {
      dispatchEvent(new CustomEvent("vuesonde:error", { detail: args[1] }));
    }
    logError(...args);
  };
  hot.on("vuesonde:begin", ({ version, file, urls }) => {
    if (version !== build.version) build = { version, files: [] };
    build.files.push(file);
    build.has ||= urls.some(has);
    report();
  });
  hot.on("vuesonde:end", () => report(build.ended = true));
  hot.on("vite:beforeUpdate", ({ updates }) => {
    build.sent = true;
    build.touched ||= updates.some(({ acceptedPath }) => has(acceptedPath));
    for (const { acceptedPath } of updates) broken.delete(acceptedPath);
    if (!applying++) [logError, console.error] = [console.error, overhear];
    report();
  });
  hot.on("vite:afterUpdate", () => {
    if (!--applying && console.error === overhear) console.error = logError;
    report();
  });
  hot.on("vite:beforeFullReload", ({ path = "" }) => {
    const here = location.pathname.replace(/\\/$/, "/index.html");
    reloading ||= !path.endsWith(".html") || path === "/index.html" || pathOf(path) === here;
    report();
  });
}`;
}
