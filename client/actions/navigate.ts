import type { Params, Result } from "../../protocol/mod.ts";
import { lastSeq } from "../record/log.ts";
import { problemsSince } from "../record/problems.ts";
import { describeTurning, followRouter, navigations } from "../record/routes.ts";
import { delay, nextTask } from "../connection/tasks.ts";
import type { View } from "../values/view.ts";
import { findApps } from "../vue/roots.ts";
import { FAILURES, routerOf } from "../adapters/router.ts";
import { findRouter } from "../queries/router.ts";
import { toEvent } from "../queries/timeline.ts";

/** Leaves time to find the guards' lines before the call itself times out. */
const NAVIGATION_TIMEOUT_MS = 6000;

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
  const go = async (): Promise<Ending> => {
    const failure = await router.push(named ? { name: to } : to);
    if (failure) return { outcome: FAILURES[failure.type] };
    return { outcome: router.currentRoute.value.redirectedFrom ? "redirected" : "arrived" };
  };
  const ending = await Promise.race([
    go().catch((error): Ending => ({ outcome: "threw", error: view.show(error, { budget: 300 }) })),
    delay(NAVIGATION_TIMEOUT_MS).then((): Ending => ({ outcome: "pending" })),
  ]);
  await nextTask();
  const turnings = [...navigations.entries].filter((entry) => entry.seq > seq).flatMap((entry) =>
    entry.turnings
  );
  const { fullPath, matched } = router.currentRoute.value;
  return {
    ...ending,
    from: view.text(from),
    at: view.text(fullPath),
    matched: matched.length > 0,
    turns: await Promise.all(turnings.map((turning) => describeTurning(turning, view))),
    problems: await Promise.all(
      problemsSince(seq).slice(0, 5).map((each) => toEvent(each, each.text(view))),
    ),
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
