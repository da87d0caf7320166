import { join } from "node:path";
import { type Config, projectFolders } from "../config.ts";
import { installation } from "../installation.ts";
import type { Services } from "../mcp/tool.ts";
import { CLIENTS, findClients, type McpClient, type Places, placesOf } from "./clients.ts";
import {
  freshConfig,
  mergeInto,
  readConfigFile,
  type Rewrite,
  rewrite,
  type Setting,
} from "./config_file.ts";
import { entrySettings, readEntry } from "./entry.ts";
import { hookSettings, PROJECT_VARIABLE } from "./hook_settings.ts";
import { type Holder, type Launch, machineLaunch, portableLaunch } from "./launch.ts";
import { ownPackage } from "./own_package.ts";
import { mayBrowse, nameable } from "./permissions.ts";
import { pluginSteps } from "./plugin_steps.ts";
import { skill } from "./skill.ts";

const OWN_FLAGS = ["--write", "--skill", "--hook", "--no-browser"];
const SAID = { created: "Created", updated: "Updated", unchanged: "Nothing to change in" };
const BROWSER = {
  on: "The entry has --allow-browser: the agent may start a headless browser on the dev server, " +
    "and vue_diff the project's dev command. init --no-browser leaves that out.",
  off: "The entry stays without --allow-browser. With it, the agent gets a browser of its own, " +
    "with real input: run init --write --allow-browser.",
};

/** Where npx, `pnpm dlx` and `yarn dlx` keep what they fetched. They clear it when they like. */
const PASSING_CACHE = /[\\/](_npx|dlx|dlx-\d+)[\\/]/;

/**
 * `init [CLIENT] [--write] [--skill] [--hook] [--no-browser] [flags]`. Only the MCP config goes to
 * stdout, so that it can be piped.
 * @param open Reads the flags that are the server's.
 */
export async function init(
  args: readonly string[],
  open: (flags: readonly string[]) => Services,
): Promise<void> {
  const words = args.filter((arg) => !OWN_FLAGS.includes(arg));
  const named = words[0]?.startsWith("-") ? undefined : words.shift();
  if (named !== undefined && !Object.hasOwn(CLIENTS, named)) {
    throw new Error(`init knows ${Object.keys(CLIENTS).join(", ")}, and not "${named}".`);
  }
  const services = open(words);
  const [project] = projectFolders(services.config);
  if (!project) throw new Error("Run init in the project's folder, or pass --root DIR.");
  if (services.config.http) {
    throw new Error("init sets up stdio. For http, give the editor the server's URL.");
  }
  const installed = installation();
  const own = ownPackage(installed, project);
  if (!own && installed.form === "npm" && PASSING_CACHE.test(installed.base.pathname)) {
    throw new Error("this copy lies in a cache. Add it to the project with npm install -D first.");
  }
  const [write, withSkill, withHook, noBrowser] = OWN_FLAGS.map((flag) => args.includes(flag));
  if (withHook && named !== undefined && named !== "claude-code") {
    throw new Error(`--hook is for claude-code, and not for ${named}.`);
  }
  if (noBrowser && services.config.allowBrowser) {
    throw new Error("init takes --allow-browser or --no-browser, and not both.");
  }

  const places = placesOf(project);
  const names = named ? [named] : withHook ? ["claude-code"] : guessClients(places);
  const clients = names.map((name) => CLIENTS[name]);
  const browsing = open([...words, "--allow-browser"]).config;
  // An entry that is there already gets no more rights than it has, unless they are asked for.
  const wasWithheld = clients.some((client) =>
    readEntry(client, readConfigFile(client.file(places)))?.words.includes("--allow-browser") ===
      false
  );
  const config = mayBrowse(browsing) && !noBrowser && !wasWithheld ? browsing : services.config;
  const launch = (holder: Holder = {}, settings = config) =>
    own ? portableLaunch(settings, own, holder) : machineLaunch(settings, installed);
  for (const client of clients) {
    const file = client.file(places);
    const start = client.personal
      ? machineLaunch(config, installed)
      : launch({ file, variable: client.projectVariable, anyFolder: client.anyFolder });
    await setUpServer(client, file, start, write);
    if (!own && PASSING_CACHE.test(start.start[0])) {
      console.error(
        "It names a Deno in npx's cache, which may be cleared. Install Deno, or use the npm " +
          "package, whose entry can be committed too.",
      );
    }
  }
  if (withSkill) {
    for (const folder of new Set(clients.map(({ skills }) => skills ?? ".agents/skills"))) {
      const file = join(project, folder, "vuesonde", "SKILL.md");
      report(file, await rewrite(file, () => skill(launch())));
    }
  }
  if (withHook) {
    const file = join(project, ".claude", "settings.json");
    const start = launch({ file, variable: PROJECT_VARIABLE }, { ...config, allowBrowser: false });
    await merge(file, hookSettings(start, readConfigFile(file)), true);
  }
  if (mayBrowse(browsing) && !noBrowser) {
    console.error(`\n${config.allowBrowser ? BROWSER.on : BROWSER.off}`);
  }
  warnOfCommas(config);
  if (config.tools !== "editor") {
    console.error(`\n${(await pluginSteps(services, write)).join("\n")}`);
  }
  console.error(`\n${clients.map(({ next }) => next).join("\n")}`);
}

/** Says which clients it found and why, since the person has named none. */
function guessClients(places: Places): string[] {
  const found = findClients(places);
  const names = found.size ? [...found.keys()] : ["claude-code"];
  const others = Object.keys(CLIENTS).filter((name) => !names.includes(name));
  const signs = [...found].map(([name, sign]) => `${name} (${sign})`).join(", ");
  console.error(`Found ${signs || "no editor, so this is for claude-code's .mcp.json"}.`);
  console.error(`For another, run init with its name: ${others.join(", ")}.\n`);
  return names;
}

async function setUpServer(
  client: McpClient,
  file: string,
  launch: Launch,
  write: boolean,
): Promise<void> {
  if (write) {
    const settings = entrySettings(client, launch, readConfigFile(file));
    return await merge(file, settings, client.strictJson ?? false);
  }
  console.error(`For ${file} (--write merges it in):\n`);
  console.log(freshConfig(file, entrySettings(client, launch)).trimEnd());
}

async function merge(file: string, settings: Setting[], strictJson: boolean): Promise<void> {
  const result = await mergeInto(file, settings);
  report(file, result);
  for (const [path, old] of result.replaced) {
    // Headers and the like may hold a token.
    const shown = /headers|oauth/.test(String(path.at(-1))) ? "removed" : JSON.stringify(old);
    console.error(`  ${path.slice(2).join(".")} was ${shown}`);
  }
  if (strictJson && !isStrictJson(result.text)) {
    console.error(
      "  Warning: it has comments or trailing commas, and its client reads only strict JSON. " +
        "Remove them, or the whole file may be ignored.",
    );
  }
}

function report(file: string, { outcome }: Rewrite): void {
  console.error(`${SAID[outcome]} ${file}`);
}

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function warnOfCommas(config: Config): void {
  for (const folder of projectFolders(config).filter((folder) => nameable(folder) !== folder)) {
    console.error(
      `\nDeno's flags cannot hold a comma, so they grant all of ${nameable(folder)}. ` +
        `The file tools still keep to ${folder}.`,
    );
  }
}
