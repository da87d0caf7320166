import type { Params, Result, Turn } from "../../protocol/mod.ts";
import { lastSeq } from "../record/log.ts";
import { problemsSince } from "../record/problems.ts";
import { followRouter, navigations, type Turning } from "../record/routes.ts";
import { settled } from "./settle.ts";
import { locateFunction } from "../source/source_maps.ts";
import { ROUTING_FILES } from "../facts/timeline/places.ts";
import { delay, nextTask } from "../dom/tasks.ts";
import type { View } from "../facts/view.ts";
import { findApps } from "../vue/roots.ts";
import { FAILURES, pathOf, routerOf } from "../vue/router.ts";
import { findRouter } from "../queries/router.ts";
import { placedEvent } from "../facts/timeline/describe.ts";

/** Leaves time to find the guards' lines before the call itself times out. */
const NAVIGATION_TIMEOUT_MS = 6000;

/** A route whose last param takes any text, as `/:pathMatch(.*)*` does. */
const CATCH_ALL = /\(\.[*+]\)[*+?]?$/;

type Ending = Pick<Result<"navigate">, "outcome" | "error">;

export async function navigate(
  { to }: Params<"navigate">,
  view: View,
): Promise<Result<"navigate">> {
  const router = findRouter();
  const named = !to.startsWith("/") && router.hasRoute(to);
  if (!named) checkPath(to);
  followRouter(router);
  const [seq, from] = [lastSeq(), router.currentRoute.value.fullPath];
  const started = performance.now();
  const go = async (): Promise<Ending> => {
    const failure = await router.push(named ? { name: to } : to);
    if (failure) return { outcome: FAILURES[failure.type] };
    return { outcome: router.currentRoute.value.redirectedFrom ? "redirected" : "arrived" };
  };
  const ending = await Promise.race([
    go().catch((error): Ending => ({ outcome: "threw", error: view.show(error, { budget: 300 }) })),
    delay(NAVIGATION_TIMEOUT_MS).then((): Ending => ({ outcome: "pending" })),
  ]);
  const left = NAVIGATION_TIMEOUT_MS - (performance.now() - started);
  const { open } = await settled(seq, view, Math.min(left, 3000));
  const turnings = [...navigations.entries].filter((entry) => entry.seq > seq).flatMap((entry) =>
    entry.turnings
  );
  const { fullPath, matched } = router.currentRoute.value;
  const path = matched.map(pathOf).at(-1) ?? "";
  return {
    ...ending,
    from: view.text(from),
    at: view.text(fullPath),
    matched: matched.length > 0,
    catchAll: CATCH_ALL.test(path) ? view.text(path, 80) : undefined,
    open,
    turns: await Promise.all(turnings.map((turning) => describeTurning(turning, view))),
    problems: await Promise.all(
      problemsSince(seq).slice(0, 5).map(async (each) => ({
        ...await placedEvent(each, view),
        time: each.time,
        count: each.count,
      })),
    ),
  };
}

async function describeTurning(
  { hook, name, at, verdict, code }: Turning,
  view: View,
): Promise<Turn> {
  const answer = verdict === false ? "false" : view.show(verdict, { budget: 120 });
  const place = code ? await locateFunction(code, ROUTING_FILES) : undefined;
  return {
    hook,
    name: name && view.text(name, 60),
    at: view.text(at, 100),
    verdict: answer,
    place,
  };
}

export function reload({ to }: Params<"reload">): Result<"reload"> {
  if (to) {
    checkPath(to);
    const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
    // Assigning a location that differs only in its hash would load nothing.
    history.replaceState(null, "", router?.resolve(to).href ?? to);
  }
  nextTask().then(() => location.reload());
  return null;
}

function checkPath(to: string): void {
  if (/^(\w+:|[\\/]{2})/.test(to)) {
    throw new Error("to is a path inside the app, such as /cart, not a URL.");
  }
}
