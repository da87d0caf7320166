/** The half of `init` that connects the app: it adds the plugin, or says how to. */
import { join } from "node:path";
import { createPatch } from "diff";
import { messageOf } from "../log.ts";
import type { Services } from "../mcp/tool.ts";
import { pluginPort, withPlugin } from "./bundler_config.ts";
import { readConfigFile, rewrite } from "./config_file.ts";
import {
  type App,
  findApps,
  hasPackage,
  hasPlugin,
  pluginAdvice,
  pluginOptions,
  tagAdvice,
} from "./project.ts";
import { DEFAULT_PORT } from "../../protocol/mod.ts";

/** What was done, or is to be done, for each app of the project. */
export async function pluginSteps(
  { config, workspace }: Services,
  write: boolean,
): Promise<string[]> {
  const port = config.bridgePort;
  const apps = await findApps(config, workspace);
  if (!apps.length) return tagAdvice(port);
  const lines: string[] = [];
  for (const app of apps) {
    if (hasPlugin(app)) lines.push(presence(app, port));
    // A path into a clone would break the config on every other machine, so a person decides that.
    else if (!write || !hasPackage(app.folder)) {
      lines.push(...pluginAdvice(app, port));
    } else if (apps.length > 1 && !usesVue(app)) lines.push(`${app.file} shows no sign of Vue.`);
    else lines.push(...await addPlugin(app, join(workspace.base, app.file), port));
  }
  return lines;
}

function presence({ file, source }: App, port: number): string {
  const given = pluginPort(source);
  const used = given === "unset" ? DEFAULT_PORT : given;
  if (used === "unknown" || used === port) return `${file} already names the plugin.`;
  return `${file} already names the plugin, but for port ${used}. Give it { port: ${port} }.`;
}

function usesVue({ folder, file, source }: App): boolean {
  const manifest = JSON.stringify(readConfigFile(join(folder, "package.json")));
  return /\bvue\b|nuxt/i.test(`${file} ${source} ${manifest}`);
}

async function addPlugin(app: App, path: string, port: number): Promise<string[]> {
  try {
    let before = "";
    const { outcome, text } = await rewrite(path, (source) => {
      before = source;
      return withPlugin({ ...app, source: source || app.source }, pluginOptions(port));
    });
    const patch = createPatch(app.file, before, text, "", "", { context: 1 });
    return [
      `${outcome === "created" ? "Created" : "Updated"} ${app.file}`,
      ...patch.slice(patch.indexOf("\n@@")).trim().split(/\r?\n/).map((line) => `  ${line}`),
      "Start the dev server, and open the app in a browser.",
    ];
  } catch (error) {
    const [reason] = messageOf(error).replace(`${path}: `, "").split(/\.?\n/);
    return [`${app.file} was left alone: ${reason}.`, ...pluginAdvice(app, port)];
  }
}
