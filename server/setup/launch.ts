import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Config, EDITOR_VARIABLES, Environment, projectFolders } from "../config.ts";
import type { Installation } from "../installation.ts";
import { DEFAULT_PORT } from "../../protocol/mod.ts";
import { VERSION } from "../version.ts";
import { permissionFlags } from "./permissions.ts";

/** How an editor starts the server. */
export interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The command that gives this configuration in any folder, and with an empty environment. */
export function launchOf(given: Config, installed: Installation): Launch {
  const { python } = given;
  const config = {
    ...given,
    python: python && /[\\/]|^\./.test(python) ? resolve(python) : python,
  };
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
  const variables = Object.entries({
    ...Object.fromEntries(EDITOR_VARIABLES.map((name) => [name, environment.get(name)])),
    PYTHON_VENV: config.python,
    STATS_DB_PATH: config.statsPath,
    DENO_DIR: cache && resolve(cache),
  }).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const args = [...runtime, ...serverFlags(config)];
  return { command, args, ...variables.length ? { env: Object.fromEntries(variables) } : {} };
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

function serverFlags(config: Config): string[] {
  const when = (on: boolean, flag: string) => on ? [flag] : [];
  return [
    ...projectFolders(config).map((folder) => `--root=${folder}`),
    ...when(config.bridgePort !== DEFAULT_PORT, `--bridge-port=${config.bridgePort}`),
    ...when(config.tools !== "all", `--tools=${config.tools}`),
    ...when(config.readOnly, "--read-only"),
    ...config.allowOrigins.map((origin) => `--allow-origin=${origin}`),
    ...config.pathMap.map(({ from, to }) => `--path-map=${from}=${to}`),
    ...when(config.showSecrets, "--show-secrets"),
    ...when(!config.defaultProtection, "--no-default-protection"),
    ...when(config.allowTests, "--allow-tests"),
  ];
}

/** Homebrew and pnpm put the version in a file's real path. A link to it outlives an upgrade. */
function lasting(path: string, links: readonly string[]): string {
  return links.find((link) => {
    try {
      return Deno.realPathSync(link) === Deno.realPathSync(path);
    } catch {
      return false;
    }
  }) ?? path;
}
