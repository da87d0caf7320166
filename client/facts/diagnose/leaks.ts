/** Listeners, timers and watchers that have outlived their component. */
import type { Fault } from "../../../protocol/mod.ts";
import { type Callback, lateCallbacks, liveCallbacks } from "../../record/callbacks.ts";
import type { Entry } from "../../record/log.ts";
import { mounts } from "../../record/mounts.ts";
import { isGone, kindFor } from "../../record/owner.ts";
import { watcherRuns } from "../../record/watchers.ts";
import { appFrames, isCalledByApp } from "../../source/frames.ts";
import { causesOf, isCallbackRun } from "../timeline/causes.ts";
import { placesIn } from "../timeline/places.ts";
import { instancesIn, type Scope } from "./scope.ts";

export async function* leaks(scope: Scope): AsyncGenerator<Fault<"leaks">> {
  const unmounts = [...mounts.entries].filter(({ what }) => what === "unmounted");
  const isMeant = (unmount?: Entry, effect?: Entry) =>
    effect
      ? scope.includes(effect)
      : (unmount?.seq ?? Infinity) > scope.since && scope.covers(undefined, unmount?.seq);
  const effectOf = (isRun: (cause: Entry) => boolean) =>
    scope.entries.findLast((entry) =>
      /^(write|request|storage|action)$/.test(entry.kind) && causesOf(entry, 3).some(isRun)
    );

  const callbacks = [...new Set([...lateCallbacks, ...liveCallbacks])];
  for (const callback of callbacks.filter(isLeftBehind)) {
    const { owner, what, detail, lateRuns: runs, stack } = callback;
    const [place] = await placesIn(stack, 1);
    // A composable may set up one listener for the whole app, in whichever component calls it first.
    const isOwn = isSameFile(place?.file, owner!.kind.file);
    const hasTwin = callbacks.some((other) =>
      other !== callback && other.detail === detail && siteIn(other.stack) === siteIn(stack)
    );
    const effect = effectOf((run) => isCallbackRun(run) && run.callback === callback && run.late);
    const unmount = unmounts.findLast((entry) => entry.owner.kind === owner!.kind);
    if (!place || !(isOwn || hasTwin) || !isMeant(unmount, effect)) continue;
    const about = { ...scope.about(owner!.kind.name), detail: scope.view.text(String(detail), 80) };
    yield { ...about, place, what, runs, effect: effect && await scope.event(effect) };
  }

  // Vue stops a component's watchers, but not one that was made after an `await` or in a callback.
  const unowned = Map.groupBy(
    [...watcherRuns.entries].filter(({ first, source }) => !first && !source.owner && source.stack),
    ({ source }) => source,
  );
  for (const [{ stack }, all] of unmounts.length ? unowned : []) {
    const [[place], last] = [await placesIn(stack, 1), all.at(-1)!];
    const unmount = unmounts.findLast(({ owner, seq }) =>
      isSameFile(place?.file, owner.kind.file) && seq < last.seq
    );
    if (!unmount || !isMeant(unmount, last)) continue;
    const { kind } = unmount.owner;
    const alive = instancesIn({}).filter((instance) => kindFor(instance) === kind);
    const running = [...unowned].filter(([other, its]) =>
      other.stack === stack && its.at(-1)!.tick === last.tick
    );
    if (running.length <= alive.length) continue;
    const late: Entry[] = all.filter(({ seq }) => seq > unmount.seq);
    const runs = late.reduce((sum, { count }) => sum + count, 0);
    const effect = effectOf((cause) => late.includes(cause));
    const about = scope.about(kind.name);
    yield { ...about, place, what: "watch", runs, effect: effect && await scope.event(effect) };
  }
}

/** One last timeout is no leak, and a listener on an element goes with the element. */
function isLeftBehind({ owner, kind, what, detail, lateRuns, stack }: Callback): boolean {
  if (!owner || owner.kind.library || !isGone(owner) || !isCalledByApp(stack)) return false;
  if (kind === "listener") return / on (window|document|body|html)$/.test(String(detail));
  return what === "setInterval" || lateRuns > 3;
}

function siteIn(stack: string | undefined): string {
  const [{ url, line } = { url: "", line: 0 }] = appFrames(stack);
  return `${url}:${line}`;
}

/** A source map and a component may spell one file from different roots. */
export function isSameFile(a: string | undefined, b: string | undefined): boolean {
  return Boolean(a && b) && (a!.endsWith(b!) || b!.endsWith(a!));
}
