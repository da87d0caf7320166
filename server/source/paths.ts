import { posix, win32 } from "node:path";

/** A folder as a dev server elsewhere names it, and as this machine does. */
export interface Mapping {
  from: string;
  to: string;
}

/** How one system spells paths, given those that a page reports. Touches no file. */
export class Paths {
  #path: typeof posix;

  /** @param os The system that we run on, as `Deno.build.os` names it. */
  constructor(private readonly os: string, private readonly mappings: readonly Mapping[] = []) {
    this.#path = os === "windows" ? win32 : posix;
  }

  /**
   * Our spelling of a reported path. A relative one starts from `base`. There is none for a URL,
   * for another system's path, or for a network share: merely asking about one can reach a host.
   */
  local(reported: string, base?: string): string | undefined {
    // Windows' long form, and a drive as a URL's path has it.
    const path = slashed(reported).replace(/^\/(\/\?\/|@fs\/)?(?=[a-z]:\/)/i, "");
    if (path.startsWith("//")) return undefined;
    for (const { from, to } of this.mappings) {
      const rest = below(from, path, hasDrive(from));
      if (rest !== undefined) return this.#path.join(to, rest);
    }
    if (!isAbsolute(path)) return base && this.#path.join(base, path);
    const isOurs = this.os === "windows" ? hasDrive(path) : path.startsWith("/");
    return isOurs ? this.#path.join(path) : undefined;
  }

  /** The way from a folder to a path inside it, with slashes; `undefined` for one outside. */
  below(folder: string, path: string): string | undefined {
    return below(folder, path, this.os === "windows" || this.os === "darwin");
  }

  /** The way from a folder to any path, with slashes. */
  relative(folder: string, path: string): string {
    return this.below(folder, path) ?? slashed(this.#path.relative(folder, path));
  }
}

/** Whether a path or URL stands alone, on any system. */
function isAbsolute(path: string): boolean {
  return /^([\\/]|[a-z][a-z0-9+.-]*:)/i.test(path);
}

/** A path with forward slashes, which every system accepts. */
export function slashed(path: string): string {
  return path.replaceAll("\\", "/");
}

function hasDrive(path: string): boolean {
  return /^[a-z]:[\\/]/i.test(path);
}

/** Compares by segment and in one Unicode form: macOS may store a Korean letter as its parts. */
function below(folder: string, path: string, anyCase: boolean): string | undefined {
  const segments = (text: string) => posix.normalize(slashed(text)).replace(/\/$/, "").split("/");
  const fold = (name = "\0") => (anyCase ? name.toLowerCase() : name).normalize();
  const [outer, inner] = [segments(folder), segments(path)];
  const inside = outer.every((name, index) => fold(name) === fold(inner[index]));
  return inside ? inner.slice(outer.length).join("/") : undefined;
}
