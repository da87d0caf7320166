import type { Params, Result, Save, SaveQuestion, Symptom } from "../../protocol/mod.ts";
import { askPlugin, plugin } from "../connection/endpoint.ts";
import { problemsSince } from "../record/problems.ts";
import { settled } from "../record/settle.ts";
import { lastSeq } from "../record/log.ts";
import { inherited, mountedAt, renderedAt, updates } from "../record/updates.ts";
import { placeOf } from "../timeline/places.ts";
import { appReady } from "./ready.ts";
import type { View } from "../values/view.ts";

/** The warnings that each render repeats. Any other needs its component to be set up again. */
const OF_RENDER = /during render|prop|resolve|Extraneous|keys|vnode/;

export async function edit({ file, settle }: Params<"edit">, view: View): Promise<Result<"edit">> {
  if (!plugin) return { plugin: false };
  // An app that has just thrown is not waited for: it may never mount.
  const threw = problemsSince(0).some((it) =>
    it.kind === "error" && it.time > performance.now() - 2000
  );
  const mounted = !settle || threw || await appReady().then(() => true, () => false);
  if (settle) await settled(lastSeq());
  const pageAgeMs = performance.now();
  const question: SaveQuestion = { file, pageAgeMs, updates: [...updates.values()] };
  const save = await askPlugin<Save>(`save?${encodeURIComponent(JSON.stringify(question))}`)
    .catch(() => undefined);
  if (save?.stage === "skipped" && question.updates.some(({ has }) => has?.(save.file))) {
    save.stage = "applied";
  }
  if (save?.error) save.error.message = view.text(save.error.message, 300);
  if (!save || !settle) return { plugin: true, save };

  const savedAt = Math.max(pageAgeMs - save.ageMs, save.appliedFrom ?? -Infinity);
  const ranAgain = (text: string, file?: string) =>
    file &&
    [mountedAt, OF_RENDER.test(text) && renderedAt].some((at) => at && at.get(file)! > savedAt);
  const earlier = savedAt < 0 ? inherited : [];
  const symptoms: Symptom[] = [];
  let stuck;
  const problems = problemsSince(0).slice(-40);
  // Vue's renderer itself throws when it patches a tree that an earlier error left half made.
  const threwSince = problems.some(({ kind, time, file }) =>
    kind === "error" && time >= savedAt && !file
  );
  for (const problem of problems) {
    const { kind, time, firstTime, file } = problem;
    const text = problem.text(view);
    const before = firstTime < savedAt || earlier.some((each) => each[1] === text);
    const after = time >= savedAt;
    const ranSince = [mountedAt, renderedAt].some((at) => at.get(file)! > time);
    const broken = kind === "error" && problem.whileRendering && !after && !ranSince;
    if (broken && file && (threwSince || file.endsWith(save.file))) {
      stuck = problem.component;
    }
    if (after || ranAgain(text, file)) {
      symptoms.push({ kind, text, before, after, place: await placeOf(problem) });
    }
  }
  for (const [kind, text, file] of earlier) {
    if (ranAgain(text, file) && !symptoms.some((each) => each.text === text)) {
      symptoms.push({ kind, text, before: true, after: false });
    }
  }
  return { plugin: true, save, symptoms, mounted, stuck };
}
