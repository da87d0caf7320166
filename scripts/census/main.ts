/**
 * Asks `vue_explain` about a seeded sample of the elements of some pages, and prints each reply for
 * a reader to judge against the source. The app's dev server must be running with the plugin.
 */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DEFAULT_PORT, isLoopbackHost } from "../../protocol/mod.ts";
import { sampleElements } from "./sample.ts";
import { launchBrowser } from "../toolchain.ts";

const USAGE = "Usage: deno task census --root APP_FOLDER [--seed 1] [--bridge-port 7663] URL...";

const { values: { root, seed, "bridge-port": port }, positionals: urls } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    "root": { type: "string" },
    "seed": { type: "string", default: "1" },
    "bridge-port": { type: "string", default: String(DEFAULT_PORT) },
  },
});
const isLocal = (url: string) => isLoopbackHost(URL.parse(url)?.hostname ?? "");
if (!root || !urls.length || !urls.every(isLocal) || !/^\d+$/.test(seed)) {
  console.error(`${USAGE}\nEach URL must be on this machine, and the seed a whole number.`);
  Deno.exit(2);
}

const main = join(import.meta.dirname!, "..", "..", "mod.ts");
const folder = resolve(Deno.env.get("INIT_CWD") ?? ".", root);
const client = new Client({ name: "census", version: "0" });
await client.connect(
  new StdioClientTransport({
    command: Deno.execPath(),
    args: ["run", "-A", main, "--root", folder, "--bridge-port", port],
    env: Deno.env.toObject(),
  }),
);

async function call(name: string, args: Record<string, unknown>): Promise<string> {
  const { content } = await client.callTool({ name, arguments: args });
  return (content as { text: string }[])[0].text;
}

// No name but this machine's resolves, so a page reaches nothing else.
const browser = await launchBrowser(true, [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]);
const sizes: number[] = [];
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  for (const [index, url] of urls.entries()) {
    await page.goto(url, { waitUntil: "networkidle", timeout: 300_000 });
    await call("vue_status", {});
    for (
      const question of await page.evaluate(sampleElements, Number(seed) * 7919 + index * 104729)
    ) {
      const reply = await call("vue_explain", { ...question });
      sizes.push(new TextEncoder().encode(reply).length);
      console.log(`## ${sizes.length} ${JSON.stringify(question)}\n${reply}\n`);
    }
  }
} finally {
  await Promise.all([browser.close(), client.close()]);
}
sizes.sort((a, b) => a - b);
console.log(
  `${sizes.length} replies: median ${sizes[sizes.length >> 1]} bytes, largest ${sizes.at(-1)}.`,
);
