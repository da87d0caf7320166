import type { Place } from "./places.ts";

/** What the server needs of the page, to put V8's coverage and profile into the app's own terms. */
export interface RanMethods {
  /** The source of each position in a script, counted from 1. A package's code has none. */
  sourcePlaces(
    params: { url: string; positions: [line: number, column: number][] },
  ): (Place | null)[];
  /** The app's files that wrote those of some elements that are in the page. */
  writtenIn(params: { selectors: string[] }): string[];
  /** The tag that made a component. */
  componentPlace(params: { uid: string }): { place?: Place };
}
