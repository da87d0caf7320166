/** Where something is: in the app's source, in a template, or in the tree of vnodes. */

/** A place in the app's source, as the page's source maps spell it. */
export interface Place {
  file: string;
  line?: number;
  /** From 0. */
  column?: number;
  /** For a tag of a template, what the server finds its line by. */
  tag?: TagStep[];
}

/** One vnode, as far as it shows in a template. */
export interface TagStep {
  /** A `placeholder` is the comment that a false `v-if` leaves. A `list` is a `v-for`. */
  kind: "element" | "component" | "text" | "fragment" | "list" | "placeholder";
  /** An element's name, or all that a component is known by. */
  names?: string[];
  /** How many of its siblings come before it, and how many there are. Text does not count. */
  position?: [before: number, all: number];
  /** Present at the top of a slot's content: the slot's name, or empty if that is not known. */
  slot?: string;
  /** The number that the compiler gives each branch of a `v-if`. */
  key?: number;
  /** Its props, with the values that are text and cannot have been replaced. */
  given?: Record<string, string | null>;
  /** Whether it may have props that its tag does not name, as a clone does. */
  open?: boolean;
  /** Its own text, or null if that is bound. */
  text?: string | null;
  /** Where the compiler made it, by the source map. */
  at?: Place;
  /** For the content of a slot, what to ask `madeAt` with. */
  address?: Address;
}

/** A vnode that is in the page: the component whose tree holds it, and the way down that tree. */
export interface Address {
  uid: string;
  route: number[];
}
