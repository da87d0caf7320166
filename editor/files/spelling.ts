/**
 * How paths are spelt and compared. Nothing here touches the disk, and the platform is an
 * argument, so the rules of Windows can be tested anywhere.
 */
import { posix, win32 } from "node:path";

/** The two families of path syntax. */
export type Platform = "posix" | "windows";

/** The family that this process runs on. */
export const HOST: Platform = Deno.build.os === "windows" ? "windows" : "posix";

const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?$/i;

/** `path` made absolute against `base`, with `.`, `..` and doubled separators gone. */
export function absolute(base: string, path: string, platform: Platform = HOST): string {
  if (platform === "posix") return posix.resolve(base, path);
  const plain = path.replace(/^[\\/]{2}\?[\\/]UNC[\\/]/i, "\\\\")
    .replace(/^[\\/]{2}\?[\\/](?=[a-z]:)/i, "");
  // Left to itself, `resolve` would ask the environment for the working directory of that drive.
  return win32.resolve(base, plain.replace(/^([a-z]:)(?![\\/])/i, "$1\\"));
}

/** The part of `path` below `folder` ("" for the folder itself), or undefined if it is outside. */
export function below(folder: string, path: string, platform: Platform = HOST): string | undefined {
  // A search asks this of every file, and `relative` is slow.
  const isPlain = platform === "posix" && path.startsWith(`${folder}/`) && !/\/[./]|\/$/.test(path);
  if (isPlain) return path.slice(folder.length + 1);
  const { relative, isAbsolute, sep } = platform === "posix" ? posix : win32;
  const rest = relative(folder, path);
  return rest === ".." || rest.startsWith(`..${sep}`) || isAbsolute(rest) ? undefined : rest;
}

/** Whether an absolute path names another machine. Merely looking at one sends it credentials. */
export function isNetworkPath(path: string, platform: Platform = HOST): boolean {
  return platform === "windows" && /^[\\/]{2}/.test(path);
}

/** Why `path` cannot be the name of an ordinary file, or undefined if it can. */
export function spellingFault(path: string, platform: Platform = HOST): string | undefined {
  if (path === "") return "it is empty";
  if (path.length > 4096) return "it is longer than 4096 characters";
  if (path.includes("\0")) return "it holds a NUL character";
  if (!path.isWellFormed()) return "it holds a lone surrogate";
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(path)) return "it is a URL; give a file path";
  if (platform === "posix") return undefined;

  if (/^[\\/]{2}(\.[\\/]|\?[\\/](?![a-z]:|UNC[\\/]))/i.test(path)) return "it names a device";
  if (/^[a-z]:(?![\\/])/i.test(path)) return "it has a drive but no folder";
  for (const name of path.replace(/^([\\/]{2}\?[\\/])?[a-z]:/i, "").split(/[\\/]/)) {
    if (name.includes(":")) return "it names an alternate data stream";
    if (WINDOWS_DEVICE.test(name)) return "it names a device";
    if (/[. ]$/.test(name) && name !== "." && name !== "..") {
      return "Windows drops the dot or space that ends one of its names";
    }
  }
  return undefined;
}

/**
 * One spelling for all that some file system takes for the same name: any letter case, any Unicode
 * form, and with the invisible characters that HFS+ ignores. Separators become `/`.
 */
export function fold(path: string, platform: Platform = HOST): string {
  const slashed = platform === "windows" ? path.replaceAll("\\", "/") : path;
  if (!/[^ -~]/.test(slashed)) return slashed.toLowerCase();
  return slashed
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFD").toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
}
