import { delay, nextTask } from "../connection/tasks.ts";
import { runningActions } from "./actions.ts";
import { lastSeq } from "./log.ts";
import { navigatingSince } from "./routes.ts";

const QUIET_MS = 60;
/** A page with a clock or an animation is never quiet. */
const NOISY_MS = 600;
const PENDING_MS = 3000;

/**
 * Waits until the app has finished what it began after `seq`: its flush, its actions and its
 * navigation, and then a moment in which nothing more is recorded.
 */
export async function settle(seq: number): Promise<"settled" | "busy"> {
  const started = performance.now();
  await nextTask();
  for (;;) {
    const before = lastSeq();
    await delay(QUIET_MS);
    const pending = navigatingSince(seq) || runningActions().some((action) => action.seq > seq);
    if (!pending && before === lastSeq()) return "settled";
    if (performance.now() - started > (pending ? PENDING_MS : NOISY_MS)) return "busy";
  }
}
