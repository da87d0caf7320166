/** Fails, delays or replaces requests. Whoever keeps the mocks plugs in here. */
import { later } from "../connection/tasks.ts";

/** What to do with a request. With only `delay`, the real one is sent late. */
export interface Mock {
  /** From 200 to 599. It defaults to 200 beside a `body`. */
  status?: number;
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

/** A mock's body, with its type. */
export function bodyOf({ body = "" }: Mock): Blob {
  return new Blob([body], { type: /^\s*[[{"]/.test(body) ? "application/json" : "text/plain" });
}

/** Answers a `fetch` as a mock says. */
export async function mockFetch(
  mock: Mock,
  url: string,
  send: () => Promise<Response>,
  signal?: AbortSignal | null,
): Promise<Response> {
  await new Promise<void>((resolve) => later(resolve, mock.delay));
  signal?.throwIfAborted();
  if (!replaces(mock)) return send();
  if (mock.fail) throw new TypeError("Failed to fetch");
  const { status = 200 } = mock;
  const response = new Response([204, 205, 304].includes(status) ? null : bodyOf(mock), { status });
  return Object.defineProperty(response, "url", { value: url });
}
