/** Goes from page to page through the router, which is several times as fast as loading each. */
import type { Params, Result } from "../../protocol/mod.ts";
import { type Router, routerOf } from "../vue/router.ts";
import { delay } from "../dom/tasks.ts";
import { readCursor } from "../record/log.ts";
import { recordError } from "../record/problems.ts";
import { settled, stillOpen } from "../actions/settle.ts";
import type { View } from "../facts/view.ts";
import { findApps } from "../vue/roots.ts";

/** A dev server that has just started has yet to compile the page. */
const NAVIGATION_MS = 60_000;
const REST_MS = 8000;

function router(): Router | undefined {
  return findApps().flatMap((app) => routerOf(app) ?? [])[0];
}

export function routerBase(): Result<"routerBase"> {
  return router()?.resolve("/").href.replace(/\/$/, "") ?? null;
}

export function currentPath(): string {
  const { pathname, search, hash } = location;
  return router()?.currentRoute.value.fullPath ?? pathname + search + hash;
}

export async function visit({ path }: Params<"visit">): Promise<Result<"visit">> {
  await Promise.race([router()?.push(path).catch(recordError), delay(NAVIGATION_MS)]);
  return null;
}

export async function rest({ since }: Params<"rest">, view: View): Promise<Result<"rest">> {
  const seq = readCursor(since, []);
  finishAnimations();
  await settled(seq, undefined, REST_MS);
  return stillOpen(seq, view);
}

/** One that has no end is held at its start. */
export function finishAnimations(): void {
  for (const animation of document.getAnimations()) {
    try {
      animation.finish();
    } catch {
      animation.pause();
      animation.currentTime = 0;
    }
  }
}
