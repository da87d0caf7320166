/** Words what the browser did by itself during a step. */
import type { BrowserEvent } from "../../protocol/mod.ts";
import { where } from "../history/lines.ts";
import type { PageFiles } from "../source/files.ts";

/** Whether it has undone a person's work or kept it from the app. The others are often meant. */
export function isSurprise(event: BrowserEvent): boolean {
  switch (event.kind) {
    case "submit":
      return event.isNative;
    case "replaced":
      return event.hadFocus;
    case "lost focus":
    case "load":
      return false;
    default:
      return true;
  }
}

/** The lines for some events. A submit that the app handled is told only where it may not have been meant. */
export function browserLines(events: BrowserEvent[], files: PageFiles): string[] {
  return events.filter((event) => event.kind !== "submit" || event.isNative || event.isByDefault)
    .map((event) => wordsOf(event) + where("place" in event ? event.place : undefined, files));
}

function wordsOf(event: BrowserEvent): string {
  switch (event.kind) {
    case "submit": {
      const button = event.isByDefault ? `${event.button} has no type, so it submits its form` : "";
      if (!event.isNative) return button;
      return "The browser submitted the form and loaded a new page, since no listener prevented it" +
        (button && `. ${button}`);
    }
    case "invalid":
      return `The browser's own validation refused ${event.label}: ${event.message}`;
    case "load":
      return event.script
        ? `A script had the browser load a new page  ${event.script}`
        : "The browser followed the link itself, and loaded a new page";
    case "missed click":
      return `No click reached it: it was ${event.fate} after the mouse button went down`;
    case "lost focus":
      return event.to
        ? `The focus moved on to ${event.to}`
        : `The field lost the focus${event.fate ? `, and is ${event.fate}` : ""}`;
    case "replaced": {
      const { label, hadFocus, tag, keys, mayBeBranch } = event;
      const cause = keys
        ? `the ${mayBeBranch ? ":key or v-if branch" : ":key"} of <${tag}> changed from ${
          keys.join(" to ")
        }`
        : `<${tag}> was defined anew`;
      return `Vue replaced ${label}${hadFocus ? ", which lost the focus" : ""}, since ${cause}`;
    }
  }
}
