/** Runs Playwright within Deno's permissions, and clears up after it. */
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import type { Browser, LaunchOptions } from "playwright-core";
import { exists } from "./programs.ts";

/** Waits for its input to end, as it does however we end. A browser may still write as it exits. */
const REMOVER =
  'read -r _; for try in 1 2 3 4 5; do [ -e "$0" ] || exit; rm -rf "$0"; sleep 2; done';

let turn: Promise<unknown> = Promise.resolve();

/** Starts a browser. Its profile and its other files go when it does, or when we are killed. */
export function launchChromium(options: LaunchOptions): Promise<Browser> {
  const launched = turn.then(async () => {
    const { chromium } = await load();
    if (Deno.build.os === "windows") return await chromium.launch(options);
    const { tmpdir } = os;
    const folder = fs.mkdtempSync(join(tmpdir(), "vuesonde-"));
    const remover = spawn("/bin/sh", ["-c", REMOVER, folder], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    remover.on("error", () => {}).unref();
    const remove = () => void remover.stdin.end();
    // Playwright has no option for where it makes a profile.
    os.tmpdir = () => folder;
    try {
      return (await chromium.launch(options)).on("disconnected", remove);
    } catch (error) {
      remove();
      throw error;
    } finally {
      os.tmpdir = tmpdir;
    }
  });
  turn = launched.catch(() => {});
  return launched;
}

/** As it loads, Playwright looks in `/proc` for WSL, which Deno allows only under `-A`. */
function load(): Promise<typeof import("playwright-core")> {
  const { existsSync } = fs;
  fs.existsSync = exists;
  return import("playwright-core").finally(() => fs.existsSync = existsSync);
}
