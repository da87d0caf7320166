/** Our entry in a client's MCP config. */
import { DEFAULT_PORT } from "../../protocol/mod.ts";
import type { McpClient } from "./clients.ts";
import type { Setting } from "./config_file.ts";
import { at } from "./formats.ts";
import type { Launch } from "./launch.ts";

/** What an entry has for a server that is reached by URL. Beside `command`, clients refuse it. */
const REMOTE_KEYS = [
  "url",
  "httpUrl",
  "serverUrl",
  "headers",
  "http_headers",
  "env_http_headers",
  "bearer_token_env_var",
  "oauth",
];

/**
 * The entry value by value, so that whatever else the person has put in it stays.
 * @param document What the config holds now.
 */
export function entrySettings(
  { key, fields, oneList }: McpClient,
  { start, flags, env }: Launch,
  document?: unknown,
): Setting[] {
  const [command, ...args] = [...start, ...flags];
  const path = [key, "vuesonde"];
  const hasType = at(document, [...path, "type"]) !== undefined;
  const values = {
    ...hasType ? { type: "stdio" } : {},
    ...fields,
    ...oneList ? { command: [command, ...args] } : { command, args },
    ...Object.fromEntries(REMOTE_KEYS.map((name) => [name, undefined])),
  };
  const under = (keys: string[], values: object) =>
    Object.entries(values).map(([name, value]): Setting => [[...path, ...keys, name], value]);
  // An earlier entry may name Deno's cache, which only an entry for one machine should.
  const variables = flags.includes("--sandbox") ? { ...env, DENO_DIR: undefined } : env;
  return [...under([], values), ...under([oneList ? "environment" : "env"], variables)];
}

/** The words that start the server and its bridge's port, if the config has such an entry. */
export function readEntry(
  { key, oneList }: McpClient,
  document: unknown,
): { words: string[]; port: number; browser?: string } | undefined {
  const field = (...path: string[]) => at(document, [key, "vuesonde", ...path]);
  if (field("command") === undefined) return undefined;
  const words = [field("command"), field("args") ?? []].flat().map(String);
  const flag = /(?:^|\0)--bridge-port[=\0](\d+)/.exec(words.join("\0"))?.[1];
  const variable = (name: string) => field(oneList ? "environment" : "env", name)?.toString();
  const port = flag ?? variable("VUESONDE_PORT") ?? DEFAULT_PORT;
  return { words, port: Number(port), browser: variable("VUESONDE_BROWSER") };
}
