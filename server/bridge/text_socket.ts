/**
 * The server's half of a WebSocket (RFC 6455), for text only. `Deno.upgradeWebSocket` gathers a
 * message of any size before it can be refused, and `ws` needs `--allow-env` to load.
 */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { Duplex } from "node:stream";

const HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const [CONTINUATION, TEXT, CLOSE, PING, PONG] = [0, 1, 8, 9, 10];
const NORMAL_CLOSURE = Buffer.from([0x03, 0xe8]);
const EMPTY: Buffer = Buffer.alloc(0);
/** Browsers cut a message into a few large fragments. Each one costs a copy of those before it. */
const MAX_FRAGMENTS = 256;
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;

/** The bounds of a socket. */
export interface SocketLimits {
  maxBytes: number;
  /** How long a ping may go unanswered. Browsers answer by themselves, even for a frozen page. */
  idleMs: number;
}

/** What a socket tells its owner. Nothing follows `closed`. */
export interface SocketEvents {
  text(message: string): void;
  /** The peer broke a rule. The owner is expected to close the socket. */
  fault(what: "an oversized" | "a malformed"): void;
  closed(): void;
}

/** An upgraded connection that never holds more than one message of a bounded size. */
export class TextSocket {
  #input = EMPTY;
  #message = EMPTY;
  #fragments = 0;
  #heard = true;
  #closed = false;
  #pinging: ReturnType<typeof setInterval>;

  /** @param key The request's `Sec-WebSocket-Key`. */
  constructor(
    private readonly socket: Duplex,
    key: string,
    private readonly limits: SocketLimits,
    private readonly events: SocketEvents,
  ) {
    const accept = createHash("sha1").update(key + HANDSHAKE_GUID).digest("base64");
    socket.write(
      "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
        `Sec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.on("data", (chunk) => this.#receive(chunk));
    for (const event of ["end", "close"]) socket.on(event, () => this.close());
    this.#pinging = setInterval(() => {
      if (!this.#heard) return this.close();
      this.#heard = false;
      this.#send(PING, EMPTY);
    }, limits.idleMs);
  }

  send(message: string): void {
    this.#send(TEXT, Buffer.from(message));
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#pinging);
    this.#input = this.#message = EMPTY;
    this.socket.end(frame(CLOSE, NORMAL_CLOSURE), () => this.socket.destroy());
    // A peer that has stopped reading never lets the goodbye out.
    if (this.socket.writableLength) setTimeout(() => this.socket.destroy(), 1000);
    this.events.closed();
  }

  #send(opcode: number, payload: Buffer): void {
    if (this.socket.writableLength > MAX_UNSENT_BYTES) this.close();
    if (!this.#closed) this.socket.write(frame(opcode, payload));
  }

  #receive(chunk: Buffer): void {
    if (this.#closed) return;
    this.#heard = true;
    this.#input = Buffer.concat([this.#input, chunk]);
    while (!this.#closed && this.#readFrame());
  }

  /** Takes one frame off the input, if all of it is there. Its size is judged from its header. */
  #readFrame(): boolean {
    const input = this.#input;
    if (input.length < 2) return false;
    const [final, opcode, short] = [input[0] >= 0x80, input[0] & 0x7f, input[1] & 0x7f];
    const expected = opcode === (this.#fragments ? CONTINUATION : TEXT) ||
      ([CLOSE, PING, PONG].includes(opcode) && final && short < 126);
    if (!expected || input[1] < 0x80) return this.#fault("a malformed");
    const start = short < 126 ? 6 : short === 126 ? 8 : 14;
    if (input.length < start) return false;
    const length = short < 126
      ? short
      : short === 126
      ? input.readUInt16BE(2)
      : Number(input.readBigUInt64BE(2));
    if (this.#message.length + length > this.limits.maxBytes || this.#fragments > MAX_FRAGMENTS) {
      return this.#fault("an oversized");
    }
    if (input.length < start + length) return false;

    const payload = input.subarray(start, start + length);
    for (let i = 0; i < length; i++) payload[i] ^= input[start - 4 + (i & 3)];
    this.#input = input.subarray(start + length);
    if (opcode === CLOSE) this.close();
    else if (opcode === PING && !this.socket.writableLength) this.#send(PONG, payload);
    else if (opcode <= TEXT) this.#gather(payload, final);
    return true;
  }

  #gather(payload: Buffer, final: boolean): void {
    const message = Buffer.concat([this.#message, payload]);
    [this.#message, this.#fragments] = final ? [EMPTY, 0] : [message, this.#fragments + 1];
    if (final) this.events.text(message.toString());
  }

  #fault(what: "an oversized" | "a malformed"): false {
    this.events.fault(what);
    return false;
  }
}

function frame(opcode: number, payload: Buffer): Buffer {
  const { length } = payload;
  const header = Buffer.alloc(length < 126 ? 2 : length < 65_536 ? 4 : 10);
  header[0] = 0x80 | opcode;
  header[1] = length < 126 ? length : length < 65_536 ? 126 : 127;
  if (header.length === 4) header.writeUInt16BE(length, 2);
  if (header.length === 10) header.writeBigUInt64BE(BigInt(length), 2);
  return Buffer.concat([header, payload]);
}
