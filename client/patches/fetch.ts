/** Hears each `fetch`, and each body that the app reads from one. We read none ourselves. */
import { mockFetch, mocking } from "./mocks.ts";
import { safely, wrap } from "./wrap.ts";

/** What hears of one request, by `fetch` or XHR. */
export interface RequestListener {
  /** The status has arrived. The app's code for it runs next, within `event` if there is one. */
  replied(status: number, event?: Event): void;
  /** The app has asked for the body, which is yet to come. */
  reading(): void;
  /** The app is being handed the body: a text, or what the browser has parsed. */
  read(body: unknown): void;
  failed(reason: unknown, event?: Event): void;
}

/** What hears of a request as it leaves. Headers are never looked at. */
export type OnRequest = (
  request: { method: string; url: string; body: unknown; mocked: boolean },
) => RequestListener;

/** The listener of each `Response` and XHR. */
export const listenerOf: WeakMap<object, RequestListener> = new WeakMap();

/** Starts listening. */
export function hearFetch(onRequest: OnRequest): void {
  wrap(globalThis, "fetch", "requests", (fetch, self, args) => {
    const send = () => Reflect.apply(fetch, self, args) as Promise<Response>;
    const call = safely(() => describe(args[0], args[1] as RequestInit | undefined));
    // The browser rejects these at once, and nothing leaves.
    if (!call || call.signal?.aborted) return send();
    const { method, url, body, signal } = call;
    const mock = safely(() => mocking.find?.(method, url));
    const listener = safely(() => onRequest({ method, url, body, mocked: Boolean(mock) }));
    const reply = mock ? mockFetch(mock, url, send, signal) : send();
    if (!listener) return reply;
    return relay(reply, listener, signal, (response) => {
      listenerOf.set(response, listener);
      listener.replied(response.status);
    });
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, name, "replies", (read, response, args) => {
      const listener = listenerOf.has(response) && !response.bodyUsed && listenerOf.get(response);
      const body = Reflect.apply(read, response, args) as Promise<unknown>;
      if (!listener) return body;
      listener.reading();
      return relay(body, listener, undefined, listener.read);
    });
  }
  wrap(Response.prototype, "clone", "replies", (clone, response, args) => {
    const copy = Reflect.apply(clone, response, args) as Response;
    if (listenerOf.has(response)) listenerOf.set(copy, listenerOf.get(response)!);
    return copy;
  });
}

/** What a call asks for. It runs no getter or `toString` of the app's. */
function describe(input: unknown, init: RequestInit | undefined) {
  const request = input instanceof Request ? input : undefined;
  const address = request?.url ?? input;
  if (typeof address !== "string" && !(address instanceof URL)) return;
  const given = <K extends keyof RequestInit>(key: K): RequestInit[K] =>
    init instanceof Request
      ? init[key as never]
      : Object.getOwnPropertyDescriptor(init ?? {}, key)?.value;
  return {
    method: (given("method") ?? request?.method ?? "GET").toUpperCase(),
    url: new URL(address, document.baseURI).href,
    body: given("body"),
    signal: given("signal") ?? request?.signal,
  };
}

/**
 * A promise that settles as `source` does, once the listener has heard.
 *
 * Listening to `source` marks its rejection as handled, so the app gets a promise of its own, which
 * the browser still reports. The network settles `source` in a task of its own, where one more
 * microtask cannot be noticed. An abort comes in the app's own task, and so is passed on at once.
 */
function relay<T>(
  source: Promise<T>,
  listener: RequestListener,
  signal: AbortSignal | null | undefined,
  heard: (value: T) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal!.reason);
    const end = <V>(hear: (value: V) => void, settle: (value: V) => void) => (value: V) => {
      settle(value);
      safely(() => signal?.removeEventListener("abort", abort));
      safely(() => hear(value));
    };
    safely(() => signal?.addEventListener("abort", abort));
    Promise.resolve(source).then(end(heard, resolve), end(listener.failed, reject));
  });
}
