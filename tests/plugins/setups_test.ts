import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { request } from "node:http";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { run } from "../../scripts/run.ts";
import { body, openTab, scratchFolder, until } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";
import { checkEssentials, createProject, openProject } from "./projects.ts";

const POLICY = "default-src 'self'; script-src 'nonce-abc'; style-src 'unsafe-inline'";

/** The status of a request to a dev server of ours, with headers that `fetch` may not set. */
function statusOf(url, headers) {
  return new Promise((resolve, reject) => {
    const done = (response, socket) => {
      (socket ?? response).destroy();
      resolve(response.statusCode);
    };
    request(url, { headers, agent: false }, done).on("upgrade", done).on("error", reject).end();
  });
}

/** Stands for Laravel or Django: another origin, whose HTML no plugin sees. */
function backend(scripts) {
  const headers = { "content-type": "text/html" };
  return Deno.serve(
    { hostname: "127.0.0.1", port: freePort(), onListen() {} },
    () => new Response(`<!DOCTYPE html><div id="app"></div>${scripts()}`, { headers }),
  );
}

Deno.test("awkward set-ups", async (t) => {
  await using browser = await launchBrowser("shell", [
    "--host-resolver-rules=MAP shop.test 127.0.0.1",
    "--ignore-certificate-errors",
    "--no-proxy-server",
  ]);

  await t.step(
    "Korean, spaces, a base, a taken port, a catch-all, a CSP",
    async (t) => {
      const devPort = freePort();
      using _taken = Deno.listen({ hostname: "127.0.0.1", port: devPort });
      await using app = await openProject(browser, "Vite 8", {
        folder: "내 가게/my app",
        serve: { devPort },
        extra: `
const catchAll = {
  name: "catch-all",
  enforce: "pre",
  configureServer({ middlewares, httpServer }) {
    middlewares.use((request, response, next) =>
      /__vuesonde/.test(request.url) ? response.end("the backend") : next());
    httpServer.on("upgrade", (request, socket) => /__vuesonde/.test(request.url) && socket.destroy());
  },
};
const extra = {
  base: "/shop/",
  plugins: [catchAll],
  html: { cspNonce: "abc" },
  server: { headers: { "content-security-policy": "${POLICY}" } },
};`,
      });
      assert.notEqual(new URL(app.dev.url).port, String(devPort));
      assert.deepEqual(app.page.complaints, []);
      await checkEssentials(app);

      await t.step("only the app's own pages learn its folder, or get a socket", async () => {
        const { origin, host } = new URL(app.dev.url);
        const ours = `${app.dev.url}__vuesonde/`;
        const script = await (await fetch(`${ours}client.js`)).text();
        assert(!script.includes(app.top) && !script.includes(String(app.mcp.port)));
        assert.equal((await (await fetch(`${ours}directions`)).json()).root, app.root);
        const upgrade = {
          "connection": "Upgrade",
          "upgrade": "websocket",
          "sec-websocket-key": btoa("sixteen letters!"),
          "sec-websocket-version": "13",
        };
        for (const [route, extra, admitted] of [["directions", {}, 200], ["page", upgrade, 101]]) {
          const status = (headers) => statusOf(ours + route, { ...extra, ...headers });
          assert.equal(await status({ host, origin }), admitted);
          assert.equal(await status({ host, origin: "https://other.example" }), 403);
          assert.equal(await status({ host, origin: "null" }), 403);
          assert.equal(
            await status({ host: "other.example", origin: "http://other.example" }),
            403,
          );
          assert.equal(await status({ host, "sec-fetch-site": "cross-site" }), 403);
        }
        assert.equal(await statusOf(`${ours}page`, upgrade), 403);
        assert.equal(await statusOf(`${ours}save?%7B`, {}), 400);
      });
    },
  );

  await t.step("https under a custom host name, beside DevTools, through restarts", async () => {
    using keys = scratchFolder();
    const certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes " +
      "-subj /CN=shop.test -keyout key.pem -out cert.pem";
    await run("openssl", certificate.split(" "), keys.path);
    await using app = await openProject(browser, "Vite 8", {
      extra: `
import devtools from "vite-plugin-vue-devtools";
const extra = { plugins: [devtools()], server: {
  https: { key: "${keys.path}/key.pem", cert: "${keys.path}/cert.pem" },
  allowedHosts: ["shop.test"],
} };`,
      address: (url) => url.replace("127.0.0.1", "shop.test"),
      args: ["--allow-origin=.test"],
    });
    assert.match(await app.mcp.ok("vue_status"), /^tab \w+ https:\/\/shop\.test:/);
    await app.page.waitForFunction(() => globalThis.__VUE_DEVTOOLS_KIT_APP_RECORDS__?.length);
    assert.match(
      await app.ask("vue_explain", { selector: "#buy", what: "disabled" }),
      /Price.vue:3/,
    );
    assert.deepEqual(app.page.complaints, []);
    assert.equal(
      await app.save("vite.config.js", "const extra", "const  extra"),
      "reloaded: vite.config.js",
    );
    assert.equal(await app.save("index.html", "Edits", "Shop"), "reloaded: index.html");
    assert.equal(await app.save("src/Price.vue", "Buy", "Get"), "updated: src/Price.vue");

    app.page.complaints.length = 0;
    const waiting = app.page.waitForEvent("websocket", (socket) => socket.url().endsWith("/wait"));
    await app.mcp.close();
    await waiting;
    const { root, mcp: { port } } = app;
    await using next = await startServer({ root, port, args: ["--allow-origin=.test"] });
    await until(() => next.ok("vue_status"), /^tab /);
    assert.deepEqual(app.page.complaints, []);
  });

  await t.step("a backend's own HTML, with no index.html", async () => {
    let dev;
    await using server = backend(() =>
      ["@vite/client", "src/main.js"]
        .map((path) => `<script type="module" src="${dev}${path}"></script>`).join("")
    );
    await using app = await openProject(browser, "Vite 8", {
      files: { "index.html": null },
      address: (url) => (dev = url, `http://localhost:${server.addr.port}/`),
    });
    assert.deepEqual(app.page.complaints, []);
    assert.doesNotMatch(await app.ask("vue_timeline"), /Recording began after/);
    await checkEssentials(app);
  });

  await t.step("Rsbuild with a base and a CSP, and behind a backend", async () => {
    await using app = await openProject(browser, "Rsbuild", {
      folder: "내 가게",
      extra: `
security: { nonce: "abc" },
dev: { assetPrefix: "http://127.0.0.1:<port>/shop/" },
server: { base: "/shop", cors: true, headers: { "content-security-policy": "${POLICY}" } },`,
    });
    assert.deepEqual(app.page.complaints, []);
    const html = await (await fetch(app.dev.url)).text();
    await checkEssentials(app);
    await app.save("src/money.js", "nope;", '"$";');

    const bundles = html.match(/<script[^>]*static\/js.*?<\/script>/g).join("");
    await using server = backend(() => bundles);
    await app.page.goto(`http://localhost:${server.addr.port}/`);
    await until(() => app.mcp.ok("vue_status"), /^tab \w+ http:\/\/localhost/);
    assert.equal(await app.save("src/Price.vue", "Get", "Buy"), "updated: src/Price.vue");
  });

  await t.step("a monorepo with two apps and a shared package", async () => {
    const port = freePort();
    const extra = `const extra = { server: { fs: { strict: false } } };`;
    using shop = createProject("Vite 8", { folder: "apps/shop", extra });
    using admin = createProject("Vite 8", { folder: "apps/admin", top: shop.top, extra });
    admin.write("../../packages/money.js", admin.read("src/money.js"));
    admin.write("src/money.js", 'export * from "../../../packages/money.js";');
    await using shopDev = await shop.serve(port);
    await using adminDev = await admin.serve(port);
    await using whole = await startServer({ root: shop.top, port });
    await using part = await startServer({ root: shop.root, port });
    await using adminTab = await openTab(browser, adminDev.url);
    await using _shopTab = await openTab(browser, shopDev.url);
    await until(() => whole.ok("vue_status"), /tab \w+ http[^]*tab \w+ http/);

    assert.match(body(await part.ok("vue_component_tree")), /App#_ src\/App.vue/);
    assert.match(await part.ok("vue_component_tree"), new RegExp(`^tab \\w+ ${shopDev.url}`));
    const replace = async (filepath, old_text, new_text) =>
      JSON.parse(await whole.ok("replace_text", { filepath, old_text, new_text, apply: true }))
        .page;
    assert.equal((await replace("apps/admin/src/Price.vue", "Buy", "Get")).outcome, "updated");
    assert.equal((await replace("packages/money.js", '"$"', '"€"')).outcome, "updated");
    assert.equal(await adminTab.textContent("#price"), "€5");
    admin.write("src/Price.vue", admin.read("src/Price.vue").replace("Get", "Buy"));
    assert.match(
      body(await whole.ok("vue_check_edit")),
      /^updated: apps\/admin\/src\/Price.vue/,
    );
    const { error } = await replace("packages/money.js", '"€"', "nope");
    assert.equal(error.location, "packages/money.js:1");
  });

  await t.step("a dev server in a container, with a path map", async () => {
    // As Docker's published port does, this makes each connection come from the gateway.
    using inside = createProject("Vite 8", {
      extra: `
const configureServer = ({ httpServer }) => void httpServer.on("connection", (socket) =>
  Object.defineProperty(socket, "remoteAddress", { value: "172.17.0.1" }));
const extra = { plugins: [{ name: "gateway", configureServer }] };`,
    });
    using host = scratchFolder();
    cpSync(`${inside.root}/src`, `${host.path}/src`, { recursive: true });
    const port = freePort();
    await using dev = await inside.serve(port);
    await using unmapped = await startServer({ root: host.path, port });
    const args = [`--path-map=${inside.root}=${host.path}`];
    await using mcp = await startServer({ root: host.path, port, args });
    await using tab = await openTab(browser, "about:blank");
    const direct = tab.waitForEvent("websocket", (each) => each.url().endsWith(`:${port}/page`));
    await Promise.all([mcp.ok("vue_status"), tab.goto(dev.url), direct]);
    await until(() => unmapped.ok("vue_status"), /--path-map/);
    await until(() => mcp.ok("vue_status"), /^tab /);

    const why = await mcp.ok("vue_explain", { selector: "#buy", what: "disabled" });
    assert.match(why, /amount < 10.* src\/Price.vue:3/);
    inside.write("src/Price.vue", inside.read("src/Price.vue").replace("./money", "./nope"));
    assert.match(
      body(await mcp.ok("vue_check_edit", { filepath: "src/Price.vue" })),
      /^compile_error: src\/Price.vue.*\nerror: .* src\/Price.vue:8$/,
    );
  });
});
