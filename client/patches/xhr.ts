/** Hears each `XMLHttpRequest`, and each body that the app reads from one. */
import { cancel, later } from "../connection/tasks.ts";
import { builtIn, hrefOf } from "./arguments.ts";
import { listenerOf, type OnRequest } from "./fetch.ts";
import { bodyOf, copyOfBody, type Mock, mocking, replaces } from "./mocks.ts";
import { safely, wrap, wrapClass } from "./wrap.ts";

const FAILURES = { error: "network error", timeout: "timed out", abort: "aborted" };
const SENT_ALREADY =
  "Failed to execute 'send' on 'XMLHttpRequest': The object's state must be OPENED.";

interface Opened {
  method: string;
  url: string;
  async: boolean;
  /** The timer of a mock's delay. */
  held?: number;
  /** What a mock has the request say of its reply, in place of what the blob's would. */
  shown?: Pick<XMLHttpRequest, "status" | "statusText" | "responseURL">;
}

const Xhr = globalThis.XMLHttpRequest;
const opened = new WeakMap<XMLHttpRequest, Opened>();

/** Starts listening. */
export function hearXhr(onRequest: OnRequest): void {
  const { prototype } = Xhr;
  const { open, send, addEventListener: add } = prototype;

  wrapClass<XMLHttpRequest>("XMLHttpRequest", "requests", (xhr) => {
    for (const type of ["readystatechange", "load", "loadend", ...Object.keys(FAILURES)]) {
      add.call(xhr, type, hear);
    }
  });
  wrap(prototype, "open", "requests", (open, xhr, args) => {
    safely(() => {
      // Opening anew drops the request under way, with no event.
      listenerOf.get(xhr)?.failed(FAILURES.abort);
      listenerOf.delete(xhr);
      const { held, shown = {} } = opened.get(xhr) ?? {};
      if (held) cancel(held);
      for (const key in shown) Reflect.deleteProperty(xhr, key);
      opened.delete(xhr);
      const [method, url, async] = args;
      if (typeof method !== "string") return;
      opened.set(xhr, {
        method: method.toUpperCase(),
        url: hrefOf(url),
        async: args.length < 3 || !!async,
      });
    });
    return Reflect.apply(open, xhr, args);
  });
  wrap(prototype, "send", "requests", (send, xhr, args) => {
    const go = () => Reflect.apply(send, xhr, args);
    const request = opened.get(xhr);
    if (request?.held) throw new DOMException(SENT_ALREADY, "InvalidStateError");
    if (!request || listenerOf.has(xhr)) return go();
    const mock = safely(() => mocking.find?.(request.method, request.url));
    safely(() => listenerOf.set(xhr, onRequest({ ...request, body: args[0], mocked: !!mock })));
    try {
      if (!mock) return go();
      args = args.map(copyOfBody);
      hold(xhr, request, mock, go);
    } catch (error) {
      safely(() => listenerOf.get(xhr)?.failed(error));
      throw error;
    }
  });
  wrap(prototype, "abort", "requests", (abort, xhr, args) => {
    const request = opened.get(xhr);
    // Only a request that has been sent tells of its abort.
    if (request?.held) {
      cancel(request.held);
      answer(xhr, request, {});
    }
    return Reflect.apply(abort, xhr, args);
  });
  for (const name of ["response", "responseText"]) {
    wrap(prototype, name, "replies", (get, xhr, args) => {
      const body = Reflect.apply(get, xhr, args);
      safely(() => statusOf(xhr) && listenerOf.get(xhr)?.read(body));
      return body;
    });
  }

  function hold(xhr: XMLHttpRequest, request: Opened, mock: Mock, go: () => unknown): void {
    const { delay = 0 } = mock;
    const release = () => {
      request.held = undefined;
      if (xhr.timeout && xhr.timeout <= delay) {
        for (const type of ["timeout", "loadend"]) xhr.dispatchEvent(new ProgressEvent(type));
      } else if (replaces(mock)) answer(xhr, request, mock);
      else go();
    };
    if (request.async) request.held = later(release, Math.min(delay, xhr.timeout || delay));
    else release();
  }

  /** Points the request at a blob, so that its events and its `responseType` stay the browser's. */
  function answer(xhr: XMLHttpRequest, request: Opened, mock: Mock): void {
    const url = URL.createObjectURL(bodyOf(mock));
    request.held = undefined;
    if (mock.fail) URL.revokeObjectURL(url);
    open.call(xhr, "GET", url, request.async);
    request.shown = { status: mock.status ?? 200, statusText: "", responseURL: request.url };
    for (const [key, value] of Object.entries(request.shown)) {
      const get = () => Reflect.get(prototype, key, xhr) && value;
      Object.defineProperty(xhr, key, { configurable: true, get });
    }
    send.call(xhr);
    URL.revokeObjectURL(url);
  }
}

/** The status of a reply that has come whole, or 0. */
function statusOf(xhr: XMLHttpRequest): number {
  const status = builtIn(Xhr, "readyState", xhr) === Xhr.DONE ? builtIn(Xhr, "status", xhr) : 0;
  return status && (opened.get(xhr)?.shown?.status ?? status);
}

function hear(this: XMLHttpRequest, event: Event): void {
  const listener = listenerOf.get(this);
  const failure = FAILURES[event.type as keyof typeof FAILURES];
  safely(() => {
    if (failure) listener?.failed(failure, event);
    else if (statusOf(this)) listener?.replied(statusOf(this), event);
  });
}
