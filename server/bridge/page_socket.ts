import {
  type About,
  MAX_MESSAGE_LENGTH,
  type PageMessage,
  type PageRequest,
  PROTOCOL_VERSION,
} from "../../protocol/mod.ts";
import { ANSWER_TIMEOUT_MS, type Call, type Outcome, type Tab } from "./control.ts";

const MAX_PENDING = 64;
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
const MAX_UNASKED_PER_SECOND = 100;
/** A long message counts as one more for each this many characters. */
const UNASKED_LENGTH = 4096;
const INTRODUCTION_TIMEOUT_MS = 30_000;

/** What a socket tells the listener. */
export interface PageEvents {
  changed(): void;
  refused(reason: string): void;
  closed(): void;
}

/** One page's socket and its pending calls. Nothing that a page sends is trusted. */
export class PageSocket {
  /** Unset until the page has introduced itself. */
  tab?: Tab;
  #pending = new Map<number, (outcome: Outcome) => void>();
  #lastId = 0;
  #unasked = { since: 0, count: 0 };
  #closed = false;
  #introduction = setTimeout(() => this.close(), INTRODUCTION_TIMEOUT_MS);

  /** @param root The folder of the dev server that served the page, by its relay's word. */
  constructor(
    private readonly socket: WebSocket,
    private readonly origin: string,
    readonly root: string | undefined,
    private readonly events: PageEvents,
  ) {
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = socket.onerror = () => this.close();
  }

  /** Asks the page. Always ends: on the reply, the timeout, or the socket's closing. */
  call({ method, params, showSecrets, project }: Call): Promise<Outcome> {
    if (this.socket.readyState !== WebSocket.OPEN) return Promise.resolve({ lost: "absent" });
    const busy = this.#pending.size >= MAX_PENDING || this.socket.bufferedAmount > MAX_UNSENT_BYTES;
    if (busy) return Promise.resolve({ lost: "busy" });
    const id = ++this.#lastId;
    const expires = Date.now() + ANSWER_TIMEOUT_MS;
    const request: PageRequest = { id, method, params, showSecrets, project, expires };
    return new Promise((resolve) => {
      const end = (outcome: Outcome) => {
        clearTimeout(timer);
        this.#pending.delete(id);
        resolve(outcome);
      };
      const timer = setTimeout(() => end({ lost: "timeout" }), ANSWER_TIMEOUT_MS);
      this.#pending.set(id, end);
      this.socket.send(JSON.stringify(request));
    });
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#introduction);
    for (const end of this.#pending.values()) end({ lost: "closed" });
    this.socket.close();
    this.events.closed();
  }

  /** Deno gathers a whole message before it shows one, so its size can be judged only here. */
  #receive(data: unknown): void {
    if (this.#closed) return;
    if (typeof data !== "string") return this.#refuse("sent a binary message. Reload it");
    if (data.length > MAX_MESSAGE_LENGTH) {
      return this.#refuse("sent an oversized message. Reload it");
    }
    try {
      const message: PageMessage = JSON.parse(data, singleLines);
      const end = "reply" in message && this.#pending.get(message.reply.id);
      if (end) return end({ reply: message.reply });
      if (this.#floods(data.length)) return this.#refuse("sent too many messages. Reload it");
      if ("about" in message) this.#introduce(message.about);
    } catch {
      this.#refuse("sent a malformed message. Reload it");
    }
  }

  #introduce(about: About): void {
    if (about.protocol !== PROTOCOL_VERSION) {
      return this.#refuse(
        `speaks protocol ${Number(about.protocol)} and this server ${PROTOCOL_VERSION}. ` +
          "Install the same vuesonde version for the plugin and the server, then reload it",
      );
    }
    const { id, load, url, title, file, project } = about;
    const root = this.root ?? about.root;
    if (![id, load].every((name) => /^[a-z0-9]{1,16}$/.test(name.toString()))) throw new Error();
    clearTimeout(this.#introduction);
    this.tab = {
      protocol: PROTOCOL_VERSION,
      id: this.tab?.id ?? String(id),
      load: String(load),
      origin: this.origin,
      isServed: this.root !== undefined,
      url: String(url).slice(0, 200),
      title: String(title).slice(0, 60),
      framed: about.framed === true,
      loading: about.loading === true,
      focusedAt: Math.min(Number(about.focusedAt) || 0, Date.now()),
      root: typeof root === "string" ? root.slice(0, 1024) : undefined,
      file: typeof file === "string" ? file.slice(0, 1024) : undefined,
      project: typeof project === "string" ? project.slice(0, 64) : undefined,
    };
    this.events.changed();
  }

  #floods(length: number): boolean {
    const now = Date.now();
    if (now - this.#unasked.since > 1000) this.#unasked = { since: now, count: 0 };
    this.#unasked.count += Math.ceil(length / UNASKED_LENGTH);
    return this.#unasked.count > MAX_UNASKED_PER_SECOND;
  }

  #refuse(reason: string): void {
    this.events.refused(`A page at ${this.origin} ${reason}.`);
    this.close();
  }
}

/** Every string from a page, keys too, becomes one line, so that none can forge a line of a reply. */
function singleLines(_key: string, value: unknown): unknown {
  if (typeof value === "string") return oneLine(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [oneLine(key), each]));
}

function oneLine(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu,
    (char) => char === "\n" ? "\\n" : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
