/** What the scenarios share. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import { PROTOCOL_VERSION } from "../../protocol/mod.ts";
import { REPO } from "../support/mcp.ts";

/** Arguments that take each Vue tool as deep as it goes on the page `tally`. */
const QUESTIONS = {
  vue_status: [{}],
  vue_page: [{}],
  vue_screenshot: [{ selector: "#add" }],
  vue_run: [{ steps: [{ action: "click", selector: "#add" }] }],
  vue_diagnose: [{}],
  vue_mock_request: [{ url: "/never", status: 500 }],
  // These would start a browser of their own, and ask nothing of this page.
  vue_open: [],
  vue_diff: [],
  vue_explain: [{ selector: "#add", what: "disabled" }, { uid: "App", missing: "#full" }],
  vue_component_tree: [{ library: true }],
  vue_find_components: [{ where: "state.step >= 0" }, { selector: "#add" }],
  vue_inspect_component: [{ uid: "App" }],
  vue_set_state: [1, 2].map((n) => ({ uid: "App", path: "step", value: `${n}` })),
  vue_store_state: [{}, { store: "tally" }],
  vue_patch_store: ["a", "b"].map((label) => ({ store: "tally", patch: { label } })),
  vue_call_action: [{ store: "tally", action: "add" }],
  vue_restore: [{}],
  vue_route: [{}],
  vue_navigate: [{ to: "/about" }, { to: "/" }],
  vue_highlight: [{ uid: "App" }],
  vue_dependency_graph: [{ uid: "App", key: "blocked" }, { store: "tally" }],
  vue_timeline: [{}],
  vue_renders: [{}],
  vue_interact: [{ selector: "#add", action: "click" }],
  vue_check_edit: [{ filepath: "src/App.vue", selector: "#add" }],
  vue_css_tokens: [{}, { selector: "#add", property: "color" }],
};

/** Calls that cover every Vue tool that a server lists, as `[name, args]`. */
export async function vueCalls({ client }) {
  const { tools } = await client.listTools();
  return tools.filter(({ name }) => name.startsWith("vue_")).flatMap(({ name }) => {
    assert(QUESTIONS[name], `Add arguments for ${name} to QUESTIONS.`);
    return QUESTIONS[name].map((args) => [name, args]);
  });
}

/** Holds a reply to what is true of every reply, whatever was asked and whoever answered. */
export function assertSound(name, text) {
  const limit = name.startsWith("vue_") ? 4000 : /^(skim|read)$/.test(name) ? 64_000 : 24_000;
  const size = Buffer.byteLength(text);
  assert(size > 0 && size <= limit, `${name} answered ${size} bytes`);
  assert(text.isWellFormed(), `${name} answered with half a character`);
}

/** A socket to our bridge that has introduced itself as a tab. */
export async function fakeTab(port, about = {}) {
  const origin = "http://localhost:1";
  const socket = new WebSocket(`ws://127.0.0.1:${port}/page`, { headers: { origin } });
  const closed = new Promise((resolve) => socket.addEventListener("close", resolve));
  await new Promise((onopen, onerror) => Object.assign(socket, { onopen, onerror }));
  const tab = { protocol: PROTOCOL_VERSION, id: "tfake", load: "1bb", url: origin, ...about };
  socket.send(JSON.stringify({ about: tab }));
  return Object.assign(socket, { closed });
}

/** The flags that let {@linkcode memoryOf} measure a server. */
export const MEASURED = [
  "-A",
  "--v8-flags=--expose-gc",
  `--preload=${REPO}tests/stress/memory_probe.ts`,
];

/** In MB: a server's live heap and buffers, its resident size, and the most that has been. */
export async function memoryOf(server) {
  const from = server.stderr().length;
  Deno.kill(server.pid, "SIGUSR2");
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await delay(10)) {
    const line = /^memory (.*)\n/m.exec(server.stderr().slice(from));
    if (!line) continue;
    const figures = JSON.parse(line[1]);
    // Only Linux keeps a peak that leaves out the parent's memory from before the fork.
    if (Deno.build.os !== "linux") return { ...figures, peak: figures.resident };
    const [, kb] = /VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${server.pid}/status`));
    return { ...figures, peak: Math.round(kb * 1.024 / 100) / 10 };
  }
  assert.fail(`The server is gone, or stuck:\n${server.stderr()}`);
}
