import { NO_APP } from "./status.ts";
import { delay } from "../dom/tasks.ts";
import { findRoots } from "../vue/roots.ts";
import { routerOf } from "../vue/router.ts";
import type { Instance } from "../vue/types.ts";

/** How long after the page has loaded an app may still be on its way. */
const LATE_MOUNT_MS = 2000;
const MAX_WAIT_MS = 7000;

let lastSeen: WeakRef<Instance> | undefined;

/**
 * Resolves when there is an app to ask. The client connects before the app has mounted, so a
 * question that follows a reload has to wait for it. Once one is known, this costs no scan.
 */
export async function appReady(): Promise<void> {
  if (lastSeen?.deref()?.isUnmounted === false) return;
  const deadline = performance.now() + MAX_WAIT_MS;
  let roots;
  while (!(roots = findRoots()).length) {
    if (!mayStillMount() || performance.now() > deadline) throw new Error(NO_APP);
    await delay(50);
  }
  const routers = roots.flatMap(({ app }) => (app && routerOf(app)) ?? []);
  await Promise.race([Promise.allSettled(routers.map((router) => router.isReady())), delay(2000)]);
  lastSeen = new WeakRef(roots[0].instance);
}

function mayStillMount(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const loadedAt = navigation?.loadEventEnd;
  return !loadedAt || performance.now() < loadedAt + LATE_MOUNT_MS;
}
