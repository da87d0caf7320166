/** Where a Chrome, Chromium or Edge is installed. */
import { type PathLike, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { Environment } from "../config.ts";

const ON_PATH = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * The programs to try, in order. Deno must let us read one, since Playwright looks before it starts
 * it. The makers' own places are listed even while they are empty, for a browser that comes later.
 * @param named What VUESONDE_BROWSER says: a path, or a name on PATH.
 */
export function browserPrograms(named?: string): string[] {
  const environment = new Environment();
  const folders = environment.get("PATH")?.split(delimiter).filter(isAbsolute) ?? [];
  const onPath = (name: string) =>
    folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.exe`)]).find(exists) ??
      [];
  if (named) return [named === basename(named) ? onPath(named) : resolve(named)].flat();
  const onWindows = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]
    .flatMap((name) => environment.get(name) ?? []);
  const places: Partial<Record<string, string[]>> = {
    linux: ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge"],
    darwin: ["Google Chrome", "Chromium", "Microsoft Edge"]
      .map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    windows: ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"]
      .flatMap((path) => onWindows.map((folder) => join(folder, path))),
  };
  return [...ON_PATH.flatMap(onPath), ...places[Deno.build.os] ?? []];
}

/** Whether a file exists and may be seen. Node's `existsSync` never throws, but Deno's does. */
export function exists(path: PathLike): boolean {
  try {
    statSync(path);
    return true;
  } catch {
    return false;
  }
}
