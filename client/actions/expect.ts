/** Waits for the page to be as a step expects. */
import type { Params, Refusal, Result } from "../../protocol/mod.ts";
import { delay } from "../connection/tasks.ts";
import { elementLabel } from "../dom/elements.ts";
import { handleOf } from "../dom/handles.ts";
import { obstacleTo } from "../dom/reach.ts";
import { lastingSelector, NotOneElement, selectOne } from "../dom/select.ts";
import { shownOf, valueOf } from "../dom/shown.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import type { View } from "../values/view.ts";

const POLL_MS = 50;
/** Two matches last only as long as a transition between two views. */
const AMBIGUOUS_MS = 1000;

export async function expect(params: Params<"target">, view: View): Promise<Result<"target">> {
  const { selector = "", what = "text", value = "", waitMs } = params;
  for (const started = performance.now();; await delay(POLL_MS)) {
    const waited = performance.now() - started;
    try {
      const element = selectOne(selector);
      const refusal = refusalOf(element, what, value, view);
      if (refusal && waited < waitMs) continue;
      return refusal ?? {
        handle: handleOf(element),
        label: view.text(elementLabel(element)),
        lasting: /^\s*[@$]/.test(selector) ? view.text(lastingSelector(element)) : undefined,
      };
    } catch (error) {
      if (!(error instanceof NotOneElement)) throw error;
      if (!error.count && what === "visibility" && value === "hidden") {
        return { handle: "", label: view.show(selector) };
      }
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

function refusalOf(element: Element, what: string, value: string, view: View): Refusal | undefined {
  if (equals(element, what, value)) return undefined;
  const label = view.text(elementLabel(element));
  const reason = `${label} has ${view.text(what, 40)} ${shownOf(element, what, view)}, not ${
    view.show(value, { keys: [element.getAttribute("name"), what] })
  }.`;
  const isPart = what === "text" && value.trim() !== "" && element.childElementCount > 0 &&
    [...element.querySelectorAll("*")].some((inner) => equals(inner, what, value));
  return isPart
    ? { reason: `${reason} An element inside it has just that text: expect it of that one.` }
    : { reason, about: { selector: handleOf(element), what } };
}

function equals(element: Element, what: string, expected: string): boolean {
  if (what === "text") {
    return [element.textContent, visibleText(element)].map(oneLine).includes(oneLine(expected));
  }
  if (what === "visibility") {
    const kind = obstacleTo(element)?.kind ?? "visible";
    const seen = /^(visible|pointer-events|inert)$/.test(kind);
    return expected === kind || expected === (seen ? "visible" : "hidden");
  }
  const words = (text: string) => oneLine(text).split(" ").sort().join(" ");
  if (what === "class") return words(element.getAttribute("class") ?? "") === words(expected);
  const actual = valueOf(element, what);
  return (typeof actual === "object" ? JSON.stringify(actual) : String(actual)) === expected;
}
