/** What a project's own files say about its bundlers and packages. */
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Workspace } from "../../editor/mod.ts";
import { type Config, projectFolders } from "../config.ts";
import { installation, type PluginName, pluginSpecifier } from "../installation.ts";
import { DEFAULT_PORT } from "../../protocol/mod.ts";
import { VERSION } from "../version.ts";
import { usesPlugin } from "./bundler_config.ts";
import { readConfigFile } from "./config_file.ts";
import { at } from "./formats.ts";
import { pnpFile, upwards } from "./own_package.ts";

/** A folder with a bundler's config. */
export interface App {
  folder: string;
  /** The config, from the first root. */
  file: string;
  plugin: PluginName;
  source: string;
}

/** In order of rank: Nuxt and Rsbuild projects often keep a Vite config for their tests. */
const CONFIGS: [stem: string, plugin: PluginName][] = [
  ["nuxt", "nuxt"],
  ["rsbuild", "rsbuild"],
  ["vite", "vite"],
  ["vue", "webpack"],
  ["rspack", "webpack"],
  ["webpack", "webpack"],
];

/** Deep enough for a monorepo's `apps/web`. */
const DEPTH = 2;

/** The apps in the project's folders. */
export async function findApps(config: Config, workspace: Workspace): Promise<App[]> {
  async function search(folder: string, depth: number): Promise<App[]> {
    // A file is not a folder, and a folder that may not be read shows no app.
    const names = await workspace.list(folder).catch(() => []);
    for (const [stem, plugin] of CONFIGS) {
      const name = names.find((name) => new RegExp(`^${stem}\\.config\\.[cm]?[jt]s$`).test(name));
      if (!name) continue;
      const path = join(folder, name);
      const source = await workspace.readText(path).catch(() => "");
      return [{ folder, file: relative(workspace.base, path), plugin, source }];
    }
    // Vue CLI runs without a config, so its app stands for the empty one that it would get.
    const manifest = await workspace.readText(join(folder, "package.json")).catch(() => "");
    if (manifest.includes('"@vue/cli-service"')) {
      const name = /"type":\s*"module"/.test(manifest) ? "vue.config.cjs" : "vue.config.js";
      const file = relative(workspace.base, join(folder, name));
      return [{ folder, file, plugin: "webpack", source: "module.exports = {};\n" }];
    }
    const inner = depth ? names.filter((name) => !/^(\.|node_modules$|dist$)/.test(name)) : [];
    return (await Promise.all(inner.map((name) => search(join(folder, name), depth - 1)))).flat();
  }
  return (await Promise.all(projectFolders(config).map((folder) => search(folder, DEPTH)))).flat();
}

/** Whether the app's config uses the plugin. */
export function hasPlugin({ source }: App): boolean {
  return usesPlugin(source);
}

/** The version of the package that Node would find from a folder. It may lie above every root. */
export function packageVersion(name: string, folder: string): string | undefined {
  try {
    const manifest = Deno.readTextFileSync(join(folder, "node_modules", name, "package.json"));
    return String(JSON.parse(manifest).version);
  } catch {
    return dirname(folder) === folder ? undefined : packageVersion(name, dirname(folder));
  }
}

/** Whether a config in this folder can import the npm package. */
export function hasPackage(folder: string): boolean {
  if (!pnpFile(folder)) return packageVersion("vuesonde", folder) !== undefined;
  // Plug'n'Play gives a workspace exactly what it declares.
  const manifest = upwards(folder).map((folder) => readConfigFile(join(folder, "package.json")))
    .find(Boolean);
  return ["dependencies", "devDependencies"].some((key) => at(manifest, [key, "vuesonde"]));
}

/** What to add to an app's config, after what to install for it. */
export function pluginAdvice(app: App, port: number): string[] {
  const { folder, file, plugin, source } = app;
  const installed = hasPackage(folder);
  const own = pluginSpecifier(plugin);
  const specifier = installed || (own.endsWith(".ts") && refusesTs(app))
    ? `vuesonde/${plugin}`
    : own;
  const from = JSON.stringify(specifier);
  const options = pluginOptions(port);
  const list = `plugins: [vuesonde(${options})]`;
  const lines = plugin === "nuxt" ? [`modules: [${options ? `[${from}, ${options}]` : from}]`] : [
    /\bmodule\.exports\b/.test(source)
      ? `const { vuesonde } = require(${from});`
      : `import { vuesonde } from ${from};`,
    /\bvue\.config\.\w+$/.test(file) ? `configureWebpack: { ${list} }` : list,
  ];
  return [
    ...installed || !/^@?vuesonde\//.test(specifier) ? [] : installAdvice(folder),
    `Add to ${file}, beside what is there:`,
    ...lines.map((line) => `  ${line}`),
  ];
}

/** Whether importing a `.ts` file in the app's config may fail its type check, and so its build. */
function refusesTs({ folder, file, plugin }: App): boolean {
  // Nuxt's config only names its modules.
  if (plugin === "nuxt" || !file.endsWith("ts")) return false;
  const tsconfig = readConfigFile(join(folder, "tsconfig.node.json")) ??
    readConfigFile(join(folder, "tsconfig.json"));
  return Boolean(tsconfig) && !at(tsconfig, ["compilerOptions", "allowImportingTsExtensions"]);
}

/** The plugin's argument as code, or "" where it needs none. */
export function pluginOptions(port: number): string {
  return port === DEFAULT_PORT ? "" : `{ port: ${port} }`;
}

/** What works without a plugin. */
export function tagAdvice(port: number): string[] {
  return [
    "No config of Vite, Rsbuild, webpack or Nuxt was found. In development, put this first in <head>:",
    `  <script src="http://127.0.0.1:${port}/client.js" crossorigin></script>`,
  ];
}

function installAdvice(folder: string): string[] {
  const add = pnpFile(folder) ? "yarn add -D" : "npm install -D";
  const { form, base } = installation();
  const tarball = `vuesonde-${VERSION}.tgz`;
  const repo = form === "checkout" && fileURLToPath(base);
  const commands = repo
    ? [
      `deno task --config "${repo}deno.json" pack`,
      `${add} "${join(repo, "dist", tarball)}"`,
    ]
    : [form === "jsr" ? "npx jsr add -D @vuesonde/vuesonde" : `${add} path/to/${tarball}`];
  return ["Install the plugin in the project:", ...commands.map((command) => `  ${command}`)];
}
