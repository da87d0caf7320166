import type { Answer } from "./connection.ts";
import { tabId } from "../dom/tab.ts";

/** What the client shows under `Symbol.for("vuesonde")`. A browser that we drive reads it. */
export const exposed: {
  tab: string;
  /** How a page of `vue_diff`, which has no connection, is asked. */
  answer?: Answer;
  /** The element of a handle. It is there once the page has been asked something. */
  element?(handle: string): Element;
  /** The result of an `evaluate` step, until the page has shown it. */
  evaluated?: unknown;
} = { tab: tabId };
