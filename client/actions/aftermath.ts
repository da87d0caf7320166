/** Waits for what a step began, and reports it. */
import type { Aftermath, Next, Params, Result } from "../../protocol/mod.ts";
import { renders } from "../queries/renders.ts";
import { timeline } from "../queries/timeline.ts";
import { cursorAt, readCursor } from "../record/log.ts";
import { mocks } from "../record/mocks.ts";
import { type Quiet, settled } from "./settle.ts";
import type { View } from "../facts/view.ts";
import { currentRun, keepRun } from "./run.ts";
import { changesBetween, readScreen } from "./screen_texts.ts";

const RENDER_GROUPS = 4;
/** Long enough for a loading state to render. */
const HURRIED_MS = 200;

/**
 * How long nothing more must follow. A gesture waits for its own target, and reports what came
 * before it. An expectation could be met by what is about to go, so it is given a frame.
 */
const QUIET: Record<Next, Quiet> = { gesture: "task", expect: "frame" };

export async function aftermath(
  { since, begun = since, next }: Params<"aftermath">,
  view: View,
): Promise<Result<"aftermath">> {
  if (currentRun()?.cursor !== since) keepRun(undefined);
  const open = await awaitRest(readCursor(begun, []), next, 0, view);
  return await report(readCursor(since, []), open, next, view);
}

/** How many requests a mock has delayed so far. */
export function delayedRequests(): number {
  return mocks.reduce((sum, { delay, hits = 0 }) => sum + (delay ? hits : 0), 0);
}

/**
 * Waits for the page, and gives what is still open. A mock delays a request so that the next step
 * can overtake it, or see the page wait for it, so such a request is not waited for.
 * @param delayedBefore How many had been delayed before the step.
 */
export async function awaitRest(
  seq: number,
  next: Next | undefined,
  delayedBefore: number,
  view: View,
): Promise<string[]> {
  if (next && mocks.some(({ delay }) => delay)) {
    const { open } = await settled(seq, view, HURRIED_MS);
    if (!open.length || delayedRequests() > delayedBefore) return open;
  }
  return (await settled(seq, view, undefined, next && QUIET[next])).open;
}

/**
 * What has followed a position.
 * @param target The control that the step has set.
 */
export async function report(
  seq: number,
  open: string[],
  next: Next | undefined,
  view: View,
  target?: Element,
): Promise<Aftermath> {
  const since = cursorAt(seq);
  const { screen: before, targets = new Map() } = currentRun() ?? {};
  const screen = before || next ? readScreen(before) : undefined;
  const aftermath = {
    since,
    open,
    changes: before && screen && changesBetween(before, screen, view, target),
    timeline: await timeline({ since }, view, true),
    renders: await renders({ since }, view, RENDER_GROUPS),
  };
  keepRun(next && { cursor: aftermath.timeline.cursor, screen, targets });
  return aftermath;
}
