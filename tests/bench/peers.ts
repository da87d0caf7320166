/** The other servers, each behind the same MCP client as ours. They see only loopback. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { serverEnv } from "../support/mcp.ts";

/** The benchmark's app, and the folder that the peers are installed in. */
export const PROJECT = join(import.meta.dirname!, "project");

async function connect(transport) {
  const client = new Client({ name: "vuesonde-bench", version: "0" });
  await client.connect(transport);
  return {
    client,
    pid: transport.pid,
    /** The text of a call that must succeed. */
    async ok(name, args = {}, options = undefined) {
      const result = await client.callTool({ name, arguments: args }, undefined, options);
      const text = result.content.map(({ text }) => text).join("\n");
      assert(!result.isError, text);
      return text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

function onNode(script, args, env = {}) {
  const transport = new StdioClientTransport({
    command: "node",
    args: [join(PROJECT, "node_modules", script), ...args],
    env: serverEnv({ ...env, NODE_EXTRA_CA_CERTS: undefined }),
    stderr: "ignore",
  });
  // The client copies and searches all of a message for each piece of it that arrives. On a reply
  // of megabytes that takes longer than the peer does, so it is handed whole lines.
  const buffer = transport._readBuffer;
  const append = buffer.append.bind(buffer);
  const pieces = [];
  buffer.append = (piece) => {
    pieces.push(piece);
    if (piece.at(-1) === 10) append(Buffer.concat(pieces.splice(0)));
  };
  return connect(transport);
}

export function startFilesystem(root) {
  return onNode("@modelcontextprotocol/server-filesystem/dist/index.js", [root]);
}

/** Attaches to the Chromium that listens on a debugging port. */
export function startChromeDevtools(port) {
  return onNode(
    "chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js",
    [`--browserUrl=http://127.0.0.1:${port}`, "--no-usage-statistics", "--no-performance-crux"],
    { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
  );
}

/** It starts a Chromium of its own, and writes each step's snapshot into a folder. */
export function startPlaywrightMcp(program, output) {
  const flags = ["--headless", "--isolated", "--no-sandbox", "--viewport-size=1280x800"];
  return onNode("@playwright/mcp/cli.js", [
    ...flags,
    `--executable-path=${program}`,
    `--output-dir=${output}`,
  ]);
}

/** vite-plugin-vue-mcp, which lives in the dev server. */
export function connectVueMcp(url) {
  return connect(new SSEClientTransport(new URL("/__mcp/sse", url)));
}
