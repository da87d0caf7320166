/** What MCP processes and the bridge say to each other over HTTP. */
import type { About, PageReply } from "../../protocol/mod.ts";

/** The only address that the bridge listens on. */
export const HOSTNAME = "127.0.0.1";

/** How long a tab has to answer. */
export const ANSWER_TIMEOUT_MS = 10_000;

/** The answer to `GET /hello?nonce=…`. Its shape must never change: every version reads it. */
export interface Hello {
  name: "vuesonde";
  protocol: number;
  version: string;
  pid: number;
  /** Names this listener. Credentials are bound to it, so they die with it. */
  instance: string;
  proof: string;
}

/** A connected page. */
export interface Tab extends About {
  /** From the socket's Origin header, which a page cannot choose. */
  origin: string;
}

/** One line of the stream that answers `POST /control/watch`. */
export interface Snapshot {
  tabs: Tab[];
  /** Why pages were turned away lately, each with its remedy. */
  refusals: string[];
  uptimeMs: number;
}

/** The body of `POST /control/call`. */
export interface Call {
  tab: string;
  /** The page load that the caller chose. The next one in that tab may be another project's. */
  load: string;
  method: string;
  params: unknown;
  showSecrets: boolean;
}

/** How a call ended. `absent` means that it was never sent. */
export type Outcome = { reply: PageReply } | { lost: "absent" | "closed" | "timeout" | "busy" };
