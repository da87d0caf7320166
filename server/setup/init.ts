import { dirname } from "node:path";
import { type Config, Environment, projectFolders } from "../config.ts";
import { installation } from "../installation.ts";
import type { Services } from "../mcp/tool.ts";
import { CLIENTS, type McpClient } from "./clients.ts";
import { freshConfig, mergeInto, type Setting } from "./config_file.ts";
import { launchOf } from "./launch.ts";
import { nameable } from "./permissions.ts";
import { findApps, hasPlugin, pluginAdvice, tagAdvice } from "./project.ts";

/**
 * `init <client> [--write] [flags]`. Only the config goes to stdout, so that it can be piped.
 * @param open Reads the flags that are the server's.
 */
export async function init(
  [name = "", ...flags]: readonly string[],
  open: (flags: readonly string[]) => Services,
): Promise<void> {
  if (!Object.hasOwn(CLIENTS, name)) {
    const given = /^(-|$)/.test(name) ? "" : `, not "${name}"`;
    throw new Error(
      `init needs a client first: one of ${Object.keys(CLIENTS).join(", ")}${given}.`,
    );
  }
  const client = CLIENTS[name];
  const services = open(flags.filter((flag) => flag !== "--write"));
  const { config } = services;
  const [project] = projectFolders(config);
  if (!project) throw new Error("Run init in the project's folder, or pass --root DIR.");
  if (config.http) {
    throw new Error("init sets up stdio. For http, give the editor the server's URL.");
  }

  const file = client.file({
    project,
    home: config.secretFolder && dirname(config.secretFolder),
    appData: new Environment().get("APPDATA"),
    os: Deno.build.os,
  });
  const settings = settingsOf(client, config);
  if (flags.includes("--write")) {
    const { outcome, replaced } = await mergeInto(file, settings);
    const said = { created: "Created", updated: "Updated", unchanged: "Nothing to change in" };
    console.error(`${said[outcome]} ${file}`);
    for (const [path, old] of replaced) {
      console.error(`  ${path.slice(2).join(".")} was ${JSON.stringify(old)}`);
    }
  } else {
    console.error(`For ${file} (--write merges it in):\n`);
    console.log(freshConfig(file, settings).trimEnd());
  }
  for (const folder of projectFolders(config).filter((folder) => nameable(folder) !== folder)) {
    console.error(
      `\nDeno's flags cannot hold a comma, so they grant all of ${nameable(folder)}. ` +
        `The file tools still keep to ${folder}.`,
    );
  }
  if (config.tools !== "editor") console.error(`\n${(await pageSteps(services)).join("\n")}`);
  console.error(`\n${client.next}`);
}

/** Value by value, so that whatever else the person has put in the entry stays. */
function settingsOf({ key, fields }: McpClient, config: Config): Setting[] {
  const { env = {}, ...start } = launchOf(config, installation());
  const under = (keys: string[], values: object) =>
    Object.entries(values).map((
      [name, value],
    ): Setting => [[key, "vuesonde", ...keys, name], value]);
  return [...under([], { ...fields, ...start }), ...under(["env"], env)];
}

async function pageSteps({ config, workspace }: Services): Promise<string[]> {
  const apps = await findApps(config, workspace);
  if (!apps.length) return tagAdvice(config.bridgePort);
  return apps.flatMap((app) =>
    hasPlugin(app)
      ? [`${app.file} already names the plugin.`]
      : pluginAdvice(app, config.bridgePort)
  );
}
