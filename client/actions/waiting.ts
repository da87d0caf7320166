/** The wait that a gesture's target and an expectation share. */
import type { Refusal, Target } from "../../protocol/mod.ts";
import { delay } from "../dom/tasks.ts";
import { handleOf } from "../dom/handles.ts";
import { lastingSelector, NotOneElement } from "../dom/select.ts";
import type { View } from "../facts/view.ts";
import { labelAsFound } from "./name.ts";
import { currentRun } from "./run.ts";
import { glance } from "./screen_texts.ts";

const POLL_MS = 50;
/** A toast stays longer than this. */
const GLANCE_MS = 500;
/** Two matches last only as long as a transition between two views. */
const AMBIGUOUS_MS = 1000;

/** Looks again until `look` gives a target, or the time is up. */
export async function waitFor(
  look: () => Target | Refusal,
  waitMs: number,
  view: View,
): Promise<Target | Refusal> {
  let glancedAt = 0;
  for (const started = performance.now();; await delay(POLL_MS)) {
    const waited = performance.now() - started;
    const screen = waited - glancedAt > GLANCE_MS && currentRun()?.screen;
    if (screen) {
      glancedAt = waited;
      glance(screen);
    }
    try {
      const outcome = look();
      if (!("reason" in outcome) || waited >= waitMs) return outcome;
    } catch (error) {
      if (!(error instanceof NotOneElement)) throw error;
      if (waited < (error.count ? Math.min(waitMs, AMBIGUOUS_MS) : waitMs)) continue;
      const reason = view.text(error.finding, 1500);
      if (error.count) return { reason, isAmbiguous: true };
      if (error.hidden.length > 1) return { reason };
      const [hidden] = error.hidden;
      return {
        reason,
        about: hidden ? { selector: handleOf(hidden), what: "visibility" } : "missing",
      };
    }
  }
}

/** The element that a selector has found, as a step's target. */
export function found(element: Element, selector: string, view: View): Target {
  return {
    handle: handleOf(element),
    ...labelAsFound(element, selector, view),
    lasting: /(^|>>)\s*[@$]/.test(selector) ? view.text(lastingSelector(element)) : undefined,
  };
}
