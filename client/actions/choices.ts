/** Finds the option that `select` means, and tells whether a `select` or a `check` took. */
import type { Params, Result } from "../../protocol/mod.ts";
import { delay } from "../connection/tasks.ts";
import { elementLabel } from "../dom/elements.ts";
import { elementOfHandle, handleOf } from "../dom/handles.ts";
import { hiddenBy } from "../dom/reach.ts";
import { oneLine, visibleText } from "../dom/text.ts";
import { suggest } from "../values/suggest.ts";
import { aim, isDisabled } from "./pointer.ts";

/** How long the list of a custom select may take to open. */
const OPENING_MS = 2000;

export async function option(
  { selector, value, clicked }: Params<"option">,
): Promise<Result<"option">> {
  const element = elementOfHandle(selector);
  if (element.localName === "select") return nativeOption(element as HTMLSelectElement, value);
  if (!clicked && element.getAttribute("aria-expanded") !== "true") return { closed: true };
  const listed = () =>
    [...element.ownerDocument.querySelectorAll("[role=option]")].filter((each) => !hiddenBy(each));
  const wordsOf = (option: Element) => oneLine(visibleText(option));
  for (const until = performance.now() + OPENING_MS; performance.now() < until; await delay(50)) {
    const option = listed().findLast((each) => wordsOf(each) === oneLine(value));
    if (option && !isDisabled(option) && !("kind" in aim(option))) {
      return { handle: handleOf(option) };
    }
  }
  const words = listed().filter((option) => !isDisabled(option)).map(wordsOf);
  throw new Error(
    `${elementLabel(element)} was clicked, and ` +
      (words.length
        ? `shows no option ${JSON.stringify(value)} that can be picked. ${
          suggest(value, words, "options")
        }`
        : "nothing with role=option appeared. Click the option, such as by text=."),
  );
}

function nativeOption(select: HTMLSelectElement, text: string): Result<"option"> {
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  const option = options.find(({ value }) => value === text) ??
    options.find(({ label }) => label === text);
  if (option) return { index: option.index };
  const advice = suggest(text, options.map(({ label }) => label), "options");
  throw new Error(`${elementLabel(select)} has no option ${JSON.stringify(text)}. ${advice}`);
}

export function took({ action, selector, value }: Params<"took">): Result<"took"> {
  if (action === "select") return {};
  const element = elementOfHandle(selector);
  const label = elementLabel(element);
  if (!element.matches("input[type=checkbox], input[type=radio], [aria-checked]")) {
    throw new Error(`${label} is not a checkbox, radio button or switch. Click it instead.`);
  }
  const state = (element as HTMLInputElement).checked ?? element.getAttribute("aria-checked");
  return String(state) === value
    ? {}
    : { failure: `It is still ${value === "true" ? "not " : ""}checked.` };
}
