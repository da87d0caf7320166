/** Observes each WebSocket and EventSource of the app's, and the messages that they get. */
import { safely, wrap, wrapClass } from "./wrap.ts";

/** Tells of a socket as it opens. What it returns gets each message before the app does. */
export type OnSocket = (kind: string, url: string) => (event: MessageEvent) => void;

/** The sockets of dev servers and their tools, told by their protocol or their address. */
const OF_TOOLS = /vite-(hmr|ping)|rsbuild-hmr|__webpack_hmr|sockjs-node|lazy-compilation/;

/** Starts listening. */
export function observeSockets(onSocket: OnSocket): void {
  const { addEventListener: add } = EventTarget.prototype;
  const listeners = new WeakMap<object, EventListener>();
  for (const kind of ["WebSocket", "EventSource"]) {
    wrapClass<WebSocket>(kind, "socket messages", (socket, [, protocols]) => {
      if (OF_TOOLS.test(`${socket.url} ${typeof protocols === "string" && protocols}`)) return;
      const onEvent = onSocket(kind, socket.url);
      const listener = (event: Event) => safely(() => onEvent(event as MessageEvent));
      add.call(socket, "message", listener);
      if (kind === "EventSource") listeners.set(socket, listener);
    });
  }
  // A server may give its events any name, and only the app knows which.
  wrap(EventTarget.prototype, "addEventListener", "socket messages", (original, source, args) => {
    const listener = listeners.get(source);
    const [type] = args;
    if (listener && typeof type === "string" && type !== "open" && type !== "error") {
      add.call(source, type, listener);
    }
    return Reflect.apply(original, source, args);
  });
}
