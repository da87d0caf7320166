/** Hears each `XMLHttpRequest`, and each body that the app reads from one. */
import { cancel, later } from "../connection/tasks.ts";
import { listenerOf, type OnRequest } from "./fetch.ts";
import { bodyOf, type Mock, mocking, replaces } from "./mocks.ts";
import { safely, wrap, wrapClass } from "./wrap.ts";

const FAILURES = { error: "network error", timeout: "timed out", abort: "aborted" };

interface Opened {
  method: string;
  url: string;
  async: boolean;
  /** The timer of a mock's delay. */
  held?: number;
}

const opened = new WeakMap<XMLHttpRequest, Opened>();

/** Starts listening. */
export function hearXhr(onRequest: OnRequest): void {
  const { prototype } = XMLHttpRequest;
  const { open, send } = prototype;

  wrapClass<XMLHttpRequest>("XMLHttpRequest", "requests", (xhr) => {
    for (const type of ["readystatechange", "load", "loadend", ...Object.keys(FAILURES)]) {
      xhr.addEventListener(type, hear);
    }
  });
  wrap(prototype, "open", "requests", (open, xhr, args) => {
    safely(() => {
      // Opening anew drops the request under way, with no event.
      listenerOf.get(xhr)?.failed(FAILURES.abort);
      listenerOf.delete(xhr);
      cancel(opened.get(xhr)?.held);
      opened.delete(xhr);
      Reflect.deleteProperty(xhr, "status");
      const [method, url, async] = args as [string, unknown, unknown];
      if (typeof url !== "string" && !(url instanceof URL)) return;
      const { href } = new URL(url, document.baseURI);
      opened.set(xhr, {
        method: method.toUpperCase(),
        url: href,
        async: args.length < 3 || !!async,
      });
    });
    return Reflect.apply(open, xhr, args);
  });
  wrap(prototype, "send", "requests", (send, xhr, args) => {
    const go = () => Reflect.apply(send, xhr, args);
    const request = opened.get(xhr);
    if (!request || listenerOf.has(xhr)) return go();
    const mock = safely(() => mocking.find?.(request.method, request.url));
    safely(() => listenerOf.set(xhr, onRequest({ ...request, body: args[0], mocked: !!mock })));
    try {
      return mock ? hold(xhr, request, mock, go) : go();
    } catch (error) {
      listenerOf.get(xhr)?.failed(error);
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
      if (xhr.readyState === xhr.DONE && xhr.status) safely(() => listenerOf.get(xhr)?.read(body));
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
    Object.defineProperty(xhr, "status", {
      configurable: true,
      get: () => Reflect.get(prototype, "status", xhr) && (mock.status ?? 200),
    });
    send.call(xhr);
    URL.revokeObjectURL(url);
  }
}

function hear(this: XMLHttpRequest, event: Event): void {
  const listener = listenerOf.get(this);
  const failure = FAILURES[event.type as keyof typeof FAILURES];
  safely(() => {
    if (failure) listener?.failed(failure, event);
    else if (this.readyState === this.DONE && this.status) listener?.replied(this.status, event);
  });
}
