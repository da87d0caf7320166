/** The faults that the page can observe. `server/diagnose` words them. */
import type { Component, Shown } from "./components.ts";
import type { NoReplay } from "./evidence.ts";
import type { PlacedEvent, Turner } from "./history.ts";
import type { CssDeclaration } from "./styles.ts";
import type { Place } from "./places.ts";

/** What is known of every fault. Texts of the page's are masked. */
export interface Observation {
  /** The binding, event, element or request that it is about. */
  subject: string;
  component?: Component;
  /** From a stack, a tag or a declaration. */
  place?: Place;
  /** How many like it there are. */
  count?: number;
}

/** Something that a component can read, and whose changes Vue does not track. */
export interface Untracked {
  name: string;
  holder: "shallow" | "plain" | "variable" | "replaced" | "prop" | "default";
}

/** What is known of each kind of fault besides. */
interface Details {
  watcherLoops: { turns: number; steps: PlacedEvent[] };
  redirectLoops: { steps: { at: string; guard: Turner; result: Shown }[] };
  /** Uncaught errors, and the warnings of Vue's that name a fault. */
  problems: {
    /** `loop` is the error with which Vue or the router gives up on one. */
    about: "error" | "loop" | "readonly" | "watch source" | "inject" | "listeners";
    provider?: Component;
  };
  /** The screen differs from what its render gives now. `subject` is the element. */
  stale: {
    what: "text" | "v-if" | "key" | "v-show" | "rows" | "attribute";
    attribute?: string;
    shown: Shown;
    fresh: Shown;
    untracked: Untracked[];
  };
  /** `subject` was made from `source` once, and that has changed from `before` to `now`. */
  copies: {
    how: Exclude<ReadOnce["how"], "after await" | "defaults">;
    source: string;
    before?: Shown;
    now: Shown;
    /** The component is in a list that is keyed by position. */
    byPosition: boolean;
    /** The source is known only by its name and its former value. */
    inferred?: boolean;
  };
  /** A watcher that has not run since a write that it seems to be there for. */
  watchers: { why: "not deep" | "replaced" | "after await"; write: PlacedEvent };
  /** `subject` is the state that was written. It is empty for a request. */
  sideEffects: { by: "render" | "computed" };
  races: { late: PlacedEvent; lost: PlacedEvent };
  /** A read that was sent and answered while a change to the same thing was on its way. */
  overtaken: { change: PlacedEvent };
  /** An emit that had no listener. */
  unhandledEvents: {
    parent?: Component;
    tag?: Place;
    listeners: string[];
    /** Those of `listeners` that the component neither declares nor has emitted. */
    unknown: string[];
    /** It was all that a click did. */
    isOnlyEffect: boolean;
  };
  /** An undeclared emit, whose listener is on the root element too. */
  doubledEvents: { parent?: Component; tag?: Place; root: string; rootListeners: number };
  unusedSlots: { parent?: Component; outlets: string[] };
  /** A tag that was rendered as an unknown element. */
  unresolved: { imported: boolean };
  unmatchedRoutes: {
    catchAll?: string;
    addedLater: boolean;
    /** The route that has taken the name with which this one was declared. */
    replacedBy?: { name: string; path: string };
    nearest?: string;
  };
  /** A model, and the options of which one would be it but for its type. */
  models: { value: Shown; options: Shown; child?: Component };
  /** A template ref whose name is also that of some state. */
  overwrittenRefs: { holds: string; declared: Place };
  /** A component that loaded something for one id, and was reused for another. */
  reused: { by: "route param" | "prop"; before: Shown; now: Shown; loaded: PlacedEvent };
  /** A row that is keyed by position, and whose own state stayed while its item changed. */
  movedRows: { prop: string; value: Shown };
  /** `subject` is the entry of `include`. Without a `name`, that is `""`, and keeps `cached`. */
  keepAlives: { name?: string; cached: string[] };
  /** An object that was meant to be a fresh one, and has been written. */
  shared: { how: "instances" | "rows" | "default" | "reset"; other?: string; write: PlacedEvent };
  /** `subject` is the component that is gone, and `detail` an event's name or a delay. */
  leaks: { what: string; detail?: string; runs: number; effect?: PlacedEvent };
  /** A failed request after which nothing was written that could tell the user. */
  failures: { reply: PlacedEvent };
  /** `culprit` is the component that Vue has warned about. */
  transitions: { why: "endless" | "not done" | "out-in"; culprit?: string };
  /** An element, and what is in its way. */
  obstacles: {
    handle: string;
    kind: "covered" | "clipped" | "off screen" | "trapped" | "pointer-events" | "error overlay";
    obstacle: string;
    style?: { selector: string; property: string };
  };
  /** A scoped rule that matches nothing, and the element that it would match without its scope. */
  scopedMisses: { element: string; className: string; passed: boolean; rule: CssDeclaration };
  mismatches: { server?: string; client?: string };
  duplicateKeys: unknown;
}

/** A kind of fault. */
export type FaultKind = keyof Details;

/** One fault of a kind. */
export type Fault<K extends FaultKind> = Observation & Details[K];

/** All that one diagnosis found, worst kind first. */
export type Faults = { [K in FaultKind]?: Fault<K>[] };

/** A path that a component's script reads once, where Vue does not track it. */
export interface ReadOnce {
  /** What becomes of the value. */
  how:
    | "copy"
    | "provided"
    | "expression"
    | "composable"
    | "query argument"
    | "query function"
    | "after await"
    | "defaults";
  /** The variable and the key that get it, the key that is provided, or the function that is called. */
  target: string[];
  /** Starts with a name of the script's, or with `props`. */
  path: string[];
  /** The path starts at what this function returns. */
  call?: string;
  /** Only the members of the value are taken. */
  isSpread?: boolean;
  /** The script assigns the same value to the same target again. */
  isReset?: boolean;
  line: number;
}

/** What the page needs to know of a component's file. It has names, and none of the file's text. */
export interface ComponentSource {
  readOnce: ReadOnce[];
  /** The refs and reactive objects that it makes itself. `isData`: as a model, or a filled record. */
  state: { name: string; line: number; isData: boolean }[];
  /** Its `<slot>`s. Absent if it may render any slot. */
  outlets?: string[];
  /** It reads a route's params, and has no hook for their change. */
  readsParams: boolean;
}

/** Which part of the page, and of its past, to look at. */
export interface DiagnosisScope {
  selector?: string;
  uid?: string;
  since?: string;
  /** Keeps to what the steps after `since` have touched or caused. */
  acted?: boolean;
  only?: FaultKind[];
  except?: FaultKind[];
  /** The caller itself says what is in the way of `selector`, and has run the renders above it. */
  explained?: boolean;
}

/** Looking for faults. */
export interface DiagnosisMethods {
  /** The files of the app's components in a scope. */
  componentFiles(params: DiagnosisScope): string[];
  diagnose(
    params: DiagnosisScope & {
      sources: Record<string, ComponentSource>;
      /** False under `--read-only`, which runs no render. */
      replay: boolean;
    },
  ): {
    faults: Faults;
    components: number;
    events: number;
    notes: string[];
    /** The kinds of fault that were not looked for to the end: for lack of time, or by an error. */
    unchecked: { kind: FaultKind; error?: Shown }[];
    /** The warnings that name none of these faults. */
    warnings?: { count: number; last: string };
    /** Why no render was run, if none was. */
    refusal?: NoReplay;
  };
}
