import { relative } from "node:path";
import { contentOf, digest, slashed } from "./disk.ts";
import { blockOf } from "./sfc_blocks.ts";

/** Enough for the script of a component whose template alone is edited all day. */
const MAX_VERSIONS = 100;
/** Packages, and style sheets that are served as such or put into the HTML. */
const UNSTAMPED = /\/node_modules\/|[?&](direct|inline-css|style-attr)\b/;
/** What differs between two builds of the same code. */
const INCIDENTAL = /(?<=[?&])t=\d{13}&?|\?(?=t=\d{13}["'`])|^export const _rerender_only.*\n/gm;
const UPDATED_IMPORT = /(?<=["'])\/[^"'\n?]{1,500}\?t=\d{13}(?=["'])/g;

/** One build of a module. */
export interface Version {
  /** Its file's content. None for a virtual module, or for a block of a file that kept changing. */
  source?: string;
  /** The text of a component's block, as Vite was given it. */
  block?: string;
  /** When the build began. */
  at: number;
}

/**
 * Names each build of each of the app's modules by its content, and has the module hand that name
 * to the page once it has run. So a page can say what it runs, whatever the order of events was.
 */
export class Stamps {
  #root: string;
  #versions = new Map<string, Map<string, Version>>();
  /** The latest build of each module that has begun. An earlier one may still have been running. */
  #begun = new Map<string, Version & { mayOverlap: boolean }>();
  #unfinished = new Set<string>();
  /** What Vue's plugin last read of each component, from which it serves the blocks. */
  #parsed = new Map<string, string | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** A module's id, as the page knows it. */
  nameOf(id: string): string {
    const [, path, query] = /^([^?]*)(.*)$/s.exec(id)!;
    return /^(\/|\w:)/.test(id) ? slashed(relative(this.#root, path)) + query : id;
  }

  /** The build that has a stamp. */
  version(id: string, stamp: string): Version | undefined {
    return this.#versions.get(id)?.get(stamp);
  }

  /** The build that was finished last. */
  latest(id: string): Version | undefined {
    return [...this.#versions.get(id)?.values() ?? []].at(-1);
  }

  /** Whether Vite has ever set out to build a module. */
  hasBegun(id: string): boolean {
    return this.#begun.has(id);
  }

  /** The modules whose last build has failed, or is not finished yet. */
  unfinished(): string[] {
    return [...this.#unfinished];
  }

  /** Notes that Vue's plugin has dropped what it had read of a file. */
  forget(file: string): void {
    this.#parsed.delete(file);
  }

  /** Notes that Vite is about to read a module. */
  begin(id: string): void {
    if (id.includes("/node_modules/")) return;
    const file = id.replace(/\?.*/, "");
    const isBlock = blockOf(id) !== undefined;
    const source = isBlock && this.#parsed.has(file) ? this.#parsed.get(file) : contentOf(file);
    if (isBlock || id.endsWith(".vue")) this.#parsed.set(file, source);
    this.#begun.set(id, { source, at: Date.now(), mayOverlap: this.#unfinished.has(id) });
    this.#unfinished.add(id);
  }

  /**
   * Notes that Vite has built a module. Returns the statement to end it with, if it can have one.
   * @param input What the build began with: the file's content, unless a plugin loaded the module.
   */
  finish(id: string, input: string, code: string): string | undefined {
    const begun = this.#begun.get(id);
    if (!begun) return;
    this.#unfinished.delete(id);
    const block = blockOf(id) && input;
    // What we read from the disk is what the build read only if nothing has changed meanwhile.
    const isSteady = !begun.mayOverlap && contentOf(id.replace(/\?.*/, "")) === begun.source;
    const source = isSteady ? begun.source : blockOf(id) ? undefined : input;
    if (id.endsWith(".vue")) this.#parsed.set(id, source);
    const stamp = digest(source ?? "", code.replace(INCIDENTAL, ""));
    const versions = this.#versions.get(id) ?? new Map<string, Version>();
    versions.delete(stamp);
    this.#versions.set(id, versions.set(stamp, { source, block, at: begun.at }));
    if (versions.size > MAX_VERSIONS) versions.delete(versions.keys().next().value!);
    if (UNSTAMPED.test(id)) return;

    // `import.meta` is a syntax error in a classic script, which Vite serves in the same way.
    const fields = [this.nameOf(id), stamp, code.match(UPDATED_IMPORT) ?? []]
      .map((field) => JSON.stringify(field));
    if (/^export\s/m.test(code)) fields.push("import.meta.url");
    if (code.includes("_sfc_main.__hmrId =")) fields.push("import.meta.hot");
    return `;(globalThis[Symbol.for("vuesonde:ran")] ??= []).push([${fields.join(", ")}]);`;
  }
}
