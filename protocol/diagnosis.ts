/** What the page has seen that may be a fault. The rules in `server/diagnose` judge and word it. */
import type { Component, Shown } from "./components.ts";
import type { NoReplay } from "./evidence.ts";
import type { Place } from "./history.ts";

/** What every sighting has. Texts of the page's are masked. */
export interface Sighting {
  /** The binding, event, element or request that it is about. */
  subject: string;
  component?: Component;
  /** The line behind it, where a stack has told. */
  place?: Place;
  /** How many like sightings it stands for. */
  count?: number;
}

/** Something that a component can read, and whose changes Vue cannot hear. */
export interface Untracked {
  name: string;
  holder: "shallow" | "plain" | "variable" | "prop" | "default";
}

/** A thing that happened, and its line. */
export interface Happening {
  text: string;
  place?: Place;
}

/** Each kind of sighting. */
export interface Sightings {
  /** The screen differs from what its render gives now. */
  stale: Sighting & { shown: Shown; fresh: Shown; untracked: Untracked[] };
  /** A render or a computed that changes something. */
  sideEffects: Sighting & { by: "render" | "computed"; effect: string };
  /** A binding that was copied once, and whose source has another value now. */
  copies: Sighting & { source: string; value: Shown; now: Shown; byPosition: boolean };
  /** A call or a binding of `setup`, by `name`, that has not followed a change of what it read. */
  frozen: Sighting & {
    how: "loader" | "key" | "composable" | "expression";
    name: string;
    value: Shown;
    now: Shown;
  };
  /** A watcher that has not run since a write to what it watches. */
  deafWatchers: Sighting & { why: "not deep" | "replaced" | "late"; write: Happening };
  /** An emit, and what the parent listens for instead. */
  unheard: Sighting & { parent?: Component; listeners: string[] };
  /** An undeclared emit, whose listener is on the root element too. */
  heardTwice: Sighting & { parent?: Component; root: string };
  /** A slot that was given to a component whose render has no outlet for it. */
  unusedSlots: Sighting & { parent?: Component; outlets: string[] };
  /** A tag that was rendered as an unknown element. */
  unresolved: Sighting & { imported: boolean };
  /** The current address, which only a catch-all matched, or nothing did. */
  unmatchedRoutes: Sighting & { catchAll?: string; advice: string };
  /** A model, and the option that would be it but for its type. */
  models: Sighting & { value: Shown; options: Shown };
  /** A template ref whose name is also that of some state. */
  overwrittenRefs: Sighting & { holds: string };
  /** A component that loaded something for one id, and was kept for another. */
  kept: Sighting & { before: Shown; now: Shown; loaded: Happening };
  /** A row that is keyed by position, and whose own state stayed while its item changed. */
  movedRows: Sighting & { parent?: Component; prop: string; value: Shown };
  /** A KeepAlive, its `include`, and the components that it holds or has let go. */
  keepAlives: Sighting & {
    include: string[];
    cached: string[];
    children: [string, string][];
    /** The name of the route whose page is the first of `children`. */
    route?: string;
  };
  /** An object that was meant as a fresh value, and has been written. */
  shared: Sighting & {
    how: "instances" | "rows" | "default" | "reset";
    other: string;
    write: Happening;
  };
  races: Sighting & { late: string; lost: string };
  /** A read that was sent and answered while a change to the same thing was on its way. */
  overtaken: Sighting & { change: string };
  loops: Sighting & { redirects: boolean; turns: number; steps: Happening[] };
  /** A listener, timer or watcher of a component that is gone. */
  leaks: Sighting & { owner: string; runs: number; effect?: Happening };
  /** A failed request after which the screen gained nothing. */
  failures: Sighting & { outcome: string };
  /** An element and what is in its way. The server adds `rule`. */
  obstacles: Sighting & {
    obstacle: string;
    kind: string;
    style?: { selector: string; property: string };
    rule?: string;
  };
  /** A scoped rule that matches nothing, and the element that it would match unscoped. */
  scopedMisses: Sighting & { element: string; passed: boolean };
  /** A transition that has stopped, on an element or between two views. */
  transitions: Sighting & { waiting?: Component; reason?: string };
  mismatches: Sighting & { server?: string; client?: string };
  /** Vue's warnings, and uncaught errors. */
  problems: Sighting & { error: boolean; provider?: Component };
}

/** All that one look at the page found. */
export type Sighted = { [K in keyof Sightings]: Sightings[K][] };

/** Looking for faults. */
export interface DiagnosisMethods {
  sightings(params: {
    selector?: string;
    uid?: string;
    since?: string;
    /** Keeps to what the steps after `since` have touched or caused. */
    acted?: boolean;
    /** Looks only for these. */
    only?: (keyof Sightings)[];
    /** Does not look for these. */
    except?: (keyof Sightings)[];
    /** The caller itself says what is in the way of `selector`, and has run the renders above it. */
    explained?: boolean;
    /** False under `--read-only`, which runs no render. */
    replay: boolean;
  }): {
    sighted: Sighted;
    components: number;
    events: number;
    notes: string[];
    /** Why no render was run, if none was. */
    refusal?: NoReplay;
  };
}
