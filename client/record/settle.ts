/** The one rule by which every tool that acts waits for the page. */
import type { Settling } from "../../protocol/mod.ts";
import { delay, nextTask } from "../connection/tasks.ts";
import type { View } from "../values/view.ts";
import { runningActions } from "./actions.ts";
import { lastSeq } from "./log.ts";
import { openRequests } from "./requests.ts";
import { navigatingSince } from "./routes.ts";

const QUIET_MS = 60;
/** A page with a clock or an animation is never quiet. */
const NOISY_MS = 600;

/**
 * Waits until the app has finished what it began after `seq`, and then for a moment in which
 * nothing more is recorded.
 * @param seq `lastSeq()`, taken just before acting.
 */
export async function settled(seq: number, view?: View, limitMs = 3000): Promise<Settling> {
  const started = performance.now();
  await nextTask();
  for (;;) {
    const before = lastSeq();
    await delay(QUIET_MS);
    const open = [
      ...navigatingSince(seq) ? ["a navigation"] : [],
      ...runningActions().filter((it) => it.seq > seq).map((it) => `${it.store}.${it.name}()`),
      ...[...openRequests].filter((it) => it.seq > seq).map((it) => `${it.method} ${it.url}`),
    ];
    if (!open.length && before === lastSeq()) return { ending: "settled", open };
    if (performance.now() - started > (open.length ? limitMs : NOISY_MS)) {
      return { ending: "busy", open: view ? open.map((text) => view.text(text, 100)) : [] };
    }
  }
}
