import type { Workspace } from "../../editor/mod.ts";
import { type Config, projectFolders } from "../config.ts";
import type { Masking } from "../masking/mod.ts";
import { Paths, slashed } from "./paths.ts";

/** Turns the paths that one page reports into this machine's. They are untrusted text. */
export class PageFiles {
  #folders: readonly string[];
  #paths: Paths;
  /** The folder that the page's relative paths start from. */
  readonly base: string | undefined;

  /**
   * @param root The project's folder, as the page's plugin reported it.
   * @param masking Is given the text of each file that a reply may quote.
   */
  constructor(
    config: Config,
    private readonly workspace: Workspace,
    root?: string,
    readonly masking?: Masking,
  ) {
    this.#folders = projectFolders(config);
    this.#paths = new Paths(Deno.build.os, config.pathMap);
    this.base = (root && this.#paths.local(root)) || this.#folders[0];
  }

  /** Whether a reported absolute path lies in this project or holds it. Touches no file. */
  touchesProject(reported: string): boolean | undefined {
    const path = this.#paths.local(reported);
    // A share or a URL is no sign either way; another system's folder is, until it is mapped.
    if (!path) return /^(\/(?!\/)|[a-z]:[\\/])/i.test(reported) ? false : undefined;
    return this.#folders.some((folder) => this.#holds(folder, path) || this.#holds(path, folder));
  }

  /** The real path of a reported file. Throws the reason when it may not be read. */
  resolve(reported: string): string {
    const path = this.#absolute(reported);
    if (!path) throw new Error("it is not a file of this project");
    return this.workspace.resolve(path, "read");
  }

  /** How the page's dev server would name a file of this machine: relative to its own folder. */
  spell(path: string): string {
    return this.base ? this.#paths.relative(this.base, path) : slashed(path);
  }

  /** A location as replies write it: `src/components/Pay.vue:12`. */
  location(reported: string, line?: number): string {
    const suffix = line ? `:${line}` : "";
    const path = this.#absolute(reported);
    if (!path || !this.#folders.length) return withoutQuery(reported).slice(-200) + suffix;
    const folder = this.#folders.find((folder) => this.#holds(folder, path));
    try {
      this.workspace.resolve(path, "read");
    } catch {
      if (folder) return "(a file that may not be read)";
    }
    if (!folder) {
      return `${slashed(path).split("/").at(-1)!.slice(0, 100)}${suffix} (outside the root)`;
    }
    // A relative path is taken from the first root, by the file tools as by the reader.
    const shown = folder === this.#folders[0] ? this.#paths.relative(folder, path) : slashed(path);
    return shown.slice(-200) + suffix;
  }

  #absolute(reported: string): string | undefined {
    return this.#paths.local(withoutQuery(reported), this.base);
  }

  #holds(folder: string, path: string): boolean {
    return this.#paths.below(folder, path) !== undefined;
  }
}

function withoutQuery(path: string): string {
  return path.replace(/(?<!^[\\/]{2})\?.*/, "");
}
