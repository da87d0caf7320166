/** The replies that a browser's pages have had, so that they can be given again with nothing sent. */
import type { Buffer } from "node:buffer";
import type { BrowserContext, Request } from "playwright-core";

/** A reply, as `route.fulfill` takes it. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

const MAX_REPLIES = 500, MAX_BYTES = 32e6;

/** Whether a request has a method that changes nothing on its server. */
export function isSafe(request: Request): boolean {
  return /^(GET|HEAD|OPTIONS)$/.test(request.method());
}

/** Whether a request is for data, and not for one of the app's files, which has a version. */
export function isForData(request: Request, origin: string): boolean {
  if (!/^(fetch|xhr)$/.test(request.resourceType())) return false;
  const url = new URL(request.url());
  if (url.pathname.includes("/__vuesonde/")) return false;
  return url.origin !== origin || !isSafe(request) || !/\.\w+$|\/@/.test(url.pathname);
}

/** What two requests share if they are the same. */
export function keyOf(request: Request): string {
  const [, boundary = "\0"] = /boundary=(.+)/.exec(request.headers()["content-type"] ?? "") ?? [];
  const body = request.postDataBuffer()?.toString("latin1").replaceAll(boundary, "") ?? "";
  return `${request.method()} ${request.url()} ${body}`;
}

/** The reply to a request that has been sent, after its redirects. Nothing, if it has failed. */
export async function replyTo(request: Request): Promise<Reply | undefined> {
  try {
    const response = (await request.response())!;
    const status = response.status();
    if (/^30[12378]$/.test(`${status}`)) {
      await response.finished();
      return await replyTo(request.redirectedTo()!);
    }
    const headers = await response.allHeaders();
    for (const name of ["content-encoding", "content-length"]) delete headers[name];
    return { status, headers, body: await response.body() };
  } catch {
    return undefined;
  }
}

/** The latest reply to each request for data. It is kept in memory only, and within bounds. */
export class Replies {
  #kept = new Map<string, Reply & { isSafe: boolean }>();

  /** Remembers what the pages of a context get from now on. */
  constructor(context: BrowserContext) {
    context.on("request", async (request) => {
      const origin = URL.parse(context.pages()[0]?.url() ?? "")?.origin ?? "";
      if (!isForData(request, origin) || request.redirectedFrom()) return;
      const reply = await replyTo(request);
      if (reply) this.#keep(keyOf(request), { ...reply, isSafe: isSafe(request) });
    });
  }

  /** The last reply to the same request. */
  find(request: Request): Reply | undefined {
    return this.#kept.get(keyOf(request));
  }

  #keep(key: string, reply: Reply & { isSafe: boolean }): void {
    // What was read before a write, such as a sign-in, may no longer be true.
    for (const [other, { isSafe }] of this.#kept) {
      if (other === key || (isSafe && !reply.isSafe)) this.#kept.delete(other);
    }
    this.#kept.set(key, reply);
    let [count, size] = [0, 0];
    for (const [other, { body }] of [...this.#kept].reverse()) {
      const own = other.length + body.length;
      if (count < MAX_REPLIES && size + own <= MAX_BYTES) [count, size] = [count + 1, size + own];
      else this.#kept.delete(other);
    }
  }
}
