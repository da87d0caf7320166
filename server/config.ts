import { join, parse, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { SyntaxPolicies } from "../editor/mod.ts";
import { messageOf, warn } from "./log.ts";
import { DEFAULT_PORT, isLoopbackHost } from "../protocol/mod.ts";

/** Flags and environment, checked once at start-up. */
export interface Config {
  /** Folders named by `--root`. */
  readonly roots: readonly string[];
  /** The folder that stands in when no root is named. */
  readonly project?: string;
  /** Where the bridge's secret lives. No file tool may enter it. */
  readonly secretFolder?: string;
  readonly bridgePort: number;
  readonly tools: "all" | "vue" | "editor";
  readonly readOnly: boolean;
  readonly allowOrigins: readonly string[];
  readonly pathMap: readonly { from: string; to: string }[];
  readonly showSecrets: boolean;
  readonly defaultProtection: boolean;
  readonly protectedPaths: readonly string[];
  readonly maxSelectLines: number;
  readonly skimMaxLines: number;
  readonly syntax: SyntaxPolicies;
  /** The interpreter, or its folder, that turns pytest on. */
  readonly python?: string;
  /** Whether Vitest is on. */
  readonly allowTests: boolean;
  /** Whether `vue_open` may start a browser, and the program that VUESONDE_BROWSER names. */
  readonly allowBrowser: boolean;
  readonly browser?: string;
  /** Whether V8 counts and samples what the steps of a run do in that browser. */
  readonly coverage: boolean;
  /** The DuckDB file for usage statistics, if they are on. */
  readonly statsPath?: string;
  /** Where to serve MCP, if not on stdio. */
  readonly http?: HttpConfig;
}

/** The address of the Streamable HTTP endpoint, and the bearer token that it asks for. */
export interface HttpConfig {
  /** As in a URL: an IPv6 address is in brackets. */
  readonly host: string;
  readonly port: number;
  readonly path: string;
  readonly token?: string;
}

/** editor-mcp's variables. They have no flag. */
export const EDITOR_VARIABLES = [
  "PROTECTED_PATHS",
  "MAX_SELECT_LINES",
  "SKIM_MAX_LINES",
  "ENABLE_JS_SYNTAX_CHECK",
  "FAIL_ON_JS_SYNTAX_ERROR",
  "FAIL_ON_PYTHON_SYNTAX_ERROR",
  "PYTHON_VENV",
  "DUCKDB_USAGE_STATS",
  "STATS_DB_PATH",
] as const;

/** All that a server on stdio reads from its environment once it has a root. */
export const VARIABLES: readonly string[] = [
  ...Deno.build.os === "windows" ? ["HOME", "USERPROFILE"] : ["HOME"],
  "VUESONDE_PORT",
  "VUESONDE_TOOLS",
  ...EDITOR_VARIABLES,
];

const FLAGS = {
  "root": { type: "string", multiple: true },
  "bridge-port": { type: "string" },
  "tools": { type: "string" },
  "read-only": { type: "boolean" },
  "allow-origin": { type: "string", multiple: true },
  "path-map": { type: "string", multiple: true },
  "show-secrets": { type: "boolean" },
  "no-default-protection": { type: "boolean" },
  "allow-tests": { type: "boolean" },
  "allow-browser": { type: "boolean" },
  "no-coverage": { type: "boolean" },
  "transport": { type: "string" },
  "host": { type: "string" },
  "port": { type: "string" },
  "path": { type: "string" },
} as const;

/** Builds the configuration. Throws one line on a value that makes no sense. */
export function readConfig(args: readonly string[]): Config {
  const env = new Environment();
  const flags = parseFlags(args);
  const home = env.get("HOME", Deno.build.os === "windows") ??
    (Deno.build.os === "windows" ? env.get("USERPROFILE") : undefined);
  const roots = (flags.root ?? [env.get("VUESONDE_ROOT") ?? []].flat()).map(folder);
  const port = flags["bridge-port"] ?? env.get("VUESONDE_PORT") ?? String(DEFAULT_PORT);
  const tools = flags.tools ?? env.get("VUESONDE_TOOLS") ?? "all";
  const lines = (name: string, fallback: string) =>
    integer(name, env.get(name) ?? fallback, 1, 1_000_000_000);
  const policy = (name: string, fallback: boolean) => env.isOn(name, fallback) ? "refuse" : "warn";
  const js = policy("FAIL_ON_JS_SYNTAX_ERROR", false);
  const config: Config = {
    roots,
    project: roots.length ? undefined : impliedProject(env.get("CLAUDE_PROJECT_DIR"), home),
    secretFolder: home && join(home, ".vuesonde"),
    bridgePort: integer("--bridge-port (VUESONDE_PORT)", port, 1, 65535),
    tools: choice("--tools (VUESONDE_TOOLS)", tools, ["all", "vue", "editor"]),
    readOnly: flags["read-only"] ?? false,
    allowOrigins: (flags["allow-origin"] ?? []).map(origin),
    pathMap: (flags["path-map"] ?? []).map(mapping),
    showSecrets: flags["show-secrets"] ?? false,
    defaultProtection: !flags["no-default-protection"],
    protectedPaths: (env.get("PROTECTED_PATHS") ?? "").split(",").map((entry) => entry.trim())
      .filter(Boolean).map((entry) => home ? entry.replace(/^~(?=[\\/])/, () => home) : entry),
    maxSelectLines: lines("MAX_SELECT_LINES", "50"),
    skimMaxLines: lines("SKIM_MAX_LINES", "500"),
    syntax: {
      python: policy("FAIL_ON_PYTHON_SYNTAX_ERROR", true),
      js: env.isOn("ENABLE_JS_SYNTAX_CHECK", true) ? js : "ignore",
    },
    python: env.get("PYTHON_VENV"),
    allowTests: flags["allow-tests"] ?? false,
    allowBrowser: flags["allow-browser"] ?? false,
    browser: flags["allow-browser"] ? env.get("VUESONDE_BROWSER") : undefined,
    coverage: !flags["no-coverage"],
    statsPath: env.isOn("DUCKDB_USAGE_STATS", false)
      ? resolve(env.get("STATS_DB_PATH") ?? "text_editor_stats.duckdb")
      : undefined,
    http: httpConfig(flags, env),
  };
  env.reportUnreadable();
  return Object.freeze(config);
}

/** The folders whose tabs are ours. Empty when there is no project. */
export function projectFolders(config: Config): readonly string[] {
  return config.project ? [config.project] : config.roots;
}

/** Reads variables without ever prompting: one that may not be read counts as unset. */
export class Environment {
  #unreadable: string[] = [];

  get(variable: string, optional = false): string | undefined {
    if (Deno.permissions.querySync({ name: "env", variable }).state === "granted") {
      return Deno.env.get(variable) || undefined;
    }
    if (!optional) this.#unreadable.push(variable);
  }

  /** A switch as editor-mcp reads it: any word that it does not know means off. */
  isOn(variable: string, fallback: boolean): boolean {
    const value = this.get(variable);
    if (value === undefined) return fallback;
    if (/^(1|true|yes)$/i.test(value)) return true;
    if (!/^(0|false|no|off)$/i.test(value)) {
      warn(`${variable}="${value}" counts as off. Only 1, true and yes turn it on.`);
    }
    return false;
  }

  reportUnreadable(): void {
    if (!this.#unreadable.length) return;
    warn(`these variables count as unset without --allow-env=${this.#unreadable.join(",")}`);
  }
}

function parseFlags(args: readonly string[]) {
  try {
    return parseArgs({ args: [...args], options: FLAGS }).values;
  } catch (error) {
    throw new Error(`${messageOf(error).split(/\.\s/)[0]}. See --help.`);
  }
}

/** As in editor-mcp, FastMCP's variables outrank the flags. */
function httpConfig(
  flags: ReturnType<typeof parseFlags>,
  env: Environment,
): HttpConfig | undefined {
  const setting = (flag: "transport" | "host" | "port" | "path") =>
    env.get(`FASTMCP_SERVER_${flag.toUpperCase()}`, true) ?? flags[flag];
  const transports = ["stdio", "http", "streamable-http"];
  if (choice("--transport", setting("transport") ?? "stdio", transports) === "stdio") return;

  const named = setting("host") ?? "127.0.0.1";
  const url = URL.parse(
    `http://${/^[\da-f]*:[\da-f.]*:[\da-f.:]*$/i.test(named) ? `[${named}]` : named}`,
  );
  if (!url || url.href !== `http://${url.hostname}/`) {
    throw new Error(`--host must be a name or an address, without a port, not "${named}".`);
  }
  const path = setting("path") ?? "/mcp";
  if (!/^\/[^\s?#]*$/.test(path)) throw new Error(`--path must be like /mcp, not "${path}".`);
  const token = env.get("VUESONDE_HTTP_TOKEN");
  if (!token && !isLoopbackHost(url.hostname)) {
    throw new Error(
      `--host ${named} lets other machines edit files, so VUESONDE_HTTP_TOKEN must be set.`,
    );
  }
  const port = integer("--port", setting("port") ?? "8001", 0, 65535);
  return { host: url.hostname, port, path, token };
}

/** Some editors start servers in `/` or the home folder, which nobody means as a project. */
function impliedProject(named: string | undefined, home: string | undefined): string | undefined {
  const candidates = [() => named, () => Deno.cwd()];
  for (const candidate of candidates) {
    try {
      const path = candidate();
      if (!path) continue;
      const real = realPath(path);
      if (real !== parse(real).root && (!home || real !== realPath(home))) return real;
    } catch {
      // A working directory that is gone, or may not be read, implies nothing.
    }
  }
}

function mayRead(path: string): boolean {
  return Deno.permissions.querySync({ name: "read", path }).state === "granted";
}

function realPath(path: string): string {
  return mayRead(path) ? Deno.realPathSync(resolve(path)) : resolve(path);
}

function folder(path: string): string {
  // The gate names the missing permission when a tool needs it.
  if (!mayRead(path)) return resolve(path);
  try {
    if (path && Deno.statSync(path).isDirectory) return realPath(path);
  } catch {
    // Reported below.
  }
  throw new Error(`--root (VUESONDE_ROOT) must be a folder that exists, not "${path}".`);
}

function integer(name: string, text: string, min: number, max: number): number {
  const value = /^\s*\+?\d+\s*$/.test(text) ? Number(text) : NaN;
  if (value >= min && value <= max) return value;
  throw new Error(`${name} must be a whole number from ${min} to ${max}, not "${text}".`);
}

function choice<const T extends string>(name: string, text: string, valid: readonly T[]): T {
  const found = valid.find((value) => value === text);
  if (found) return found;
  throw new Error(`${name} must be one of ${valid.join(", ")}, not "${text}".`);
}

function origin(text: string): string {
  if (/^\.[\w.-]+$/.test(text)) return text.toLowerCase();
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !text.includes("*")) return url.origin;
  throw new Error(
    `--allow-origin must be an origin (https://shop.test) or a suffix (.test), not "${text}".`,
  );
}

function mapping(text: string): { from: string; to: string } {
  const [, from, to] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!from) throw new Error(`--path-map must be FROM=TO, such as /app=., not "${text}".`);
  return { from, to: resolve(to) };
}

/** Whether the person has chosen the bridge's port, by a flag or by the variable. */
export function namesPort(flags: readonly string[]): boolean {
  return Boolean(new Environment().get("VUESONDE_PORT")) ||
    flags.some((flag) => flag.startsWith("--bridge-port"));
}
