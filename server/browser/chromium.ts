/** A headless Chromium, spoken to over a pair of pipes. */
import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";

const PROGRAMS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

/**
 * A pipe opens no port that another process could use, and Chromium exits when it closes, so also
 * when we are killed. With no `--user-data-dir`, a headless one makes a profile and then removes it.
 */
const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-extensions",
  "--disable-sync",
  "--disable-dev-shm-usage",
  "--password-store=basic",
  "--use-mock-keychain",
  "--mute-audio",
];

const ANSWER_MS = 20_000;

/** A message of the DevTools protocol: an answer, or an event. */
interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
}

/** A running browser. It emits each event of the DevTools protocol under its name. */
export class Chromium extends EventEmitter {
  #sent = 0;
  #stderr = "";
  #exited = new AbortController();

  private constructor(private readonly child: ChildProcess, readonly sandboxed: boolean) {
    super();
    const [, , stderr, input, output] = child.stdio as [null, null, Readable, Writable, Readable];
    stderr.on("data", (chunk) => this.#stderr = (this.#stderr + chunk).slice(-2000));
    // A write to a browser that has gone fails, and `exit` reports that better.
    for (const pipe of [input, output]) pipe.on("error", () => {});
    child.on("close", () => this.#exited.abort());
    let rest = "";
    output.setEncoding("utf8").on("data", (chunk) => {
      const texts = (rest + chunk).split("\0");
      rest = texts.pop()!;
      for (const text of texts) {
        const message: Message = JSON.parse(text);
        this.emit(message.method ?? `answer ${message.id}`, message.params ?? message);
      }
    });
  }

  /** Starts the named program, or the first known one that is installed. */
  static async launch(named?: string): Promise<Chromium> {
    for (const program of named ? [named] : PROGRAMS) {
      try {
        return await Chromium.#start(program, true);
      } catch (error) {
        if ((error as { code?: string }).code !== "ENOENT") throw error;
      }
    }
    throw new Error(
      `${
        named ? `VUESONDE_BROWSER, ${named}, was not` : "No Chromium, Chrome or Edge was"
      } found. ` +
        "Install one, or set VUESONDE_BROWSER to its path.",
    );
  }

  static async #start(program: string, sandboxed: boolean): Promise<Chromium> {
    const child = spawn(program, sandboxed ? FLAGS : [...FLAGS, "--no-sandbox"], {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    });
    await once(child, "spawn");
    const browser = new Chromium(child, sandboxed);
    try {
      await browser.send("Browser.getVersion");
      return browser;
    } catch (error) {
      child.kill("SIGKILL");
      // Chromium has no sandbox as root, or in most containers, and says so as it exits.
      if (sandboxed && /sandbox/i.test(browser.#stderr)) return Chromium.#start(program, false);
      const [last] = browser.#stderr.trim().split("\n").slice(-1);
      throw new Error(
        `${program} did not start as a Chromium. ${last || (error as Error).message}`,
      );
    }
  }

  /** Calls a method of the browser, or of the page that `sessionId` is attached to. */
  async send<T>(method: string, params: object = {}, sessionId?: string): Promise<T> {
    const id = ++this.#sent;
    const signal = AbortSignal.any([this.#exited.signal, AbortSignal.timeout(ANSWER_MS)]);
    const answer = once(this, `answer ${id}`, { signal }) as Promise<Message[]>;
    (this.child.stdio[3] as Writable).write(
      `${JSON.stringify({ id, method, params, sessionId })}\0`,
    );
    const [{ result, error }] = await answer.catch(() => {
      const cause = this.#exited.signal.aborted ? "has exited" : `did not answer ${method}`;
      throw new Error(`The browser ${cause}.`);
    });
    if (error) throw new Error(`The browser refused ${method}: ${error.message}`);
    return result as T;
  }

  /** Ends it in a way that lets it remove its profile. */
  async close(): Promise<void> {
    if (this.#exited.signal.aborted) return;
    const exited = once(this.child, "exit", { signal: AbortSignal.timeout(3000) });
    this.send("Browser.close").catch(() => {});
    await exited.catch(() => this.child.kill("SIGKILL"));
  }
}
