/** Observes each `XMLHttpRequest`, and each body that the app reads from one. */
import { builtIn, hrefOf } from "./arguments.ts";
import { listenerOf, type OnRequest } from "./fetch.ts";
import { type MockedXhr, mockXhr } from "./mock_xhr.ts";
import { copyOfBody, mocking } from "./mocks.ts";
import { safely, wrap, wrapClass } from "./wrap.ts";

const FAILURES = { error: "network error", timeout: "timed out", abort: "aborted" };
const SENT_ALREADY =
  "Failed to execute 'send' on 'XMLHttpRequest': The object's state must be OPENED.";

interface Opened {
  method: string;
  url: string;
  async: boolean;
  mocked?: MockedXhr;
}

const Xhr = globalThis.XMLHttpRequest;
const opened = new WeakMap<XMLHttpRequest, Opened>();

/** Starts listening. */
export function observeXhr(onRequest: OnRequest): void {
  const { prototype } = Xhr;
  const { addEventListener: add } = prototype;

  wrapClass<XMLHttpRequest>("XMLHttpRequest", "requests", (xhr) => {
    for (const type of ["readystatechange", "load", "loadend", ...Object.keys(FAILURES)]) {
      add.call(xhr, type, onEvent);
    }
  });
  wrap(prototype, "open", "requests", (open, xhr, args) => {
    const wasAnswered = opened.get(xhr)?.mocked?.drop();
    safely(() => {
      // Opening anew drops the request under way, with no event.
      listenerOf.get(xhr)?.failed(FAILURES.abort);
      listenerOf.delete(xhr);
      opened.delete(xhr);
      const [method, url, async] = args;
      if (typeof method !== "string") return;
      opened.set(xhr, {
        method: method.toUpperCase(),
        url: hrefOf(url),
        async: args.length < 3 || !!async,
      });
    });
    Reflect.apply(open, xhr, args);
    // To the browser it was open all along.
    if (wasAnswered) xhr.dispatchEvent(new Event("readystatechange"));
  });
  wrap(prototype, "send", "requests", (send, xhr, args) => {
    const go = () => Reflect.apply(send, xhr, args);
    const request = opened.get(xhr);
    if (request?.mocked?.shown) throw new DOMException(SENT_ALREADY, "InvalidStateError");
    if (!request || listenerOf.has(xhr)) return go();
    const mock = safely(() => mocking.find?.(request.method, request.url));
    safely(() => listenerOf.set(xhr, onRequest({ ...request, body: args[0], mocked: !!mock })));
    try {
      if (!mock) return go();
      args = args.map(copyOfBody);
      request.mocked = mockXhr(xhr, request, mock, go);
      request.mocked.send(args[0]);
    } catch (error) {
      safely(() => listenerOf.get(xhr)?.failed(error));
      throw error;
    }
  });
  wrap(prototype, "abort", "requests", (abort, xhr, args) => {
    opened.get(xhr)?.mocked?.abort();
    return Reflect.apply(abort, xhr, args);
  });
  for (const name of ["response", "responseText"]) {
    wrap(prototype, name, "replies", (get, xhr, args) => {
      const real = Reflect.apply(get, xhr, args);
      const body = opened.get(xhr)?.mocked?.body ?? real;
      safely(() => statusOf(xhr) && listenerOf.get(xhr)?.read(body));
      return body;
    });
  }
}

/** The status of a reply that has come whole, or 0. */
function statusOf(xhr: XMLHttpRequest): number {
  const read = (key: "readyState" | "status") =>
    opened.get(xhr)?.mocked?.shown?.[key] ?? builtIn(Xhr, key, xhr);
  return read("readyState") === Xhr.DONE ? read("status") : 0;
}

function onEvent(this: XMLHttpRequest, event: Event): void {
  const listener = listenerOf.get(this);
  const failure = FAILURES[event.type as keyof typeof FAILURES];
  safely(() => {
    if (failure) listener?.failed(failure, event);
    else if (statusOf(this)) listener?.replied(statusOf(this), event);
  });
}
