import { createHash } from "node:crypto";
import type { Agent, IncomingMessage, RequestOptions } from "node:http";
import { type Hello, type PageReply, PROTOCOL_VERSION } from "../../protocol/mod.ts";
import {
  ANSWER_TIMEOUT_MS,
  type Call,
  HOSTNAME,
  type Outcome,
  PROJECT_HEADER,
  type Snapshot,
} from "./control.ts";
import { Listener } from "./listener.ts";
import { Roster } from "./roster.ts";
import { sameSecret, Secret } from "./secret.ts";

const HELLO_TIMEOUT_MS = 2000;
const READY_TIMEOUT_MS = 3000;
const OBSTACLE_RETRY_MS = 1000;
const OTHER_PORT = "give the server (--bridge-port) and the plugin (port) another port";

/** A call that ended without a reply. */
export class TabLost extends Error {
  constructor(readonly reason: "absent" | "closed" | "timeout" | "busy") {
    super(`The call to the tab ended without a reply (${reason}).`);
  }
}

/** Something that keeps us off the bridge until a person acts. The message has the remedy. */
class Obstacle extends Error {}

/** Where the bridge is, and who we are to it. */
export interface BridgeOptions {
  port: number;
  secretFolder?: string;
  origins: readonly string[];
  /** The folders of this process's project. */
  folders: readonly string[];
}

/**
 * One process's link to the bridge. Binding the port is the election: whoever wins hosts the
 * bridge and calls it directly. Every other process calls it over HTTP, holds a stream open, and
 * stands for election again when that ends.
 */
export class Bridge {
  readonly roster: Roster = new Roster();
  /** Who hosts the bridge, while we are linked to it. */
  owner?: Hello;
  /** Names this process's project to the bridge and to pages, and tells them no path. */
  readonly project?: string;
  /** Why a plugin cannot tell the bridge that this process hosts from another user's, if so. */
  unproven?: string;
  /** The bridge itself, while this process hosts it. */
  #hosted?: Listener;
  #credential = "";
  #obstacle?: string;
  #agent?: Agent;
  #started = false;

  constructor(private readonly options: BridgeOptions) {
    if (!options.folders.length) return;
    this.project = createHash("sha256").update(options.folders.join("\0")).digest("hex");
  }

  /** Joins or hosts the bridge in the background, for the life of the process. */
  start(): void {
    if (this.#started) return;
    this.#started = true;
    const host = `${HOSTNAME}:${this.options.port}`;
    if (Deno.permissions.querySync({ name: "net", host }).state === "granted") {
      this.#stayLinked();
    } else {
      this.#obstacle = `The Vue tools need Deno's --allow-net=${host}. Add it to the MCP config.`;
    }
  }

  /** Resolves once linked, which takes a moment after a take-over. Throws what is in the way. */
  async ready(signal: AbortSignal): Promise<void> {
    this.start();
    const deadline = Date.now() + READY_TIMEOUT_MS;
    while (!this.owner) {
      if (this.#obstacle) throw new Error(this.#obstacle);
      if (Date.now() >= deadline) throw new Error(this.#stranger().message);
      await this.roster.changed(deadline, signal);
    }
  }

  /** Sends one call to one tab, once. Throws {@link TabLost} when no reply comes. */
  async call(call: Call, signal: AbortSignal): Promise<PageReply> {
    signal.throwIfAborted();
    if (!this.owner) throw new TabLost("absent");
    const outcome = this.#hosted
      ? await unlessAborted(this.#hosted.relay(call), signal)
      : await this.#callOwner(call, signal);
    if ("lost" in outcome) throw new TabLost(outcome.lost);
    return outcome.reply;
  }

  async #callOwner(call: Call, signal: AbortSignal): Promise<Outcome> {
    // The bridge times the tab out. This timer is for a bridge that has itself stopped.
    const ended = new AbortController();
    const end = () => ended.abort();
    const timer = setTimeout(end, ANSWER_TIMEOUT_MS + 2000);
    signal.addEventListener("abort", end);
    try {
      return await readJson(await this.#post("call", call, ended.signal));
    } catch {
      signal.throwIfAborted();
      if (!ended.signal.aborted) throw new TabLost("closed");
      throw new Error(
        `The bridge's process (pid ${this.owner?.pid}) does not answer, so the outcome is ` +
          "unknown. End that process; this one then takes over.",
      );
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
    }
  }

  async #stayLinked(): Promise<never> {
    const secret = Secret.load(this.options.secretFolder);
    for (;;) {
      let pause = 20 + Math.random() * 80;
      try {
        this.#hosted = this.#standForElection(secret);
        this.unproven = this.#hosted && secret.unshared;
        if (this.#hosted) {
          const owner = this.#hosted.hello("");
          const watcher = { origins: this.options.origins, project: this.project };
          await this.#hosted.follow(watcher, (snapshot) => this.#see(owner, snapshot));
        } else await this.#watch(await this.#greet(secret));
      } catch (error) {
        // Anything but an obstacle means that the owner went away under us.
        this.#obstacle = error instanceof Obstacle ? error.message : undefined;
        if (this.#obstacle) pause = OBSTACLE_RETRY_MS;
      }
      this.owner = undefined;
      this.roster.update();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  #standForElection(secret: Secret): Listener | undefined {
    const { port } = this.options;
    try {
      return Listener.open(port, secret);
    } catch (error) {
      throw new Obstacle(`Cannot listen on port ${port}: ${(error as Error).message}.`);
    }
  }

  /** Has the listener prove that it knows the secret, before anything is sent to it. */
  async #greet(secret: Secret): Promise<Hello> {
    const { port } = this.options;
    const nonce = crypto.randomUUID();
    const signal = AbortSignal.timeout(HELLO_TIMEOUT_MS);
    let hello: Hello | null;
    try {
      hello = await readJson(await this.#request({ path: `/hello?nonce=${nonce}`, signal }));
    } catch (error) {
      throw error instanceof SyntaxError || signal.aborted ? this.#stranger() : error;
    }
    if (hello?.name !== "vuesonde") throw this.#stranger();
    const held = `Port ${port} is held by another vuesonde (pid ${Number(hello.pid)})`;
    if (!sameSecret(String(hello.proof), secret.proof(port, hello.instance, nonce))) {
      const why = secret.unshared
        ? `This process cannot share the secret: ${secret.unshared}`
        : "It runs as another user, or may not read and write ~/.vuesonde";
      throw new Obstacle(`${held} with a different secret. ${why}. Mend that, or ${OTHER_PORT}.`);
    }
    this.#credential = secret.credential(hello.instance);
    if (hello.protocol === PROTOCOL_VERSION) return hello;
    if (hello.protocol > PROTOCOL_VERSION) {
      throw new Obstacle(
        `${held}, version ${hello.version}, which speaks a newer protocol. ` +
          `Update this one, or ${OTHER_PORT}.`,
      );
    }
    const response = await this.#post("step-down", {}, signal);
    if (response.resume().statusCode! < 300) throw new Error("The older owner is stepping down.");
    throw new Obstacle(`${held} with an older protocol. End it, or ${OTHER_PORT}.`);
  }

  /** Follows the list of tabs until the owner goes. */
  async #watch(owner: Hello): Promise<void> {
    const response = await this.#post("watch", this.options.origins);
    let rest = "";
    for await (const chunk of response) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop()!;
      if (!lines.length) continue;
      this.#see(owner, JSON.parse(lines.at(-1)!));
    }
  }

  #see(owner: Hello, snapshot: Snapshot): void {
    this.owner = owner;
    this.#obstacle = undefined;
    this.roster.update(snapshot);
  }

  #stranger(): Obstacle {
    return new Obstacle(
      `Port ${this.options.port} is held by a program that does not answer as vuesonde. ` +
        `Stop it, or ${OTHER_PORT}.`,
    );
  }

  #post(name: string, body: unknown, signal?: AbortSignal): Promise<IncomingMessage> {
    const headers = {
      "authorization": `Bearer ${this.#credential}`,
      [PROJECT_HEADER]: this.project ?? "",
    };
    const path = `/control/${name}`;
    return this.#request({ method: "POST", path, headers, signal }, JSON.stringify(body));
  }

  /** `fetch` would go through HTTP_PROXY, credential and all, and load a second HTTP stack. */
  async #request(options: RequestOptions, body?: string): Promise<IncomingMessage> {
    const { Agent, request } = await import("node:http");
    const agent = this.#agent ??= new Agent({ keepAlive: true });
    return new Promise((resolve, reject) => {
      request({ ...options, host: HOSTNAME, port: this.options.port, agent })
        .on("response", (response) => resolve(response.setEncoding("utf8")))
        .on("error", reject)
        .end(body);
    });
  }
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = () => reject(signal.reason);
  signal.addEventListener("abort", abort);
  work.then(resolve, reject);
  return promise.finally(() => signal.removeEventListener("abort", abort));
}

async function readJson<T>(response: IncomingMessage): Promise<T> {
  let text = "";
  for await (const chunk of response) text += chunk;
  return JSON.parse(text);
}
