/** The command that runs a project's own Playwright tests. */
import { join, sep } from "node:path";
import { type Command, installedAbove, isFile, notInstalled, upwards } from "./program.ts";
import { below } from "../files/spelling.ts";
import type { TestRequest } from "./test_request.ts";
import { walk } from "../files/walk.ts";
import type { Workspace } from "../files/workspace.ts";

const SCRIPT = "@playwright/test/cli.js";
const CONFIGS = ["ts", "js", "mts", "mjs", "cts", "cjs"].map((end) => `playwright.config.${end}`);
const TEST_FILE = /\.(spec|test)\.[cm]?[jt]sx?$/;

/** Whether the tests at a path are Playwright's: all that it holds import it. */
export async function isPlaywrights(workspace: Workspace, path = "."): Promise<boolean> {
  if (!workspace.exists(path)) return false;
  const target = workspace.resolve(path, "read");
  const imports = async (file: string) =>
    /["']@playwright\/test["']/.test(await workspace.readText(file).catch(() => ""));
  if (isFile(target)) return await imports(target);
  if (!installedAbove(target, SCRIPT)) return false;
  let any = false;
  for await (const files of walk(workspace, path)) {
    for (const file of files.filter((file) => TEST_FILE.test(file))) {
      if (!(any = await imports(file))) return false;
    }
  }
  return any;
}

/** @throws {EditorError} if Playwright's test runner is missing. */
export function playwrightCommand(workspace: Workspace, request: TestRequest): Command {
  const target = workspace.resolve(request.path || ".", "read");
  const installed = installedAbove(target, SCRIPT);
  if (!installed) throw notInstalled("@playwright/test", target);
  const folders = [...upwards(target)]
    .filter((folder) => workspace.exists(folder) || below(installed, folder) !== undefined);
  const having = (names: string[]) =>
    folders.find((folder) => names.some((name) => isFile(join(folder, name))));
  const cwd = having(CONFIGS) ?? having(["package.json"]) ?? installed;

  // Its own reporter may open a report in a browser, and wait there.
  const reporter = `--reporter=${request.verbose || request.collectOnly ? "list" : "dot"}`;
  const words = ["node", join(installed, "node_modules", SCRIPT), "test", reporter];
  // Both filters are regular expressions.
  const pattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const end = isFile(target) ? "$" : pattern(sep);
  if (target !== cwd) words.push(`^${pattern(target)}${end}`);
  if (request.name) words.push(`--grep=${pattern(request.name).replaceAll("/", "\\/")}`);
  if (request.collectOnly) words.push("--list");
  return { words, cwd, env: { FORCE_COLOR: "0" } };
}
