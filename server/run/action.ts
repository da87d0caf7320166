/** A step that acts: the page marks its start, a driver acts, and the page settles and reports. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Next, StepObservation } from "../../protocol/mod.ts";
import { ownTabs } from "../browser/own.ts";
import { messageOf } from "../log.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { type Driver, Frozen } from "./driver.ts";
import { newTabs } from "./new_tabs.ts";
import type { Outcome } from "./outcome.ts";
import type { Step } from "./steps.ts";

/** How long a page that began to unload has to go. After a download or a mailto: link it stays. */
const LEAVING_MS = 5000;

/** The browser goes on with these for some frames. */
const SLOW = /^(scroll|resize|emulate|drag|upload|back)$/;
/** It is no news that the app did nothing after one of these. */
const UNHEEDED = /^(evaluate|save_session|scroll|resize|emulate)$/;

/** What a step has done: before its target's name, or by itself. */
const DONE: Partial<Record<Step["action"], string>> = {
  click: "Clicked",
  dblclick: "Double-clicked",
  rightclick: "Right-clicked",
  hover: "Hovered over",
  drag: "Dragged",
  scroll: "Scrolled",
  fill: "Filled",
  type: "Typed in",
  select: "Selected in",
  check: "Checked",
  upload: "Gave the file to",
  goto: "Navigated",
  back: "Went back",
  resize: "Resized to",
  emulate: "Emulating",
};

interface Setting {
  /** The name of the step's target, if it has one. Its selector is then a handle. */
  label?: string;
  next?: Next;
  /** Up to where the timeline has been reported. */
  since?: string;
  page: Page;
  driver: Driver;
  context: ToolContext;
}

interface Acted extends Outcome {
  /** How far the timeline was read, where it had nothing to report. */
  cursor?: string;
  /** The step has led to a new page load, whose app may be yet to mount. */
  isNewLoad?: boolean;
}

/** Does a step whose target has been found. */
export async function act(step: Step, setting: Setting): Promise<Acted> {
  const { label, next, since, page, driver, context } = setting;
  const { action } = step;
  const { own } = driver;
  const selector = label && step.selector;
  const value = step.value ?? (action === "check" ? "true" : undefined);
  const dialog = step.dialog ?? (action === "click" && value === "accept" ? value : undefined);
  const tabsBefore = own && ownTabs();
  if (own) own.hasStayed = false;

  await page.change("begin", { action, selector, value, dialog, real: Boolean(own), since });
  // A page that goes takes with it what it knows, often before it can be asked for the step's end.
  const unloading = page.change("unloading", {}).catch(() => []);
  const { load } = page.tab;
  let said, refusal;
  try {
    said = await driver.make({ action, selector, value });
  } catch (error) {
    if (error instanceof Frozen || page.signal.aborted) throw error;
    refusal = messageOf(error);
  }
  const { aftermath, opened, notes, failure, downloads, observations } = await page.read("end", {
    since,
    next: SLOW.test(action) ? next && "expect" : next,
  });

  if (downloads && !own) notes.push("It began a download.");
  // Our browser tells of a download by its name, a moment later.
  for (const until = Date.now() + LEAVING_MS; downloads && own && Date.now() < until;) {
    if (own.hasStayed) break;
    await sleep(20, undefined, { signal: page.signal });
  }

  const summary = [
    ...refusal ? [refusal] : [doneWords(step, label, said), ...notes, failure],
    ...await newTabs(opened, tabsBefore, page, context),
  ].filter(Boolean).join(" ");
  const events = aftermath?.timeline.events ?? [];
  if (refusal) return { summary, aftermath: events.length ? aftermath : undefined, failed: true };
  if (failure) return { summary, aftermath, observations, failed: true };
  if (!aftermath) return { ...await follow(summary, load, setting), observations: await unloading };
  // An app that reacts to its route has no need of a new component.
  const reacts = events.some(({ kind }) => kind === "watch" || kind === "request");
  const matters = ({ kind }: StepObservation) => kind !== "reused view" || !reacts;
  const isIdle = !aftermath.open.length && !aftermath.changes &&
    events.every(({ kind }) => kind === "input");
  return isIdle && UNHEEDED.test(action)
    ? { summary, cursor: aftermath.timeline.cursor }
    : { summary, aftermath, observations: observations?.filter(matters) };
}

function doneWords(
  { action, value }: Step,
  label: string | undefined,
  said: string | void,
): string {
  if (said) return action === "evaluate" ? `Evaluated: ${said}` : said;
  if (action === "check" && value === "false") return `Unchecked ${label}.`;
  if (action === "press") {
    // A single character may be a part of a secret.
    const key = /^\w[\w+]{1,30}$/.test(value!) ? value : "the key";
    return label === "body" ? `Pressed ${key}.` : `Pressed ${key} on ${label}.`;
  }
  const object = /^(resize|emulate)$/.test(action) ? value : label;
  return object ? `${DONE[action]} ${object}.` : `${DONE[action]}.`;
}

/** Follows a page that began to unload while it had the load named `load`. */
async function follow(summary: string, load: string, { page, driver }: Setting): Promise<Acted> {
  for (const until = Date.now() + LEAVING_MS; page.tab.load === load && Date.now() < until;) {
    if (driver.own?.hasStayed) return { summary };
    await page.nextLoad(100);
  }
  try {
    if (page.tab.load === load) await page.read("position", {});
  } catch (error) {
    return {
      summary: `${summary} The page began to leave, for one without vuesonde or behind a dialog.`,
      details: [messageOf(error)],
      failed: true,
    };
  }
  return page.tab.load === load
    ? { summary: `${summary} The page began to leave, and is still there.` }
    : { summary: `${summary} The page was loaded anew.`, isNewLoad: true };
}
