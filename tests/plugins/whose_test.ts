/** Whose bridge a page is joined to, and whose tab a call goes to. */
import assert from "node:assert/strict";
import { PROTOCOL_VERSION } from "../../protocol/mod.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { Secret } from "../../server/bridge/secret.ts";
import { openTab, scratchFolder, until } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { createProject } from "./projects.ts";

const tabOf = (reply) => /^tab (\w+)/.exec(reply)[1];

/** Stands for another user's server: it answers as a bridge does, with a secret of its own. */
function anotherUsers(port, secret) {
  const paths = new Set();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, ({ url }) => {
    const { pathname, searchParams } = new URL(url);
    paths.add(pathname);
    const proof = secret.proof(port, "i", searchParams.get("nonce"));
    return Response.json({ name: "vuesonde", instance: "i", proof, secretFile: secret.file });
  });
  return Object.assign(server, { paths });
}

Deno.test("a plugin's page", async (t) => {
  await using browser = await launchBrowser();
  using project = createProject("Vite 8");
  using homes = scratchFolder();
  const port = freePort();
  const devPort = freePort();
  const serve = () => project.serve(port, { devPort, env: { HOME: `${homes.path}/dev` } });
  await using stack = new AsyncDisposableStack();
  let dev = stack.use(await serve());
  const page = await openTab(browser, "about:blank");
  const route = async () => (await (await fetch(`${dev.url}__vuesonde/directions`)).json()).route;

  await t.step("is not joined to a server that does not know the user's secret", async () => {
    await using stranger = anotherUsers(port, Secret.load(undefined));
    const waiting = page.waitForEvent("websocket", (socket) => socket.url().endsWith("/wait"));
    await Promise.all([page.goto(dev.url), waiting]);
    await until(() => dev.output(), /no page is connected to port \d+.*~\/\.vuesonde/);
    const opens = await page.evaluate(() =>
      new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}/__vuesonde/page`);
        Object.assign(socket, { onopen: () => resolve(true), onclose: () => resolve(false) });
      })
    );
    assert.equal(opens, false);

    // Without its dev server, the page must not look for the port by itself.
    await dev.close();
    for (let tries = 0; tries < 2; tries++) {
      await page.waitForEvent("requestfailed", (it) => it.url().endsWith("/directions"));
    }
    assert.deepEqual([...stranger.paths], ["/hello"]);
    assert.equal(dev.output().match(/no page is connected/g).length, 1);
    dev = stack.use(await serve());
  });

  await t.step("takes a secret in another home folder only if it is private", async () => {
    const secret = Secret.load(`${homes.path}/other/.vuesonde`);
    await using _server = anotherUsers(port, secret);
    assert.equal(await route(), "relay");
    Deno.chmodSync(secret.file, 0o644);
    assert.equal(await route(), "wait");
  });

  await t.step("takes the secret in its own home folder", async () => {
    const secret = Secret.load(`${homes.path}/dev/.vuesonde`);
    Deno.chmodSync(secret.file, 0o644);
    await using _server = anotherUsers(port, secret);
    assert.equal(await route(), "relay");
  });

  await t.step("is not joined to a server that cannot keep a secret, which says so", async () => {
    await using mcp = await startServer({ port, permissions: ["--allow-net", "--allow-env"] });
    assert.match(
      await mcp.ok("vue_status"),
      /^No tab[^]*connects no page .*--allow-read=\S+\.vuesonde/,
    );
  });

  await using mcp = await startServer({ root: project.root, port });

  await t.step("goes before pages that only name its folder, however many", async () => {
    await page.goto("about:blank");
    await mcp.ok("vue_status");
    const asked = [];
    const others = await Promise.all(Array.from({ length: 64 }, async (_, index) => {
      const headers = { origin: "http://localhost:1" };
      const socket = new WebSocket(`ws://127.0.0.1:${port}/page`, { headers });
      socket.onmessage = ({ data }) => asked.push(data);
      await new Promise((resolve) => socket.onopen = socket.onclose = resolve);
      const about = {
        protocol: PROTOCOL_VERSION,
        id: `x${index}`,
        load: "1bb",
        root: project.root,
      };
      return () =>
        socket.readyState === WebSocket.OPEN &&
        socket.send(JSON.stringify({ about: { ...about, focusedAt: Date.now() } }));
    }));
    await page.goto(dev.url);
    const id = tabOf(await until(() => mcp.ok("vue_status"), /^tab [^]*Vue 3/));
    for (const introduce of others) introduce();
    assert.equal(tabOf(await until(() => mcp.ok("vue_status"), /and 53 more tabs/)), id);
    assert.equal(tabOf(await mcp.ok("vue_interact", { action: "click", selector: "#more" })), id);
    assert.deepEqual(asked, []);
  });

  await t.step("can still be asked when its dev server has gone", async () => {
    const direct = page.waitForEvent("websocket", (it) => it.url().endsWith(`:${port}/page`));
    const id = tabOf(await mcp.ok("vue_status"));
    await dev.close();
    await direct;
    await until(async () => (await mcp.call("vue_status", { tab: id })).text, /Vue 3/);
  });
});

Deno.test("a tab that shows no project is one project's, and never guessed between two", async () => {
  await using browser = await launchBrowser();
  using folders = scratchFolder();
  const port = freePort();
  const start = (name) => {
    Deno.mkdirSync(`${folders.path}/${name}`, { recursive: true });
    return startServer({ root: `${folders.path}/${name}`, port });
  };
  const html = `<script src="http://127.0.0.1:${port}/client.js"></script>`;
  await using site = Deno.serve(
    { hostname: "127.0.0.1", port: freePort(), onListen() {} },
    () => new Response(html, { headers: { "content-type": "text/html" } }),
  );
  await using shop = await start("shop");
  await shop.ok("vue_status");
  const page = await openTab(browser, `http://127.0.0.1:${site.addr.port}/`);
  const id = tabOf(await until(() => shop.ok("vue_status"), /^tab /));

  await using admin = await start("admin");
  assert.match(await admin.ok("vue_status"), /^No tab of this project[^]*in use by another/);
  assert.equal(tabOf(await shop.ok("vue_status")), id);

  await page.reload();
  for (const server of [admin, shop]) {
    await until(
      () => server.ok("vue_status"),
      new RegExp(`^No tab shows.*as tab once.\ntab ${id}`),
    );
  }
  await admin.ok("vue_status", { tab: id });
  assert.equal(tabOf(await admin.ok("vue_status")), id);
  await admin.close();
  assert.match(await shop.ok("vue_status"), /^No tab of this project/);
});
