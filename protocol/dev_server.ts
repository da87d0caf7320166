/** What a plugin, inside the dev server, tells the page, and what the page makes of it. */
import type { Place } from "./places.ts";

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
 * What a page has run of one of Vite's modules. Its times, like all of a page's, are those of
 * `performance.now()`, and each is the start of a hot update, or 0 for the load of the page.
 */
export interface Run {
  /** The dev server's name for the module's content. */
  stamp: string;
  /** The content that a component's template comes from, when Vue has replaced only that. */
  template?: { stamp: string; at: number };
  /** When it first ran with this content. */
  since: number;
  /** When it last ran. */
  at: number;
  /** Whether it has run more than once. */
  again?: boolean;
}

/** A build of webpack or Rspack that a page has applied. */
export interface AppliedBuild {
  hash: string;
  at: number;
  /** It replaced no module that the page had run. */
  skipped?: boolean;
}

/** The code that one bundler's run time has put into a page. */
export interface PageCode {
  /** It is fetching or applying an update, or is about to reload. */
  busy: boolean;
  /** When the last update began in which a module failed to load. */
  failedAt?: number;
  /** Vite: each module that has run, by its id relative to the project's folder. */
  runs?: Record<string, Run>;
  /** Vite: the addresses of the linked style sheets, which run no script. */
  links?: string[];
  /** webpack: the latest builds, ending with the one that runs. */
  builds?: AppliedBuild[];
  /** webpack: the files of the modules that have run. */
  files?: string[];
  /** webpack: the files whose extracted CSS an update has changed, and no new sheet has brought. */
  oldSheets?: string[];
  /** webpack: the clock's time of an old sheet that has stayed, and overrides its successors. */
  shadowedSince?: number;
}

/** The page's question about the latest save of some files. */
export interface SaveQuestion {
  /** Relative to the project's folder. With neither field, the file that was saved last. */
  file?: string;
  files?: string[];
  /** Have the dev server read a file whose save its watcher has missed. */
  remind?: boolean;
  /** How long ago the page began to load. Ages, unlike times, need no common clock. */
  pageAgeMs: number;
  /** The page's `location.pathname`. */
  path?: string;
  /** Whether the page has a Vue app. */
  mounted?: boolean;
  code?: PageCode[];
}

/** Why a build failed. */
export interface CompileError {
  message: string;
  file?: string;
  line?: number;
}

/** When a page took in the present content of a file. */
export interface Intake {
  /** The first and the last of the hot updates that brought it, by the page's clock. */
  from: number;
  to: number;
  /** Vite: the modules that had to run again for it, by their names in `runs`. webpack: the file. */
  modules: string[];
  /** A module with state that now runs twice. It is `direct` if the changed code imports it. */
  twice?: { file: string; direct: boolean };
  /** Vite: each module at which the app's own `hot.accept` ended the update, and an importer left out. */
  accepted?: Record<string, Accepted>;
}

/** A file whose update a call of `hot.accept` has taken, and an importer that has not run again. */
export interface Accepted {
  file: string;
  importer: string;
}

/** What has become of a save. Of several files, it tells of the one that has fared worst. */
export interface Save {
  /** Relative to the project's folder. */
  file: string;
  /**
   * On its way: `unnoticed` by the file watcher, `building`, or `sent` to the page. The rest are ends.
   * The page has this content: `applied` in place, or `loaded` with the page. It has other content:
   * the file is `broken`, its update `failed` to load, or the page is `stale` for another reason.
   * It has none: the file is `unused` by any build, or `skipped` by this page.
   */
  stage:
    | "unnoticed"
    | "building"
    | "sent"
    | "unused"
    | "skipped"
    | "broken"
    | "failed"
    | "stale"
    | "applied"
    | "loaded";
  /** When it was saved, by the dev server's clock: it tells one save from the next. */
  at: number;
  ageMs: number;
  /** The file's own error if it is `broken`. Otherwise that of another file, which is in its way. */
  error?: CompileError;
  intake?: Intake;
  /** Why the stage means nothing under this dev server. */
  cannotTell?: string;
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

/** A Pinia store that outlived the hot update of its code. */
export interface KeptStore {
  id: string;
  /** The keys that did not get their new initial value. None: the whole old store still runs. */
  keys?: string[];
}

/** Old code of a component that outlived its hot update. */
export interface OldCode {
  component: string;
  /**
   * An `instance` that was not mounted anew, or a part of the `template` that another component
   * holds. A `copy` of the definition, an `heir` that extends it, its `options` in Vue's cache, or
   * the other `exports` of its file.
   */
  kept: "instance" | "template" | "copy" | "heir" | "options" | "exports";
  /** The component that holds the part of the template. */
  by?: string;
}

/** What the page made of an edit. */
export interface EditMethods {
  /**
   * Answers at once, or with `settle` when the app is at rest. It has no `save` while the dev
   * server does not answer.
   */
  edit(params: { files?: string[]; settle?: boolean; remind?: boolean }): {
    plugin: boolean;
    save?: Save;
    symptoms?: Symptom[];
    mounted?: boolean;
    /** Whether the page was loaded after the save. */
    fresh?: boolean;
    /** What threw before the save, and has left a tree that no update can be trusted to mend. */
    stuck?: string;
    keptStore?: KeptStore;
    oldCode?: OldCode;
    /** Only the app's own handler could have brought the new code any further. */
    accepted?: Accepted;
    /** The outermost components that the update mounted anew. */
    remounted?: string[];
    /** What differs on screen since the save, folded. */
    changed?: string[];
  };
}
