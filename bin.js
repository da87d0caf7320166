#!/usr/bin/env node
/**
 * The npm package's `vuesonde` command. Node has only to start the Deno that the package brings.
 * With `--sandbox`, Deno gets only the permissions that the other flags need. They are worked out
 * at each start, so that an MCP config needs no path of this machine.
 */
import { spawn, spawnSync } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { denoPath } from "./runtime.js";

const given = process.argv.slice(2);
const args = given.filter((arg) => arg !== "--sandbox");

// `deno run npm:vuesonde` comes here too, with the permissions that its user chose.
if ("Deno" in globalThis) await (await import("./dist/npm/mod.js")).main(args);
else startDeno();

function startDeno() {
  const deno = denoPath();
  const env = { DENO_NO_UPDATE_CHECK: "1", ...process.env };
  // These keep the project's own Deno config, if it has one, away from our imports.
  const run = ["run", "--no-prompt", "--no-config", "--no-lock", "--node-modules-dir=manual"];
  const main = fileURLToPath(new URL("dist/npm/mod.js", import.meta.url));

  let permissions = ["-A"];
  if (args.length < given.length) {
    // `diff` has options of its own, and always needs a browser.
    const flags = args[0] === "diff"
      ? args
      : args.slice(Math.max(0, args.findIndex((arg) => arg.startsWith("--"))));
    const question = [...run, "-A", main, "permissions", ...flags];
    const { status, stdout, stderr } = spawnSync(deno, question, { env, encoding: "utf8" });
    if (status !== 0) {
      process.stderr.write(stderr ?? `vuesonde: ${deno} could not be started.\n`);
      process.exit(status ?? 1);
    }
    permissions = stdout.trim().split("\n");
  }

  const words = [...run, ...permissions, main, ...args];
  // From Node 22.15 on, Deno can take this process over, and no Node idles beside it.
  if (process.platform !== "win32") process.execve?.(deno, [deno, ...words], env);
  const child = spawn(deno, words, { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
