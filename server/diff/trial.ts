/** Looks at pages again, with only some of the edits in the base, for the differences that they had. */
import type { Look } from "../../protocol/mod.ts";
import { deltasOf, incidentDeltasOf } from "./deltas.ts";
import { findingsOf } from "./findings.ts";
import type { Difference } from "./result.ts";
import type { Chance, Side } from "./side.ts";
import { type Made, repeat } from "./sides.ts";

/** A page that differs, or a step. */
export interface Visit {
  path: string;
  /** What leads there, from a load on. */
  moves: Made[];
  old: Look;
  fresh: Pick<Look, "path" | "mounted">;
}

/** How a difference is known again. */
export interface Sign {
  visit: Visit;
  /** That of its delta, the key of its finding, or one of the two below. */
  mark: string;
  kind: Difference["kind"];
}

/** The marks of a page that ends elsewhere or with no app, and of a step that fails. */
export const OUTCOME = "outcome", FAILURE = "failure";

const MAX_TRIES = 2;

/**
 * Gives each difference with whether it shows. Those of a page that the trial has broken are left out.
 * @param faults Those that one of the two versions has. Any other comes of the trial itself.
 */
export async function* lookFor<T extends Sign>(
  sought: T[],
  faults: Set<string>,
  open: (chance: Chance) => Promise<Side>,
): AsyncGenerator<[T, boolean]> {
  const timeOf = ({ visit }: T) => visit.moves.at(-1)!.chance.time;
  const visits = Map.groupBy(sought.toSorted((a, b) => timeOf(a) - timeOf(b)), (it) => it.visit);
  let side: Side | undefined;
  /** The moves that the side has made. None once it is spoilt. */
  const done = new Set<Made>();
  try {
    for (const [visit, signs] of visits) {
      let marks: Set<string> | undefined;
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        if (!side || !done.has(visit.moves[0])) {
          await side?.close();
          side = await open(visit.moves[0].chance);
          done.clear();
        }
        marks = await marksOn(side, done, signs, faults).catch(() => undefined);
        side.context.signal.throwIfAborted();
        if (!marks) done.clear();
        // The dev server reloads the page for a file that it has noticed late.
        if (side.loads < 2) break;
        marks = undefined;
        done.clear();
      }
      if (marks) yield* signs.map((sign): [T, boolean] => [sign, marks.has(sign.mark)]);
    }
  } finally {
    await side?.close();
  }
}

/** The errors of a side's present move, and the files that did not compile. */
export function faultsOf({ failed }: Side, { incidents }: Look): string[] {
  return [...failed, ...incidents.flatMap(({ kind, id }) => kind === "error" ? `${id}` : [])];
}

/** Goes to the page of some signs, and gives the marks of what differs there from the base. */
async function marksOn(side: Side, done: Set<Made>, signs: Sign[], faults: Set<string>) {
  const [{ visit: { moves, old, fresh }, mark }] = signs;
  for (const made of moves.filter((made) => !done.has(made))) {
    done.add(made);
    if (!await repeat(side, made)) continue;
    return made === moves.at(-1) && mark === FAILURE ? new Set([FAILURE]) : undefined;
  }
  const marksIn = (look: Look) =>
    [...deltasOf(old, look), ...incidentDeltasOf(old, look)].map(({ mark }) => mark);
  let look = await side.look();
  let marks = new Set(marksIn(look));
  // What is missing may only be late.
  if (signs.some(({ mark }) => !marks.has(mark))) {
    await side.rest();
    marks = new Set(marksIn(look = await side.look()));
  }
  const own = faultsOf(side, look);
  if (look.broken || !look.mounted) done.clear();
  if (own.some((fault) => !faults.has(fault))) return undefined;
  if (endsAlike(look, fresh)) marks.add(OUTCOME);
  else if (!endsAlike(look, old)) return undefined;
  const needsFindings = signs.some(({ kind }) => kind === "finding");
  return needsFindings ? marks.union(await findingsOf(side)) : marks;
}

function endsAlike(a: Visit["fresh"], b: Visit["fresh"]): boolean {
  return a.path === b.path && a.mounted === b.mounted;
}
