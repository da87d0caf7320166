import { basename, isAbsolute, join, relative, sep } from "node:path";
import type { Workspace } from "../../editor/mod.ts";
import { type Config, projectFolders } from "../config.ts";

/** Turns the paths that one page reports into this machine's. They are untrusted text. */
export class PageFiles {
  #folders: readonly string[];
  /** The folder that the page's relative paths start from. */
  readonly base: string | undefined;

  /** @param root The project's folder, as the page's plugin reported it. */
  constructor(
    private readonly config: Config,
    private readonly workspace: Workspace,
    root?: string,
  ) {
    this.#folders = projectFolders(config);
    this.base = (root && this.#local(root)) || this.#folders[0];
  }

  /** Whether a reported absolute path lies in this project or holds it. Touches no file. */
  touchesProject(reported: string): boolean | undefined {
    const path = this.#local(reported);
    if (!path) return undefined;
    return this.#folders.some((folder) => within(folder, path) || within(path, folder));
  }

  /** The real path of a reported file. Throws the reason when it may not be read. */
  resolve(reported: string): string {
    const path = this.#absolute(reported);
    if (!path) throw new Error("it is not a file of this project");
    return this.workspace.resolve(path, "read");
  }

  /** A location as replies write it: `src/components/Pay.vue:12`. */
  location(reported: string, line?: number): string {
    const suffix = line ? `:${line}` : "";
    const path = this.#absolute(reported);
    if (!path || !this.#folders.length) return withoutQuery(reported).slice(-200) + suffix;
    const folder = this.#folders.find((folder) => within(folder, path));
    try {
      this.workspace.resolve(path, "read");
    } catch {
      if (folder) return "(a file that may not be read)";
    }
    if (!folder) return `${basename(path).slice(0, 100)}${suffix} (outside the root)`;
    // A relative path is taken from the first root, by the file tools as by the reader.
    const shown = folder === this.#folders[0] ? relative(folder, path) : path;
    return shown.replaceAll(sep, "/").slice(-200) + suffix;
  }

  #absolute(reported: string): string | undefined {
    const path = withoutQuery(reported);
    if (isForeign(path)) return undefined;
    return this.#local(path) ?? (this.base && join(this.base, path));
  }

  /** This machine's spelling of an absolute path, after `--path-map`. */
  #local(reported: string): string | undefined {
    if (isForeign(reported)) return undefined;
    const path = slashed(reported);
    for (const { from, to } of this.config.pathMap) {
      const prefix = `${slashed(from).replace(/\/$/, "")}/`;
      if (`${path}/`.startsWith(prefix)) return join(to, path.slice(prefix.length));
    }
    return isAbsolute(path) ? join(path) : undefined;
  }
}

function within(folder: string, path: string): boolean {
  const way = relative(folder.normalize(), path.normalize());
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** URLs and network shares: merely asking the disk about one can reach another machine. */
function isForeign(path: string): boolean {
  return /^([a-z][a-z0-9+.-]+:|[\\/]{2})/i.test(path);
}

function slashed(path: string): string {
  return path.replaceAll("\\", "/");
}

function withoutQuery(path: string): string {
  return path.replace(/\?.*/, "");
}
