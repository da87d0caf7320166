/** The one gate between a path that someone names and the disk. */
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { EditorError, reasonOf } from "./error.ts";
import { Protection } from "./protection.ts";
import { absolute, below, isNetworkPath, spellingFault } from "./spelling.ts";

/** What a {@linkcode Workspace} may touch. */
export interface WorkspaceOptions {
  /** The folders that may be touched. If empty: Deno's scopes if reading is scoped, else `project`. */
  roots: readonly string[];
  /** The implied project folder, if there is one. */
  project?: string;
  /** Names, paths and `*` patterns that are refused. */
  protectedPaths: readonly string[];
  /** Whether `.env`, `.git`, private keys and the like are refused too. */
  defaultProtection: boolean;
  /** Folders that are refused whatever the other options say. */
  sealed: readonly string[];
  /** Refuses every write. */
  readOnly?: boolean;
}

/** What is to be done with a path. Writing needs reading too. */
export type Access = "read" | "write";

/** Resolves paths, decides whether they may be touched, and does the I/O itself. */
export class Workspace {
  /** The real folder that relative paths start from: the first root, the project or the cwd. */
  readonly base: string;
  /** Real folders that confine every path, or undefined when Deno's scopes alone do. */
  readonly #bounds: string[] | undefined;
  readonly #folders: string[];
  readonly #protection: Protection;
  readonly #readOnly: boolean;

  constructor(options: WorkspaceOptions) {
    const { roots, project } = options;
    const typed = (roots.length > 0 ? roots : project ? [project] : []).map((dir) => resolve(dir));
    const real = typed.map(realPathOrSelf);
    const scoped = Deno.permissions.querySync({ name: "read" }).state !== "granted";
    this.base = real[0] ?? Deno.cwd();
    this.#bounds = roots.length === 0 && scoped ? undefined : real;
    this.#folders = [...new Set([...real, ...typed])];
    this.#readOnly = options.readOnly ?? false;
    this.#protection = new Protection({
      entries: options.protectedPaths.map((entry) => ({
        entry,
        spellings: this.#spellingsOf(entry),
      })),
      builtIn: options.defaultProtection,
      sealed: options.sealed.flatMap((dir) => [resolve(dir), realPathOrSelf(resolve(dir))]),
      roots: this.#folders,
    });
  }

  /**
   * The real absolute path of `path`, which need not exist. Nothing is remembered between calls,
   * so a link that was swapped in since the last one is caught.
   *
   * @throws {EditorError} saying why, if the path is refused.
   */
  resolve(path: string, access: Access): string {
    const fault = spellingFault(path);
    if (fault) throw new EditorError(`Cannot use the path '${path.slice(0, 200)}': ${fault}.`);
    const denied = (why: string) => new EditorError(`Access to '${path}' is denied ${why}`);
    if (access === "write" && this.#readOnly) throw denied("for writing: --read-only is set.");
    if (this.#bounds?.length === 0) {
      throw denied("because no project folder is known. Start the server with --root DIR.");
    }

    const typed = absolute(this.base, path);
    const outside = () =>
      denied(
        `because it is outside ${(this.#bounds ?? this.#folders).join(", ")}. ` +
          "Start the server with another --root to reach it.",
      );
    if (isNetworkPath(typed) && !contains(this.#folders, typed)) throw outside();
    let protection = this.#protection.reason(typed);
    if (protection) throw denied(protection);

    let real = typed;
    try {
      real = realPath(typed);
    } catch (error) {
      // A missing permission is reported below, with its flag.
      if (!(error instanceof Deno.errors.NotCapable)) {
        throw new EditorError(`Cannot use the path '${path}': ${reasonOf(error)}`);
      }
      if (granted("read", typed)) throw denied("because it links outside Deno's --allow-read.");
    }
    if (this.#bounds && !contains(this.#bounds, real)) throw outside();
    protection = this.#protection.reason(real);
    if (protection) throw denied(protection);
    // Deno judges a link by its own name and then follows it, so it is asked about the target.
    for (const name of access === "write" ? ["read", "write"] as const : ["read"] as const) {
      if (granted(name, real)) continue;
      throw denied(`by Deno's permissions: --allow-${name} must cover '${real}', with no --deny.`);
    }
    return real;
  }

  /** Whether `path` exists and may be read. */
  exists(path: string): boolean {
    try {
      Deno.statSync(this.resolve(path, "read"));
      return true;
    } catch {
      return false;
    }
  }

  /** The whole text of a file, without a byte order mark. */
  async readText(path: string): Promise<string> {
    const real = this.resolve(path, "read");
    if (!(await Deno.stat(real)).isFile) throw new EditorError(`'${path}' is not a regular file.`);
    return new TextDecoder().decode(await Deno.readFile(real));
  }

  /** An entry that names a place also stands for where its links lead. */
  #spellingsOf(entry: string): string[] {
    if (!isAbsolute(entry) && !/[\\/]/.test(entry)) return [entry];
    const typed = absolute(this.base, entry);
    const [, fixed, rest] = typed.match(/^([^*]*(?=[\\/]|$))(.*)$/s)!;
    return [...new Set([entry, typed, realPathOrSelf(fixed) + rest])];
  }
}

function contains(folders: readonly string[], path: string): boolean {
  return folders.some((folder) => below(folder, path) !== undefined);
}

function granted(name: Access, path: string): boolean {
  return Deno.permissions.querySync({ name, path }).state === "granted";
}

/** Like `Deno.realPathSync`, for a path whose last names, or whose link's target, may not exist. */
function realPath(path: string, links = 0): string {
  // Asking first keeps Deno from prompting when there is a terminal.
  if (!granted("read", path)) throw new Deno.errors.NotCapable(path);
  try {
    return absolute(path, Deno.realPathSync(path));
  } catch (error) {
    const missing = error instanceof Deno.errors.NotFound ||
      error instanceof Deno.errors.NotADirectory;
    if (!missing || dirname(path) === path || links > 40) throw error;
  }
  const parent = realPath(dirname(path), links);
  let target: string;
  try {
    target = Deno.readLinkSync(path);
  } catch {
    return join(parent, basename(path));
  }
  return realPath(absolute(parent, target), links + 1);
}

function realPathOrSelf(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}
