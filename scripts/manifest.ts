/**
 * Derives what package.json repeats from deno.json. npm reads the manifest of a git URL before it
 * builds anything, so these fields must be committed.
 */
import { join } from "node:path";
import config from "../deno.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };

/** Where the transpiled modules lie in the npm package. */
export const BUILT = "dist/npm";

/** The text of package.json, with its version, exports and dependencies up to date. */
export async function packageManifest(): Promise<string> {
  const exports = Object.entries(config.exports).map(([name, source]) => {
    const stem = `./${join(BUILT, source).replaceAll("\\", "/").replace(/\.ts$/, "")}`;
    const require = isPlugin(source) ? `${stem}.cjs` : undefined;
    return [name, { types: `${stem}.d.ts`, require, default: `${stem}.js` }];
  });
  const derived = {
    version: config.version,
    exports: Object.fromEntries(exports),
    dependencies: Object.fromEntries(await serverPackages()),
  };
  return `${JSON.stringify({ ...manifest, ...derived }, null, 2)}\n`;
}

/** Whether a module that deno.json exports is loaded by a bundler's config. */
export function isPlugin(source: string): boolean {
  return source.startsWith("./plugins/");
}

/** The packages that the server imports, with their ranges. The rest of `imports` is for tests. */
async function serverPackages(): Promise<string[][]> {
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "mod.ts"],
    cwd: join(import.meta.dirname!, ".."),
    stderr: "inherit",
  }).output();
  const { modules }: { modules: { dependencies?: { specifier: string }[] }[] } = JSON.parse(
    new TextDecoder().decode(stdout),
  );
  const used = modules.flatMap(({ dependencies = [] }) => dependencies);
  return Object.entries(config.imports)
    .filter(([name]) => used.some(({ specifier }) => `${specifier}/`.startsWith(`${name}/`)))
    .map(([name, target]) => [name, target.split("@").at(-1)!]);
}
