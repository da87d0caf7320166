import type { Shown } from "./components.ts";
import type { TagStep } from "./evidence.ts";

/** A place in the app's source, as the page's source maps spell it. */
export interface Place {
  file: string;
  line?: number;
  /** From 0. */
  column?: number;
  /** For a tag of a template, what the server finds its line by. */
  tag?: TagStep[];
}

/** The plugin's options that the page obeys. */
export interface PageOptions {
  /** `false` leaves `fetch`, XHR, sockets and storage untouched, and so unrecorded. */
  network: boolean;
  /** `false` never runs a render to answer a question. */
  replay: boolean;
}

/** What the timeline records. */
export type EventKind =
  | "write"
  | "action"
  | "emit"
  | "route"
  | "warning"
  | "error"
  | "hmr"
  | "request"
  | "storage"
  | "console"
  | "watch"
  | "mount"
  | "input";

/** What is recorded only as the cause of something else. */
export type CauseKind = "timer" | "listener" | "hook";

/**
 * What an event is worth where not all fit: a mount or a read is `detail`, a write is `state`, a
 * request, a stored value or a route is `outside`, and what failed or was turned away is `trouble`.
 */
export const WEIGHTS = { detail: 0, state: 1, outside: 2, trouble: 3 } as const;

/** One thing that happened. */
export interface TimelineEvent {
  kind: EventKind | CauseKind | "reply" | "render";
  /** Milliseconds since the page began to load. */
  time: number;
  text: string;
  /** How many like events it stands for, and the time of the last if that is much later. */
  count: number;
  until?: number;
  /** The code that did it. */
  place?: Place;
  /** One of `WEIGHTS`, in what followed a step. */
  weight?: number;
  /** How many of its causes stand above it. */
  depth?: number;
  /** Its causes, nearest first, where none stands above it. */
  because?: { text: string; place?: Place }[];
}

/** Some of the timeline, oldest first. */
export interface Timeline {
  events: TimelineEvent[];
  /** How many matching events come before, and after, those given. */
  earlier: number;
  later: number;
  /** How many events of each kind the bounded logs have lost. */
  dropped: [EventKind, number][];
  cursor: string;
  notes: string[];
}

/** The re-renders of one component, or of all instances of one. */
export interface RenderGroup {
  name: string;
  /** The instance that rendered most. */
  uid?: string;
  file?: string;
  instances: number;
  count: number;
  /** How many of the latest renders the causes are counted over. */
  sampled: number;
  ownMs: number;
  /** Where these are renders of its slots, the library's components that rendered them. */
  slotsIn?: string[];
  /** `isPassed`: the cause is a prop or a listener, which its tag passed anew. */
  causes: { text: string; count: number; isPassed?: boolean }[];
  moreCauses: number;
}

/** Who re-rendered, busiest first. */
export interface Renders {
  groups: RenderGroup[];
  moreGroups: number;
  /** Re-renders of library components that hold no slot of the app's, where they are not listed. */
  library: number;
  dropped: number;
  cursor: string;
  notes: string[];
}

/** Something that turned a navigation: a guard, or a route's `redirect`. */
export interface Turn {
  text: string;
  place?: Place;
}

/** How the wait after an action ended. */
export interface Settling {
  ending: "settled" | "busy";
  /** What the action began and has not finished, such as `GET /api/user`. */
  open: string[];
}

/** What has happened in the page, and acting in it. */
export interface HistoryMethods {
  timeline(params: { kind?: EventKind; filter?: string; since?: string }): Timeline;
  renders(params: { uid?: string; since?: string; library?: boolean }): Renders;
  navigate(params: { to: string }): {
    from: string;
    at: string;
    outcome:
      | "arrived"
      | "redirected"
      | "blocked"
      | "cancelled"
      | "already there"
      | "threw"
      | "pending";
    matched: boolean;
    /** The path of the route that matched, if it is one that takes every path. */
    catchAll?: string;
    /** What it began and has not finished. */
    open: string[];
    error?: Shown;
    turns: Turn[];
    problems: TimelineEvent[];
  };
  /** Loads the page anew, at a path of the app or where it is. It answers before it goes. */
  reload(params: { to?: string }): null;
}
