/** A small API on loopback, for pages that make requests. */

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-methods": "*",
  "access-control-allow-headers": "authorization, content-type",
};

const REPLIES = {
  "/me": { user: { name: "Ada", plan: "free", roles: ["admin"] } },
  "/orders": {
    items: [
      { order_id: 101, customer_name: "Ada", error_code: 0 },
      { order_id: 102, customer_name: "Bo", error_code: "0" },
    ],
  },
  "/tags": ["a"],
  "/session": { accessToken: "r3ply-s3cret-value", msg: "Welcome back" },
};

/** Serves it. A search for `held` is answered only by `release`, and `/endless` never ends. */
export function serveApi() {
  let held = Promise.withResolvers();
  const stop = new AbortController();
  const stream = (text, type) =>
    new Response(
      new ReadableStream({ start: (it) => it.enqueue(new TextEncoder().encode(text)) }),
      {
        headers: { ...CORS, "content-type": type },
      },
    );
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const json = (body, status = 200) => Response.json(body, { status, headers: CORS });
    if (request.method === "OPTIONS") return json({});
    if (pathname === "/quotes") {
      const { socket, response } = Deno.upgradeWebSocket(request);
      socket.onopen = () => socket.send('{"price":41.5}');
      return response;
    }
    if (pathname === "/news") {
      return stream('event: headline\ndata: {"text":"Rates fall"}\n\n', "text/event-stream");
    }
    if (pathname === "/endless") return stream("first part", "text/plain");
    if (pathname === "/echo") return new Response(await request.text(), { headers: CORS });
    if (pathname === "/broken") return json({ message: "No such table" }, 500);
    if (searchParams.get("term") === "held") await held.promise;
    return json(REPLIES[pathname] ?? Object.fromEntries(searchParams));
  });
  server.unref();
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    release() {
      held.resolve();
      held = Promise.withResolvers();
    },
    [Symbol.dispose]() {
      held.resolve();
      stop.abort();
    },
  };
}
