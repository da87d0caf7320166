import type { Place } from "./places.ts";

/** An element as a finding names it. Only its `handle` differs between two loads of a page. */
export interface Named {
  label: string;
  handle: string;
}

/** A property of an element that has a part in a fault. The server finds its rule. */
export interface Suspect extends Named {
  property: string;
}

/** What is wrong, with what was measured. Lengths are whole CSS pixels. */
export type Flaw =
  | { kind: "contrast"; ratio: number; color: string; background: string }
  /** Without `by`, it is the edge of the screen that cuts. */
  | { kind: "cut off"; by?: Named; axis: "x" | "y"; hidden: number; whole: boolean }
  | { kind: "squeezed"; width: number; lines: number }
  | { kind: "wide page"; width: number; screen: number }
  | { kind: "out of reach"; obstacle: string }
  | { kind: "broken image"; url: string };

/** One thing that is wrong to the eye. */
export type LayoutFault = Flaw & {
  element: Named;
  /** The start of the element's text. */
  text?: string;
  /** The app's tag that wrote the element, or that of the library's component around it. */
  place?: Place;
  /** How many elements have this same fault. */
  count: number;
  suspects: Suspect[];
};

/** An element's border box, in CSS pixels from the viewport's corner. */
export interface Measures extends Named {
  rect: [x: number, y: number, width: number, height: number];
  display: string;
}

/** Questions about where things are drawn. None scrolls or changes the page. */
export interface LayoutMethods {
  /** The faults in the viewport, in one element, or in the whole page. The worst kinds come first. */
  layout(params: { selector?: string; fullPage?: boolean }): {
    faults: LayoutFault[];
    /** How many more there are than were sent. */
    more: number;
    /** The page is so large that only its start was looked at. */
    partial: boolean;
  };
  box(params: { selector?: string; uid?: string }): Measures & {
    /** The box that lays it out. */
    parent?: Measures;
    viewport: [width: number, height: number];
    /** The size of its content, where that is larger than the box. */
    content?: [width: number, height: number];
    obstacle?: string;
    place?: Place;
    /** Its `writing-mode` and `direction`. */
    flow: [string, string];
  };
  /**
   * The app's tag behind an element, or behind the one `level` steps above it.
   * Of the tags that share a root element, it is the one that gives it `className` or a style.
   */
  tagPlace(params: { selector: string; level: number; className?: string }): { place?: Place };
}
