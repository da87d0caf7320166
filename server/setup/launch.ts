import { basename, delimiter, isAbsolute, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Config, EDITOR_VARIABLES, Environment, projectFolders } from "../config.ts";
import type { Installation } from "../installation.ts";
import { DEFAULT_PORT } from "../../protocol/mod.ts";
import { VERSION } from "../version.ts";
import { isSameFile, type OwnPackage } from "./own_package.ts";
import { permissionFlags } from "./permissions.ts";

/** How to start vuesonde. A command such as `call` goes between `start` and `flags`. */
export interface Launch {
  start: string[];
  flags: string[];
  env: Record<string, string>;
}

/** Writes a path as a config is to hold it. */
type Spell = (path: string) => string;

/** What a launch is written for. */
export interface Holder {
  /** The config that holds it. Without one, it is typed into a shell in the project's folder. */
  file?: string;
  /** What stands for the project's folder, if that is not the working directory. */
  variable?: string;
  /** Whether the working directory may be any folder of the project. */
  anyFolder?: boolean;
}

/** Scripts for `node -e` that find `start.cjs`. Its first argument is the config's path. */
const START = {
  fromHere: "require('vuesonde/start')",
  pnpFromHere: "const up={paths:module.paths.map(path.dirname)};" +
    "require(require.resolve('./.pnp.cjs',up)).setup();" +
    "require(require.resolve('vuesonde/start',up))",
  fromConfig: "require('module').createRequire(process.argv[1])('vuesonde/start')",
};

/** A launch through the project's own package, which fits every checkout of the project. */
export function portableLaunch(config: Config, own: OwnPackage, holder: Holder): Launch {
  const { variable } = holder;
  const [project] = projectFolders(config);
  const spell: Spell = (path) => {
    const way = relative(project, path).replaceAll("\\", "/");
    if (isAbsolute(way)) return way;
    return [variable, way].filter(Boolean).join("/") || ".";
  };
  // An interpreter or a database outside the project is no part of a checkout.
  const ifInside: Spell = (path) =>
    relative(project, path).startsWith("..") ? path : `${variable ? "" : "./"}${spell(path)}`;
  return {
    start: packageCommand(own, holder, spell),
    flags: ["--sandbox", ...serverFlags(config, spell)],
    env: variablesOf(config, ifInside),
  };
}

function packageCommand(own: OwnPackage, holder: Holder, spell: Spell): string[] {
  const { file, variable, anyFolder } = holder;
  if ("bin" in own) {
    return file && anyFolder
      ? ["node", "-e", START.fromHere, spell(file)]
      : ["node", spell(own.bin)];
  }
  if (!file) return ["yarn", "vuesonde"];
  // An editor may have no `yarn` on its PATH, and Yarn would idle beside the server all day.
  if (!variable) return ["node", "-e", START.pnpFromHere, spell(file)];
  return ["node", "-r", spell(own.pnp), "-e", START.fromConfig, spell(file)];
}

/** A launch for this machine, which works in any folder and with an empty environment. */
export function machineLaunch(given: Config, installed: Installation): Launch {
  const env = variablesOf(given, (path) => path);
  const config = { ...given, python: env.PYTHON_VENV };
  const environment = new Environment();
  const executable = Deno.execPath();
  const folders = environment.get("PATH")?.split(delimiter).filter(isAbsolute) ?? [];
  const command = lasting(executable, folders.map((folder) => join(folder, basename(executable))));
  const runtime = installed.form === "binary" ? [] : [
    "run",
    "--no-prompt",
    ...permissionFlags(config),
    // DuckDB is fetched on demand, and does not belong in the checkout's lock file.
    ...installed.form === "checkout" && config.statsPath ? ["--no-lock"] : [],
    ...mainModule(installed, projectFolders(config)[0]),
  ];
  // Without its cache, Deno would download everything again while the editor waits.
  const cache = environment.get("DENO_DIR");
  return {
    start: [command, ...runtime],
    flags: serverFlags(config, (path) => path),
    env: cache ? { ...env, DENO_DIR: resolve(cache) } : env,
  };
}

/** What `deno run` takes to find this copy and its packages. */
export function mainModule({ form, base }: Installation, project: string): string[] {
  if (form === "checkout") return [fileURLToPath(new URL("mod.ts", base))];
  // Deno must not write a lock file into the user's project, or be steered by its config.
  const alone = ["--no-config", "--no-lock"];
  if (form === "jsr") return [...alone, `jsr:@vuesonde/vuesonde@${VERSION}`];
  if (form === "url") return [...alone, `--import-map=${base}deno.json`, `${base}mod.ts`];
  if (!base.pathname.includes("/node_modules/")) return [...alone, `npm:vuesonde@${VERSION}`];
  const linked = join(project, "node_modules", "vuesonde", "mod.js");
  const main = lasting(fileURLToPath(new URL("mod.js", base)), [linked]);
  return [...alone, "--node-modules-dir=manual", main];
}

/** The words as a POSIX shell must be given them. `variable` is left for the shell to expand. */
export function shellLine(words: readonly string[], variable?: string): string {
  const quoted = (text: string) =>
    /^[\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
  return words.map((word) =>
    (variable ? word.split(variable) : [word]).map(quoted).join(`"${variable}"`)
  ).join(" ");
}

function serverFlags(config: Config, spell: Spell): string[] {
  const when = (on: boolean, flag: string) => on ? [flag] : [];
  return [
    ...projectFolders(config).map((folder) => `--root=${spell(folder)}`),
    ...when(config.bridgePort !== DEFAULT_PORT, `--bridge-port=${config.bridgePort}`),
    ...when(config.tools !== "all", `--tools=${config.tools}`),
    ...when(config.readOnly, "--read-only"),
    ...config.allowOrigins.map((origin) => `--allow-origin=${origin}`),
    ...config.pathMap.map(({ from, to }) => `--path-map=${from}=${spell(to)}`),
    ...when(config.showSecrets, "--show-secrets"),
    ...when(!config.defaultProtection, "--no-default-protection"),
    ...when(config.allowTests, "--allow-tests"),
    ...when(config.allowBrowser, "--allow-browser"),
    ...when(!config.coverage, "--no-coverage"),
  ];
}

/** The variables that are set now, and that the server is to start with. */
function variablesOf({ python, statsPath, browser }: Config, spell: Spell): Record<string, string> {
  const environment = new Environment();
  const variables = Object.entries({
    ...Object.fromEntries(EDITOR_VARIABLES.map((name) => [name, environment.get(name)])),
    PYTHON_VENV: python && /[\\/]|^\./.test(python) ? spell(resolve(python)) : python,
    STATS_DB_PATH: statsPath && spell(statsPath),
    VUESONDE_BROWSER: browser,
  });
  return Object.fromEntries(
    variables.filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

/** Homebrew and pnpm put the version in a file's real path. A link to it outlives an upgrade. */
function lasting(path: string, links: readonly string[]): string {
  return links.find((link) => isSameFile(link, path)) ?? path;
}
