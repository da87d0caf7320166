/**
 * Builds the modules of the npm package, since neither Node nor Deno runs TypeScript under
 * node_modules. Run by itself, it builds them in this repository.
 */
import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import config from "../deno.json" with { type: "json" };
import { BUILT, isPlugin } from "./manifest.ts";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");

/** MCP configs that run Deno themselves name `node_modules/vuesonde/mod.js`. */
const MAIN = `import { main } from "./${BUILT}/mod.js";

await main(Deno.args);
`;

/** Writes the built files into a folder. */
export async function buildPackage(folder: string): Promise<void> {
  const built = join(folder, BUILT);
  const scratch = await Deno.makeTempDir({ prefix: "vuesonde-build-" });
  try {
    const flags = ["--quiet", "--allow-dirty", "--no-source-maps"];
    await run(Deno.execPath(), ["pack", ...flags, `--output=${join(scratch, "raw.tgz")}`], repo);
    await run("tar", ["-xzf", "raw.tgz"], scratch);
    rmSync(built, { recursive: true, force: true });
    cpSync(join(scratch, "package"), built, {
      recursive: true,
      filter: (path) => !/^(package\.json|README\.md|LICENSE)$/.test(basename(path)),
    });
  } finally {
    await Deno.remove(scratch, { recursive: true });
  }
  await Deno.writeTextFile(join(folder, "mod.js"), MAIN);
  // Vite 5 refuses an ES module in a CommonJS config, although Node can require one.
  for (const source of Object.values(config.exports).filter(isPlugin)) {
    const name = basename(source, ".ts");
    const text = `module.exports = require("./${name}.js");\n`;
    await Deno.writeTextFile(join(built, "plugins", `${name}.cjs`), text);
  }
}

if (import.meta.main) await buildPackage(repo);
