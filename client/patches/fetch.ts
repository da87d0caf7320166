/** Observes each `fetch`, and each body that the app reads from one. We read none ourselves. */
import { builtIn, hrefOf, option } from "./arguments.ts";
import { mockFetch, mocking } from "./mocks.ts";
import { safely, wrap } from "./wrap.ts";

/** What is told of one request, by `fetch` or XHR. */
export interface RequestListener {
  /** The status has arrived. The app's code for it runs next, within `event` if there is one. */
  replied(status: number, event?: Event): void;
  /** The app has asked for the body, which is yet to come. */
  reading(): void;
  /** The app is being handed the body: a text, or what the browser has parsed. */
  read(body: unknown): void;
  failed(reason: unknown, event?: Event): void;
}

/** What is told of a request as it leaves. Headers are never looked at. */
export type OnRequest = (
  request: { method: string; url: string; body: unknown; mocked: boolean },
) => RequestListener;

/** The listener of each `Response` and XHR. */
export const listenerOf: WeakMap<object, RequestListener> = new WeakMap();

/** A polyfill may replace the global, before us or after. */
const NativePromise = (async () => {})().constructor as PromiseConstructor;
const { addEventListener: add, removeEventListener: remove } = EventTarget.prototype;

/** Starts listening. */
export function observeFetch(onRequest: OnRequest): void {
  // What another library's `fetch` makes of an abort is its own affair.
  const isNative = /^function fetch\(\) {\s+\[native code]/.test(String(fetch));
  wrap(globalThis, "fetch", "requests", (fetch, self, args) => {
    const send = (...args: unknown[]) => Reflect.apply(fetch, self, args) as Promise<Response>;
    const call = safely(() => describe(args[0], args[1]));
    if (!call) return send(...args);
    const { method, url, body, signal } = call;
    const mock = safely(() => mocking.find?.(method, url));
    const reply = mock
      ? mockFetch(mock, args as Parameters<typeof mockFetch>[1], send)
      : send(...args);
    const listener = safely(() => onRequest({ method, url, body, mocked: Boolean(mock) }));
    if (!listener) return reply;
    return relay(reply, listener, isNative ? signal : undefined, (response) => {
      listenerOf.set(response, listener);
      listener.replied(response.status);
    });
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, name, "replies", (read, response, args) => {
      // The browser answers at once where there is nothing to read.
      const listener = safely(() => isUnread(response) && listenerOf.get(response));
      const body = Reflect.apply(read, response, args) as Promise<unknown>;
      if (!listener) return body;
      safely(listener.reading);
      return relay(body, listener, undefined, listener.read);
    });
  }
  wrap(Response.prototype, "clone", "replies", (clone, response, args) => {
    const copy = Reflect.apply(clone, response, args) as Response;
    if (listenerOf.has(response)) listenerOf.set(copy, listenerOf.get(response)!);
    return copy;
  });
}

function isUnread(response: Response): boolean {
  return listenerOf.has(response) && !response.bodyUsed && response.body?.locked === false;
}

/** What a call asks for, unless it is aborted already, so that nothing leaves. */
function describe(input: unknown, init: unknown) {
  const given = (key: "method" | "body" | "signal") => {
    const value = init instanceof Request ? builtIn(Request, key, init) : option(init, key);
    const isLeft = value === undefined && key !== "body" && input instanceof Request;
    return isLeft ? builtIn(Request, key, input) : value;
  };
  const signal = safely(() => given("signal")) as AbortSignal | null | undefined;
  if (signal && builtIn(AbortSignal, "aborted", signal)) return;
  const method = given("method") ?? "GET";
  if (typeof method !== "string") return;
  return {
    method: method.toUpperCase(),
    url: input instanceof Request ? builtIn(Request, "url", input) : hrefOf(input),
    body: safely(() => given("body")),
    signal,
  };
}

/**
 * A promise that settles as `source` does, once the listener has been told.
 *
 * Listening to `source` marks its rejection as handled, so the app gets a promise of its own, which
 * the browser still reports. The network settles `source` in a task of its own, where one more
 * microtask cannot be noticed. An abort comes in the app's own task, and so is passed on at once.
 */
function relay<T>(
  source: Promise<T>,
  listener: RequestListener,
  signal: AbortSignal | null | undefined,
  onValue: (value: T) => void,
): Promise<T> {
  const relayed = new NativePromise<T>((resolve, reject) => {
    const abort = () => signal?.aborted && reject(signal.reason);
    const end = <V>(onEvent: (value: V) => void, settle: (value: V) => void) => (value: V) => {
      settle(value);
      if (signal) remove.call(signal, "abort", abort);
      safely(() => onEvent(value));
    };
    if (signal) add.call(signal, "abort", abort);
    NativePromise.resolve(source).then(end(onValue, resolve), end(listener.failed, reject));
  });
  // A library that has wrapped `fetch` before us may have given its promise a `cancel`.
  return Object.assign(relayed, source);
}
