/** Waits for the element that a step means to be usable. */
import type { Gesture, Params, Refusal, Result } from "../../protocol/mod.ts";
import { controlOf, faceOf, wordsOfOption } from "../dom/controls.ts";
import { focusedElement } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { FIELDS } from "../dom/labels.ts";
import { behindModal } from "../dom/modal.ts";
import { describeObstacle, hiddenBy, type Obstacle } from "../dom/reach.ts";
import { isDisabled, roleOf } from "../dom/roles.ts";
import { selectOne } from "../dom/select.ts";
import { CONTROLS } from "../dom/text.ts";
import { nearest } from "../values/suggest.ts";
import type { View } from "../facts/view.ts";
import { expect } from "./expect.ts";
import { labelFor, nameFor } from "./name.ts";
import { aim } from "./pointer.ts";
import { found, waitFor } from "./waiting.ts";

const MAX_FIELDS = 10;

export async function target(params: Params<"target">, view: View): Promise<Result<"target">> {
  const { action, selector, waitMs } = params;
  if (action === "expect" || action === "wait") return await expect(params, view);
  const look = () => {
    if (!selector) return found(focusedElement(), "", view);
    const element = selectOne(selector, action);
    return refusalOf(element, action, view) ?? found(element, selector, view);
  };
  const outcome = await waitFor(look, waitMs, view);
  if (!("reason" in outcome) || outcome.about !== "missing") return outcome;
  return { ...outcome, reason: `${outcome.reason} ${othersFor(action, selector!, view)}`.trim() };
}

/** What a step whose target is missing may have meant, which saves a look at the page. */
function othersFor(action: Gesture, selector: string, view: View): string {
  const isOfField = /^(fill|type|select|check)$/.test(action);
  const isBehind = behindModal();
  const labels = new Set(
    [...document.querySelectorAll(isOfField ? FIELDS : CONTROLS)].slice(0, 300)
      .filter((each) => !hiddenBy(faceOf(each)) && !isBehind(faceOf(each)))
      .map((each) => labelFor(each, view)).filter((label) => label.startsWith('"')),
  );
  if (isOfField) {
    const some = [...labels].slice(0, MAX_FIELDS).join(", ");
    return some && `Fields on screen: ${some}${labels.size > MAX_FIELDS ? ", …" : "."}`;
  }
  const words = /^(?:text|label)=(.+)|name=(.+)\]$/.exec(selector)?.findLast(Boolean);
  const near = words && nearest(JSON.stringify(words.replace(/["']/g, "")), [...labels]);
  return near ? `The nearest on screen is ${near}.` : "";
}

function refusalOf(element: Element, action: Gesture, view: View): Refusal | undefined {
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
