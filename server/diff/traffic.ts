/** The app's requests: every side gets the same replies, and nothing is sent that could write. */
import type { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import type { Request, Route, WebSocketRoute } from "playwright-core";
import { isSafe, keyOf, type Replies, type Reply, replyTo } from "../browser/replies.ts";

/** Who asks. */
export interface Asker {
  /** A control is any later run of the base. It sends nothing that could write. */
  name: "current" | "base" | "control";
  /** The page or the step that it is at. */
  move: string;
  /** What it has not been let send since that began. */
  held: Set<string>;
}

/** A request that has been sent. */
interface Exchange {
  endpoint: string;
  move: string;
  reply: Promise<Reply | undefined>;
  askers: WeakSet<Asker>;
}

/** A socket that has been connected. */
interface Line {
  received: (string | Buffer)[];
  listeners: Map<Asker, WebSocketRoute>;
}

/** A stream's reply has no end, so a side that waits for it asks by itself after this long. */
const STREAM_MS = 5000;
/** How long another side has to send the very same request, before a like one counts as that. */
const TWIN_MS = 1000;
const MAX_RECEIVED = 1000;

/** The requests of one comparison. */
export class Traffic {
  #exchanges = new Map<string, Exchange>();
  #lines = new Map<string, Line>();

  /** @param allowed Parts of the URLs that may be sent though they could write. */
  constructor(private readonly allowed: string[], private readonly memory?: Replies) {}

  /** Answers a request for data, or any request that could write. */
  async answer(route: Route, asker: Asker): Promise<void> {
    const request = route.request();
    const key = keyOf(request);
    const remembered = this.memory?.find(request);
    if (remembered) return await route.fulfill(remembered);
    if (!isSafe(request) && !this.#allows(request.url())) return await hold(route, asker);
    if (!this.#exchanges.has(key) && this.#likeOne(request, asker)) await sleep(TWIN_MS);
    const exchange = this.#exchanges.get(key) ?? this.#likeOne(request, asker);
    if (!exchange) {
      if (!isSafe(request) && asker.name === "control") return await hold(route, asker);
      this.#exchanges.set(key, {
        endpoint: endpointOf(request),
        move: asker.move,
        reply: replyTo(request),
        askers: new WeakSet([asker]),
      });
      return await route.continue();
    }
    exchange.askers.add(asker);
    this.#exchanges.set(key, exchange);
    const patience = isSafe(request) ? [sleep(STREAM_MS, undefined, { ref: false })] : [];
    const reply = await Promise.race([exchange.reply, ...patience]);
    await (reply ? route.fulfill(reply) : isSafe(request) ? route.continue() : refuse(route));
  }

  /** A socket that is allowed is connected once. All sides get its messages, and only the first sends. */
  connect(socket: WebSocketRoute, asker: Asker): void {
    const [address] = socket.url().split("?");
    if (!this.#allows(socket.url())) return void asker.held.add(`WebSocket ${address}`);
    const known = this.#lines.get(address);
    const line: Line = known ?? { received: [], listeners: new Map() };
    line.listeners.set(asker, socket);
    if (known) return line.received.forEach((message) => socket.send(message));
    this.#lines.set(address, line);
    socket.connectToServer().onMessage((message) => {
      if (line.received.length < MAX_RECEIVED) line.received.push(message);
      for (const listener of line.listeners.values()) listener.send(message);
    });
  }

  #allows(url: string): boolean {
    return this.allowed.some((part) => url.includes(part));
  }

  /** Another side's write that differs from this one only in its body or query, as by a time. */
  #likeOne(request: Request, asker: Asker): Exchange | undefined {
    if (isSafe(request)) return undefined;
    return this.#exchanges.values().find((it) =>
      it.endpoint === endpointOf(request) && it.move === asker.move && !it.askers.has(asker)
    );
  }
}

function endpointOf(request: Request): string {
  return `${request.method()} ${request.url().split("?")[0]}`;
}

function hold(route: Route, { held }: Asker): Promise<void> {
  held.add(endpointOf(route.request()));
  return refuse(route);
}

/** A form whose request is aborted in this way leaves its page as it is. */
function refuse(route: Route): Promise<void> {
  return route.abort("aborted");
}
