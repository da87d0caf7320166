/** Writes the npm tarball, `vuesonde-<version>.tgz`, into `dist/` or the folder that is named. */
import { join, resolve } from "node:path";
import config from "../deno.json" with { type: "json" };
import { DUCKDB_VERSION } from "../server/usage.ts";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");
const destination = resolve(Deno.args[0] ?? join(repo, "dist"));

// The flags keep the project's own Deno config, if it has one, away from our imports.
const BIN = `#!/usr/bin/env -S deno run -A --no-config --no-lock --node-modules-dir=manual
import { main } from "./mod.js";

await main(Deno.args);
`;

/** What `deno pack` writes, with all that it has no setting for. */
function completed(manifest: { dependencies: Record<string, string> }): object {
  const imports: Record<string, string> = config.imports;
  // It turns an exact pin into a caret.
  const dependencies = Object.keys(manifest.dependencies)
    .map((name) => [name, imports[name].split("@").at(-1)]);
  return {
    ...manifest,
    name: "vuesonde",
    description: "An MCP server that asks a live Vue 3 app and edits its source safely",
    bin: { vuesonde: "bin.js" },
    dependencies: Object.fromEntries(dependencies),
    // No package manager installs an optional peer unasked.
    peerDependencies: { "@duckdb/node-api": DUCKDB_VERSION },
    peerDependenciesMeta: { "@duckdb/node-api": { optional: true } },
  };
}

const scratch = await Deno.makeTempDir({ prefix: "vuesonde-pack-" });
try {
  const flags = ["--quiet", "--allow-dirty", "--no-source-maps"];
  await run(Deno.execPath(), ["pack", ...flags, `--output=${join(scratch, "raw.tgz")}`], repo);
  await run("tar", ["-xzf", "raw.tgz"], scratch);
  const folder = join(scratch, "package");
  const manifest = join(folder, "package.json");
  const text = JSON.stringify(completed(JSON.parse(await Deno.readTextFile(manifest))), null, 2);
  await Deno.writeTextFile(manifest, `${text}\n`);
  await Deno.writeTextFile(join(folder, "bin.js"), BIN, { mode: 0o755 });
  await Deno.mkdir(destination, { recursive: true });
  await run("npm", ["pack", "--loglevel=error", "--pack-destination", destination], folder);
} finally {
  await Deno.remove(scratch, { recursive: true });
}
console.log(join(destination, `vuesonde-${config.version}.tgz`));
