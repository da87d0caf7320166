/** What a change of ours did beyond the app's state: to storage, and over the network. */
import { unrecorded } from "../patches/unrecorded.ts";
import type { RequestEntry } from "../record/requests.ts";
import type { StorageEntry } from "../record/storage.ts";
import { beganAfter, entriesSince, isRequest } from "../facts/timeline/causes.ts";
import type { View } from "../facts/view.ts";
import { requestName } from "../facts/timeline/describe_request.ts";

/** A call that changed something which the state does not hold. */
export type OutsideEffect = StorageEntry | RequestEntry;

const MAX_NAMED = 4;

/** The effects of all that began after a position, oldest first. */
export function outsideEffects(seq: number): OutsideEffect[] {
  return (entriesSince(seq) as OutsideEffect[]).filter((entry) =>
    beganAfter(entry, seq) &&
    (isRequest(entry)
      ? /^(POST|PUT|PATCH|DELETE)$/.test(entry.method) && !entry.mocked
      : entry.kind === "storage" && entry.method !== "getItem" && !entry.same)
  );
}

/** Takes back what can be, newest first. Returns sentences on what was, and on what remains. */
export function takeBack(effects: OutsideEffect[], view: View): string[] {
  const [undone, remaining] = [new Set<string>(), new Set<string>()];
  for (const effect of effects.toSorted((a, b) => b.start - a.start)) {
    if (isRequest(effect)) remaining.add(`the request ${requestName(effect, view)}`);
    else if (effect.method === "clear") remaining.add(`the clearing of ${effect.area}`);
    else {(putBack(effect) ? undone : remaining).add(
        `${effect.area} ${JSON.stringify(view.text(effect.key, 80))}`,
      );}
  }
  const some = (names: Set<string>) =>
    [...names].slice(0, MAX_NAMED).join(", ") + (names.size > MAX_NAMED ? ", …" : "");
  return [
    ...undone.size ? [`Also put back: ${some(undone)}.`] : [],
    ...remaining.size ? [`Not taken back: ${some(remaining)}.`] : [],
  ];
}

/** A value that other code has stored since, or one too long for the log, is left as it is. */
function putBack({ area, key, value, before }: StorageEntry): boolean {
  return unrecorded(() => {
    const storage = globalThis[area];
    const now = storage.getItem(key);
    if (now === before) return true;
    if (now !== value || (before !== null && typeof before !== "string")) return false;
    if (before === null) storage.removeItem(key);
    else storage.setItem(key, before);
    return true;
  });
}
