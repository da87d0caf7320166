/** What a page shows, in a form that can be held against another version of the app. */
import type { Shown } from "./components.ts";
import type { EventData } from "./history.ts";
import type { Place, TagStep } from "./places.ts";

/** In CSS pixels, from the top left of the document. */
export type Rect = [x: number, y: number, width: number, height: number];

/** An element that is rendered, or a `::before` or `::after`. The page's texts come only as hashes. */
export interface Drawn {
  /** The index of the one around it, which comes earlier. The first has none. */
  parent?: number;
  tag: string;
  /** The name of the component whose tree holds it. */
  component?: string;
  key?: number;
  firstClass?: number;
  /** Its own text, its value, and its states and attributes that a person can tell. */
  values: Record<string, number>;
  /** An index of `styles`. */
  style: number;
  /** The properties that a script or a library has set inline, as it does from measurements. */
  measured?: string[];
  rect: Rect;
}

/** Something that happened on the way to what the page shows. */
export interface Incident {
  kind: "error" | "warning" | "request";
  /** What it is the same as in another version. For a request, its method and path. */
  id: number;
  /** A request's query and body. */
  detail?: number;
  event: EventData;
}

/** One look at a page. */
export interface Look {
  /** The router's path, or without a router the address from the path on. */
  path: string;
  drawn: Drawn[];
  /** The names of the properties, and each set of their values that occurs. */
  properties: string[];
  styles: string[][];
  incidents: Incident[];
  mounted: boolean;
  /** An error has broken off a render, which may spoil the pages after it. */
  broken: boolean;
  /** Whether the page has more elements than were looked at. */
  cut: boolean;
}

/** One of `drawn`, in words. */
export interface Described {
  selector: string;
  label: string;
  /** The start of all the text in it. */
  text?: Shown;
  values: Record<string, Shown>;
  /** The app's tag that makes it, then the tag that uses that component, and so on. */
  tags: { file: string; steps: TagStep[] }[];
}

/** Comparing two versions. Only the pages of `vue_diff` are asked. */
export interface DiffMethods {
  /** What the router puts before a path to make an address. Null without a router. */
  routerBase(params: Record<string, never>): string | null;
  /** Goes to a path through the router. What that throws is recorded as an error. */
  visit(params: { path: string }): null;
  /** Waits for what began after a cursor, and gives what is still open. */
  rest(params: { since: string }): string[];
  look(params: { since: string }): Look;
  /** Parts of the last look. */
  describe(params: { drawn: number[]; incidents: number[] }): {
    drawn: Described[];
    places: (Place | null)[];
  };
  /** The box of the element that has a handle. */
  rectAt(params: { handle: string }): Rect;
  /** Whether each selector matches an element that is rendered. Null if it cannot be tested. */
  matching(params: { selectors: string[] }): (boolean | null)[];
}
