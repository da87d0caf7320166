/**
 * Derives what package.json repeats from deno.json. npm reads the manifest of a git URL before it
 * builds anything, so these fields must be committed.
 */
import { join } from "node:path";
import config from "../deno.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };

/** Where the built modules lie in the npm package. */
export const BUILT = "dist/npm";

/** The text of package.json, with its version and exports up to date. */
export function packageManifest(): string {
  const exports = Object.entries(config.exports).map(([name, source]) => {
    const stem = `./${join(BUILT, source).replaceAll("\\", "/").replace(/\.ts$/, "")}`;
    const require = isPlugin(source) ? `${stem}.cjs` : undefined;
    return [name, { types: `${stem}.d.ts`, require, default: `${stem}.js` }];
  });
  const derived = {
    version: config.version,
    exports: { ...Object.fromEntries(exports), "./start": "./start.cjs" },
  };
  return `${JSON.stringify({ ...manifest, ...derived }, null, 2)}\n`;
}

/** Whether a module that deno.json exports is loaded by a bundler's config. */
export function isPlugin(source: string): boolean {
  return source.startsWith("./plugins/");
}
