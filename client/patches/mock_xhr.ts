/** Plays the browser's part for an XHR that a mock delays or answers. No URL is loaded, so no CSP objects. */
import { delay, nextTask } from "../dom/tasks.ts";
import { type Mock, replaces, replyOf } from "./mocks.ts";
import { safely } from "./wrap.ts";

/** One request under a mock. */
export interface MockedXhr {
  /** What the request says of itself, while that is up to us. */
  shown?: Partial<XMLHttpRequest>;
  /** Its `response`, once there is one. */
  body?: unknown;
  send(body: unknown): void;
  abort(): void;
  /** Leaves the request to the browser, with no event. Returns whether it had left the state OPENED. */
  drop(): boolean;
}

const UNANSWERED = {
  status: 0,
  statusText: "",
  responseURL: "",
  getResponseHeader: () => null,
  getAllResponseHeaders: () => "",
};

/** @param go Sends the real request. */
export function mockXhr(
  xhr: XMLHttpRequest,
  { method, url, async }: { method: string; url: string; async: boolean },
  mock: Mock,
  go: () => void,
): MockedXhr {
  const { status, statusText, headers, bytes } = replyOf(mock, method);
  const size = bytes?.length ?? 0;
  /** How much there is to upload, until that is done. */
  let sending = 0;
  let isOver = false;

  const show = (values: Partial<XMLHttpRequest>) => {
    Object.assign(mocked.shown ??= {}, values);
    for (const [key, value] of Object.entries(values)) {
      Object.defineProperty(xhr, key, { configurable: true, value });
    }
  };
  const tell = (target: EventTarget, type: string, loaded = 0, total = loaded) =>
    target.dispatchEvent(new ProgressEvent(type, { loaded, total, lengthComputable: total > 0 }));
  const enter = (readyState: number) => {
    show({ readyState });
    xhr.dispatchEvent(new Event("readystatechange"));
  };
  const release = () => {
    mocked.drop();
    go();
  };
  const fail = (type: string) => {
    isOver = true;
    mocked.body = undefined;
    show(UNANSWERED);
    enter(4);
    for (const target of sending ? [xhr.upload, xhr] : [xhr]) {
      tell(target, type);
      tell(target, "loadend");
    }
  };

  /** Pauses wherever the browser would let other code run, which may abort or open anew. */
  function* answer() {
    for (const type of sending ? ["progress", "load", "loadend"] : []) {
      yield tell(xhr.upload, type, sending);
    }
    sending = 0;
    show({
      status,
      statusText,
      responseURL: url.split("#")[0],
      getResponseHeader: (name) => safely(() => headers.get(name)) ?? null,
      getAllResponseHeaders: () => [...headers].map((each) => `${each.join(": ")}\r\n`).join(""),
    });
    const text = size ? mock.body! : "";
    if (async) {
      yield enter(2);
      if (/^(text)?$/.test(xhr.responseType)) mocked.body = text;
      if (size) yield enter(3);
      if (size) yield tell(xhr, "progress", size);
    }
    const blob = new Blob([text], { type: headers.get("content-type")! });
    const json = safely(() => JSON.parse(text));
    const arraybuffer = bytes?.buffer ?? new ArrayBuffer(0);
    mocked.body = { "": text, text, json, blob, arraybuffer, document: null }[xhr.responseType];
    enter(4);
    // A listener may have opened it anew.
    if (isOver) return;
    tell(xhr, "load", size);
    tell(xhr, "loadend", size);
  }

  async function sendLate() {
    const wait = mock.delay ?? 0;
    const isLate = xhr.timeout > 0 && xhr.timeout <= wait;
    await delay(isLate ? xhr.timeout : wait);
    if (isOver) return;
    if (isLate || mock.fail) return fail(isLate ? "timeout" : "error");
    if (!replaces(mock)) return release();
    for (const _ of answer()) {
      await nextTask();
      if (isOver) return;
    }
  }

  const mocked: MockedXhr = {
    send(body) {
      show({ readyState: 1 });
      if (async) {
        sendLate();
        if (!replaces(mock)) return;
        const parts = body instanceof FormData ? [...body].flat() : [body ?? ""];
        sending = /^(GET|HEAD)$/.test(method) ? 0 : new Blob(parts as BlobPart[]).size;
        tell(xhr, "loadstart");
        if (sending && !isOver) tell(xhr.upload, "loadstart", 0, sending);
      } else if (mock.fail) {
        show({ readyState: 4 });
        throw new DOMException(`Failed to load '${url}'.`, "NetworkError");
      } else if (replaces(mock)) Array.from(answer());
      else release();
    },
    abort() {
      if (!isOver && mocked.shown?.readyState !== 4) fail("abort");
      if (mocked.shown?.readyState !== 4) return;
      mocked.body = undefined;
      show({ ...UNANSWERED, readyState: 0 });
    },
    drop() {
      const { shown = { readyState: 1 } } = mocked;
      isOver = true;
      for (const key in shown) Reflect.deleteProperty(xhr, key);
      mocked.shown = mocked.body = undefined;
      return shown.readyState !== 1;
    },
  };
  return mocked;
}
