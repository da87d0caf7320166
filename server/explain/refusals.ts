/** Words for why a question has run none of the app's code. */
import type { NoReplay } from "../../protocol/mod.ts";

const REASONS: Record<NoReplay, string> = {
  "read-only": "of --read-only",
  "option": "the plugin has replay: false",
  "production": "this is a production build of Vue",
  "frozen": "the page has frozen objects that must be patched to hold its effects back",
  "late": "vuesonde started after this copy of Vue, and cannot hold its writes back",
};

/** A sentence that gives the reason, and then what follows from it. */
export function refusalNote(refusal: NoReplay, consequence: string): string {
  return `No render was run again, because ${REASONS[refusal]}: ${consequence}.`;
}
