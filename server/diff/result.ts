/** What a comparison has found. Its texts have been masked in the page, but are still page text. */
import type { Area, Rect } from "../../protocol/mod.ts";
import type { ChangedFile, Changes } from "./changes.ts";

/** The edits among which is the one that makes a difference. Without hunks, it is the whole file. */
export type Cause = Pick<ChangedFile, "path" | "status" | "hunks">[];

/** Where an element is on each side that has it. */
export interface Boxes {
  before?: Rect;
  after?: Rect;
}

/** One thing that differs, on however many pages. Places are written as replies write them. */
export interface Difference {
  /** An `error` or a `finding` is new, and is a fault by itself. */
  kind: "error" | "finding" | "warning" | "address" | "content" | "request" | "style";
  /** What differs, such as `span.price text "$5" → "$50"`. */
  subject: string;
  /** For a style, each property with its two values. */
  changes: string[];
  /** Each binding or tag that has it, or the code that threw or asked. */
  at: string[];
  /** Where `at` is in an edited file: the tags, in files that are not, which use that component. */
  usedAt: string[];
  /** The rule that sets the style now. */
  rule?: string;
  /** Absent while it is sought, and where the line at `at` has itself changed. */
  cause?: Cause | { untried: string[] };
  /** Whether it lies in a file that was not edited, is only used by one, or neither. */
  reach: "outside" | "used outside" | "inside";
  /** Whether a later page has other words or values than `subject` gives. */
  varies?: boolean;
  /** The path of each page that has it, with its elements there. */
  pages: Map<string, Map<string, Boxes>>;
}

/** A masked picture, and the area of the page that it shows. */
export interface PagePicture extends Area {
  /** In base64. */
  data: string;
  mimeType: string;
}

/** A page, or a step of the run. */
export interface ComparedPage {
  /** The route, or `step 2`. */
  path: string;
  /** Where both sides went instead. */
  landed?: string;
  /** The requests that were not sent. */
  held: string[];
  /** Why some or all of it could not be compared. */
  gap?: string;
  /** How many differences were left out, since the base has them against itself. */
  noise: number;
  /** How many elements only changed size along with the differences. */
  pushed: number;
  /** Only where they were asked for, and the page has a difference. */
  pictures?: { before: PagePicture; after: PagePicture };
}

/** Changed lines of which the comparison proves nothing. */
export interface Unproven {
  file: string;
  why: "not loaded" | "not run" | "run in part" | "matches nothing" | "unknown";
  lines: number[];
}

/** All that is known so far. */
export interface Comparison {
  changes: Changes;
  /** What it is doing. Absent once it is done. */
  doing?: string;
  /** Whether every page has been compared, so that only causes are still to come. */
  hasAllPages: boolean;
  pages: ComparedPage[];
  /** How many pages and steps there are in all. */
  planned: number;
  /** What matters most comes first. */
  differences: Difference[];
  /** Known once it is done. */
  unproven: Unproven[];
  /** Changed files that only the dev server reads, and may not have read again. */
  stale: string[];
  /** Sentences on what was skipped or cannot be shown. */
  notes: string[];
}
