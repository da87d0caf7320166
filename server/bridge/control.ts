/** What MCP processes and the bridge say to each other over HTTP. */
import type { About, PageReply } from "../../protocol/mod.ts";

/** The only address that the bridge listens on. */
export const HOSTNAME = "127.0.0.1";

/** How long a tab has to answer. */
export const ANSWER_TIMEOUT_MS = 10_000;

/** The header of `POST /control/watch` that holds a digest of the caller's project. */
export const PROJECT_HEADER = "x-vuesonde-project";

/** A connected page. */
export interface Tab extends About {
  /** From the socket's Origin header, which a page cannot choose. */
  origin: string;
  /** It has the origin of the dev server that relays it, so its `root` is more than its own word. */
  isServed?: boolean;
}

/** One line of the stream that answers `POST /control/watch`. */
export interface Snapshot {
  tabs: Tab[];
  /** Why pages were turned away lately, each with its remedy. */
  refusals: string[];
  uptimeMs: number;
  /** How many projects have a process on this bridge. */
  projects?: number;
}

/** The body of `POST /control/call`. */
export interface Call {
  tab: string;
  /** The page load that the caller chose. The next one in that tab may be another project's. */
  load: string;
  method: string;
  params: unknown;
  showSecrets: boolean;
  project?: string;
}

/** How a call ended. `absent` means that it was never sent. */
export type Outcome = { reply: PageReply } | { lost: "absent" | "closed" | "timeout" | "busy" };
