import { once } from "node:events";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { text } from "node:stream/consumers";

/**
 * Asks a dev server that we started. `fetch` would go through HTTP_PROXY, and refuse the
 * certificate that a dev server signs itself.
 */
export async function get(
  url: string,
  signal: AbortSignal,
  accept = "text/html",
): Promise<{ status: number; location?: string; body: string }> {
  const send = url.startsWith("https") ? getHttps : getHttp;
  const options = { signal, headers: { accept }, agent: false, rejectUnauthorized: false };
  const [reply] = await once(send(url, options), "response") as IncomingMessage[];
  return { status: reply.statusCode!, location: reply.headers.location, body: await text(reply) };
}
