import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { freePort, REPO, startServer } from "./mcp.ts";

export const FIXTURES = `${REPO}tests/fixtures`;
export const VUE_LINES = Deno.env.get("VUE_LINES")?.split(",") ??
  ["3.2", "3.3", "3.4", "3.5", "3.6"];

/** The lines of Vue for one slow suite: 3.5, and its share of the others. `VUE_LINES` overrides that. */
export function linesWith(...others) {
  return Deno.env.has("VUE_LINES") ? VUE_LINES : ["3.5", ...others];
}

const VITE = `${FIXTURES}/node_modules/vite/bin/vite.js`;

/** A folder that is removed on disposal. It lies below the fixtures, so their packages resolve. */
export function scratchFolder() {
  Deno.mkdirSync(`${FIXTURES}/.cache`, { recursive: true });
  const path = Deno.makeTempDirSync({ dir: `${FIXTURES}/.cache` });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/**
 * Serves a copy of `tests/fixtures/pages/<name>` with Vite. `root` is the copy, which may be edited.
 * `inject` is "plugin", "tag" or "none"; a production build can only have the tag.
 */
export async function servePage(
  name,
  {
    port,
    vue = "3.5",
    production = false,
    inject = production ? "tag" : "plugin",
    deps = [],
    options = {},
    from = `${FIXTURES}/pages`,
  },
) {
  await using stack = new AsyncDisposableStack();
  const scratch = stack.use(scratchFolder()).path;
  const root = `${scratch}/${name}`;
  const filter = (path) => !/\/(node_modules|\.cache)$/.test(path);
  cpSync(`${from}/${name}`, root, { recursive: true, filter });
  const env = {
    PAGE_ROOT: root,
    SCRATCH: scratch,
    VUE_LINE: vue,
    BRIDGE_PORT: String(port),
    INJECT: inject,
    PLUGIN_OPTIONS: JSON.stringify(options),
    EXTRA_DEPS: JSON.stringify(deps),
  };
  const config = ["--config", `${FIXTURES}/vite.config.js`];
  if (production) {
    const build = await new Deno.Command("node", { args: [VITE, "build", ...config], env })
      .output();
    assert(build.success, new TextDecoder().decode(build.stderr));
  }
  const args = [VITE, production ? "preview" : "dev", ...config, `--port=${freePort()}`];
  const { url, output } = stack.use(await startDevServer({ args, cwd: root, env }));
  const owned = stack.move();
  return { root, url, output, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Opens a tab, and collects what it logs as a warning or an error in `complaints`. */
export async function openTab(browser, url) {
  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (message) => {
    const favicon = message.location().url.endsWith("/favicon.ico");
    if (/warning|error/.test(message.type()) && !favicon) complaints.push(message.text());
  });
  page.on("pageerror", (error) => complaints.push(String(error)));
  await page.goto(url);
  return Object.assign(page, { complaints });
}

/** Asks again until an answer matches: for what no event announces, such as a tab connecting. */
export async function until(ask, expected, seconds = 30) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const text = await ask();
    if (expected.test(text)) return text;
    assert(Date.now() < deadline, `never matched ${expected}:\n${text}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** A reply without its first line, and with every id written `#_`. */
export function body(reply) {
  assert.match(reply, /^tab \w+ https?:\/\//);
  return reply.split("\n").slice(1).join("\n").replace(/#\d[a-z]{2}[a-z0-9]+/g, "#_");
}

/** The whole road: a dev server, Chromium on its page, and our server behind a real MCP client. */
export async function openApp(name, { path = "", args = [], env = {}, ...options } = {}) {
  await using stack = new AsyncDisposableStack();
  const port = freePort();
  const launching = launchBrowser().then((browser) => stack.use(browser));
  const dev = stack.use(await servePage(name, { port, ...options }).finally(() => launching));
  const mcp = stack.use(await startServer({ root: dev.root, port, args, env }));
  const browser = await launching;
  const page = await openTab(browser, dev.url + path);
  await until(() => mcp.ok("vue_status"), /^tab /);
  const owned = stack.move();
  return {
    ...dev,
    mcp,
    browser,
    page,
    /** The body of a reply that must succeed. */
    ask: async (tool, args = {}) => body(await mcp.ok(tool, args)),
    /** The body of a reply that must fail. */
    refused: async (tool, args = {}) => body(await mcp.fails(tool, args)),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
