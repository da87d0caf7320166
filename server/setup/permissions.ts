import { isAbsolute } from "node:path";
import { HOSTNAME } from "../bridge/control.ts";
import { type Config, projectFolders, VARIABLES } from "../config.ts";

/** One of Deno's permissions, as far as a configuration needs it. */
export interface Need {
  name: "read" | "write" | "net" | "env" | "run" | "ffi";
  /** Absent when all of it is needed. */
  scope?: readonly string[];
}

/** The least that the features which are on can run with. */
export function needsOf(config: Config): Need[] {
  const { tools, readOnly, secretFolder, python, statsPath, http } = config;
  const folders = projectFolders(config);
  const bridges = tools !== "editor";
  const edits = tools !== "vue" && !readOnly;
  const secret = bridges && secretFolder ? [secretFolder] : [];
  const venv = edits && python && isAbsolute(python) ? [python] : [];
  const statistics = statsPath ? [statsPath] : [];
  const endpoint = http ? [`${http.host}:${http.port}`] : [];
  const needs: Need[] = [
    // DuckDB looks through the system's libraries and variables to choose its own.
    { name: "read", scope: statsPath ? undefined : [...folders, ...secret, ...venv] },
    { name: "write", scope: [...edits ? folders : [], ...secret, ...statistics] },
    { name: "net", scope: [...bridges ? [`${HOSTNAME}:${config.bridgePort}`] : [], ...endpoint] },
    { name: "env", scope: statsPath ? undefined : VARIABLES },
    // A list of programs would protect nothing: a test runs whatever it likes.
    { name: "run", scope: edits && (config.allowTests || python) ? undefined : [] },
    { name: "ffi", scope: statsPath ? undefined : [] },
  ];
  return needs.filter(({ scope }) => scope?.length !== 0);
}

/** The flag that grants a need. A doubled comma stands for one in a name. */
export function flagOf({ name, scope }: Need): string {
  const list = scope?.map((item) => item.replaceAll(",", ",,")).join(",");
  return `--allow-${name}${list ? `=${list}` : ""}`;
}

/** The part of a need that this process lacks. */
export function unmet({ name, scope }: Need): Need | undefined {
  const key = {
    read: "path",
    write: "path",
    ffi: "path",
    net: "host",
    env: "variable",
    run: "command",
  };
  const lacks = (item?: string) =>
    Deno.permissions.querySync({ name, [key[name]]: item }).state !== "granted";
  if (!scope) return lacks() ? { name } : undefined;
  const missing = scope.filter(lacks);
  return missing.length ? { name, scope: missing } : undefined;
}
