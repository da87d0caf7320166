/** Looks over the page for what may be a fault. */
import type { Params, Result, Sighted, Sighting, Sightings } from "../../../protocol/mod.ts";
import { nextTask } from "../../dom/tasks.ts";
import { guarded } from "../../guard/guard.ts";
import type { View } from "../view.ts";
import { copies } from "./copies.ts";
import { heardTwice, unheard } from "./events.ts";
import { frozen } from "./frozen.ts";
import { keepAlives, kept, movedRows } from "./identity.ts";
import { models, overwrittenRefs, unresolved, unusedSlots } from "./markup.ts";
import { obstacles, scopedMisses, transitions } from "./reach.ts";
import { replayed } from "./replay.ts";
import { mismatches, problems, unmatchedRoutes } from "./reports.ts";
import { Scope } from "./scope.ts";
import { shared } from "./shared.ts";
import { sideEffects } from "./side_effects.ts";
import { deafWatchers } from "./watchers.ts";
import { failures, leaks, loops, overtaken, races } from "./time.ts";

type Look<K extends keyof Sightings> = (
  scope: Scope,
) => Iterable<Sightings[K]> | AsyncIterable<Sightings[K]>;

const LOOKS: { [K in keyof Sightings]: Look<K> } = {
  async *stale(scope) {
    const { stale, refusal } = await replayed(scope);
    scope.refusal = refusal;
    yield* stale;
  },
  sideEffects,
  copies,
  frozen,
  deafWatchers,
  unheard,
  heardTwice,
  unusedSlots,
  unresolved,
  unmatchedRoutes,
  models,
  overwrittenRefs,
  kept,
  movedRows,
  keepAlives,
  shared,
  races,
  overtaken,
  loops,
  leaks,
  failures,
  obstacles,
  scopedMisses,
  transitions,
  mismatches,
  problems,
};

/** The server stops waiting for any answer after 10 s. */
const BUDGET_MS = 6000;
const MAX_OF_A_KIND = 20, LARGE_PAGE = 500;
/** Past so many like sightings the count stops, since each may cost a look-up of its line. */
const MAX_COUNTED = 100;

export async function sightings(
  params: Params<"sightings">,
  view: View,
): Promise<Result<"sightings">> {
  // A render that is only waiting for Vue's flush is not stale.
  await nextTask();
  const deadline = performance.now() + BUDGET_MS;
  const unchecked: string[] = [];
  const scope = new Scope(params, view);
  const sighted: Record<string, Sighting[]> = {};
  for (const [kind, look] of Object.entries(LOOKS)) {
    const folded = new Map<string, Sighting>();
    try {
      let left = params.only?.includes(kind as keyof Sightings) === false ? 0 : MAX_COUNTED;
      if (params.except?.includes(kind as keyof Sightings)) left = 0;
      if (left && performance.now() > deadline) {
        unchecked.push(kind);
        left = 0;
      }
      // On a large page each look is a task of its own, so that the page stays alive.
      if (left && scope.instances.length > LARGE_PAGE) await nextTask();
      for await (const each of left ? stepsGuarded<Sighting>(look(scope)) : []) {
        const key = `${each.component?.name} ${each.subject}`;
        const first = folded.get(key);
        if (first) first.count = (first.count ?? 1) + 1;
        else folded.set(key, each);
        if (!--left || folded.size === MAX_OF_A_KIND) break;
      }
    } catch (error) {
      scope.notes.push(`The check of ${kind} failed, by a fault of vuesonde: ${view.show(error)}`);
    }
    sighted[kind] = [...folded.values()];
  }
  if (unchecked.length) {
    scope.notes.push(
      `Time ran out before ${unchecked.join(", ")}. Call again, or pass selector or uid.`,
    );
  }
  return {
    sighted: sighted as unknown as Sighted,
    components: scope.own.filter((instance) => scope.covers(instance)).length,
    events: scope.entries.filter(({ seq }) => seq > scope.since).length,
    notes: scope.notes,
    refusal: scope.refusal,
  };
}

/** A look reads much of the app's state. One that awaits has to guard its own reads. */
function stepsGuarded<T>(look: Iterable<T> | AsyncIterable<T>): Iterable<T> | AsyncIterable<T> {
  if (Symbol.asyncIterator in look) return look;
  const steps = look[Symbol.iterator]();
  return Iterator.from({ next: () => guarded(() => steps.next()) });
}
