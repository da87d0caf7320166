import { dirname, isAbsolute, resolve } from "node:path";
import { gitFilesOutside } from "../../editor/mod.ts";
import { HOSTNAME } from "../bridge/control.ts";
import { browserPrograms } from "../browser/programs.ts";
import { type Config, Environment, projectFolders, VARIABLES } from "../config.ts";

/** One of Deno's permissions, as far as a configuration needs it. */
interface Need {
  name: "read" | "write" | "net" | "env" | "run" | "sys" | "ffi";
  /** Absent when all of it is needed. */
  scope?: readonly string[];
}

/** PostCSS asks for `CI`, `TERM` and others. With this flag they read as unset, and do not throw. */
const IGNORE_ENV = "--ignore-env";

/** What Playwright asks of the system as it loads. */
const PLAYWRIGHT_ASKS = ["homedir", "osRelease", ...Deno.build.os === "darwin" ? ["cpus"] : []];

/** Whether a configuration has a tool that starts our browser. */
export function mayBrowse({ allowBrowser, tools, readOnly }: Config): boolean {
  return allowBrowser && tools !== "editor" && !readOnly;
}

/** The narrowest flags that the features which are on can run with. */
export function permissionFlags(config: Config): string[] {
  const flags = needsOf(config).map(flagOf);
  return flags.includes("--allow-env") ? flags : [...flags, IGNORE_ENV];
}

/** The flags that this process lacks for those features. */
export function missingFlags(config: Config): string[] {
  const flags = needsOf(config).flatMap((need) => unmet(need) ?? []).map(flagOf);
  const throws = config.tools !== "editor" && !flags.includes("--allow-env") &&
    Deno.permissions.querySync({ name: "env", variable: "CI" }).state === "prompt";
  return throws ? [...flags, IGNORE_ENV] : flags;
}

function needsOf(config: Config): Need[] {
  const { tools, readOnly, secretFolder, python, statsPath, http } = config;
  const folders = projectFolders(config);
  const bridges = tools !== "editor";
  const edits = tools !== "vue" && !readOnly;
  const browses = mayBrowse(config);
  const programs = browses ? browserPrograms(config.browser) : [];
  const profile = browses ? temporaryFolders() : [];
  const secret = bridges && secretFolder ? [secretFolder] : [];
  const venv = edits && python && isAbsolute(python) ? [python] : [];
  const git = tools === "vue" ? [] : [...new Set(folders.flatMap(gitFilesOutside))];
  const statistics = statsPath ? [statsPath] : [];
  const endpoint = http ? [`${http.host}:${http.port}`] : [];
  // The base of a comparison is served on whichever port is free.
  const loopback = browses ? HOSTNAME : `${HOSTNAME}:${config.bridgePort}`;
  const needs: Need[] = [
    // DuckDB looks through the system's libraries and variables to choose its own.
    {
      name: "read",
      scope: statsPath
        ? undefined
        : [...folders, ...secret, ...venv, ...git, ...profile, ...programs],
    },
    { name: "write", scope: [...edits ? folders : [], ...secret, ...statistics, ...profile] },
    { name: "net", scope: [...bridges ? [loopback] : [], ...endpoint] },
    // A browser needs the environment that it is started in.
    { name: "env", scope: statsPath || browses ? undefined : VARIABLES },
    // A list of programs would protect nothing: a test runs whatever it likes.
    { name: "run", scope: browses || (edits && (config.allowTests || python)) ? undefined : [] },
    { name: "sys", scope: browses ? PLAYWRIGHT_ASKS : [] },
    { name: "ffi", scope: statsPath ? undefined : [] },
  ];
  return needs.filter(({ scope }) => scope?.length !== 0);
}

/** An editor may start the server without the variable that names the user's own. */
function temporaryFolders(): string[] {
  const environment = new Environment();
  const named = ["TMPDIR", "TMP", "TEMP"].map((name) => environment.get(name)).find(Boolean);
  const usual = Deno.build.os === "windows" ? [] : ["/tmp"];
  return [...new Set([...named ? [resolve(named)] : [], ...usual])];
}

/** The flag that grants a need. */
function flagOf({ name, scope }: Need): string {
  const list = scope?.map(nameable).join(",");
  return `--allow-${name}${list ? `=${list}` : ""}`;
}

/** Deno cuts a scope at every comma, so such a path can only be granted through a folder above. */
export function nameable(path: string): string {
  return path.includes(",") ? nameable(dirname(path)) : path;
}

/** The part of a need that this process lacks. */
function unmet({ name, scope }: Need): Need | undefined {
  const key = { net: "host", env: "variable", sys: "kind" }[name as string] ?? "path";
  const lacks = (item?: string) =>
    Deno.permissions.querySync({ name, [key]: item }).state !== "granted";
  if (!scope) return lacks() ? { name } : undefined;
  const missing = scope.filter(lacks);
  return missing.length ? { name, scope: missing } : undefined;
}
