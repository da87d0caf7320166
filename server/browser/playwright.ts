/** Loads playwright-core in a Deno that has less than all permissions. */
import fs from "node:fs";

let loading: Promise<typeof import("playwright-core")> | undefined;

/** Whether a file exists and may be seen. Node's `existsSync` never throws, but Deno's does. */
export function exists(path: fs.PathLike): boolean {
  try {
    fs.statSync(path);
    return true;
  } catch {
    return false;
  }
}

/** As it loads, Playwright looks in `/proc` for WSL, which Deno allows only under `-A`. */
export function loadPlaywright(): Promise<typeof import("playwright-core")> {
  if (loading) return loading;
  const { existsSync } = fs;
  fs.existsSync = exists;
  return loading = import("playwright-core").finally(() => fs.existsSync = existsSync);
}
