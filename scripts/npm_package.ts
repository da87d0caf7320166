/**
 * Builds the modules of the npm package, since neither Node nor Deno runs TypeScript under
 * node_modules. They hold the packages that they import: a dependency of ours could be hoisted over
 * the version that an app relies on. Run by itself, it builds them in this repository.
 */
import { cpSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import config from "../deno.json" with { type: "json" };
import { licenseText, type NpmPackage, shippedPackages } from "./licenses.ts";
import { BUILT, isPlugin } from "./manifest.ts";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");

/** MCP configs that run Deno themselves name `node_modules/vuesonde/mod.js`. */
const MAIN = `import { main } from "./${BUILT}/mod.js";

await main(Deno.args);
`;

/** The bundler cannot parse `import.source()`, so it is shown a call of this name. */
const IMPORT_SOURCE = "__importSource";

/** It reads its own files as it loads, so it is copied and not bundled. */
const PLAYWRIGHT = "playwright-core";

/** Writes the built files into a folder. */
export async function buildPackage(folder: string): Promise<void> {
  const built = join(folder, BUILT);
  const scratch = realpathSync(await Deno.makeTempDir({ prefix: "vuesonde-build-" }));
  try {
    const flags = ["--quiet", "--allow-dirty", "--no-source-maps"];
    await run(Deno.execPath(), ["pack", ...flags, `--output=${join(scratch, "raw.tgz")}`], repo);
    await run("tar", ["-xzf", "raw.tgz"], scratch);
    const modules = join(scratch, "package");
    rmSync(built, { recursive: true, force: true });
    await bundle(modules, built);
    for (const file of filesIn(modules, ".d.ts")) {
      cpSync(file, join(built, relative(modules, file)));
    }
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

/** Bundles the transpiled modules. What they import on first use stays in a file of its own. */
async function bundle(modules: string, built: string): Promise<void> {
  // Beside a package.json, Deno would look for packages in node_modules.
  rmSync(join(modules, "package.json"));
  editScripts(modules, (code) => code.replaceAll("import.source(", `${IMPORT_SOURCE}(`));
  const entries = Object.values(config.exports).map((source) => source.replace(/\.ts$/, ".js"));
  const flags = [
    "--quiet",
    `--config=${join(repo, "deno.json")}`,
    "--code-splitting",
    `--external=${PLAYWRIGHT}`,
  ];
  await run(Deno.execPath(), ["bundle", ...flags, `--outdir=${built}`, ...entries], modules);

  const packages = await shippedPackages();
  editScripts(built, (code, file) => {
    // The bundler names each module by its path, which leads into the builder's own cache.
    for (const { name, localPath } of packages) {
      code = code.replaceAll(relative(modules, localPath).replaceAll("\\", "/"), name);
    }
    const copy = relative(dirname(file), join(built, PLAYWRIGHT, "index.mjs")).replaceAll(
      "\\",
      "/",
    );
    code = code.replaceAll(`import("${PLAYWRIGHT}")`, `import("./${copy}")`);
    return withWasm(code, dirname(file), packages);
  });
  copyPlaywright(packages, built);
  await Deno.writeTextFile(join(built, "LICENSES.txt"), licenseText(packages));
}

/** Copies Playwright without its types, its viewers, its installers and its own agent tools. */
function copyPlaywright(packages: readonly NpmPackage[], built: string): void {
  const { localPath } = packages.find(({ name }) => name === PLAYWRIGHT)!;
  const left = /^(bin|types|cli\.js|index\.d\.ts|README\.md|lib.(entry|tools|vite))$/;
  const copy = join(built, PLAYWRIGHT);
  cpSync(localPath, copy, { recursive: true, filter: (it) => !left.test(relative(localPath, it)) });
  // Outside node_modules, as in a linked package, Deno takes a script for a module unless it is told.
  const { name, version } = JSON.parse(Deno.readTextFileSync(join(copy, "package.json")));
  const manifest = JSON.stringify({ name, version, type: "commonjs" });
  Deno.writeTextFileSync(join(copy, "package.json"), manifest);
}

/** Copies the WebAssembly that a script imports into its folder, and has it import the copy. */
function withWasm(code: string, folder: string, packages: readonly NpmPackage[]): string {
  return code.replace(new RegExp(`${IMPORT_SOURCE}\\("(.+?)"\\)`, "g"), (_, specifier: string) => {
    const { name, localPath } = packages.find(({ name }) => specifier.startsWith(`${name}/`))!;
    cpSync(join(localPath, specifier.slice(name.length)), join(folder, basename(specifier)));
    return `import.source("./${basename(specifier)}")`;
  });
}

function editScripts(folder: string, edit: (code: string, file: string) => string): void {
  for (const file of filesIn(folder, ".js")) {
    Deno.writeTextFileSync(file, edit(Deno.readTextFileSync(file), file));
  }
}

function filesIn(folder: string, suffix: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(suffix)).map((name) => join(folder, name));
}

if (import.meta.main) await buildPackage(repo);
