import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { freePort } from "../../scripts/dev_server.ts";

export { freePort };

export const REPO = fileURLToPath(new URL("../../", import.meta.url));
export const MOD = `${REPO}mod.ts`;

/** Deno's own cache, which a server with another HOME must be pointed at. */
const DENO_DIR = JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
).denoDir;

/** The home folder of every server under test, so that none touches the developer's secret. */
export const HOME = `${REPO}.cache/home`;
Deno.mkdirSync(HOME, { recursive: true });

/** The environment that a server under test starts with. */
export function serverEnv(env = {}) {
  const { PATH, NODE_EXTRA_CA_CERTS, NPM_CONFIG_REGISTRY } = Deno.env.toObject();
  const all = {
    PATH,
    NODE_EXTRA_CA_CERTS,
    NPM_CONFIG_REGISTRY,
    HOME,
    DENO_DIR,
    NO_COLOR: "1",
    ...env,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** Starts the real server behind the SDK client that today's editors use. */
export async function startServer(
  { root, args = [], env = {}, permissions = ["-A"], port = freePort(), cwd = "/" } = {},
) {
  const transport = new StdioClientTransport({
    command: Deno.execPath(),
    args: [
      "run",
      ...permissions,
      MOD,
      `--bridge-port=${port}`,
      ...root ? ["--root", root] : [],
      ...args,
    ],
    env: serverEnv(env),
    cwd,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => stderr += chunk);
  const client = new Client({ name: "vuesonde-tests", version: "0" });
  await client.connect(transport).catch((error) => {
    throw new Error(`The server did not start: ${stderr}`, { cause: error });
  });

  /** Calls a tool, and holds the reply to the shape that all tools share. */
  async function call(name, args = {}, options = undefined) {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    const wantsImage = !result.isError && (name === "vue_screenshot" || args?.screenshot);
    assert.deepEqual(
      result.content.map(({ type }) => type),
      wantsImage ? ["text", "image"] : ["text"],
    );
    assert.equal(result.structuredContent, undefined);
    const [{ text }, image] = result.content;
    return { text, isError: result.isError === true, ...image && { image } };
  }
  const expecting = (failure) => async (name, args) => {
    const { text, isError } = await call(name, args);
    assert.equal(isError, failure, `${name} ${JSON.stringify(args)} answered:\n${text}`);
    return text;
  };
  return {
    client,
    port,
    pid: transport.pid,
    stderr: () => stderr,
    call,
    /** The text of a call that must succeed. */
    ok: expecting(false),
    /** The text of a call that must fail. */
    fails: expecting(true),
    close: () => client.close(),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
