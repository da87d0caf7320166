/** What the demo and the tests need on a machine that has only Node: packages, and a browser. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { run } from "./run.ts";

const SHELL = "chromium-headless-shell";

/** Installs a folder's npm packages, unless its lock file is the one that was installed last. */
export async function installPackages(folder: string): Promise<void> {
  const lock = await Deno.readFile(join(folder, "package-lock.json"));
  const digest = createHash("sha256").update(lock).digest("hex").slice(0, 16);
  const stamp = join(folder, "node_modules", `.installed-${digest}`);
  if (existsSync(stamp)) return;
  console.error(`Installing packages in ${folder}`);
  await run(
    "npm",
    ["ci", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"],
    folder,
  );
  await Deno.writeTextFile(stamp, "");
}

/** The first of these programs that is on PATH. */
function findProgram(...names: string[]): string | undefined {
  const folders = Deno.env.get("PATH")?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Installs Debian packages, where this user can do so without being asked for a password. */
export async function aptInstall(...packages: string[]): Promise<boolean> {
  const sudo = Deno.uid() === 0 ? [] : ["sudo", "-n"];
  if (!findProgram("apt-get") || (sudo.length && !findProgram("sudo"))) return false;
  console.error(`Installing ${packages.join(", ")} with apt-get`);
  try {
    for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
      const [command, ...rest] = [...sudo, "apt-get", "-qq", ...args];
      await run(command, rest);
    }
    return true;
  } catch {
    return false;
  }
}

async function findBrowser(): Promise<string | undefined> {
  return Deno.env.get("CHROME_PATH") ||
    findProgram("chromium", "chromium-browser", "google-chrome", "google-chrome-stable") ||
    [
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
      (await import("playwright-core")).chromium.executablePath(),
    ].find(existsSync);
}

/** The path of a Chromium, which is installed if there is none. */
export async function ensureBrowser(): Promise<string> {
  if (!await findBrowser()) await aptInstall("chromium");
  const path = await findBrowser();
  if (path) return path;
  throw new Error("No Chromium or Chrome was found. Install one, or set CHROME_PATH to it.");
}

/** Installs a Chromium and its headless shell, in one go. The tests are only slower without the shell. */
export async function ensureBrowserAndShell(): Promise<void> {
  const wanted = !Deno.env.get("CHROME_PATH") && !findProgram(SHELL);
  if (wanted) await aptInstall(SHELL, ...await findBrowser() ? [] : ["chromium"]);
  await ensureBrowser();
}

/** The path of a Firefox, which is installed if there is none. */
export async function ensureFirefox(): Promise<string> {
  const find = () => Deno.env.get("FIREFOX_PATH") || findProgram("firefox-esr", "firefox");
  if (!find()) await aptInstall("firefox-esr");
  const path = find();
  if (path) return path;
  throw new Error("No Firefox was found. Install one, or set FIREFOX_PATH to it.");
}

/** The path of the headless shell, or else of a Chromium. */
export async function ensureShell(): Promise<string> {
  return !Deno.env.get("CHROME_PATH") && findProgram(SHELL) || await ensureBrowser();
}

/**
 * Starts Chromium, with none of its background traffic. The shell is the same engine without the
 * browser's own interface, which costs more than a test's page even where no window is shown.
 */
export async function launchBrowser(
  headless: boolean | "shell" = "shell",
  args: string[] = [],
): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return await chromium.launch({
    executablePath: await (headless === "shell" ? ensureShell() : ensureBrowser()),
    // Playwright would exit on Ctrl+C before the caller has cleaned up.
    handleSIGINT: false,
    headless: Boolean(headless),
    args: ["--disable-gpu", "--disable-quic", ...args],
  });
}
