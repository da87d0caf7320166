/** How a project reaches the npm package that is running. */
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Installation } from "../installation.ts";

/**
 * The package's `bin.js` under `node_modules`. Yarn's Plug'n'Play has no such folder, and its path
 * to a package changes with each upgrade, so there it is the `.pnp.cjs` that knows that path.
 */
export type OwnPackage = { bin: string } | { pnp: string };

/** `undefined` unless this copy is one of the project's packages. */
export function ownPackage({ form, base }: Installation, project: string): OwnPackage | undefined {
  if (form !== "npm") return undefined;
  const own = fileURLToPath(new URL("bin.js", base));
  const bin = upwards(project).map((folder) => join(folder, "node_modules", "vuesonde", "bin.js"))
    .find((bin) => isSameFile(bin, own));
  if (bin) return { bin };
  const pnp = pnpFile(project);
  return pnp && own.startsWith(dirname(realPath(pnp)!) + sep) ? { pnp } : undefined;
}

/** The `.pnp.cjs` that a folder's packages come from, under Yarn's Plug'n'Play. */
export function pnpFile(folder: string): string | undefined {
  // The nearest of these marks the project. One that was left in a folder above is not its own.
  const marks = [".pnp.cjs", "yarn.lock", "package-lock.json", "pnpm-lock.yaml", "bun.lock"];
  const mark = upwards(folder).flatMap((above) => marks.map((name) => join(above, name)))
    .find(realPath);
  return mark?.endsWith(".pnp.cjs") ? mark : undefined;
}

/** A folder and those above it, nearest first. */
export function upwards(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwards(dirname(folder))];
}

/** Whether both paths lead to one file. */
export function isSameFile(path: string, other: string): boolean {
  const real = realPath(path);
  return real !== undefined && real === realPath(other);
}

/** `undefined` if the file is missing, or may not be read. */
export function realPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
