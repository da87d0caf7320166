/** What a plugin, inside the dev server, tells the page, and what the page makes of it. */
import type { Place } from "./history.ts";

/** How a page gets to the bridge. */
export interface Directions {
  /**
   * `relay`: through the dev server. `wait`: the same, but no bridge is running yet. `direct`: the
   * dev server is in a container, so the page must look for itself. `none`: the page is on another
   * device.
   */
  route: "relay" | "wait" | "direct" | "none";
  /** The bridge's port. */
  port?: number;
  /** The real path of the project's folder. */
  root?: string;
}

/**
 * How far the page has got with one build. A plugin's script in the page sends this, whenever it
 * changes, as the detail of a `vuesonde:hot` event.
 */
export interface HotUpdate {
  /** The dev server's name for the build. */
  version: string;
  /** The page is still fetching or applying it, or is about to reload. */
  busy?: boolean;
  /** The build changed only modules that this page has not loaded. */
  skipped?: boolean;
  /** A module did not load. */
  failed?: boolean;
  /** When the page began to apply it, by `performance.now()`, if it applies builds one by one. */
  time?: number;
  /** Whether the page has a file by now: a skipped build changed nothing, or it was loaded later. */
  has?(file: string): boolean;
  /** What it replaced, for the timeline. */
  files?: string[];
}

/** The page's question about a file's latest save. */
export interface SaveQuestion {
  /** Relative to the project's folder. Without it, the file that was saved last. */
  file?: string;
  /** How long ago the page began to load. Ages, unlike times, need no common clock. */
  pageAgeMs: number;
  updates: HotUpdate[];
}

/** Why a build failed. */
export interface CompileError {
  message: string;
  file?: string;
  line?: number;
}

/** What has become of a save. */
export interface Save {
  /** Relative to the project's folder. */
  file: string;
  /**
   * On its way: `unheard` by the file watcher, `building`, or `sent` to the page. The rest are
   * ends: `unused` is in no build, and `skipped` is in one but not in this page.
   */
  stage:
    | "unheard"
    | "building"
    | "sent"
    | "unused"
    | "skipped"
    | "broken"
    | "failed"
    | "applied"
    | "loaded";
  /** When it was saved, by the dev server's clock: it tells one save from the next. */
  at: number;
  ageMs: number;
  error?: CompileError;
  /** The `time` of its own update. What came earlier was caused by the builds before it. */
  appliedFrom?: number;
}

/** A warning or an error, as it stands to a save. */
export interface Symptom {
  kind: "warning" | "error";
  text: string;
  place?: Place;
  /** It occurred before the save. */
  before: boolean;
  /** It has occurred since. One that has not is listed only if its component has run again. */
  after: boolean;
}

/** What the page made of an edit. */
export interface EditMethods {
  /**
   * Answers at once, or with `settle` when the app is at rest. It has no `save` while the dev
   * server does not answer.
   */
  edit(params: { file?: string; settle?: boolean }): {
    plugin: boolean;
    save?: Save;
    symptoms?: Symptom[];
    mounted?: boolean;
    /** A component that threw before the save, and has not rendered since. */
    stuck?: string;
  };
}
