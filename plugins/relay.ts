import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { SERVED_HEADER } from "../protocol/mod.ts";
import { BRIDGE_HOST, holderOf } from "./holder.ts";

/** A `vuesonde call` that hosts the bridge itself waits this long for the page. */
const PROBE_EVERY_MS = 50;
const MAX_SOCKETS = 128;
const HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
/** A close frame with the status 1000, "normal". */
const CLOSE_FRAME = Buffer.from([0x88, 2, 0x03, 0xe8]);

/**
 * Joins pages to the bridge through the dev server's own origin, which a content security policy,
 * an https page and a forwarded port all allow. It passes bytes on and reads none of them.
 */
export class Relay {
  #port: number;
  #root: string;
  #hasWarned = false;
  #sockets = new Set<Duplex>();
  #waiting = new Set<Duplex>();
  #watching = false;

  constructor(port: number, root: string) {
    this.#port = port;
    this.#root = root;
  }

  /** Whether the user's own bridge is on the port. Of another's, it warns once. */
  async isUp(): Promise<boolean> {
    const holder = await holderOf(this.#port, this.#root);
    if (holder === "stranger" && !this.#hasWarned) {
      this.#hasWarned = true;
      console.warn(
        `vuesonde: no page is connected to port ${this.#port}, because the server there does not ` +
          "know your secret. Let it read and write ~/.vuesonde or, if it is another user's, " +
          "give your plugin (port) and your server (--bridge-port) another port.",
      );
    }
    return holder === "ours";
  }

  /** Hands a page's socket to the bridge, which judges its Origin as it does any page's. */
  async join({ headers }: IncomingMessage, socket: Duplex): Promise<void> {
    if (!this.#hold(socket)) return;
    if (!await this.isUp() || socket.destroyed) return void socket.destroy();
    const isServed = headers.origin?.replace(/^https?:\/\//, "") === headers.host;
    const bridge = connect({ host: BRIDGE_HOST, port: this.#port, noDelay: true });
    bridge.write(head("GET /page HTTP/1.1", {
      "host": `${BRIDGE_HOST}:${this.#port}`,
      "origin": headers.origin,
      "sec-websocket-key": headers["sec-websocket-key"],
      "sec-websocket-version": headers["sec-websocket-version"],
      ...isServed && { [SERVED_HEADER]: encodeURIComponent(this.#root) },
    }));
    bridge.on("error", () => socket.destroy()).on("close", () => socket.end());
    socket.on("close", () => bridge.destroy());
    // Until the bridge has upgraded, whatever the caller sent would be read as a second request.
    bridge.once("data", (answer) => {
      if (String(answer).startsWith("HTTP/1.1 101")) socket.pipe(bridge);
      else bridge.end();
    }).pipe(socket);
  }

  /** Accepts a socket that carries nothing, and closes it as soon as a bridge is up. */
  wait({ headers }: IncomingMessage, socket: Duplex): void {
    if (!this.#hold(socket)) return;
    const accept = createHash("sha1").update(headers["sec-websocket-key"] + HANDSHAKE_GUID);
    socket.write(
      head("HTTP/1.1 101 Switching Protocols", { "sec-websocket-accept": accept.digest("base64") }),
    );
    // All that a page ever sends here is its goodbye.
    socket.on("data", () => socket.end()).on("end", () => socket.end());
    this.#waiting.add(socket);
    if (!this.#watching) this.#watch();
  }

  /** Ends every socket. An open one would keep the dev server from closing. */
  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #hold(socket: Duplex): boolean {
    if (this.#sockets.size >= MAX_SOCKETS) return !socket.destroy();
    this.#sockets.add(socket);
    socket.on("close", () => {
      this.#sockets.delete(socket);
      this.#waiting.delete(socket);
    });
    return true;
  }

  async #watch(): Promise<void> {
    this.#watching = true;
    while (this.#waiting.size && !await this.isUp()) {
      await new Promise((resolve) => setTimeout(resolve, PROBE_EVERY_MS));
    }
    for (const socket of this.#waiting) socket.end(CLOSE_FRAME);
    this.#waiting.clear();
    this.#watching = false;
  }
}

function head(first: string, headers: Record<string, unknown>): string {
  const fields = Object.entries({ connection: "Upgrade", upgrade: "websocket", ...headers });
  return [first, ...fields.map(([name, value]) => `${name}: ${value}`), "", ""].join("\r\n");
}
