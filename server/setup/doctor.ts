import { projectFolders } from "../config.ts";
import { installation } from "../installation.ts";
import { messageOf } from "../log.ts";
import { choose, Page, tabLine } from "../mcp/page.ts";
import { openSession } from "../mcp/session.ts";
import type { Services, ToolContext } from "../mcp/tool.ts";
import { VERSION } from "../version.ts";
import { missingFlags } from "./permissions.ts";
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

/** `doctor [flags]`: follows the road from an editor to a page. Says whether all of it is sound. */
export async function doctor(services: Services): Promise<boolean> {
  const { config, workspace, bridge } = services;
  const context: ToolContext = {
    ...services,
    ...openSession(config, workspace),
    signal: new AbortController().signal,
    requestId: "doctor",
    progress() {},
  };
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
  const apps = await findApps(config, workspace);
  report("root", [await root(context)]);
  report("permissions", [permissions(context)]);
  report("versions", versions(apps));
  if (config.tools === "editor") return sound;
  report("port", [await port(context)]);
  const unlinked = { text: "They cannot be seen without the port.", skipped: true };
  report("tabs", bridge.owner ? await tabs(context) : [unlinked]);
  report("plugin", plugins(apps, context));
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

async function port({ bridge, config: { bridgePort }, signal }: ToolContext): Promise<Finding> {
  try {
    await bridge.ready(signal);
  } catch (error) {
    // The bridge words each obstacle as a fact, and then its remedy.
    const [text, ...fix] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
    return { text, fix };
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
  const ours = choose(roster.tabs, { changes: false }, context);
  if (!ours.length) {
    const fix = [
      "Start the dev server, open the app in a browser, and run doctor again.",
      ...roster.refusals,
      ...roster.tabs.map((tab) =>
        `${tabLine(tab)} shows ${
          tab.root ?? tab.file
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

function plugins(apps: readonly App[], context: ToolContext): Finding[] {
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
    return named.map(({ file }) => ({ text: `${file} names it. Its port must be ${bridgePort}.` }));
  }
  return apps.map((app) => ({ text: `${app.file} lacks it.`, fix: pluginAdvice(app, bridgePort) }));
}

function isBefore(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}
