import {
  type About,
  type PageMessage,
  type PageReply,
  type PageRequest,
  PROTOCOL_VERSION,
} from "../../protocol/mod.ts";
import { type Endpoint, Socket } from "./endpoint.ts";
import { framed, loadId, tabId } from "../dom/tab.ts";
import { Mask } from "../values/mask.ts";
import { cancel, later, now } from "../dom/tasks.ts";
import { fileOf } from "../vue/component.ts";
import { findRoots } from "../vue/roots.ts";

const RETRY_MS = 500;

/** Answers one request. It rejects if the script that answers cannot be loaded. */
export type Answer = (request: PageRequest) => Promise<PageReply>;

/** The page's socket to the bridge. It keeps reconnecting, since the bridge may change hands. */
export class Connection {
  #socket?: WebSocket;
  #root?: string;
  #file?: string;
  #project?: string;
  #seeking = false;
  #hidden = false;
  #refused = false;
  #retry?: number;
  #announcing?: number;
  #focusedAt = now();

  /** @param locate Finds the bridge, or rejects. It is told when the last socket never opened. */
  constructor(
    private readonly locate: (refused: boolean) => Promise<Endpoint>,
    private readonly answer: Answer,
  ) {}

  /** Connects, and stays connected for the life of the page. */
  open(): void {
    const focused = () => {
      if (document.hidden) return;
      this.#focusedAt = now();
      this.#announce();
      // Timers are slowed in a hidden tab, so its next retry may be far off.
      this.seek();
    };
    addEventListener("focus", focused);
    document.addEventListener("visibilitychange", focused);
    addEventListener("load", () => this.announceSoon());
    addEventListener("popstate", () => this.announceSoon());
    // A page in the back-forward cache cannot answer, and must give up the tab's name.
    addEventListener("pagehide", () => {
      this.#hidden = true;
      this.#socket?.close();
    });
    addEventListener("pageshow", () => {
      this.#hidden = false;
      this.seek();
    });
    this.seek();
  }

  /** Tries to connect now, unless connected. */
  async seek(): Promise<void> {
    if (this.#socket || this.#seeking || this.#hidden) return;
    cancel(this.#retry);
    this.#seeking = true;
    try {
      return this.#connect(await this.locate(this.#refused));
    } catch {
      this.#refused = false; // Nothing is listening yet.
    } finally {
      this.#seeking = false;
    }
    this.#retry = later(() => this.seek(), RETRY_MS);
  }

  /** Tells the bridge that the page has changed. Many calls in a row make one message. */
  announceSoon(): void {
    this.#announcing ??= later(() => {
      this.#announcing = undefined;
      this.#announce();
    }, 50);
  }

  #connect({ url, root }: Endpoint): void {
    const socket = this.#socket = new Socket(url);
    this.#root = root;
    let pause = 10 * RETRY_MS; // A refusal will not go away soon, and each one is logged.
    this.#refused = !this.#refused; // Two ways to the bridge take turns at being refused.
    socket.onopen = () => {
      this.#refused = false;
      pause = RETRY_MS / 2;
      this.#announce();
    };
    socket.onmessage = async ({ data }) => {
      const request: PageRequest = JSON.parse(data);
      if (request.project && !this.#project && !this.#root) {
        this.#project = request.project;
        this.#announce();
      }
      // Nobody waits any more for a request that a frozen page finds late.
      if (now() < request.expires) send(socket, { reply: await this.#reply(request) });
    };
    socket.onclose = () => {
      this.#socket = undefined;
      this.#retry = later(() => this.seek(), pause);
    };
  }

  #reply(request: PageRequest): Promise<PageReply> {
    return this.answer(request).catch((error) => {
      const mask = new Mask(request.showSecrets);
      const reason = mask.text(String(error?.message ?? error), 3000);
      return { id: request.id, url: mask.text(location.href, 200), error: reason };
    });
  }

  #announce(): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    if (!this.#root) {
      this.#file ??= findRoots().flatMap(({ instance }) => fileOf(instance.type) ?? [])[0];
    }
    const mask = new Mask(false);
    const about: About = {
      protocol: PROTOCOL_VERSION,
      id: tabId,
      load: loadId,
      url: mask.text(location.href, 200),
      title: mask.text(document.title, 60),
      framed,
      loading: document.readyState !== "complete",
      focusedAt: this.#focusedAt,
      root: this.#root,
      file: this.#file,
      project: this.#project,
    };
    send(this.#socket, { about });
  }
}

function send(socket: WebSocket, message: PageMessage): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}
