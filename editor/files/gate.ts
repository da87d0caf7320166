/** Decides whether a path that someone names may be touched, and where it really leads. */
import { Buffer } from "node:buffer";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { EditorError, reasonOf } from "../error.ts";
import { HEAD_BYTES } from "./credentials.ts";
import * as disk from "./disk.ts";
import { HardLinks } from "./hard_links.ts";
import { Protection } from "./protection.ts";
import { absolute, below, isNetworkPath, spellingFault } from "./spelling.ts";

/** What a `Workspace` may touch. */
export interface WorkspaceOptions {
  /** The folders that may be touched. If empty: Deno's scopes if reading is scoped, else `project`. */
  roots: readonly string[];
  /** The implied project folder, if there is one. */
  project?: string;
  /** Names, paths and `*` patterns that are refused. */
  protectedPaths: readonly string[];
  /** Whether `.env`, `.git`, private keys and the like are refused too. */
  defaultProtection: boolean;
  /** Folders of our own, refused whatever the other options say. Temporary files may go there. */
  sealed: readonly string[];
  /** Refuses every write. */
  readOnly?: boolean;
  /** Is told what `Workspace.recover` has changed, or could not settle. */
  onRecovery?: (message: string) => void;
}

/** What is to be done with a path. Writing needs reading too. */
export type Access = "read" | "write";

/** The rules of one workspace. Nothing is remembered between calls, so a swapped link is caught. */
export class Gate {
  readonly base: string;
  readonly roots: readonly string[];
  /** Real folders that confine every path, or undefined when Deno's scopes alone do. */
  readonly #bounds: string[] | undefined;
  readonly #folders: string[];
  readonly #protection: Protection;
  /** Without the built-in rules. */
  readonly #namedProtection: Protection;
  readonly #hardLinks: HardLinks;
  readonly #readOnly: boolean;

  constructor(options: WorkspaceOptions) {
    const { roots, project } = options;
    const typed = (roots.length > 0 ? roots : project ? [project] : []).map((dir) => resolve(dir));
    const real = typed.map(realPathOrSelf);
    const scoped = Deno.permissions.querySync({ name: "read" }).state !== "granted";
    this.base = real[0] ?? Deno.cwd();
    const distinct = [...new Set([this.base, ...real])];
    this.roots = distinct.filter((root) => !contains(distinct.filter((it) => it !== root), root));
    this.#bounds = roots.length === 0 && scoped ? undefined : real;
    this.#folders = [...new Set([...real, ...typed])];
    this.#readOnly = options.readOnly ?? false;
    const rules = {
      entries: options.protectedPaths.map((entry) => ({
        entry,
        spellings: this.#spellingsOf(entry),
      })),
      sealed: options.sealed.map((dir) => resolve(dir)).flatMap((
        dir,
      ) => [dir, realPathOrSelf(dir)]),
      roots: this.#folders,
    };
    this.#protection = new Protection({ ...rules, builtIn: options.defaultProtection });
    this.#namedProtection = new Protection({ ...rules, builtIn: false });
    this.#hardLinks = new HardLinks(this.roots, (path) => this.#protection.reason(path));
  }

  /** The real absolute path of `path`, which need not exist. Throws if it is refused. */
  resolve(path: string, access: Access): string {
    const real = this.#resolveName(path, access, this.#protection);
    const protection = this.reasonOfFile(real);
    if (protection) throw new EditorError(`Access to '${path}' is denied ${protection}`);
    return real;
  }

  /** Like {@linkcode resolve}, but only the user's own rules protect. */
  resolveCredentials(path: string, access: Access): string {
    return this.#resolveName(path, access, this.#namedProtection);
  }

  /** Resolves a path for writing. Content that would protect it could not be read, or undone. */
  resolveForContent(path: string, content: disk.Content): string {
    const real = this.resolve(path, "write");
    const head = () => Buffer.concat([...content()], HEAD_BYTES);
    const protection = this.#protection.reasonOfContent(real, head);
    if (!protection) return real;
    throw new EditorError(`Access to '${path}' with that content is denied ${protection}`);
  }

  /** Whether an absolute path is protected by its name. */
  protectsName(path: string, isDirectory = () => isFolder(path)): boolean {
    return Boolean(this.#protection.reason(path, isDirectory));
  }

  /** Why a file is protected though its name is not. */
  reasonOfFile(real: string): string | undefined {
    const info = disk.infoOf(real);
    if (!info?.isFile) return undefined;
    return this.#hardLinks.reason(real, info) ?? this.#protection.reasonOfContent(real, () => {
      try {
        return disk.readStart(real, new Uint8Array(Math.min(info.size, HEAD_BYTES)));
      } catch {
        return new Uint8Array(); // Whoever reads it next will say why that fails.
      }
    });
  }

  #resolveName(path: string, access: Access, rules: Protection): string {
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
    let protection = rules.reason(typed, () => isFolder(typed));
    if (protection) throw denied(protection);

    let real = typed;
    try {
      real = realPath(typed);
    } catch (error) {
      // A missing permission is reported below, with its flag.
      if (!(error instanceof Deno.errors.NotCapable)) {
        throw new EditorError(`Cannot use the path '${path}': ${reasonOf(error)}`);
      }
      if (disk.granted("read", typed)) {
        throw denied("because it links outside Deno's --allow-read.");
      }
    }
    if (this.#bounds && !contains(this.#bounds, real)) throw outside();
    protection = rules.reason(real, () => isFolder(real));
    if (protection) throw denied(protection);
    // Deno judges a link by its own name and then follows it, so it is asked about the target.
    for (const name of access === "write" ? ["read", "write"] as const : ["read"] as const) {
      if (disk.granted(name, real)) continue;
      throw denied(`by Deno's permissions: --allow-${name} must cover '${real}', with no --deny.`);
    }
    return real;
  }

  /** An entry that names a place also stands for where its links lead. */
  #spellingsOf(entry: string): string[] {
    if (!isAbsolute(entry) && !/[\\/]/.test(entry)) return [entry];
    const typed = absolute(this.base, entry);
    const [, fixed, rest] = typed.match(/^([^*]*(?=[\\/]|$))(.*)$/s)!;
    return [...new Set([entry, typed, realPathOrSelf(fixed) + rest])];
  }
}

/** Whether a path lies in one of these folders. */
export function contains(folders: readonly string[], path: string): boolean {
  return folders.some((folder) => below(folder, path) !== undefined);
}

function isFolder(path: string): boolean {
  return disk.infoOf(realPathOrSelf(path))?.isDirectory ?? false;
}

/** Like `Deno.realPathSync`, for a path whose last names, or whose link's target, may not exist. */
function realPath(path: string, links = 0): string {
  if (!disk.granted("read", path)) throw new Deno.errors.NotCapable(path);
  try {
    return absolute(path, Deno.realPathSync(path));
  } catch (error) {
    if (!disk.isMissing(error) || dirname(path) === path || links > 40) throw error;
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

/** The real path, or the path itself where that cannot be had. */
export function realPathOrSelf(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}
