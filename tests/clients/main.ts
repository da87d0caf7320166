/**
 * `deno task clients [name…]`: real agents, set up by `init` from the npm package, ask the example
 * shop. This half installs. The other runs in a network namespace that has only loopback, so it
 * needs Linux, with `unshare` and `ip`.
 */
import { cpSync } from "node:fs";
import { run } from "../../scripts/run.ts";
import { ensureBrowser, installPackages } from "../../scripts/toolchain.ts";
import { VERSION } from "../../server/version.ts";
import { project } from "../support/editor.ts";
import { REPO } from "../support/mcp.ts";
import { AGENTS } from "./agents.ts";

const names = Deno.args.length ? Deno.args : Object.keys(AGENTS);
const unknown = names.find((name) => !Object.hasOwn(AGENTS, name));
if (unknown) {
  console.error(`No agent is called "${unknown}". There are: ${Object.keys(AGENTS).join(", ")}.`);
  Deno.exit(2);
}

using shop = project();
cpSync(`${REPO}examples/shop`, shop.root, {
  recursive: true,
  filter: (path) => !/\/(node_modules|\.cache)$/.test(path),
});
shop.write(
  "vite.config.ts",
  'import vue from "@vitejs/plugin-vue";\n\nexport default { plugins: [vue()] };\n',
);
// Codex and opencode look for their config no higher than the repository.
await run("git", ["init", "-q"], shop.root);
await Promise.all([installPackages(`${import.meta.dirname}/programs`), ensureBrowser()]);
await run(Deno.execPath(), ["task", "--quiet", "pack", shop.root], REPO);
await run("npm", ["install", "-D", "--loglevel=error", `./vuesonde-${VERSION}.tgz`], shop.root);

const isolated = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const trial = [Deno.execPath(), "run", "-A", "--no-check", `${import.meta.dirname}/trial.ts`];
const args = [...isolated, ...trial, shop.root, ...names];
Deno.exitCode = (await new Deno.Command("unshare", { args }).spawn().status).code;
