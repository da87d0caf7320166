/** What a person, or we, did to the page. What was typed is not kept: the write shows it, masked. */
import { elementLabel } from "../dom/elements.ts";
import { recording } from "../patches/unrecorded.ts";
import { safely } from "../patches/wrap.ts";
import { extendTick } from "./tick.ts";
import { during, knownCause, link, running } from "./cause.ts";
import { type Entry, Log } from "./log.ts";
import { cut } from "./payloads.ts";
import { makeNotable } from "./quota.ts";

/** One event, with those that the browser sends in its wake. */
export interface InputEntry extends Entry {
  kind: "input";
  /** Such as `click`, or `keydown Ctrl+s`. */
  type: string;
  /** Such as `button#save`. */
  target: string;
  /** A button's or a link's text. */
  caption?: string;
  element?: WeakRef<Element>;
  byAgent: boolean;
  /** It has an entry only because it caused something. */
  minor: boolean;
}

export const inputs: Log<InputEntry> = new Log("input", 200);

const ALWAYS = ["click", "keydown", "input", "change", "submit"];
const OF_THE_PAGE =
  /^(scroll|resize|popstate|hashchange|message|storage|visibilitychange|o(n|ff)line|paste)$/;
/** The events that follow from a click or a key do so at once. */
const WAKE_MS = 100;

let latest: InputEntry | undefined;

/** Starts recording. */
export function followInputs(): void {
  for (const type of ALWAYS) {
    addEventListener(type, (event) => recording.on && safely(() => onEvent(event)), true);
  }
  running.describeEvent = (event) => {
    const { target, type } = event;
    const inPage = target === globalThis || target instanceof Node;
    if (inPage && (event instanceof UIEvent || OF_THE_PAGE.test(type))) return record(event, true);
  };
}

function onEvent(event: Event): void {
  const cause = knownCause() as InputEntry | undefined;
  // The app has made this event itself, or it is a part of the one that is being handled.
  if (cause && !cause.minor) return;
  if (event.type === "keydown" && !keyOf(event)) return;
  const follows = latest && !/^(click|keydown)$/.test(event.type) &&
    performance.now() - latest.time < WAKE_MS &&
    (event.type === "submit" || (latest.element?.deref() === targetOf(event) &&
      (event.type === "change" || latest.type !== "input")));
  if (follows) during(event, latest!);
  else latest = record(event, false);
}

function record(event: Event, minor: boolean): InputEntry | undefined {
  extendTick();
  const element = targetOf(event);
  const make = (): InputEntry => ({
    ...link("input"),
    type: `${event.type} ${keyOf(event)}`.trim(),
    target: element ? elementLabel(element) : event.target === document ? "document" : "window",
    caption: element?.matches("button, a") ? cut(element.textContent!.trim(), 200) : undefined,
    element: element && new WeakRef(element),
    byAgent: event.isTrusted ? Boolean(running.driven || running.scripted) : running.answering > 0,
    minor,
  });
  const entry = minor ? inputs.record(event.type, make) : make();
  if (!entry) return;
  if (!minor) {
    inputs.add(entry, entry.type + entry.target);
    makeNotable(entry);
  }
  during(event, entry);
  return entry;
}

/** The control that an event is meant for, rather than the icon inside it. */
function targetOf(event: Event): Element | undefined {
  const [target] = event.composedPath();
  return target instanceof Element ? target.closest("button, a") ?? target : undefined;
}

/** The key of an event, unless it is one that types or only modifies. */
function keyOf(event: Event): string {
  const { key = "", ctrlKey, metaKey, altKey } = event as KeyboardEvent;
  const held = ctrlKey && !altKey ? "Ctrl+" : metaKey ? "Meta+" : "";
  const named = /^[A-Z]\w+$/.test(key);
  return (named || held) && !/^(Shift|Control|Alt|Meta|Dead|Process)/.test(key) ? held + key : "";
}
