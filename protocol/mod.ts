/**
 * The contract between the page and the server: the messages on the page's socket, and each
 * method's parameters and result. It is shared with the browser and with Node, so it imports
 * nothing but the types in `protocol/`.
 *
 * @module
 */
import type { ComponentMethods } from "./components.ts";
import type { DiagnosisMethods } from "./diagnosis.ts";
import type { DiffMethods } from "./diff.ts";
import type { EditMethods } from "./dev_server.ts";
import type { EvidenceMethods } from "./evidence.ts";
import type { HistoryMethods } from "./history.ts";
import type { LayoutMethods } from "./layout.ts";
import type { PictureMethods } from "./picture.ts";
import type { RanMethods } from "./ran.ts";
import type { StateMethods } from "./state.ts";
import type { StepMethods } from "./steps.ts";
import type { StyleMethods } from "./styles.ts";

export type * from "./components.ts";
export type * from "./dev_server.ts";
export type * from "./diagnosis.ts";
export type * from "./diff.ts";
export type * from "./evidence.ts";
export type * from "./history.ts";
export type * from "./layout.ts";
export type * from "./picture.ts";
export type * from "./places.ts";
export type * from "./ran.ts";
export type * from "./state.ts";
export type * from "./steps.ts";
export type * from "./styles.ts";

/** Raised when a page and a bridge, or two processes, could misread each other. */
export const PROTOCOL_VERSION = 2;

/** The bridge's port unless another is named. */
export const DEFAULT_PORT = 7663;

/** The longest message that a page may send, in UTF-16 units. */
export const MAX_MESSAGE_LENGTH = 256 * 1024;

/** Everything that a page can be asked. */
export interface Methods
  extends
    ComponentMethods,
    DiagnosisMethods,
    DiffMethods,
    EditMethods,
    EvidenceMethods,
    HistoryMethods,
    LayoutMethods,
    PictureMethods,
    RanMethods,
    StateMethods,
    StepMethods,
    StyleMethods {}

/** The name of a method. */
export type Method = keyof Methods;
/** What a method takes. */
export type Params<M extends Method> = Parameters<Methods[M]>[0];
/** What a method answers. */
export type Result<M extends Method> = ReturnType<Methods[M]>;

/** What a page says of itself: first on connecting, then whenever it changes. */
export interface About {
  protocol: number;
  /** Names the tab. It survives a reload. */
  id: string;
  /** Names this page load. Every component id and change id starts with it. */
  load: string;
  url: string;
  title: string;
  /** True inside an iframe. */
  framed: boolean;
  /** True until the page's load event. */
  loading?: boolean;
  /** When the tab was opened or last focused, in epoch milliseconds. */
  focusedAt: number;
  /** The project's folder, as a plugin saw it. */
  root?: string;
  /** The source file of a root component: without a plugin, the only sign of the project. */
  file?: string;
  /** The `project` of the first question that named one. It stands in where there is no sign. */
  project?: string;
}

/** A question to a page. */
export interface PageRequest {
  id: number;
  method: string;
  params: unknown;
  showSecrets: boolean;
  /** A digest of the asker's project. */
  project?: string;
  /** A page that was frozen drops a request after this time, when nobody waits for it. */
  expires: number;
}

/** A page's answer: a result or a reason, and where the page was when it answered. */
export interface PageReply {
  id: number;
  url: string;
  result?: unknown;
  error?: string;
  /** Of the secrets that the page holds, so that the server can mask them in quoted source. */
  fingerprints?: number[];
}

/** All that a page may send. */
export type PageMessage = { about: About } | { reply: PageReply };

/** The answer to the bridge's `GET /hello?nonce=…`. Its keys must stay: every version reads it. */
export interface Hello {
  name: "vuesonde";
  protocol: number;
  version: string;
  pid: number;
  /** Names this listener. Credentials are bound to it, so they die with it. */
  instance: string;
  /** The HMAC of {@link proofText} under the user's secret. */
  proof: string;
  /** Where that secret is kept, for a process of the same user that has another home folder. */
  secretFile?: string;
}

/** What a bridge signs, to show that it knows the secret. */
export function proofText(port: number, instance: string, nonce: string): string {
  return JSON.stringify(["proof", port, instance, nonce]);
}

/** The header, which no page can set, in which a relay names the folder of a page that it served. */
export const SERVED_HEADER = "x-vuesonde-served";

/** Whether an origin's host is this machine, whatever DNS says. */
export function isLoopbackHost(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127\.0\.0\.1|\[::1\])$/.test(hostname);
}
