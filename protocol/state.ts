import type { Component, Shown } from "./components.ts";

/** A named value. */
export interface Field {
  name: string;
  value: Shown;
  /** `ref`, `computed`, `reactive`, `data`…, or where an injection comes from. */
  kind?: string;
}

/** Fields under one heading, such as `props` or `getters`. */
export interface Section {
  title: string;
  fields: Field[];
}

/** Which part of a component or store to show. */
export interface Slice {
  path?: string;
  depth?: number;
  /** Counts fields; with `path`, the items, keys or characters of that value. */
  offset?: number;
}

/** The part of a component or store that was asked for. */
export interface Contents {
  sections: Section[];
  /** How many fields follow those given. */
  more: number;
  /** Whether any value is shown in part. */
  cut: boolean;
}

/** One value, before and after. */
export interface Write {
  path: string;
  before: Shown;
  after: Shown;
  /** Why `after` is not what was asked for. */
  note?: string;
}

/** What a change did, as read back from the page. */
export interface Change {
  /** For `restore`. Absent when nothing changed. */
  id?: string;
  writes: Write[];
  /** How many writes follow those given. */
  more: number;
  note?: string;
  /** What it began and has not finished, such as a request. */
  open?: string[];
}

/** Something that a library holds, as the page has it, by which the server finds its line. */
export interface Written {
  /** A translation, a form's rule, a field of Vuex's state, or the call that is given a key. */
  kind: "message" | "rule" | "state" | "key";
  /** The Vuex module, unless it is the root. */
  module?: string;
  /** The keys that lead to it. */
  keys: string[];
  /** The message. */
  text?: string;
  /** For a translation. */
  locale?: string;
  /** The component that it belongs to, which is searched first. */
  file?: string;
}

/** Reading and changing the state of components and stores. */
export interface StateMethods {
  inspect(params: Slice & { uid: string; capture?: boolean }): Contents & {
    component: Component;
    parent?: Component;
    stores: string[];
    notes: string[];
    /** Whether its setup variables cannot be listed. */
    unnamed: boolean;
    /** The remote that it comes from. */
    remote?: string;
    /** With `capture`: how many refs could not be reached. Absent if nothing was rendered. */
    missed?: number;
  };
  stores(params: { offset?: number }): { stores: { id: string; keys: string }[]; total: number };
  /** Without `store`, the path starts with its name. */
  store(params: Slice & { store?: string }): Contents & {
    id: string;
    callable: { title: string; names: string[] }[];
  };
  setState(params: { uid: string; path: string; value: string; add?: boolean }): Change;
  /** The patch travels as JSON text, so that a `__proto__` key arrives and can be refused. */
  patchStore(params: { store: string; patch: string; add?: boolean }): Change;
  callAction(params: { store: string; action: string; args?: string }): Change & {
    outcome: "returned" | "threw" | "running";
    value?: Shown;
  };
  restore(params: { change?: string }): Change & { restored: string[] };
}
