/** Installs what the tests need. It does nothing when all is in place. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { aptInstall, ensureBrowserAndShell, ensureFirefox, installPackages } from "./toolchain.ts";

const repo = join(import.meta.dirname!, "..");
const fixtures = join(repo, "tests", "fixtures");
const projects = [
  fixtures,
  join(repo, "examples", "shop"),
  ...[...Deno.readDirSync(fixtures)].map(({ name }) => join(fixtures, name)),
].filter((folder) => existsSync(join(folder, "package-lock.json")));

async function systemPackages(): Promise<void> {
  await ensureBrowserAndShell();
  await ensureFirefox();
  const pytest = new Deno.Command("/usr/bin/python3", { args: ["-c", "import pytest"] });
  if (!existsSync("/usr/bin/python3") || !pytest.outputSync().success) {
    await aptInstall("python3-pytest");
  }
}

await Promise.all([systemPackages(), ...projects.map(installPackages)]);
