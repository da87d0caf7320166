/**
 * One version of the app, in a browser context of its own. Every side has the app's own origin, so
 * that ports, storage and CORS are alike: the base's files are fetched from its server underneath.
 * Its client has no connection, and is asked through the browser, so no other tool can see it.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContextOptions, Page as Tab, Request, Route } from "playwright-core";
import { type Look, type MockRule, type PageReply, PROTOCOL_VERSION } from "../../protocol/mod.ts";
import type { Call } from "../bridge/control.ts";
import { type Bridge, TabLost } from "../bridge/mod.ts";
import { Roster } from "../bridge/roster.ts";
import type { Coverage } from "../browser/coverage.ts";
import { isForData, isSafe } from "../browser/replies.ts";
import { EXPOSED, OwnTab } from "../browser/tab.ts";
import { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { DEFINES, type Defines } from "./baked.ts";
import * as scripts from "./page_scripts.ts";
import type { Asker, Traffic } from "./traffic.ts";

/** What all sides share. */
export interface Stage {
  browser: Browser;
  origin: string;
  /** The app's folder in the working tree. */
  root: string;
  /** The sign-in, the viewport and the like. */
  options: BrowserContextOptions;
  sessionStorage: [string, string][];
  /** Those of `vue_mock_request`. */
  mocks: MockRule[];
  traffic: Traffic;
  defines: Defines;
}

/** What one version has to itself. */
export interface Version {
  /** Its file tools read that version's text. */
  context: ToolContext;
  /** The origin of its dev server, where that is not the app's. */
  server?: string;
  coverage?: Coverage;
}

/** A side, and its last look. */
export interface Seen {
  side: Side;
  look: Look;
}

/** When a move is made, and with which random numbers. */
export interface Chance {
  time: number;
  seed: number;
}

/** A dev server that has just started has yet to compile the app. */
const LOADING_MS = 180_000;
const ANSWER_MS = 120_000;
/** An image of another site may never come. */
const ASSET_MS = 3000;

/** A version of the app in a tab. */
export class Side implements Asker {
  move = "";
  held = new Set<string>();
  /** The scripts and sheets that its dev server has failed to give in this move. */
  failed = new Set<string>();
  /** How many times its tab has loaded a page. */
  loads = 0;
  /** Where the present move began. */
  since = "0";
  /** Its client, as every other part of the server asks one. */
  page!: Page;
  readonly context: ToolContext;
  /** Its tab, as the driver of steps takes one. */
  readonly own: OwnTab;
  #roster = new Roster();
  #loading = new Map<Request, number>();

  private constructor(
    readonly name: Asker["name"],
    readonly tab: Tab,
    private readonly stage: Stage,
    private readonly version: Version,
  ) {
    const bridge: Pick<Bridge, "roster" | "ready" | "call"> = {
      roster: this.#roster,
      ready: () => Promise.resolve(),
      call: (call) => this.#call(call),
    };
    this.context = { ...version.context, bridge: bridge as Bridge, runs: {} };
    this.own = new OwnTab(tab, []);
  }

  /** Opens a tab that has loaded nothing yet. */
  static async open(name: Asker["name"], stage: Stage, version: Version, chance: Chance) {
    const { browser, origin, options, sessionStorage, mocks, traffic } = stage;
    const context = await browser.newContext({
      ...options,
      bypassCSP: true,
      acceptDownloads: false,
    });
    const server = version.server && new URL(version.server);
    if (server) {
      // A worker whose script we serve counts as remote. An older browser has no such permission.
      await context.grantPermissions(["local-network-access"], { origin }).catch(() => {});
      // A server that renders pages looks for the sign-in.
      const cookies = await context.cookies(origin);
      await context.addCookies(cookies.map((it) => ({ ...it, domain: server.hostname })));
    }
    await context.routeWebSocket(() => true, (socket) => {
      if (!socket.protocols().some((it) => it.startsWith("vite-"))) {
        return traffic.connect(socket, side);
      }
      const dev = socket.connectToServer();
      // That would reload the user's own tabs.
      socket.onMessage((message) => message.includes("vite:invalidate") || dev.send(message));
    });
    await context.addInitScript([
      scripts.sessionScript(origin, sessionStorage, mocks),
      scripts.clientScript(origin),
      scripts.CHANCE_SCRIPT,
      scripts.resetScript(chance.time, chance.seed),
      scripts.SEAL_SCRIPT,
      server ? scripts.hotSocketScript(server.host) : "",
    ].join(";\n"));
    const side: Side = new Side(name, await context.newPage(), stage, version);
    // A request that is cut short by a load or by the end has nobody to answer.
    await context.route(() => true, (route) => side.#route(route).catch(() => {}));
    side.#listen();
    await version.coverage?.follow(side.tab);
    return side;
  }

  /** Begins a move. What is held back, and what happens, is counted from here. */
  async begin(move: string, { time, seed }: Chance): Promise<void> {
    Object.assign(this, { move, held: new Set(), failed: new Set(), since: "0" });
    if (!this.loads) return;
    await this.tab.evaluate(scripts.resetScript(time, seed));
    this.since = (await this.page.read("position", {})).cursor;
  }

  /** Loads an address, and waits for its app. */
  async load(url: string): Promise<void> {
    const options = { waitUntil: "domcontentloaded", timeout: LOADING_MS } as const;
    await this.tab.goto(url, options);
    // A redirect leaves the base on its own server's origin, which has none of the storage.
    const { origin, href } = new URL(this.tab.url());
    if (origin === this.version.server) {
      await this.tab.goto(this.stage.origin + href.slice(origin.length), options);
      this.loads--;
    }
    this.page = await Page.open({ tab: this.name, changes: false }, this.context);
    this.page.endWithin(24 * 3600_000);
    while (!await this.page.read("mounted", {}) && await this.#loaded());
  }

  /** Waits until nothing more follows from the move. Gives what is open all the same. */
  async rest(): Promise<string[]> {
    for (let rounds = 0;; rounds++) {
      await this.#loaded();
      const open = await this.page.read("rest", { since: this.since });
      if (rounds === 5 || !await this.#loaded()) return open;
    }
  }

  look(): Promise<Look> {
    return this.page.read("look", { since: this.since });
  }

  async close(): Promise<void> {
    await this.tab.context().close().catch(() => {});
  }

  /** Waits for the files that are on their way, and says whether there were any. */
  async #loaded(): Promise<boolean> {
    const isLoading = () => this.#loading.values().some((until) => until > Date.now());
    if (!isLoading()) return false;
    while (isLoading()) await sleep(20, undefined, { signal: this.context.signal });
    return true;
  }

  #listen(): void {
    const { tab, name: id, stage: { origin, root } } = this;
    tab.on("request", (request) => {
      const type = request.resourceType();
      if (type === "document" && request.frame() === tab.mainFrame()) this.#loading.clear();
      if (!/^(script|stylesheet|font|image)$/.test(type)) return;
      const isOwn = type !== "image" && request.url().startsWith(origin);
      this.#loading.set(request, Date.now() + (isOwn ? LOADING_MS : ASSET_MS));
    });
    tab.on("requestfinished", (request) => this.#loading.delete(request));
    tab.on("requestfailed", (request) => this.#loading.delete(request));
    tab.on("response", (response) => {
      if (!this.version.server && DEFINES.test(response.url())) {
        this.stage.defines.learn(response.text());
      }
      const isCode = /^(script|stylesheet)$/.test(response.request().resourceType());
      if (isCode && response.status() === 500) this.failed.add(new URL(response.url()).pathname);
    });
    tab.on("domcontentloaded", () => {
      const about = { id, load: `${++this.loads}`, url: tab.url(), origin, root, title: "" };
      const tabs = [{ ...about, protocol: PROTOCOL_VERSION, framed: false, focusedAt: 0 }];
      this.#roster.update({ tabs, refusals: [], uptimeMs: Infinity });
    });
    tab.on("popup", (popup) => popup.close().catch(() => {}));
  }

  async #route(route: Route): Promise<void> {
    const { stage: { origin, traffic, defines }, version: { server } } = this;
    const request = route.request();
    const url = new URL(request.url());
    const [, ours] = /\/__vuesonde\/([\w./-]+)$/.exec(url.pathname) ?? [];
    if (ours && ours !== "sheets") {
      const body = await scripts.served(ours);
      const headers = { "access-control-allow-origin": "*" };
      return await route.fulfill({ body, headers, contentType: "text/javascript" });
    }
    const worker = scripts.workerScript(url.href);
    if (worker) return await route.fulfill({ body: worker, contentType: "text/javascript" });
    if (!ours && (!isSafe(request) || isForData(request, origin))) {
      return await traffic.answer(route, this);
    }
    if (url.origin !== origin || !server) return await route.continue();
    const path = url.pathname + url.search;
    if (!DEFINES.test(path)) return await route.continue({ url: server + path });
    await route.fulfill({
      body: await defines.ofBase(server + path, this.context.signal),
      contentType: "text/javascript",
    });
  }

  async #call({ method, params, showSecrets }: Call): Promise<PageReply> {
    const request = JSON.stringify({ id: 0, method, params, showSecrets });
    // As text, a large answer crosses many times as fast.
    const asking = this.tab.evaluate<string>(
      `${EXPOSED}.answer(${request}).then(JSON.stringify)`,
    );
    const late = Promise.withResolvers<never>();
    const whose = this.version.server ? "base" : "working tree";
    const frozen = `The ${whose}'s page has not answered for ${ANSWER_MS / 1000} s.`;
    const timer = setTimeout(() => late.reject(new Error(frozen)), ANSWER_MS);
    try {
      return JSON.parse(await Promise.race([asking, late.promise]));
    } catch (error) {
      if (!/context was destroyed/.test(String(error))) throw error;
      await this.tab.waitForLoadState("domcontentloaded", { timeout: LOADING_MS });
      throw new TabLost("closed");
    } finally {
      clearTimeout(timer);
    }
  }
}
