/** Words for why a trail ends, or cannot be trusted. */
import type { Reason } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";
import type { Gap } from "./evidence.ts";
import type { Step } from "./steps.ts";

const WORDS: Record<Reason, (detail?: string) => string | undefined> = {
  "stale": (fresh) => `the page is stale: a new render gives ${fresh}`,
  "unstable": () => "cannot tell: each render gives another value, as a clock or a counter does",
  "threw": (error) => `it throws when it is run again: ${error}`,
  "side effect": (what) => `running it has a side effect, which was held back: ${what}`,
  "outside Vue": (given) =>
    given
      ? `Vue gave it ${given}; something else has changed the DOM since: a person, a directive or a script`
      : "no binding gives it: a directive or a script has set it",
  "no vnode": () =>
    "no vnode made it: it is a mount point, or from v-html, a directive or a script",
  "default": () => "not passed: its default",
  "absent Boolean": () => "not passed: Vue makes an absent Boolean prop false",
  "not set": () => "not passed",
  "not reactive": () => "it reads nothing reactive",
  "not run": () => "the app has not read it yet, so it was not run",
  "Vapor": () =>
    "cannot tell: in a Vapor component only text and bound attributes are followed, by running their effect again",
  "no carrier": () => "none of the state that it reads was seen to change this field",
  "no replay": () => undefined,
  "not asked": () => undefined,
  "out of time": () => "out of time: the trail may go on from here, so ask about this value by uid",
  "too deep": () => "… not followed: the trail is too long",
};

/** The gaps that are about a library's own steps, and say nothing of the app. */
const INTERNAL: Reason[] = [
  "default",
  "absent Boolean",
  "not set",
  "not reactive",
  "not run",
  "no carrier",
  "side effect",
];

/** One step for each gap that has words. */
export function gapSteps(gaps: Gap[], files: PageFiles, inLibrary = false): Step[] {
  return gaps.flatMap(({ reason, detail, frames: [site] = [] }) => {
    const label = WORDS[reason]?.(detail);
    if (!label || (inLibrary && !site && INTERNAL.includes(reason))) return [];
    return { label, at: site && files.location(site.file, site.line) };
  });
}
