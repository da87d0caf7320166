/** Waits for the element that a step means to be usable. */
import type { Params, Refusal, Result } from "../../protocol/mod.ts";
import { delay } from "../connection/tasks.ts";
import { controlOf, wordsOfOption } from "../dom/controls.ts";
import { handleOf } from "../dom/handles.ts";
import { describeObstacle, hiddenBy, type Obstacle } from "../dom/reach.ts";
import { isDisabled, roleOf } from "../dom/roles.ts";
import { lastingSelector, NotOneElement, selectOne } from "../dom/select.ts";
import type { View } from "../values/view.ts";
import { nameFor } from "./name.ts";
import { aim } from "./pointer.ts";

const POLL_MS = 50;
/** Two matches last only as long as a transition between two views. */
const AMBIGUOUS_MS = 1000;

export async function target(params: Params<"target">, view: View): Promise<Result<"target">> {
  const { action, selector, waitMs } = params;
  for (const started = performance.now();; await delay(POLL_MS)) {
    const waited = performance.now() - started;
    try {
      const element = selector
        ? selectOne(selector, action)
        : document.activeElement ?? document.body;
      const refusal = selector ? refusalOf(element, params, view) : undefined;
      if (refusal && waited < waitMs) continue;
      return refusal ?? {
        handle: handleOf(element),
        label: nameFor(element, view),
        lasting: /(^|>>)\s*[@$]/.test(selector ?? "")
          ? view.text(lastingSelector(element))
          : undefined,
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
  const control = controlOf(element) ?? element;
  if (element.localName === "option" && /click$/.test(action)) {
    const value = view.show(wordsOfOption(element as HTMLOptionElement));
    const select = handleOf(element.closest("select") ?? element);
    throw new Error(
      `An option of a native select takes no click. Use select, with ${select} and value ${value}.`,
    );
  }
  const off = /^(hover|scroll)$/.test(action) ? undefined : [element, control].find(isDisabled);
  if (off) {
    const disabled = off.closest(":is(button, input, select, textarea):disabled") ??
      off.closest("[aria-disabled=true]") ?? off;
    const isByAria = disabled.matches("[aria-disabled=true]:not(:disabled)");
    return {
      reason: `${nameFor(disabled, view)} is disabled, so nothing was done.`,
      about: { selector: handleOf(disabled), what: isByAria ? "aria-disabled" : "disabled" },
    };
  }
  const takesNoText = !element.matches("select, :read-write:not([inputmode=none])");
  if (action === "fill" && takesNoText && roleOf(control) === "combobox") {
    throw new Error(`${nameFor(element, view)} takes no text. Use select.`);
  }
  // A file input is often hidden behind the button that opens it.
  if (action === "upload" && element.matches("[type=file]")) return undefined;
  const landing = aim(element);
  return "kind" in landing ? obstructed(element, landing, view) : undefined;
}

function obstructed(element: Element, obstacle: Obstacle, view: View): Refusal {
  const { kind, by, property } = obstacle;
  const words = `${nameFor(element, view)} is ${view.text(describeObstacle(obstacle, element))}`;
  const cover = kind === "covered" ? ` The cover is ${handleOf(by)}.` : "";
  return {
    reason: `${words}, so nothing was done.${cover}`,
    about: kind === "hidden" ? { selector: handleOf(element), what: "visibility" } : undefined,
    style: property ? { selector: handleOf(by), property } : undefined,
  };
}
