/** Finds a write that changed nothing, as when a form is reset to values that were taken too late. */
import type { StepObservation } from "../../protocol/mod.ts";
import { placesIn } from "../facts/timeline/places.ts";
import { findProperties, nameOfProperty, pathOfProperty } from "../facts/timeline/properties.ts";
import type { View } from "../facts/view.ts";
import { writing } from "../patches/writes.ts";
import { lastSeq } from "../record/log.ts";
import { type WriteEntry, writesTo } from "../record/writes.ts";
import { appFrames, framesAboveRenderer, isCalledByApp } from "../source/frames.ts";
import { deepError, tidy } from "../source/stacks.ts";

const MAX_WRITES = 20;

/** Watches until `signal` ends it. What it returns gives the first such write of the app's. */
export function watchEqualWrites(
  view: View,
  signal: AbortSignal,
): () => Promise<StepObservation | undefined> {
  const seq = lastSeq();
  const found = new Map<WriteEntry, Error>();
  writing.onEqual = (target, key, value) => {
    // Flags and empty values are set again all the time, to no harm.
    if (!value || !/^(string|number)$/.test(typeof value) || found.size >= MAX_WRITES) return;
    const earlier = writesTo(target, key)?.last;
    if (earlier && earlier.seq <= seq && !found.has(earlier)) found.set(earlier, deepError(30));
  };
  signal.addEventListener("abort", () => writing.onEqual = undefined);

  return async () => {
    tidy();
    const [earlier, { stack } = { stack: "" }] =
      [...found].find(([write, { stack }]) => isByOtherLine(write, stack)) ?? [];
    if (!earlier) return undefined;
    await findProperties([earlier.property]);
    const keys = pathOfProperty(earlier.property);
    const [place] = await placesIn(stack, 1);
    if (!keys || !place) return undefined;
    const frames = framesAboveRenderer(stack);
    const called = frames[frames.findIndex(({ owner }) => owner === "app") - 1];
    return {
      kind: "equal write",
      by: called?.owner === "library" ? view.text(called.name, 60) : undefined,
      path: view.text(nameOfProperty(earlier.property), 100),
      value: view.show(earlier.after, { budget: 60, keys }),
      place,
    };
  };
}

/** A `v-model` writes again on `change` what it has written on `input`. */
function isByOtherLine(earlier: WriteEntry, stack: string | undefined): boolean {
  const now = framesAboveRenderer(stack).find(({ owner }) => owner === "app");
  const [then] = appFrames(earlier.stack);
  return now !== undefined && isCalledByApp(earlier.stack) &&
    (now.url !== then?.url || now.line !== then.line);
}
