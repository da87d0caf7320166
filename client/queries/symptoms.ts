/** Sorts the page's warnings and errors by how they stand to a save. */
import type { Symptom } from "../../protocol/mod.ts";
import { type Problem, problemsSince } from "../record/problems.ts";
import {
  inherited,
  mountedAt,
  REMOUNT_MS,
  removedAt,
  renderedAt,
  updates,
} from "../record/updates.ts";
import { appFrames } from "../evidence/source_maps.ts";
import { placeOf } from "../timeline/places.ts";
import type { View } from "../values/view.ts";

/** The warnings that each render repeats. Any other needs its component to be set up again. */
const OF_RENDER = /during render|prop|resolve|Extraneous|keys|vnode/;
/** The browser reports this as an error, but only to say that it has put some work off a frame. */
const HARMLESS = /ResizeObserver loop/;
/** Of each kind, so that a flood of warnings cannot hide an error. */
const MAX_SYMPTOMS = 50;

/** When a save reached the page: the start of its first hot update, and of its last. */
export interface Span {
  from: number;
  to: number;
  /** The start of the next update that changed any code, which was of another save. */
  next?: number;
}

/**
 * The problems that came with a save, or went with it.
 * @returns With them, the component that an earlier error has left beyond the reach of an update.
 */
export async function symptomsOf(
  file: string,
  { from, to, next = Infinity }: Span,
  view: View,
): Promise<{ symptoms: Symptom[]; stuck?: string }> {
  const ranAgain = (text: string, file?: string) =>
    file &&
    [mountedAt, OF_RENDER.test(text) && renderedAt].some((at) => at && at.get(file)! > from);
  const hasRunSince = ({ file, time }: Problem) =>
    [mountedAt, renderedAt].some((at) => at.get(file)! > time);
  // Between the updates of several files, a module may not find what it imports.
  const isOfHalfWay = ({ file, time }: Problem) => time >= from && time < to && !file;
  const all = problemsSince(0).filter((it) => !HARMLESS.test(it.key) && !isOfHalfWay(it));
  const problems = Object.values(Object.groupBy(all, ({ kind }) => kind))
    .flatMap((kind) => kind.slice(-MAX_SYMPTOMS));

  const earlier = from < 0 ? inherited : [];
  const symptoms: Symptom[] = [];
  let stuck;
  // Vue's renderer itself throws when it patches a tree that an earlier error left half made.
  const ofRenderer = problems.filter((it) =>
    it.kind === "error" && (!it.file || !appFrames(it.stack).length)
  );
  const threwSince = ofRenderer.some((it) => it.time >= from);
  for (const problem of problems) {
    const { kind, time, firstTime } = problem;
    const text = problem.text(view);
    const before = firstTime < from || earlier.some((each) => each[1] === text);
    const after = time >= from;
    const broken = kind === "error" && problem.whileRendering && !after && !hasRunSince(problem);
    const wasDue = updates.some((each) =>
      each.to >= from && each.from < next && each.files.some((path) => isSame(path, problem.file))
    );
    if (broken && problem.file && (threwSince || wasDue || problem.file.endsWith(file))) {
      stuck = problem.component;
    }
    if (!after && !ranAgain(text, problem.file)) continue;
    const place = await placeOf(problem);
    // What first came after a later save is that save's, unless it arose in this file.
    const isHere = [problem.file, place?.file].some((it) => it?.endsWith(file));
    if (firstTime < next || isHere) symptoms.push({ kind, text, before, after, place });
  }
  for (const [kind, text, file] of earlier) {
    if (ranAgain(text, file) && !symptoms.some((each) => each.text === text)) {
      symptoms.push({ kind, text, before: true, after: false });
    }
  }
  stuck ??= ofRenderer.find((it) => it.time < from && brokeOffUpdate(it, file))?.component;
  // An error in a sibling ends the patch that would have put this component back.
  const [path, left = 0] = [...removedAt].find(([path]) => isSame(path, file)) ?? [];
  if (path && mountedAt.get(path)! < left) {
    stuck ??= problems.find(({ kind, time }) =>
      kind === "error" && time >= left && time < left + 1000
    )?.component;
  }
  return { symptoms, stuck };
}

/** Whether an error ended an earlier update of a component, which has not run since. */
function brokeOffUpdate({ firstTime, time, file: thrower }: Problem, file: string): boolean {
  // Where a parent failed to mount it anew, a later render still runs the old script.
  const runs = [...mountedAt, ...isSame(thrower, file) ? renderedAt : []];
  const ranAt = runs.flatMap(([path, at]) => isSame(path, file) ? at : []);
  return ranAt.length > 0 &&
    updates.some(({ from, to, files }) =>
      files.some((path) => isSame(path, file)) && from <= time && firstTime <= to + REMOUNT_MS &&
      Math.max(...ranAt) < from
    );
}

/** Whether two paths name one file. Either may be absolute. */
function isSame(one: unknown, other: unknown): boolean {
  return `/${one}`.endsWith(`${other}`) || `/${other}`.endsWith(`${one}`);
}
