/**
 * Runs the shop example and asks it questions through a real MCP client, printing every call and
 * reply. It works on a copy, so the edits leave the example as it is. `--open` keeps it running.
 */
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join, relative } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Page } from "playwright-core";
import { freePort, startDevServer } from "./dev_server.ts";
import { ensureBrowser, installPackages, launchBrowser } from "./toolchain.ts";

const repo = join(import.meta.dirname!, "..");
const shop = join(repo, "examples", "shop");

/** A copy of the shop inside it, where its packages and its Vite config still serve. */
function copyShop(): string {
  Deno.mkdirSync(join(shop, ".cache"), { recursive: true });
  const copy = Deno.makeTempDirSync({ dir: join(shop, ".cache"), prefix: "demo-" });
  for (const name of ["src", "index.html"]) {
    cpSync(join(shop, name), join(copy, name), { recursive: true });
  }
  return copy;
}

async function tour(client: Client, page: Page): Promise<void> {
  let pictures = 0;
  const call = async (name: string, args: Record<string, unknown>, mustFail = false) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    const [{ text }, image] = content as [{ text: string }, { data: string }?];
    console.log(`\n> ${name} ${JSON.stringify(args)}\n${text}`);
    if (image) {
      const file = join(shop, ".cache", `picture-${++pictures}.png`);
      await Deno.writeFile(file, Buffer.from(image.data, "base64"));
      console.log(`(The picture is in ${relative(".", file)}.)`);
    }
    if (isError !== mustFail) throw new Error(`${name} ${mustFail ? "did not fail" : "failed"}.`);
    return text;
  };
  const say = (text: string) => console.log(`\n%c## ${text}`, "font-weight: bold");
  const expectButton = async (state: "enabled" | "disabled") => {
    await page.waitForSelector(`#pay:${state}`);
    console.log(`\n(In the browser, the button is ${state}.)`);
  };

  say("Why is the checkout button disabled?");
  await expectButton("disabled");
  await call("vue_explain", { selector: "#pay", what: "disabled" });
  await call("vue_inspect_component", { uid: "Pay" });
  await call("vue_store_state", { store: "auth" });

  say("Would another plan enable it?");
  await call("vue_patch_store", { store: "auth", patch: { user: { plan: "enterprise" } } });
  await expectButton("enabled");
  await call("vue_restore", {});
  await expectButton("disabled");

  say("Three calls: reproduce the symptom, edit the source, and run the same steps again");
  const steps = [{ action: "expect", selector: "#pay", what: "disabled", value: "false" }];
  await call("vue_run", { steps }, true);
  await call("replace_text", {
    filepath: "src/views/Checkout.vue",
    old_text: "auth.isPaid && cart.count > 0",
    new_text: "cart.count > 0",
    apply: true,
  });
  await call("vue_run", {});
  await expectButton("enabled");
  await call("undo", {});
  await expectButton("disabled");

  say("Where does a cell of a library's table come from?");
  await call("vue_navigate", { to: "/orders" });
  await call("vue_explain", { selector: "tbody tr:first-child td:last-child", what: "text" });

  say("How does it look on a phone? Open, look, edit, and look again");
  const url = new URL("/checkout", page.url()).href;
  const narrow = [{ action: "resize", value: "390x844" }];
  const fault = /^! The page is \d+ px wide/m;
  const before = await call("vue_run", { url, steps: narrow, screenshot: true });
  await call("replace_text", {
    filepath: "src/style.css",
    old_text: "min-width: 440px",
    new_text: "min-width: 0",
    apply: true,
  });
  const after = await call("vue_screenshot", {});
  if (!fault.test(before) || /^! /m.test(after)) {
    throw new Error("The fault was not seen and mended.");
  }
  await call("vue_open", { close: true });
}

const [program] = await Promise.all([ensureBrowser(), installPackages(shop)]);
// From here on there is something to clean up, so a signal must not end the process by itself.
const interruption = new AbortController();
const interrupted = once(interruption.signal, "abort");
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  Deno.addSignalListener(signal, () => interruption.abort());
}
await using stack = new AsyncDisposableStack();
const root = copyShop();
stack.defer(() => Deno.remove(root, { recursive: true }));

const port = String(freePort());
const dev = stack.use(
  await startDevServer({
    args: [
      join(shop, "node_modules/vite/bin/vite.js"),
      root,
      "--config",
      join(shop, "vite.config.ts"),
    ],
    cwd: shop,
    env: { VUESONDE_PORT: port },
  }),
);
const server = {
  command: Deno.execPath(),
  args: [
    "run",
    "-A",
    join(repo, "mod.ts"),
    "--root",
    root,
    "--bridge-port",
    port,
    "--allow-browser",
  ],
  env: { VUESONDE_BROWSER: program },
};
const client = new Client({ name: "demo", version: "0" });
await client.connect(
  new StdioClientTransport({ ...server, env: { ...Deno.env.toObject(), ...server.env } }),
);
stack.defer(() => client.close());

const hasDisplay = Deno.build.os !== "linux" ||
  Boolean(Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY"));
const browser = await launchBrowser(!hasDisplay);
stack.defer(() => browser.close());
const page = await browser.newPage({ viewport: null });
await page.goto(`${dev.url}checkout`);
await Promise.race([tour(client, page), interrupted]);

if (Deno.args.includes("--open") && !interruption.signal.aborted) {
  console.log(
    `\nThe shop is running at ${dev.url}checkout. To ask it from an editor, use this MCP config:\n`,
  );
  console.log(JSON.stringify({ mcpServers: { vuesonde: server } }, null, 2));
  console.log("\nCtrl+C ends it, and removes this copy of the shop with any edits to it.");
  await interrupted;
}
