import type { Component, Shown } from "./components.ts";
import type { Place } from "./history.ts";

/** What something reads, or what reads it. */
export interface Branches {
  next: GraphNode[];
  /** How many more there are than `next` holds. */
  more?: number;
}

/** One node of the reactive graph: a value, a watcher or a render. */
export interface GraphNode extends Branches {
  /** The component that holds it. With no `store` either, no name leads to it. */
  component?: Component;
  store?: string;
  /** Its path below its owner. `*` stands for several items of a list. */
  keys: (string | number)[];
  /** `ref`, `computed`, `prop`, `state`, `getter`, `render`, `watcher`… */
  kind: string;
  value?: Shown;
  /** How many like nodes this one stands for, when more than one. */
  count?: number;
  /** Where a nameless value was read or, in the direction `down`, where it reads. */
  site?: Place;
  /** Why `next` is empty: the node came up before, or lies too deep. */
  end?: "repeat" | "deep";
}

/** A name in a component's template, and the steps from it. */
export interface ValuePath {
  uid: string;
  /** A nested path is a computed key. A `row` is the nth item of a `v-for`, or that item's key. */
  steps: (string | number | ValuePath | { row: number; key?: boolean })[];
}

/** What reading a path gave. */
export interface Reading extends Branches {
  /** The keys that were taken. They stop short of a built-in method. */
  keys: (string | number)[];
  value: Shown;
  /** What its first name is bound to: a kind of binding, `function` or `unknown`. */
  kind: string;
  /** Set when that name is injected. With no provider, the app provides it. */
  injected?: { key: string; provider?: Component };
}

/** A node of the virtual DOM. A lineage lists one and all above it, innermost first. */
export interface Ancestor {
  /** An element's tag or a component's name. A fragment has none. */
  name?: string;
  component?: Component;
  /** The component whose template wrote it. Hoisted markup does not say. */
  author?: Component;
  /** Where in that template, if a plugin tagged it. */
  tag?: string;
  /** Its position among its siblings. */
  index: number;
  /** Whether it is the fragment of a `v-for`. */
  list: boolean;
  /** The names that it was given, with the values that are short strings. */
  given: Record<string, Shown | null>;
  /** The value that it has for what was asked about. */
  value?: Shown;
  /** Whether that is a declared prop, and so does not fall through. */
  declared?: boolean;
}

/** The thing that a question is about. */
export interface Subject {
  label: string;
  /** The value of `what`. */
  value?: Shown;
  /** For `visibility`, the lineage starts at the element that hides it. */
  lineage: Ancestor[];
  /** Whether the element has no vnode, so that the lineage starts above it. */
  foreign: boolean;
}

/** What one component's template has rendered, or within one element of it. */
export interface Rendered {
  component: Component;
  /** By template tag: the uid of the component there, or "" for an element. Absent without tags. */
  tags?: Record<string, string>;
  /** The component, itself or one above it, that KeepAlive holds out of the page. */
  inactive?: string;
}

/** Questions about why. The page gives facts; the server joins them with the source. */
export interface ExplainMethods {
  graph(params: { uid?: string; store?: string; key?: string; direction?: string }): {
    nodes: { node: GraphNode; up?: Branches; down?: Branches }[];
    total: number;
    /** False on a production build of Vue, which does not report reads. */
    traced: boolean;
  };
  subject(params: { selector?: string; uid?: string; what?: string }): Subject;
  reading(params: ValuePath): Reading;
  rendered(params: { uid: string; selector?: string }): Rendered;
  /** The first instance of each of the app's own components. */
  authors(params: Record<string, never>): { component: Component; instances: number }[];
}
