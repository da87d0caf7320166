import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cpSync, readFileSync } from "node:fs";
import { startDevServer } from "../../scripts/dev_server.ts";
import { ensureShell } from "../../scripts/toolchain.ts";
import { FIXTURES } from "../support/app.ts";
import { freePort, REPO, startServer } from "../support/mcp.ts";
import { repository } from "../support/repository.ts";

/** An API that lets one origin read it, and notes what it is sent. */
function startApi(origin) {
  const heard = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { pathname } = new URL(request.url);
    const number = heard.push(`${request.method} ${pathname}`);
    if (request.headers.has("upgrade")) {
      const { socket, response } = Deno.upgradeWebSocket(request);
      socket.onmessage = ({ data }) => socket.send(`News ${heard.push(`said ${data}`)}`);
      return response;
    }
    const body = {
      "/prices": [{ id: 1, cents: 250 }, { id: 2, cents: 1000 }],
      "/search": [`Hit ${number}`],
    }[pathname] ?? { number };
    return Response.json(body, { headers: { "access-control-allow-origin": origin } });
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  return { url, heard, [Symbol.asyncDispose]: () => server.shutdown() };
}

const config = (api, plugin = "") =>
  `import vue from "@vitejs/plugin-vue";
import { vuesonde } from "${REPO}plugins/vite.ts";

export default {
  plugins: [vue(), ${plugin}],
  cacheDir: "node_modules/.vite",
  optimizeDeps: { noDiscovery: true, include: ["vue", "pinia", "vue-router"] },
  define: {
    API: '"${api}"',
    BUILT: JSON.stringify(crypto.randomUUID()),
    "import.meta.env.STARTED": JSON.stringify(new Date().toISOString()),
  },
};
`;

Deno.test("vue_diff", async (t) => {
  const [port, devPort] = [freePort(), freePort()];
  const origin = `http://localhost:${devPort}`;
  await using api = startApi(origin);
  using repo = repository();
  cpSync(`${FIXTURES}/pages/versions`, repo.top, { recursive: true });
  // The base does not have the plugin, and git is told not to mind that the working tree has.
  repo.commit({ "vite.config.js": config(api.url), ".gitignore": "node_modules" });
  repo.git("update-index", "--assume-unchanged", "vite.config.js");
  repo.write({ "vite.config.js": config(api.url, `vuesonde({ port: ${port} })`) });
  const args = [`${FIXTURES}/node_modules/vite/bin/vite.js`, `--port=${devPort}`];
  await using _dev = await startDevServer({ args, cwd: repo.top });
  await using mcp = await startServer({
    root: repo.top,
    port,
    args: ["--allow-browser"],
    env: { VUESONDE_BROWSER: await ensureShell() },
  });

  /** Changes the working tree from what is committed. Each edit is a file, a text and its replacement. */
  const edit = (...edits) => {
    const changed = repo.git("diff", "--name-only").split("\n").filter(Boolean);
    const texts = {};
    for (const file of [...changed, ...edits.map(([file]) => `src/${file}`)]) {
      texts[file] = readFileSync(`${FIXTURES}/pages/versions/${file}`, "utf8");
    }
    for (const [file, text, replacement] of edits) {
      assert(texts[`src/${file}`].includes(text), text);
      texts[`src/${file}`] = texts[`src/${file}`].replace(text, () => replacement);
    }
    repo.write(texts);
  };
  const diff = async (args = {}) => {
    for (;;) {
      const reply = await mcp.ok("vue_diff", args);
      if (Deno.env.has("SHOW_REPLIES")) console.log(reply);
      assert(Buffer.byteLength(reply) <= 4000);
      if (!reply.includes("Make the same call again")) return reply;
    }
  };
  const has = (reply, ...parts) => {
    for (const part of parts) assert(reply.includes(part), `no ${part} in:\n${reply}`);
  };

  await mcp.ok("vue_open", { url: origin });
  await mcp.ok("vue_interact", { action: "click", selector: "text=Sign in" });

  await t.step("says what it lacks", async () => {
    assert.match(await diff(), /^No file differs from \w{7}, so nothing was compared/);
    assert.match(await mcp.fails("vue_diff", { base: "--all" }), /git knows no commit "--all"/);
    assert.match(await mcp.fails("vue_diff", { run: true }), /no run to compare/);
    assert.match(await mcp.fails("vue_diff", { routes: ["//host/"] }), /expected a path/);
  });

  await t.step(
    "is silent on a wrapper and a page that reloads, and sends nothing that could write",
    async () => {
      const reloads = `router.beforeEach(({ path }, { matched }) =>
        path === "/stock" && matched.length ? new Promise(() => location.assign(path)) : true);`;
      edit(["main.js", "createApp(App)", `${reloads}\ncreateApp(App)`], [
        "App.vue",
        "<h1>Depot</h1>",
        "<div><h1>Depot</h1></div>",
      ]);
      const reply = await diff();
      has(
        reply,
        "No difference on 5 pages",
        "Held back on /live",
        `POST ${api.url}/search`,
        "Noise",
      );
      assert.doesNotMatch(reply, /Unproven: src\/App|Not reached|incomplete/);
      assert.deepEqual(api.heard, ["GET /prices"]);
      assert.equal((await mcp.ok("vue_status")).match(/\btab t\w+/g).length, 1);
    },
  );

  await t.step("sends what is allowed once, and tells of a file that may be stale", async () => {
    repo.write({ "icons.config.js": "export default {};" });
    api.heard.length = 0;
    const reply = await diff({ routes: ["/live"], allow_requests: ["/search", "/socket"] });
    has(reply, "No difference on 1 page: /live.", "no compared page loads icons.config.js");
    repo.write({ "icons.config.js": null });
    assert.deepEqual(api.heard.toSorted(), ["GET /socket", "POST /search", "said hello"]);
  });

  await t.step("tells each difference once, with its line and its cause", async () => {
    edit(
      ["components/Badge.vue", "{ label:", "{ caption:"],
      ["components/Badge.vue", "{{ label }}", "{{ caption }}"],
      ["views/Home.vue", 'label="Welcome"', 'caption="Welcome"'],
      ["store.js", '["North"', '["East", "North"'],
      ["store.js", "open: true", "open: false"],
      ["money.js", "cents / 100", "cents / 10"],
      ["money.js", "a refund", "money back"],
      ["style.css", "#036", "#c00"],
      ["style.css", "8px;\n}", "24px;\n}\n.unused {\n  color: red;\n}"],
      ["views/Account.vue", "old-Zq81xPw0Lm52", "new-Tk47vRb9Yc30"],
    );
    const reply = await diff();
    has(
      reply,
      "9 differences. Compared 5 pages.",
      'New warning: Missing required prop: "caption" in Badge\n  src/views/Orders.vue:12; caused by src/components/Badge.vue:2;',
      'p.price text "$2.50" → "$25.00" (and 1 more like it)\n  src/views/Orders.vue:13; caused by src/money.js:5;',
      'Gone: p "We are open"\n  src/views/Stock.vue:12; caused by src/store.js:5-6;',
      'Added: li "East"\n  src/views/Stock.vue:9; caused by src/store.js:5-6;',
      'button "Restock" is now disabled\n  src/views/Stock.vue:11; caused by src/store.js:5-6;',
      "rule h1 { color: var(--brand) } src/style.css:5; caused by src/style.css:2; on /, ",
      "padding 8px → 24px",
      'b.badge text "Paid" → (none)\n  src/components/Badge.vue:6 (changed), used at src/views/Orders.vue:12',
      "code text differs, in a part that is masked",
      "Unproven: src/money.js:3: never ran",
      "Unproven: src/style.css:10-11: the rule matched no element",
    );
    assert.doesNotMatch(reply, /Zq81|Tk47/);
    assert(reply.indexOf("Restock") < reply.indexOf("b.badge"));
    assert.match(await diff({ offset: 8 }), /^.*\n.*\n- code text/);
    edit();
    assert.match(await diff({ offset: 8 }), /^No file differs/);
  });

  await t.step("tells errors, findings and requests", async () => {
    edit(
      ["views/Stock.vue", "{{ shelf }}", "{{ shelf.name.trim() }}"],
      [
        "views/Orders.vue",
        "  </div>",
        '    <p v-if="orders.length > 9"\n      class="many">Many</p>\n  </div>',
      ],
      ["views/Orders.vue", "order in orders", "order in orders.toReversed()"],
      ["views/Orders.vue", "page=1", "page=0"],
      ["views/Orders.vue", "fetch(", 'console.warn("Slow"); fetch('],
      ["views/Orders.vue", 'class="price"', 'class="price" style="color: white"'],
    );
    const reply = await diff({ routes: ["/stock", "/orders"] });
    assert.match(
      reply,
      /\n! New error: TypeError: .*'trim'.*\n {2}src\/views\/Stock.vue:9 \(changed\)/,
    );
    has(
      reply,
      '! p.price "$10.00" has almost no contrast',
      "- New warning: Slow\n",
      "- Moved among its siblings: p.price",
      `Request changed: GET ${api.url}/prices?page=1 → GET ${api.url}/prices?page=0`,
      "Unproven: src/views/Orders.vue:14",
    );
  });

  await t.step("does the last run, from the replies that it had", async () => {
    edit(["views/Home.vue", "Thank you for", "Here is"]);
    await mcp.ok("vue_run", {
      steps: [{ action: "reload" }, { action: "click", selector: "text=Order" }],
    });
    api.heard.length = 0;
    const reply = await diff({ run: true, routes: [] });
    assert.deepEqual(api.heard, []);
    assert.match(
      reply,
      /dialog text "Thank you for order (\d+)" → "Here is order \1"\n.*on step 2/,
    );
  });

  await t.step("needs no tab once it knows the app", async () => {
    await mcp.ok("vue_open", { close: true });
    edit();
    assert.match(await diff(), /^No file differs/);
  });
});
