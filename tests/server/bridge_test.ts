import assert from "node:assert/strict";
import { request } from "node:http";
import { Secret } from "../../server/bridge/secret.ts";
import { PROTOCOL_VERSION } from "../../protocol/mod.ts";
import { until } from "../support/app.ts";
import { freePort, HOME, startServer } from "../support/mcp.ts";

/** The status of a request to our own bridge, with headers that `fetch` would not send. */
function statusOf(port, path, headers = {}, method = "GET") {
  return new Promise((resolve, reject) => {
    request({ host: "127.0.0.1", port, path, method, headers, agent: false })
      .on("response", (response) => resolve(response.resume().statusCode))
      .on("upgrade", (response, socket) => (socket.destroy(), resolve(response.statusCode)))
      .on("error", reject).end();
  });
}

const UPGRADE = {
  "connection": "Upgrade",
  "upgrade": "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

async function pageSocket(port, origin, about = {}) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/page`, { headers: { origin } });
  await new Promise((resolve, reject) =>
    Object.assign(socket, { onopen: resolve, onerror: reject })
  );
  const hello = {
    protocol: PROTOCOL_VERSION,
    id: "t1",
    load: "1bb",
    url: origin,
    title: "",
    ...about,
  };
  socket.send(JSON.stringify({ about: hello }));
  return socket;
}

Deno.test("the listener's guards", async (t) => {
  await using server = await startServer({ args: ["--allow-origin", "https://shop.test"] });
  const { port } = server;
  await server.ok("vue_status");

  await t.step("Host must be loopback", async () => {
    assert.equal(await statusOf(port, "/client.js"), 200);
    assert.equal(await statusOf(port, "/client.js", { host: `rebound.test:${port}` }), 403);
  });

  await t.step("a page needs an allowed Origin", async () => {
    const from = (origin) => statusOf(port, "/page", { ...UPGRADE, ...origin && { origin } });
    for (
      const origin of [
        "http://localhost:5173",
        "https://a.localhost",
        "http://[::1]:80",
        "https://shop.test",
      ]
    ) {
      assert.equal(await from(origin), 101, origin);
    }
    for (
      const origin of [
        "",
        "null",
        "file://",
        "http://localhost.other.test",
        "http://192.168.0.2",
        "http://shop.test",
      ]
    ) {
      assert.equal(await from(origin), 403, origin);
    }
    await until(() => server.ok("vue_status"), /add --allow-origin http:\/\/shop.test/);
    assert.equal(await statusOf(port, "/page", { origin: "http://localhost" }), 400);
  });

  await t.step("a control call needs the secret, and no Origin", async () => {
    const { instance } = await (await fetch(`http://127.0.0.1:${port}/hello`)).json();
    const authorization = `Bearer ${Secret.load(`${HOME}/.vuesonde`).credential(instance)}`;
    const post = (headers) => statusOf(port, "/control/none", headers, "POST");
    assert.equal(await post({}), 401);
    assert.equal(await post({ authorization: "Bearer wrong" }), 401);
    assert.equal(await post({ authorization, origin: "http://localhost" }), 403);
    assert.equal(await post({ authorization }), 404);
    assert.equal(Deno.statSync(`${HOME}/.vuesonde/token`).mode & 0o777, 0o600);
  });

  await t.step("a tab of another origin shows only to the process that allowed it", async () => {
    await using other = await startServer({ port });
    const socket = await pageSocket(port, "https://shop.test");
    socket.onmessage = ({ data }) => {
      const reply = { id: JSON.parse(data).id, url: "https://shop.test/", error: "one\ntwo" };
      socket.send(JSON.stringify({ reply }));
    };
    const reply = await until(async () => (await server.call("vue_route")).text, /^tab/);
    assert.equal(reply, "tab t1 https://shop.test/\none\\ntwo");
    assert.match(await other.fails("vue_route", { tab: "t1" }), /^No tab "t1"/);
    socket.close();
  });

  await t.step("a page on another protocol is reported with the remedy", async () => {
    await pageSocket(port, "http://localhost:1", { id: "t2", protocol: 99 });
    await until(
      async () => (await server.call("vue_status")).text,
      /speaks protocol 99 .* Install the same/,
    );
  });

  await t.step("a process that cannot read the secret says which flags it needs", async () => {
    await using other = await startServer({ port, permissions: ["--allow-net", "--allow-env"] });
    assert.match(await other.fails("vue_status"), /different secret.*--allow-read=\S+\.vuesonde/);
  });
});

function holdPort(handler) {
  const port = freePort();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port, onListen() {} },
    (request) => handler(request, port),
  );
  return Object.assign(server, { port });
}

Deno.test("a stranger on the port is named, is sent no credential, and is replaced when it goes", async () => {
  const sent = [];
  const stranger = holdPort((
    { headers },
  ) => (sent.push(headers.get("authorization")), new Response("hi")));
  await using server = await startServer({ port: stranger.port });
  assert.match(await server.fails("vue_status"), /does not answer as vuesonde.*--bridge-port/);
  assert.deepEqual([...new Set(sent)], [null]);
  await stranger.shutdown();
  await until(async () => (await server.call("vue_status")).text, /^No tab/);
});

function otherVersion(protocol) {
  const owner = holdPort(({ url }, port) => {
    const { pathname, searchParams } = new URL(url);
    if (pathname === "/control/step-down") owner.shutdown();
    const proof = Secret.load(`${HOME}/.vuesonde`).proof(
      port,
      "i",
      searchParams.get("nonce"),
    );
    return Response.json({
      name: "vuesonde",
      protocol,
      version: "9.9.9",
      pid: 1,
      instance: "i",
      proof,
    });
  });
  return owner;
}

Deno.test("a newer owner is reported, and an older one is asked to step down", async () => {
  await using newer = otherVersion(PROTOCOL_VERSION + 1);
  await using behind = await startServer({ port: newer.port });
  assert.match(
    await behind.fails("vue_status"),
    /version 9.9.9, which speaks a newer protocol. Update/,
  );

  const older = otherVersion(PROTOCOL_VERSION - 1);
  await using ahead = await startServer({ port: older.port });
  await older.finished;
  assert.match(await ahead.ok("vue_status"), /^No tab/);
});

Deno.test("control calls do not go through HTTP_PROXY", async () => {
  let proxied = 0;
  await using proxy = holdPort(() => (proxied++, new Response(null, { status: 502 })));
  await using server = await startServer({ env: { HTTP_PROXY: `http://127.0.0.1:${proxy.port}` } });
  assert.match(await server.ok("vue_status"), /^No tab/);
  assert.equal(proxied, 0);
});
