/** Builds one binary for this system in `dist/`. It is kept only if it passes the smoke check. */
import { join } from "node:path";
import { messageOf } from "../server/log.ts";
import { run } from "./run.ts";
import { smoke } from "./smoke.ts";

const repo = join(import.meta.dirname!, "..");
const { os, target } = Deno.build;
const binary = join(repo, "dist", `vuesonde-${target}${os === "windows" ? ".exe" : ""}`);

function fail(message: string): never {
  console.error(`\nNo binary was made: ${message}`);
  Deno.exit(1);
}

// Permissions are fixed when compiling, before any project is known.
const flags = ["-A", "--exclude-unused-npm", `--output=${binary}`];
await run(Deno.execPath(), ["compile", ...flags, "mod.ts"], repo).catch(() =>
  fail(
    "`deno compile` failed, as it says above. It must download its runtime from dl.deno.land; " +
      "`deno task pack` needs only npm's registry.",
  )
);
await smoke([binary]).catch(async (error) => {
  await Deno.remove(binary);
  fail(`it failed the smoke check. ${messageOf(error)}`);
});
console.log(binary);
