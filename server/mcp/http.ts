import { text as readText } from "node:stream/consumers";
import { sameSecret } from "../bridge/secret.ts";
import type { HttpConfig } from "../config.ts";
import { messageOf, warn } from "../log.ts";
import { isLoopbackHost } from "../../protocol/mod.ts";

const MAX_BODY_BYTES = 10 * 1024 * 1024;

/**
 * Listens for Streamable HTTP, and passes on only what comes from a program that may be trusted
 * with files. Throws one line if it cannot listen.
 */
export function serveOnHttp(
  config: HttpConfig,
  handle: (request: Request, body: unknown) => Promise<Response>,
): Promise<void> {
  const { host, port, path } = config;
  if (Deno.permissions.querySync({ name: "net", host: `${host}:${port}` }).state !== "granted") {
    throw new Error(`--transport http needs --allow-net=${host}:${port}.`);
  }
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({
      hostname: host.replace(/^\[|\]$/g, ""),
      port,
      onListen() {},
      onError: () => refuse(400, "Malformed request."),
    }, async (original, { completed }) => {
      const request = withHangUp(original, completed);
      const refusal = refusalOf(request, config);
      if (refusal) return refusal;
      if (request.method !== "POST") return handle(request, undefined);
      const text = await bodyOf(original);
      if (text === undefined) return refuse(413, "The body is over 10 MB.");
      let body: unknown;
      try {
        body = JSON.parse(text);
      } catch {
        return refuse(400, "The body is not JSON.", -32700);
      }
      return handle(request, body);
    });
  } catch (error) {
    throw new Error(
      `Cannot listen on ${host}:${port}: ${messageOf(error)}. See --host and --port.`,
    );
  }
  const { hostname, port: bound } = server.addr;
  if (
    (isLoopbackHost(host) && !["127.0.0.1", "::1"].includes(hostname)) || (port || bound) !== bound
  ) {
    throw new Error("DENO_SERVE_ADDRESS moves the server off its address: unset it.");
  }
  warn(`serving MCP at http://${host}:${bound}${path}`);
  return server.finished;
}

function refusalOf(request: Request, { host, path, token }: HttpConfig): Response | undefined {
  const { headers } = request;
  const asked = URL.parse(`http://${headers.get("host") ?? ""}`);
  // A rebound DNS name reaches this socket too, but cannot give a loopback Host.
  if (!asked || (isLoopbackHost(host) && !isLoopbackHost(asked.hostname))) {
    return refuse(403, "The Host header must name this loopback address.");
  }
  // No page is served here, so this keeps out every page, the app's own on localhost included.
  const origin = headers.get("origin");
  if (origin !== null && URL.parse(origin)?.host !== asked.host) {
    return refuse(403, "Web pages may not call this server.");
  }
  const given = headers.get("authorization")?.match(/^Bearer +(.*)$/i)?.[1] ?? "";
  if (token !== undefined && !sameSecret(given, token)) {
    const response = refuse(401, "Send VUESONDE_HTTP_TOKEN as a bearer token.");
    response.headers.set("www-authenticate", "Bearer");
    return response;
  }
  const bare = (text: string) => text.replace(/\/$/, "");
  if (bare(new URL(request.url).pathname) !== bare(path)) {
    return refuse(404, `MCP is served at ${path}.`);
  }
  const isJson = /^application\/json\s*(;|$)/i.test(headers.get("content-type") ?? "");
  if (request.method === "POST" && !isJson) return refuse(415, "Send application/json.");
}

/** The request without its body. Deno's own signal also fires after a good response, and warns. */
function withHangUp({ url, method, headers }: Request, completed: Promise<void>): Request {
  const hangUp = new AbortController();
  completed.catch((reason) => hangUp.abort(reason));
  return new Request(url, { method, headers, signal: hangUp.signal });
}

/** The text of the body, or undefined if it is too large. */
async function bodyOf(request: Request): Promise<string | undefined> {
  let size = 0;
  async function* withinLimit() {
    for await (const chunk of request.body ?? []) {
      if ((size += chunk.length) > MAX_BODY_BYTES) return;
      yield chunk;
    }
  }
  const text = await readText(withinLimit());
  return size > MAX_BODY_BYTES ? undefined : text;
}

function refuse(status: number, message: string, code = -32000): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
