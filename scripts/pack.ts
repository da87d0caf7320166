/** Writes the npm tarball, `vuesonde-<version>.tgz`, into `dist/` or the folder that is named. */
import { join, resolve } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { buildPackage } from "./npm_package.ts";
import { run } from "./run.ts";

const repo = join(import.meta.dirname!, "..");
const destination = resolve(Deno.args[0] ?? join(repo, "dist"));

/** npm's trusted publishing refuses a package that does not name the workflow's repository. */
function repository(): object | undefined {
  const { GITHUB_SERVER_URL: host, GITHUB_REPOSITORY: name } = Deno.env.toObject();
  return host && name ? { type: "git", url: `git+${host}/${name}.git` } : undefined;
}

const folder = await Deno.makeTempDir({ prefix: "vuesonde-pack-" });
try {
  await buildPackage(folder);
  for (const name of ["bin.js", "runtime.js", "start.cjs", "README.md", "LICENSE"]) {
    await Deno.copyFile(join(repo, name), join(folder, name));
  }
  // The tarball is built already, so it has no script for a package manager to ask about.
  const packed = { ...manifest, scripts: undefined, repository: repository() };
  await Deno.writeTextFile(join(folder, "package.json"), `${JSON.stringify(packed, null, 2)}\n`);
  await Deno.mkdir(destination, { recursive: true });
  await run("npm", ["pack", "--loglevel=error", "--pack-destination", destination], folder);
} finally {
  await Deno.remove(folder, { recursive: true });
}
console.log(join(destination, `vuesonde-${manifest.version}.tgz`));
