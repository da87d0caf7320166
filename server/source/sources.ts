import { basename, dirname, join } from "node:path";
import type { Workspace } from "../../editor/mod.ts";
import type { PageFiles } from "./files.ts";
import { SourceFile } from "./source_file.ts";

/** Beyond this a file is generated, and parsing it would hold up the call. */
const MAX_LENGTH = 1_000_000;
/** How many files and folders are searched for a store, and for how many stores. */
const MAX_SEARCHED = 3000, MAX_STORES = 20;
const SUFFIXES = ["", ".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", "/index.ts", "/index.js"];
const SCRIPT = /\.([cm]?[jt]sx?|vue)$/;
const NOT_SOURCE = /^(\..*|node_modules|dist|build|coverage|__\w+__|.*\.(test|spec|d)\.\w+)$/;

/** The source files of one call. Each passes the file gate, and is read and parsed once. */
export class Sources {
  #parsed = new Map<string, Promise<SourceFile | undefined>>();
  #stores = new Map<string, Promise<SourceFile | undefined>>();

  constructor(readonly files: PageFiles, private readonly workspace: Workspace) {}

  /** A file that a page named; nothing if it may not or cannot be read. */
  open(reported: string): Promise<SourceFile | undefined> {
    let file = this.#parsed.get(reported);
    if (!file) this.#parsed.set(reported, file = this.#read(reported).catch(() => undefined));
    return file;
  }

  async #read(reported: string): Promise<SourceFile | undefined> {
    const real = this.files.resolve(reported);
    if (!SCRIPT.test(real)) return undefined;
    const text = await this.workspace.readText(real);
    return text.length > MAX_LENGTH ? undefined : new SourceFile(real, text);
  }

  /** The file that an import means: a relative one, or one under the usual `@/` and `~/`. */
  async imported(from: SourceFile, specifier: string): Promise<SourceFile | undefined> {
    const path = specifier.replace(/\.js$/, "");
    const [, aliased] = /^[@~]{1,2}\/(.*)/.exec(path) ?? [];
    const { base } = this.files;
    const stems = path.startsWith(".")
      ? [join(dirname(from.path), path)]
      : aliased && base
      ? ["src", "app", ""].map((folder) => join(base, folder, aliased))
      : [];
    for (const candidate of stems.flatMap((stem) => SUFFIXES.map((suffix) => stem + suffix))) {
      const file = await this.open(candidate);
      if (file) return file;
    }
  }

  /** The file that defines a store. Pinia does not record it, so the project is searched. */
  store(id: string): Promise<SourceFile | undefined> {
    let file = this.#stores.get(id);
    if (!file && this.#stores.size < MAX_STORES) this.#stores.set(id, file = this.#findStore(id));
    return Promise.resolve(file);
  }

  async #findStore(id: string): Promise<SourceFile | undefined> {
    const quoted = `["'\`]${RegExp.escape(id)}["'\`]`;
    const definition = new RegExp(`defineStore(<[^(]*>)?\\(\\s*(\\{[^]*?\\bid:\\s*)?${quoted}`);
    // Whatever is named for stores is looked at first, then folders, then the other files.
    const queues: string[][] = [[], this.files.base ? [this.files.base] : [], []];
    for (let searched = 0; searched < MAX_SEARCHED; searched++) {
      const path = queues.find((queue) => queue.length)?.shift();
      if (!path) return undefined;
      if (SCRIPT.test(path)) {
        const text = await this.workspace.readText(path).catch(() => "");
        if (text.length <= MAX_LENGTH && definition.test(text)) return this.open(path);
        continue;
      }
      for (const name of await this.workspace.list(path).catch(() => [])) {
        if (NOT_SOURCE.test(name) || (name.includes(".") && !SCRIPT.test(name))) continue;
        const likely = /store|pinia/i.test(basename(path) + name);
        queues[likely ? 0 : SCRIPT.test(name) ? 2 : 1].push(join(path, name));
      }
    }
  }
}
