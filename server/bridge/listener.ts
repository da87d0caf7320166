import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { isLoopbackHost, PROTOCOL_VERSION } from "../protocol.ts";
import { VERSION } from "../version.ts";
import { type Call, type Hello, HOSTNAME, type Outcome, type Snapshot } from "./control.ts";
import { PageSocket } from "./page_socket.ts";
import { sameSecret, type Secret } from "./secret.ts";

const MAX_TABS = 64;
const MAX_REFUSALS = 5;
const REFUSAL_LIFETIME_MS = 30_000;

/** An MCP process that follows the list of tabs. */
interface Watcher {
  origins: string[];
  wake(): void;
}

/** A request that is turned away. */
class Refusal extends Error {
  constructor(readonly status: number, reason: string) {
    super(reason);
  }

  static of(error: unknown): Refusal {
    return error instanceof Refusal ? error : new Refusal(400, "Malformed request.");
  }
}

/**
 * Hosts the bridge. The path fixes the caller's role: `/page` is for browsers and gives no power,
 * `/control/*` is for processes that know the secret. It only relays, and keeps nothing of value.
 */
export class Listener {
  #instance = crypto.randomUUID();
  #credential: string;
  #startedAt = Date.now();
  #pages = new Set<PageSocket>();
  #watchers = new Set<Watcher>();
  #refusals = new Map<string, number>();

  private constructor(
    private readonly server: Server,
    private readonly port: number,
    private readonly secret: Secret,
    private readonly idleSeconds: number,
  ) {
    this.#credential = secret.credential(this.#instance);
    server.on("request", (request, response) => {
      this.#handle(request, response).catch((error) => {
        const { status, message } = Refusal.of(error);
        response.writeHead(status, { connection: "close" }).end(message);
      });
    });
    server.on("upgrade", (request, socket) => {
      socket.on("error", () => socket.destroy());
      try {
        this.#admit(request, socket);
      } catch (error) {
        const { status, message } = Refusal.of(error);
        const answer = `HTTP/1.1 ${status} Refused\r\nConnection: close\r\n\r\n${message}`;
        socket.end(answer, () => socket.destroy());
      }
    });
    // Running out of descriptors fails one `accept`, and need not end the process.
    server.on("error", () => {});
  }

  /**
   * Binds the port. Gives nothing when it is taken.
   * @param idleSeconds How long a page may leave a ping unanswered.
   */
  static async open(port: number, secret: Secret, idleSeconds = 30): Promise<Listener | undefined> {
    // Unlike `Deno.serve`, it hands over an upgraded socket, so a message can be cut short.
    const { createServer } = await import("node:http");
    // Closing an idle connection could cross a change that is on its way.
    const server = createServer({ keepAliveTimeout: 0 });
    const listener = new Listener(server, port, secret, idleSeconds);
    try {
      await once(server.listen(port, HOSTNAME), "listening");
    } catch (error) {
      if ((error as { code?: string }).code === "EADDRINUSE") return undefined;
      throw error;
    }
    const bound = server.address() as AddressInfo | null;
    if (bound?.address === HOSTNAME && bound.port === port) return listener;
    listener.close();
    throw new Error("DENO_SERVE_ADDRESS moves the bridge off its address: unset it");
  }

  close(): void {
    this.server.close();
    for (const page of this.#pages) page.close();
    this.server.closeAllConnections();
  }

  /** What a request asks for. A rebound DNS name reaches us too, but cannot give a loopback Host. */
  #target({ headers: { host }, url }: IncomingMessage): URL {
    if (host !== `${HOSTNAME}:${this.port}` && host !== `localhost:${this.port}`) {
      throw new Refusal(403, "The Host header must name this loopback address.");
    }
    return new URL(url!, `http://${host}`);
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = this.#target(request);
    if (pathname.startsWith("/control/")) return this.#control(pathname, request, response);
    if (request.method !== "GET" && request.method !== "HEAD") throw new Refusal(405, "Use GET.");
    switch (pathname) {
      case "/page":
        throw new Refusal(400, "This is a WebSocket.");
      case "/hello":
        return sendJson(response, this.#hello(searchParams.get("nonce") ?? ""));
      case "/client.js":
        return sendScript(response, (await import("./client.gen.ts")).CLIENT);
      case "/answers.js":
        return sendScript(response, (await import("./client.gen.ts")).ANSWERS);
      default:
        throw new Refusal(404, "This is the vuesonde bridge. Pages load /client.js.");
    }
  }

  #hello(nonce: string): Hello {
    return {
      name: "vuesonde",
      protocol: PROTOCOL_VERSION,
      version: VERSION,
      pid: Deno.pid,
      instance: this.#instance,
      proof: this.secret.proof(this.port, this.#instance, nonce),
    };
  }

  #admit(request: IncomingMessage, socket: Duplex): void {
    if (this.#target(request).pathname !== "/page") throw new Refusal(404, "Pages open /page.");
    const { origin: given = "", "sec-websocket-key": key } = request.headers;
    const url = URL.parse(given);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new Refusal(403, "An http Origin is required.");
    }
    const { origin } = url;
    if (!key || origin.length > 300) throw new Refusal(400, "Malformed request.");
    if (!admits([...this.#watchers].flatMap(({ origins }) => origins), origin)) {
      this.#refused(
        `A page at ${origin} was refused. If it is yours, add --allow-origin ${origin}`,
      );
      throw new Refusal(403, "This origin is not allowed.");
    }
    if (this.#pages.size >= MAX_TABS) {
      this.#refused(`More than ${MAX_TABS} tabs tried to connect. Close some.`);
      throw new Refusal(503, "Too many tabs.");
    }
    const page: PageSocket = new PageSocket(
      { socket, key, origin, idleSeconds: this.idleSeconds },
      {
        changed: () => {
          this.#settleName(page);
          this.#changed();
        },
        refused: (reason) => this.#refused(reason),
        closed: () => {
          this.#pages.delete(page);
          this.#changed();
        },
      },
    );
    this.#pages.add(page);
  }

  /**
   * A tab's name has one holder. Behind a proxy, the socket of the page before a reload can linger,
   * so the more recent page of one origin wins. The loser retries, and so two live pages never flap.
   */
  #settleName(page: PageSocket): void {
    const { id, origin, focusedAt } = page.tab!;
    const rival = [...this.#pages].find((each) => each !== page && each.tab?.id === id);
    if (!rival?.tab) return;
    (rival.tab.origin === origin && rival.tab.focusedAt <= focusedAt ? rival : page).close();
  }

  async #control(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { origin, authorization = "" } = request.headers;
    if (origin !== undefined) throw new Refusal(403, "Pages may not call this.");
    if (!sameSecret(authorization, `Bearer ${this.#credential}`)) {
      throw new Refusal(401, "The secret is required.");
    }
    if (request.method !== "POST") throw new Refusal(405, "Use POST.");
    switch (path) {
      case "/control/watch":
        return this.#watch(await readJson(request), response);
      case "/control/call":
        return sendJson(response, await this.#relay(await readJson(request)));
      case "/control/step-down":
        response.on("close", () => this.close());
        return sendJson(response, {});
      default:
        throw new Refusal(404, "No such call.");
    }
  }

  async #relay(call: Call): Promise<Outcome> {
    const page = [...this.#pages].find(({ tab }) => tab?.id === call.tab && tab.load === call.load);
    return await page?.call(call) ?? { lost: "absent" };
  }

  /** Streams a snapshot on each change. A slow reader skips to the latest, so nothing queues. */
  #watch(origins: string[], response: ServerResponse): void {
    let due = false;
    const flush = () => {
      if (!due || response.writableNeedDrain || response.destroyed) return;
      due = false;
      response.write(`${JSON.stringify(this.#snapshot(origins))}\n`);
    };
    const wake = () => {
      if (!due) queueMicrotask(flush);
      due = true;
    };
    const watcher: Watcher = { origins, wake };
    if (response.destroyed) return;
    this.#watchers.add(watcher);
    response.on("drain", flush).on("close", () => this.#watchers.delete(watcher));
    wake();
  }

  #snapshot(origins: string[]): Snapshot {
    const now = Date.now();
    return {
      tabs: [...this.#pages].flatMap(({ tab }) => tab && admits(origins, tab.origin) ? [tab] : []),
      refusals: [...this.#refusals].filter(([, at]) => now - at < REFUSAL_LIFETIME_MS)
        .map(([reason]) => reason),
      uptimeMs: now - this.#startedAt,
    };
  }

  #refused(reason: string): void {
    this.#refusals.delete(reason);
    this.#refusals.set(reason, Date.now());
    const [oldest] = this.#refusals.keys();
    if (this.#refusals.size > MAX_REFUSALS) this.#refusals.delete(oldest);
    this.#changed();
  }

  #changed(): void {
    for (const watcher of this.#watchers) watcher.wake();
  }
}

/** Loopback pages are always admitted; others by exact origin or by a dotted suffix. */
function admits(allowed: readonly string[], origin: string): boolean {
  const hostname = URL.parse(origin)?.hostname ?? "";
  return isLoopbackHost(hostname) ||
    allowed.some((entry) => entry.startsWith(".") ? hostname.endsWith(entry) : entry === origin);
}

async function readJson<T>(request: IncomingMessage): Promise<T> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) text += chunk;
  return JSON.parse(text);
}

function sendJson(response: ServerResponse, body: unknown): void {
  send(response, "application/json", JSON.stringify(body));
}

/** Any site can load a script, so ours hold no secret and no path. A module needs CORS. */
function sendScript(response: ServerResponse, code: string): void {
  send(response.setHeader("access-control-allow-origin", "*"), "text/javascript", code);
}

function send(response: ServerResponse, type: string, body: string): void {
  response.setHeader("content-type", `${type}; charset=utf-8`)
    .setHeader("cache-control", "no-store").end(body);
}
