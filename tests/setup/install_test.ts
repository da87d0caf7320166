/** Each way to run the source, from nothing. These tests download the server's packages. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { run } from "../../scripts/run.ts";
import { smoke } from "../../scripts/smoke.ts";
import { project } from "../support/editor.ts";
import { freePort, MOD, REPO, serverEnv } from "../support/mcp.ts";
import { assertReleasedEntryWorks, gitUrl } from "./support.ts";

const { publish } = JSON.parse(Deno.readTextFileSync(`${REPO}deno.json`));
const UNWANTED = [
  "@duckdb",
  "@modelcontextprotocol/sdk",
  "@modelcontextprotocol/client",
];

function assertOnlyTheServers(packages) {
  assert(existsSync(`${packages}/zod`));
  assert.deepEqual(UNWANTED.filter((name) => existsSync(`${packages}/${name}`)), []);
}

Deno.test("the first release's entry for a clone works", async () => {
  using files = project();
  await assertReleasedEntryWorks(files.root, [MOD]);
});

Deno.test("a clone of a git URL runs, and downloads no test tool", async () => {
  using files = project();
  await run("git", ["clone", "-q", await gitUrl(files.path("origin")), "clone"], files.root);

  const env = serverEnv({ DENO_DIR: files.path("cache") });
  await smoke([Deno.execPath(), "run", "-A", files.path("clone/mod.ts")], env);
  assertOnlyTheServers(files.path(`cache/npm/${files.names("cache/npm")[0]}`));
});

Deno.test("the published files run from a URL, as they would from JSR", async () => {
  using files = project();
  const port = freePort();
  await using _host = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, (request) => {
    const path = new URL(request.url).pathname.slice(1);
    if (!publish.include.includes(path.split("/")[0])) return new Response(null, { status: 404 });
    const type = path.endsWith(".ts") ? "text/typescript" : "application/json";
    return new Response(Deno.readFileSync(REPO + path), { headers: { "content-type": type } });
  });
  const base = `http://127.0.0.1:${port}/`;
  const flags = ["-A", "--no-config", "--no-lock", `--import-map=${base}deno.json`];
  await smoke(
    [Deno.execPath(), "run", ...flags, `${base}mod.ts`],
    serverEnv({ DENO_DIR: files.path("cache") }),
  );
});

Deno.test("the smoke check fails a program that is not vuesonde", async () => {
  await assert.rejects(smoke([Deno.execPath(), "eval", "Deno.exit(3)", "--"]), /init failed/);
});
