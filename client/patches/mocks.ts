/** Fails, delays or replaces requests. Whoever keeps the mocks plugs in here. */
import { later } from "../dom/tasks.ts";

/** What to do with a request. With only `delay`, the real one is sent late. */
export interface Mock {
  /** From 200 to 599. It defaults to 200 beside a `body`. */
  status?: number;
  statusText?: string;
  /** Served as JSON if it begins as JSON does, and else as plain text. */
  body?: string;
  /** In milliseconds. */
  delay?: number;
  /** Fails as a lost connection does. */
  fail?: boolean;
}

/** `find` is asked about each `fetch` and XHR, with the method in capitals and the whole URL. */
export const mocking: { find?: (method: string, url: string) => Mock | undefined } = {};

/** Whether the real request is never sent. */
export function replaces({ status, body, fail }: Mock): boolean {
  return Boolean(fail) || status !== undefined || body !== undefined;
}

/** What a server would send for a mock. */
export function replyOf({ status = 200, statusText = "", body = "" }: Mock, method: string) {
  const isEmpty = [204, 205, 304].includes(status);
  const bytes = new TextEncoder().encode(isEmpty ? "" : body);
  const headers = new Headers({
    "content-length": `${bytes.length}`,
    "content-type": /^\s*[[{"]/.test(body) ? "application/json" : "text/plain",
  });
  return { status, statusText, headers, bytes: isEmpty || method === "HEAD" ? null : bytes };
}

/** Answers a `fetch` as a mock says. */
export async function mockFetch(
  mock: Mock,
  args: Parameters<typeof fetch>,
  send: (request: Request) => Promise<Response>,
): Promise<Response> {
  // As `fetch` does, this checks the arguments and copies them, before the app can change them.
  const request = new Request(...args);
  const { signal, url } = request;
  signal.throwIfAborted();
  await new Promise<void>((resolve, reject) => {
    later(resolve, mock.delay);
    signal.addEventListener("abort", () => reject(signal.reason));
  });
  if (!replaces(mock)) return send(request);
  if (mock.fail) throw new TypeError("Failed to fetch");
  const reply = replyOf(mock, request.method);
  const type = new URL(url).origin === location.origin ? "basic" : "cors";
  const received = (response: Response): Response =>
    Object.defineProperties(response, {
      url: { value: url.split("#")[0] },
      type: { value: type },
      clone: { value: () => received(Response.prototype.clone.call(response)), writable: true },
    });
  return received(new Response(reply.bytes, reply));
}

/** An XHR's body as it is now. The app may fill the same form or buffer again during a delay. */
export function copyOfBody(body: unknown): unknown {
  if (body instanceof URLSearchParams) return new URLSearchParams(body);
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return structuredClone(body);
  if (!(body instanceof FormData)) return body;
  const copy = new FormData();
  body.forEach((value, name) => copy.append(name, value));
  return copy;
}
