import assert from "node:assert/strict";
import { startDevServer } from "../../scripts/dev_server.ts";
import { launchBrowser } from "../../scripts/toolchain.ts";
import { body, FIXTURES, openTab, scratchFolder, until } from "../support/app.ts";
import { freePort, startServer } from "../support/mcp.ts";

const FOLDER = `${FIXTURES}/federation`;
const RSBUILD = `${FOLDER}/node_modules/@rsbuild/core/bin/rsbuild.js`;

/** A host, a remote on its dev server, two built for production, and one that is down. */
async function serveFederation(stack, bridgePort) {
  const names = ["host", "catalog", "checkout", "loner", "offline"];
  const ports = Object.fromEntries(names.map((name) => [name, freePort()]));
  const SCRATCH = stack.use(scratchFolder()).path;
  const command = (APP, verb) => ({
    args: [RSBUILD, verb, "--config", `${FOLDER}/rsbuild.config.js`],
    cwd: FOLDER,
    env: { APP, SCRATCH, PORTS: JSON.stringify(ports), BRIDGE_PORT: String(bridgePort) },
  });
  const headers = { "access-control-allow-origin": "*" };
  const serve = (name, answer) =>
    stack.use(Deno.serve({ hostname: "127.0.0.1", port: ports[name], onListen() {} }, answer));
  serve("offline", () => new Response("down", { status: 503, headers }));
  const results = await Promise.allSettled([
    ...["host", "catalog"].map(async (name) =>
      stack.use(await startDevServer(command(name, "dev")))
    ),
    ...["checkout", "loner"].map(async (name) => {
      const build = await new Deno.Command("node", command(name, "build")).output();
      assert(build.success, new TextDecoder().decode(build.stderr));
      serve(name, async ({ url }) => {
        return new Response(await Deno.readFile(`${SCRATCH}/${name}${new URL(url).pathname}`), {
          headers,
        });
      });
    }),
  ]);
  for (const result of results) if (result.status === "rejected") throw result.reason;
  return `http://127.0.0.1:${ports.host}/`;
}

Deno.test("Module Federation", async (t) => {
  await using stack = new AsyncDisposableStack();
  const mcp = stack.use(await startServer({ root: `${FOLDER}/host` }));
  const url = await serveFederation(stack, mcp.port);
  const page = await openTab(stack.use(await launchBrowser()), url);
  await page.waitForSelector("#total");
  await until(() => mcp.ok("vue_status"), /^tab /);
  const ask = async (tool, args) => body(await mcp.ok(tool, args));
  const status = async () => (await ask("vue_status")).replace(/ http\S+json/g, "");

  await t.step("gives each component its origin, and keeps two Card.vue apart", async () => {
    assert.deepEqual((await ask("vue_component_tree")).split("\n").slice(1), [
      "App#_ src/App.vue (local)",
      "  library: AsyncComponentWrapper",
      "  Shelf#_ remote:catalog/src/Shelf.vue (remote catalog)",
      "    library: Transition and 1 more",
      // The remote's template places it, but the host passed it in.
      "    Logo#_ src/Logo.vue (local)",
      "    Card#_ remote:catalog/src/Card.vue (remote catalog)",
      "    Card#_ src/Card.vue (local)",
      "  Pay#_ (remote checkout)",
      "    Total#_ (remote checkout)",
    ]);
    assert.match(
      await ask("vue_find_components", { selector: "#total" }),
      /\nTotal#_ \(remote checkout\) in Pay#_ props \{amount: 42\}$/,
    );
  });

  await t.step("lists the remotes, and no duplicate while Vue and Pinia are shared", async () => {
    const reply = await status();
    assert.match(reply, /remote catalog: loaded .\/Shelf; 2 components, development build\n/);
    assert.match(reply, /remote checkout: loaded .\/Pay; 2 components, production build\n/);
    assert.match(reply, /remote offline: nothing loaded\n/);
    assert.doesNotMatch(reply, /Duplicate|failed/);
  });

  await t.step("reads a production remote's props, stores and values", async () => {
    const plain = await ask("vue_inspect_component", { uid: "Pay" });
    assert.match(
      plain,
      /^Pay#_ \(remote checkout\).*\nprops:\n {2}currency = "EUR"\nstores: cart\n/,
    );
    const captured = await ask("vue_inspect_component", { uid: "Pay", capture: true });
    assert.match(
      captured,
      /captured:\n {2}\$1 \(ref\) = 2\n {2}\$2 \(computed\) = 42\nstores: cart/,
    );
    assert.match(captured, /have no names[^]*serving the remote checkout locally/);
    assert.match(await ask("vue_store_state", { store: "cart" }), /price = 21/);
  });

  await t.step("never takes a remote's Card.vue for the host's", async () => {
    const hosts = /(?<!catalog\/)src\/Card.vue/;
    await page.click("#like");
    for (
      const [tool, args, expected] of [
        ["vue_timeline", {}, /likes: 2 -> 3/],
        ["vue_explain", { selector: "#like", what: "disabled" }, /remote:catalog\/src\/Card.vue/],
        ["vue_renders", {}, /remote:catalog\/src\/Card.vue/],
        ["vue_css_tokens", { selector: "#like", property: "color" }, /color: navy/],
      ]
    ) {
      const reply = await ask(tool, args);
      assert.match(reply, expected);
      assert.doesNotMatch(reply, hosts);
    }
    assert.match(
      await ask("vue_css_tokens", { selector: "#total", property: "color" }),
      /\{ color: maroon \} http:\S+\.css, inherited from p#pay$/,
    );
    assert.match(
      await ask("vue_css_tokens", { selector: "#logo", property: "color" }),
      /src\/Logo.vue:5$/,
    );
    assert.deepEqual(page.complaints, []);
  });

  await t.step("knows an app that a remote mounts by itself", async () => {
    await page.evaluate("load.catalog()");
    assert.match(await status(), /\nApp#_ remote:catalog\/src\/App.vue \(remote catalog\) in div/);
  });

  await t.step("tells of failed loads that the app swallowed", async () => {
    await page.evaluate("Promise.all([load.offline(), load.misspelt()])");
    const reply = await status();
    assert.match(reply, /failed to load offline\/Banner: Failed to get manifest/);
    assert.match(reply, /failed to load checkout\/Pya: Module ".\/Pya" does not exist/);
  });

  await t.step("tells of a remote's own Vue and Pinia, before and after it mounts", async () => {
    for (const load of ["load.lonerCode()", "load.loner()"]) {
      await page.evaluate(load);
      assert.match(
        await status(),
        /Duplicate Vue: 2 copies.*singleton.*\nDuplicate Pinia: 2 copies/,
      );
    }
    await page.close();
  });
});
