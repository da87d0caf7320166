import { DEFAULT_PORT } from "../../protocol/mod.ts";
import { Environment, namesPort, projectFolders } from "../config.ts";
import { installation } from "../installation.ts";
import { messageOf } from "../log.ts";
import { choose, isDisputed, Page, tabLine } from "../mcp/page.ts";
import type { Services, ToolContext } from "../mcp/tool.ts";
import { commandContext } from "../shell/context.ts";
import { UsageLog } from "../usage.ts";
import { VERSION } from "../version.ts";
import { missingFlags } from "./permissions.ts";
import { pluginPort } from "./bundler_config.ts";
import { CLIENTS } from "./clients.ts";
import { pnpFile } from "./own_package.ts";
import { configuredFolder, type PortUse, type ServerEntry, serverPorts } from "./ports.ts";
import {
  type App,
  findApps,
  hasPlugin,
  packageVersion,
  pluginAdvice,
  tagAdvice,
} from "./project.ts";

/** What one check found. With a `fix`, it is a failure; `skipped`, it could not be made. */
interface Finding {
  text: string;
  fix?: string[];
  skipped?: boolean;
}

const OLDEST = { deno: "2.9", vue: "3.2" };

/**
 * `doctor [flags]`: follows the road from an editor to a page. Says whether all of it is sound.
 * @param open Reads the flags.
 */
export async function doctor(
  flags: readonly string[],
  open: (flags: readonly string[]) => Services,
): Promise<boolean> {
  const given = open(flags);
  const [project] = projectFolders(given.config);
  // In a folder of the project, it checks what the editor starts: a server for all of it.
  const whole = given.config.project && configuredFolder(given.config.project);
  if (whole && whole !== project) return await doctor([...flags, `--root=${whole}`], open);
  const apps = await findApps(given.config, given.workspace);
  const variable = new Environment().get("VUESONDE_PORT");
  const servers = project ? serverPorts(project) : [];
  const ports = pluginPorts(apps, Number(variable ?? DEFAULT_PORT));
  // Unless the person names a port, it is the one that the project's own files use.
  const [used] = namesPort(flags) ? [] : [...servers, ...ports];
  const context = commandContext(
    used ? open([...flags, `--bridge-port=${used.port}`]) : given,
    "doctor",
  );
  const { config, bridge } = context;
  let sound = true;
  const report = (check: string, findings: Finding[]) => {
    for (const { text, fix, skipped } of findings) {
      const mark = fix ? "FAIL" : skipped ? "skip" : "ok";
      console.log(
        [`${mark.padEnd(5)}${check.padEnd(12)}${text}`, ...fix ?? []].join("\n" + " ".repeat(17)),
      );
      if (fix) sound = false;
    }
  };
  report("root", [await root(context)]);
  report("permissions", [permissions(context)]);
  report("versions", versions(apps));
  if (config.statsPath) report("statistics", [await statistics(config.statsPath)]);
  if (config.tools === "editor") return sound;
  report("editor", entries(servers, project, config.bridgePort));
  report("browser", [await browser(context, servers)]);
  report("port", [await port(context)]);
  const unlinked = { text: "They cannot be seen without the port.", skipped: true };
  report("tabs", bridge.owner ? await tabs(context) : [unlinked]);
  report("plugin", plugins(apps, ports, context));
  return sound;
}

async function root({ config, workspace }: ToolContext): Promise<Finding> {
  const folders = projectFolders(config);
  if (!folders.length) {
    return { text: "No project is known.", fix: ["Run doctor in its folder, or pass --root DIR."] };
  }
  try {
    for (const folder of folders) await workspace.list(folder);
    return { text: folders.join(", ") };
  } catch (error) {
    return { text: messageOf(error), fix: ["Let this process read it, or pass another --root."] };
  }
}

function permissions({ config }: ToolContext): Finding {
  const missing = missingFlags(config);
  if (!missing.length) return { text: "This process has all that its flags need." };
  return { text: "Deno withholds some.", fix: [`Add ${missing.join(" ")}`] };
}

async function statistics(path: string): Promise<Finding> {
  const problem = await new UsageLog(path).problem();
  return problem ? { text: problem, fix: [] } : { text: `Calls go to ${path}.` };
}

function versions(apps: readonly App[]): Finding[] {
  const { deno } = Deno.version;
  const own = `vuesonde ${VERSION} (${installation().form}), Deno ${deno}`;
  const findings: Finding[] = [{
    text: own,
    fix: isBefore(deno, OLDEST.deno)
      ? [`It needs Deno ${OLDEST.deno}: run deno upgrade.`]
      : undefined,
  }];
  for (const { folder, file } of apps) {
    const vue = packageVersion("vue", folder);
    const plugin = packageVersion("vuesonde", folder);
    if (vue) {
      const fix = isBefore(vue, OLDEST.vue) ? [`It needs Vue ${OLDEST.vue} or later.`] : undefined;
      findings.push({ text: `Vue ${vue} beside ${file}`, fix });
    }
    if (plugin && plugin !== VERSION) {
      const fix = [`Install vuesonde ${VERSION} there, or run the server from that package.`];
      findings.push({ text: `The plugin beside ${file} is version ${plugin}.`, fix });
    }
  }
  return findings;
}

function entries(servers: readonly ServerEntry[], project: string, checked: number): Finding[] {
  if (!servers.length) {
    return [{ text: "No MCP config that init knows starts the server.", skipped: true }];
  }
  const noModules = pnpFile(project) && !packageVersion("vuesonde", project);
  return servers.map(({ client, file, port, words }) => {
    const has = (pattern: RegExp) => words.some((word) => pattern.test(word));
    const init = `init ${client} --write, with the entry's flags`;
    if (noModules && has(/node_modules\/vuesonde\/|^require\('vuesonde\/start/)) {
      const text = `${file} looks in node_modules, which Yarn's Plug'n'Play does not have.`;
      return { text, fix: [`Run yarn vuesonde ${init}.`] };
    }
    const text = `${file} starts the server on port ${port}`;
    if (port === checked) {
      if (!CLIENTS[client].anyFolder || !has(/^(\.+\/)*node_modules\//)) {
        return { text: `${text}.` };
      }
      return { text: `${text}, but not for an agent in a folder below. For that, run ${init}.` };
    }
    const fix = [`Run init again for that editor, with --write --bridge-port=${checked}.`];
    return { text: `${text}, and not ${checked}.`, fix };
  });
}

/** Starts the browser, since a program that is installed may still fail to. */
async function browser({ config }: ToolContext, servers: readonly ServerEntry[]): Promise<Finding> {
  const isWanted = config.allowBrowser ||
    servers.some(({ words }) => words.includes("--allow-browser"));
  if (!isWanted) {
    return { text: "vue_open is off. init --write --allow-browser turns it on.", skipped: true };
  }
  const program = new Environment().get("VUESONDE_BROWSER", true) ??
    servers.find(({ browser }) => browser)?.browser;
  try {
    const started = await (await import("../browser/launch.ts")).launch(program);
    const text = `Version ${started.version()} starts.`;
    await started.close();
    return { text };
  } catch (error) {
    return finding(error);
  }
}

/** An error of ours words an obstacle as a fact, and then its remedy. */
function finding(error: unknown): Finding {
  const [text, ...fix] = messageOf(error).split(/(?<=\.) (?=[A-Z`])/);
  return { text, fix };
}

async function port({ bridge, config: { bridgePort }, signal }: ToolContext): Promise<Finding> {
  try {
    await bridge.ready(signal);
  } catch (error) {
    return finding(error);
  }
  const { pid, version } = bridge.owner!;
  if (pid === Deno.pid) {
    return { text: `${bridgePort} is free: no editor is running the server now.` };
  }
  const text = `${bridgePort} is held by vuesonde ${version}, pid ${pid}.`;
  const fix = [`Restart the editor that started it, with vuesonde ${VERSION}.`];
  return { text, fix: version === VERSION ? undefined : fix };
}

async function tabs(context: ToolContext): Promise<Finding[]> {
  const { roster } = context.bridge;
  // Open pages need a moment to notice a bridge that is new.
  while (Date.now() < roster.gatheringUntil) {
    await roster.changed(roster.gatheringUntil, context.signal);
  }
  const ours = choose(roster.tabs, { changes: false }, context)
    .filter((tab) => !isDisputed(tab, context));
  if (!ours.length) {
    const fix = [
      "Start the dev server, open the app in a browser, and run doctor again.",
      ...roster.refusals,
      ...roster.tabs.map((tab) =>
        `${tabLine(tab)} shows ${
          tab.root ?? (tab.file || "no project")
        }. If that is this project, fix --root or --path-map.`
      ),
    ];
    return [{ text: "No tab of this project is connected.", fix }];
  }
  return await Promise.all(ours.map(async (tab) => {
    try {
      const page = await Page.open({ tab: tab.id, changes: false }, context);
      const { apps } = await page.read("status", {});
      const builds = apps.map(({ vue, build }) => `Vue ${vue ?? "3"}, ${build} build`);
      if (apps.length) return { text: `${tabLine(tab)}: ${[...new Set(builds)].join("; ")}` };
      const fix = ["See the browser's console for why."];
      return { text: `${tabLine(tab)} has no Vue 3 app mounted.`, fix };
    } catch (error) {
      return { text: `${tabLine(tab)} cannot be read.`, fix: [messageOf(error)] };
    }
  }));
}

function plugins(apps: readonly App[], ports: readonly PortUse[], context: ToolContext): Finding[] {
  const { bridge, config: { bridgePort } } = context;
  const ours = choose(bridge.roster.tabs, { changes: false }, context);
  const served = ours.find((tab) => tab.root);
  if (served) return [{ text: `It serves ${served.root}.` }];
  if (ours.length) {
    const text = "A script tag stands in for it, so edits get no verdict and elements no line.";
    return [{ text }];
  }
  if (!apps.length) return [{ text: "No page has loaded the script.", fix: tagAdvice(bridgePort) }];
  // One app of a monorepo is enough to work on.
  const named = apps.filter(hasPlugin);
  if (named.length) {
    return named.map(({ file }) => {
      const port = ports.find((use) => use.file === file)?.port;
      if (port === undefined) return { text: `${file} names it. Its port must be ${bridgePort}.` };
      if (port === bridgePort) return { text: `${file} names it, on port ${port}.` };
      return {
        text: `${file} has it on port ${port}, and the server is on ${bridgePort}.`,
        fix: [`Give the plugin { port: ${bridgePort} }, or the server --bridge-port=${port}.`],
      };
    });
  }
  return apps.map((app) => ({ text: `${app.file} lacks it.`, fix: pluginAdvice(app, bridgePort) }));
}

function isBefore(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}

/**
 * The bundler configs whose plugin's port can be read off their source.
 * @param unset The port of a plugin without that option.
 */
function pluginPorts(apps: readonly App[], unset: number): PortUse[] {
  return apps.filter(hasPlugin).flatMap(({ file, source }) => {
    const port = pluginPort(source);
    return port === "unknown" ? [] : { file, port: port === "unset" ? unset : port };
  });
}
