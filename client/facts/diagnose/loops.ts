/** Watchers and navigation guards that keep setting each other off. */
import type { Fault } from "../../../protocol/mod.ts";
import type { EmitEntry } from "../../record/emits.ts";
import type { Entry } from "../../record/log.ts";
import { problemsSince } from "../../record/problems.ts";
import { navigations, pendingTurnings } from "../../record/routes.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { causesOf } from "../timeline/causes.ts";
import { placeOf } from "../timeline/places.ts";
import { loopsIn } from "../timeline/story.ts";
import type { Scope } from "./scope.ts";
import { LOOPS } from "./warnings.ts";

/** A chain that ends by itself, as loading a list page by page does, is seldom longer. */
const ENDLESS = 20;
/** A shorter one counts while it is still going. */
const STILL_GOING = { turns: 8, ms: 1000 };

export async function* redirectLoops(scope: Scope): AsyncGenerator<Fault<"redirectLoops">> {
  const { view, since } = scope;
  // The router gives up on a loop without ending the navigation.
  const stopped = problemsSince(since).findLast(({ key }) => LOOPS.redirect.test(key));
  const unended = stopped && { ...stopped, kind: "route" as const, turnings: pendingTurnings() };
  for (const navigation of [...navigations.entries, ...unended ? [unended] : []]) {
    const { turnings, seq } = navigation;
    const distinct = [...new Map(turnings.map((each) => [each.at, each])).values()];
    if (turnings.length < 10 || distinct.length > 5 || seq <= since) continue;
    yield {
      ...scope.about(turnings.at(-1)!.at),
      place: await placeOf(navigation),
      steps: distinct.map(({ at, hook, name, verdict }) => (
        {
          at: view.text(at),
          guard: { hook, name: name && scope.view.text(name, 60) },
          result: view.show(verdict),
        }
      )),
    };
  }
}

export async function* watcherLoops(scope: Scope): AsyncGenerator<Fault<"watcherLoops">> {
  const recent = scope.entries.filter(({ seq }) => seq > scope.since);
  const gaveUp = problemsSince(scope.since).some(({ key }) => LOOPS.watcher.test(key));
  for (const [round, turns, seq] of gaveUp ? [mostRepeated(recent)] : chains(recent)) {
    if (!round.some((entry) => scope.includes({ ...entry, seq: seq ?? entry.seq }))) continue;
    const steps = await Promise.all(round.slice(0, 8).map((entry) => scope.event(entry)));
    const place = steps.find((step) => step.place?.line)?.place;
    if (place) yield { subject: "", place, turns, steps };
  }
}

/** The entries of one turn, the number of turns, and the position of the latest. */
type Loop = [round: Entry[], turns: number, seq?: number];

function turnsOf(entries: Entry[] = []): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

/** The loops in which a watcher's run is among the causes of its next. */
function* chains(recent: Entry[]): Generator<Loop> {
  const seen = new Set<Entry>();
  for (const runs of loopsIn(recent).filter(([first]) => first.kind === "watch")) {
    const [turns, { time, seq }] = [turnsOf(runs), runs.at(-1)!];
    const isGoing = turns >= STILL_GOING.turns && performance.now() - time < STILL_GOING.ms;
    if (runs.some((run) => seen.has(run)) || !(turns >= ENDLESS || isGoing)) continue;
    const all = runs.map((run) => causesOf(run, 16));
    for (const entry of all.flat()) seen.add(entry);
    const isRun = (cause: Entry) => runs.includes(cause);
    const causes = all.findLast((each) => each.some(isRun)) ?? [];
    const round = causes.slice(0, causes.findIndex(isRun) + 1).reverse();
    // A loop that waits for a timer is polling, or an animation.
    if (!round.some(({ kind }) => kind === "timer")) yield [round, turns, seq];
  }
}

/** A loop through a prop has no chain of causes, but what ran until Vue gave up is a part of it. */
function mostRepeated(recent: Entry[]): Loop {
  const alike = Map.groupBy(
    recent.filter(({ kind }) => /^(watch|write|emit)$/.test(kind)),
    (entry) =>
      (entry as WatchEntry).source ?? (entry as WriteEntry).property?.identity ??
        (entry as EmitEntry).event,
  );
  const parts = [...alike.values()].filter((entries) => turnsOf(entries) >= ENDLESS);
  const round = parts.map((entries) => entries.at(-1)!).sort((a, b) => a.start - b.start);
  return [round, turnsOf(parts[0])];
}
