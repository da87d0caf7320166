/**
 * Proves that an installed vuesonde works, whatever its form: `smoke.ts COMMAND [ARGS]`. The server
 * is started as an editor would start it, from the config that its own `init` prints.
 */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { VERSION } from "../server/version.ts";
import { freePort } from "./dev_server.ts";

/** Each needs a parser that is loaded on first use, which is what packaging tends to lose. */
const SOURCES = {
  "price.py": "vat = 19\n",
  "price.ts": "export const vat: number = 19;\n",
  "Price.vue": "<template><p>{{ 19 }}</p></template>\n",
};

/**
 * Rejects unless the handshake, checked edits and `/client.js` all work.
 * @param project Where to work and leave the edited files. By default, a temporary Node project.
 */
export async function smoke(
  [command, ...args]: readonly string[],
  env: Record<string, string> = {},
  project?: string,
): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const root = project ?? await Deno.makeTempDir({ prefix: "vuesonde-smoke-" });
  if (!project) {
    stack.defer(() => Deno.remove(root, { recursive: true }));
    // Beside a package.json, Deno looks for packages in another way.
    await Deno.writeTextFile(join(root, "package.json"), "{}");
  }
  const port = freePort();

  const init = await new Deno.Command(command, {
    args: [...args, "init", "claude-code", `--root=${root}`, `--bridge-port=${port}`],
    cwd: root,
    env: { ...env, FAIL_ON_JS_SYNTAX_ERROR: "1" },
  }).output();
  assert(init.success, `init failed:\n${new TextDecoder().decode(init.stderr)}`);
  const launch = JSON.parse(new TextDecoder().decode(init.stdout)).mcpServers.vuesonde;

  const client = new Client({ name: "smoke", version: "0" });
  stack.defer(() => client.close());
  await client.connect(
    new StdioClientTransport({ ...launch, env: { ...env, ...launch.env }, cwd: root }),
  );
  assert.equal(client.getServerVersion()?.version, VERSION);

  for (const [filepath, source] of Object.entries(SOURCES)) {
    await Deno.writeTextFile(join(root, filepath), source);
    const edit = async (new_text: string) => {
      const change = { filepath, old_text: "19", new_text, apply: true };
      const { content } = await client.callTool({ name: "replace_text", arguments: change });
      const [{ text: reply }] = content as { text: string }[];
      return { reply, text: await Deno.readTextFile(join(root, filepath)) };
    };
    const broken = await edit("(20");
    assert.match(broken.reply, /syntax error/i);
    assert.equal(broken.text, source, `A broken edit was written: ${broken.reply}`);
    const sound = await edit("20");
    assert.equal(sound.text, source.replace("19", "20"), `An edit was lost: ${sound.reply}`);
  }

  // Its answer waits until the bridge is up.
  await client.callTool({ name: "vue_status", arguments: {} });
  const proxy = { transport: "tcp", hostname: "127.0.0.1", port } as const;
  const direct = stack.use(Deno.createHttpClient({ proxy }));
  const response = await fetch(`http://127.0.0.1:${port}/client.js`, { client: direct });
  assert.match(await response.text(), /^\/\/# sourceURL=vuesonde-client\.js$/m);
}

if (import.meta.main) {
  if (!Deno.args.length) throw new Error("Name the command that starts vuesonde.");
  await smoke(Deno.args);
  console.log("The handshake, checked edits and /client.js work.");
}
