/**
 * Finds the Deno that the npm package brings. It comes from the packages that Deno's own `deno`
 * package is made of, because that one has an install script, which pnpm stops at, and would put a
 * `deno` command into the user's project.
 */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import process from "node:process";

/** The path of the program. Ends the process if this system's package is missing. */
export function denoPath() {
  const { platform, arch } = process;
  const name = `@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}`;
  try {
    const manifest = createRequire(import.meta.url).resolve(`${name}/package.json`);
    return join(dirname(manifest), platform === "win32" ? "deno.exe" : "deno");
  } catch {
    console.error(
      `vuesonde: ${name} is not installed. Install again, with optional dependencies. ` +
        "Deno runs on Linux with glibc, macOS and Windows, on x64 and arm64.",
    );
    process.exit(1);
  }
}
