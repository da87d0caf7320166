/** Makes `select` and `check` out of clicks and keys, one move at a time, and sees that they took. */
import type { Params, Result } from "../../protocol/mod.ts";
import type { Input } from "../../protocol/steps.ts";
import { delay, nextTask } from "../dom/tasks.ts";
import { CHECKABLE, chosenIn, wordsOfOption } from "../dom/controls.ts";
import { elementOfHandle, handleOf } from "../dom/handles.ts";
import { rankOf } from "../dom/matches.ts";
import { checkedOf } from "../dom/roles.ts";
import { suggest } from "../values/suggest.ts";
import type { View } from "../facts/view.ts";
import { List } from "./list.ts";
import { nameFor } from "./name.ts";

/** It returns the last move, after which the page may be gone. */
type Moves = AsyncGenerator<Input, Input | undefined>;

/** How long an app may take to accept a choice. */
const TAKING_MS = 1000;
/** How long a list may take to open and fill, and to answer what is typed into it. */
const OPENING_MS = 2000, SEARCH_MS = 3000;
/** How long a list that takes typing is given to show the option without it. */
const GLANCE_MS = 300;

const ESCAPE: Input = { action: "press", value: "Escape" };

let moves: Moves | undefined;
/** Says what is wrong, as long as the choice that was last made has not taken. */
let fault: (() => string | undefined) | undefined;

export async function move(params: Params<"move">, view: View): Promise<Result<"move">> {
  if (params.first) {
    const element = elementOfHandle(params.selector);
    const make = params.action === "check" ? check : element.matches("select") ? choose : pick;
    moves = make(element, params.value, view);
  }
  const { value, done } = await moves?.next() ?? { done: true };
  return { input: value, last: Boolean(done) };
}

/** Why the step's choice did not take, if it made one. */
export async function choiceFailure(): Promise<string | undefined> {
  const ask = fault;
  for (const until = performance.now() + TAKING_MS; ask?.() && performance.now() < until;) {
    await delay(25);
  }
  return ask?.();
}

/** Each step starts with no choice made. */
export function forgetChoice(): void {
  fault = moves = undefined;
}

function click(element: Element): Input {
  return { action: "click", selector: handleOf(element) };
}

async function* check(box: Element, wanted: string, view: View): Moves {
  if (!box.matches(CHECKABLE)) {
    const advice = box.querySelector(CHECKABLE)
      ? `Check one of those in it: ${handleOf(box)} >> label=WORDS.`
      : "Click it instead.";
    throw new Error(`${nameFor(box, view)} is not a checkbox, radio button or switch. ${advice}`);
  }
  if (checkedOf(box) === wanted) return;
  if (wanted === "false" && box.matches("[type=radio], [role=radio]")) {
    throw new Error(`${nameFor(box, view)} is cleared only by checking another of its group.`);
  }
  // A choice may well remove its own control.
  fault = () =>
    box.isConnected && checkedOf(box) !== wanted
      ? `It is still ${wanted === "true" ? "not " : ""}checked.`
      : undefined;
  if (checkedOf(box) !== "mixed") return click(box);
  yield click(box);
  await nextTask();
  return checkedOf(box) === wanted ? undefined : click(box);
}

/** In a native select. The words that a person sees come before the values behind them. */
// deno-lint-ignore require-yield
async function* choose(element: Element, value: string, view: View): Moves {
  const all = [...(element as HTMLSelectElement).options];
  const isHidden = (option: Element) =>
    [option, option.parentElement!].some((each) =>
      each.matches("[hidden]") || getComputedStyle(each).display === "none"
    );
  const open = all.filter((each) => !isHidden(each) && !each.matches(":disabled"));
  const found = [
    (each: HTMLOptionElement) => rankOf(value, [wordsOfOption(each)]) === 0,
    (each: HTMLOptionElement) => each.value === value,
    (each: HTMLOptionElement) => rankOf(value, [wordsOfOption(each)]) === 1,
  ].map((test) => all.filter(test)).find(({ length }) => length) ?? [];
  const [option, ...others] = found.filter((each) => open.includes(each));
  const name = nameFor(element, view);
  if (!option) {
    const fact = found.length
      ? `The option ${view.show(value)} of ${name} is ${
        isHidden(found[0]) ? "hidden" : "disabled"
      }.`
      : `${name} has no option ${view.show(value)}.`;
    throw new Error(`${fact} ${advice(found.length ? "" : value, open.map(wordsOfOption), view)}`);
  }
  if (others.some((each) => each.value !== option.value)) {
    const values = [option, ...others].slice(0, 8).map((each) => view.show(each.value));
    throw new Error(
      `${others.length + 1} options of ${name} read ${view.show(value)}. ` +
        `Pass the value of one: ${values.join(", ")}.`,
    );
  }
  const words = wordsOfOption(option);
  fault = () =>
    element.isConnected && !chosenIn(element).includes(words)
      ? stillShows(element, view)
      : undefined;
  return { action: "choose", selector: handleOf(element), value: String(option.index) };
}

/** In the list that a click opens, or that typing fills. */
async function* pick(field: Element, value: string, view: View): Moves {
  const name = nameFor(field, view);
  const list = new List(field);
  if (!list.options().length && (field.matches(CHECKABLE) || field.querySelector(CHECKABLE))) {
    const selector = handleOf(field) + (field.matches(CHECKABLE) ? "" : ` >> label=${value}`);
    throw new Error(`${name} has no list. Use check, with the selector ${view.show(selector)}.`);
  }
  const before = chosenIn(field);
  const wasOpen = list.isOpen();
  if (!wasOpen) yield click(field);

  let found = await list.find(value, list.searchField() ? GLANCE_MS : OPENING_MS);
  const search = found.length ? undefined : list.searchField();
  const typing = (value: string): Input => ({ action: "fill", selector: handleOf(search!), value });
  if (search) {
    yield typing(value);
    found = await list.find(value, SEARCH_MS);
  }

  const [option] = found;
  const obstacle = found.length === 1 && await list.obstacleTo(option);
  if (found.length > 1 || obstacle) {
    // The list stays open, so that the handles hold.
    const handles = found.slice(0, 8).map(handleOf).join(", ");
    throw new Error(
      obstacle
        ? `The option ${view.show(value)} (${handles}) of ${name} is ${view.text(obstacle, 400)}.`
        : `${found.length} options of ${name} read ${view.show(value)}. Click one: ${handles}.`,
    );
  }
  if (!option || list.isDisabled(option)) {
    if (search) yield typing("");
    if (!wasOpen && list.isOpen()) yield ESCAPE;
    const words = [...list.seen];
    throw new Error(
      option
        ? `The option ${view.show(value)} of ${name} is disabled. ${advice("", words, view)}`
        : words.length
        ? `${name} shows no option ${view.show(value)}. ${advice(value, words, view)}`
        : `${name} was clicked, and shows no options. If it does, click one by text=.`,
    );
  }

  // A second click would take it back.
  if (list.isChosen(option, before)) {
    if (search) yield typing("");
    return list.isOpen() && list.opens() ? ESCAPE : undefined;
  }
  const lacking = list.watch(option, before, search);
  fault = () => {
    const lack = field.isConnected ? lacking() : undefined;
    return lack === "model"
      ? "The choice did not take: it is shown, but the select's v-model is as it was."
      : lack && stillShows(field, view);
  };
  if (!list.takesSeveral(option) || !list.opens()) return click(option);
  yield click(option);
  await nextTask();
  // It would cover the next field.
  return list.isOpen() ? ESCAPE : undefined;
}

function advice(wrong: string, words: string[], view: View): string {
  return view.text(suggest(wrong, words.map((each) => view.text(each, 200)), "options"), 700);
}

function stillShows(field: Element, view: View): string {
  const words = chosenIn(field).join(", ");
  return `The choice did not take: it shows ${words ? view.show(words, { budget: 120 }) : "none"}.`;
}
