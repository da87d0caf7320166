import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { startServer } from "../support/mcp.ts";
import { compare, interleave, memoryOf } from "./measure.ts";
import { PROJECT, startFilesystem } from "./peers.ts";

const BESIDE = "server-filesystem";
const IDLE_MS = 2000;

const SERVERS = [
  { start: () => startServer({ root: PROJECT }), tools: ["vue_explain", "replace_text"] },
  { start: () => startFilesystem(PROJECT), tools: ["edit_file"] },
];

/** `listTools` would also compile the peer's output schemas, which is the client's time. */
async function list({ client }, expected) {
  const { tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema);
  for (const name of expected) assert(tools.some((tool) => tool.name === name), name);
}

export async function* spawn() {
  const samples = await interleave(
    { rounds: 21, warmUp: 2 },
    ...SERVERS.map(({ start, tools }) => async () => {
      const started = performance.now();
      await using server = await start();
      await list(server, tools);
      return performance.now() - started;
    }),
  );
  yield compare("Spawn to `tools/list`", samples, { beside: BESIDE, atMost: 0.7 });
}

export async function* idle() {
  const samples = await interleave(
    { rounds: 3, warmUp: 1 },
    ...SERVERS.map(({ start, tools }) => async () => {
      await using server = await start();
      await list(server, tools);
      await delay(IDLE_MS);
      return memoryOf(server.pid, "VmRSS");
    }),
  );
  yield compare("Idle memory", samples, { beside: BESIDE, unit: "MB", atMost: 1.2 });
}
