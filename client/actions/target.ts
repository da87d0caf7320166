/** Waits for the element that a step means to be usable. */
import type { Gesture, Params, Refusal, Result } from "../../protocol/mod.ts";
import { delay } from "../connection/tasks.ts";
import { elementLabel } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { describeObstacle, hiddenBy, type Obstacle } from "../dom/reach.ts";
import { lastingSelector, NotOneElement, selectOne } from "../dom/select.ts";
import type { View } from "../values/view.ts";
import { aim, isDisabled, operatedBy } from "./pointer.ts";

const POLL_MS = 50;
/** Two matches last only as long as a transition between two views. */
const AMBIGUOUS_MS = 1000;

export async function target(params: Params<"target">, view: View): Promise<Result<"target">> {
  const { selector, waitMs } = params;
  for (const started = performance.now();; await delay(POLL_MS)) {
    const waited = performance.now() - started;
    try {
      const element = selector ? selectOne(selector) : document.activeElement ?? document.body;
      const refusal = selector ? refusalOf(element, params, view) : undefined;
      if (refusal && waited < waitMs) continue;
      return refusal ?? {
        handle: handleOf(operatedBy(element, params.action as Gesture)),
        label: view.text(elementLabel(element.closest("button, a") ?? element)),
        lasting: /^\s*[@$]/.test(selector ?? "") ? view.text(lastingSelector(element)) : undefined,
      };
    } catch (error) {
      if (!(error instanceof NotOneElement)) throw error;
      if (waited < (error.count ? Math.min(waitMs, AMBIGUOUS_MS) : waitMs)) continue;
      const reason = view.text(error.message, 1500);
      if (error.count || error.hidden.length > 1) return { reason };
      const [hidden] = error.hidden;
      return {
        reason,
        about: hidden ? { selector: handleOf(hidden), what: "visibility" } : "missing",
      };
    }
  }
}

function refusalOf(element: Element, params: Params<"target">, view: View): Refusal | undefined {
  const { action } = params;
  if (action === "wait" || action === "expect") {
    const hidden = hiddenBy(element);
    return hidden && obstructed(element, hidden, view);
  }
  if (action === "evaluate") return undefined;
  const control = operatedBy(element, action);
  if (!/^(hover|scroll)$/.test(action) && isDisabled(control)) {
    const disabled = control.closest(":disabled, [aria-disabled=true]") ?? control;
    return {
      reason: `${view.text(elementLabel(disabled))} is disabled, so nothing was done.`,
      about: {
        selector: handleOf(disabled),
        what: disabled.matches(":disabled") ? "disabled" : "aria-disabled",
      },
    };
  }
  // A file input is often hidden behind the button that opens it.
  if (action === "upload" && control.matches("[type=file]")) return undefined;
  const landing = aim(control);
  return "kind" in landing ? obstructed(control, landing, view) : undefined;
}

function obstructed(element: Element, obstacle: Obstacle, view: View): Refusal {
  const { kind, by, property } = obstacle;
  const words = `${elementLabel(element.closest("button, a") ?? element)} is ${
    describeObstacle(obstacle, element)
  }`;
  const cover = kind === "covered" ? ` The cover is ${handleOf(by)}.` : "";
  return {
    reason: `${view.text(words)}, so nothing was done.${cover}`,
    about: kind === "hidden" ? { selector: handleOf(element), what: "visibility" } : undefined,
    style: property ? { selector: handleOf(by), property } : undefined,
  };
}
