/**
 * How the script that a plugin puts beside the bundler's run time talks to the client. The two are
 * bundled apart and load in either order, so they share nothing but events on the window.
 */
import type { Accepted, Intake, PageCode } from "../../protocol/mod.ts";

/** A module that a hot update has run again. */
export interface Rerun {
  /** Whether it ran again because of these files, and not for another of the same update. */
  isPartOf(intake: Intake): boolean;
  /** Whether that update ended here, at a call of `hot.accept` that may be the app's own. */
  accepted(intake: Intake): Accepted | undefined;
  /** The exports that importers have taken from its other runs. Those of the first may be left out. */
  copies(): unknown[];
  exports(): unknown;
  code(): string | Promise<string>;
}

/** One bundler's account of the page. */
export interface Account {
  code: PageCode;
  reruns: Rerun[];
}

interface Events {
  /** An update or a reload is about to change the page. */
  "vuesonde:updating": null;
  "vuesonde:updated": { files: string[]; failed?: boolean };
  /** An error that the bundler caught. */
  "vuesonde:error": unknown;
  /** Each bundler's script adds its account to the list. */
  "vuesonde:account": Account[];
}

export function announce<E extends keyof Events>(type: E, detail: Events[E]): void {
  dispatchEvent(new CustomEvent(type, { detail }));
}

export function onAnnounced<E extends keyof Events>(
  type: E,
  listener: (detail: Events[E]) => void,
): void {
  addEventListener(type, (event) => listener((event as CustomEvent<Events[E]>).detail));
}

/** A download fires `beforeunload` too, and the page stays. */
const LEAVING_MS = 5000;

/** Starts to watch for a reload. The function that it returns says whether one is under way. */
export function watchLeaving(): () => boolean {
  let until = 0;
  addEventListener("beforeunload", () => void (until = performance.now() + LEAVING_MS));
  return () => performance.now() < until;
}
