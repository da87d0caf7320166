import type { Component } from "./components.ts";
import type { Renders, Timeline } from "./history.ts";

/** What a person does to one element. */
export const GESTURES = ["click", "fill", "press", "select", "check", "hover"] as const;

/** One of {@link GESTURES}. */
export type Gesture = typeof GESTURES[number];

/** The session-storage key under which a tab hands its name and load count to its next page. */
export const TAB_KEY = "vuesonde:tab";

/** A line of what is on screen, or the component that wrote the lines below. */
export type ScreenLine = { text: string } | { component: Component };

/** The element that a step means. */
export interface Target {
  handle: string;
  label: string;
  /** A selector that finds it again after a reload, where the step gave a handle. */
  lasting?: string;
}

/** Why a step cannot be done, or its expectation is not met. */
export interface Refusal {
  reason: string;
  /** What to explain about which element; or that nothing matched. */
  about?: { selector: string; what: string } | "missing";
  /** The style that is in the way. */
  style?: { selector: string; property: string };
}

/** What followed an action. */
export interface Aftermath {
  /** The cursor at which the action began. */
  since: string;
  /** What the app is still at work on. */
  open: string[];
  timeline: Timeline;
  renders: Renders;
}

/** A rule for the page's requests. */
export interface MockRule {
  url: string;
  method?: string;
  status?: number;
  statusText?: string;
  body?: string;
  delay?: number;
  fail?: boolean;
}

/** Seeing the page, and acting in it as a person does. */
export interface StepMethods {
  screen(params: { selector?: string; offset?: number }): { lines: ScreenLine[]; next?: number };
  /** Waits until a gesture can be made on an element, or until `what` of it equals `value`. */
  target(params: {
    action: Gesture | "wait" | "expect";
    selector?: string;
    what?: string;
    value?: string;
    waitMs: number;
  }): Target | Refusal;
  /** Makes a gesture, or moves within the app. With no aftermath, the page is unloading. */
  act(params: {
    action: Gesture | "goto" | "back";
    selector?: string;
    value?: string;
    /** Whether other steps follow. */
    more: boolean;
  }): {
    aftermath?: Aftermath;
    /** What else the caller should know of the action. */
    notes: string[];
    /** Set when it was begun and did not do what it should. */
    failure?: string;
  };
  /** What followed a cursor, once all that began after it, or after `begun`, has settled. */
  aftermath(params: { since: string; begun?: string; more?: boolean }): Aftermath;
  /** Whether an app has mounted, after waiting for one that may be on its way. */
  mounted(params: Record<string, never>): boolean;
  /** Where the page is, from the path on, and the present cursor. */
  position(params: Record<string, never>): { address: string; cursor: string };
  /** Loads an address of this origin anew. It answers before it goes. */
  load(params: { address: string }): null;
  mock(params: MockRule): { id: string; text: string };
}
