/** Changes what a tab takes its screen, its user's wishes and its network to be. */
import type { Route } from "playwright-core";
import { isLoopbackHost } from "../../protocol/mod.ts";
import type { OwnTab } from "./tab.ts";

/** What each value of `emulate` is to Playwright. */
export const MEDIA = {
  "dark": { colorScheme: "dark" },
  "light": { colorScheme: "light" },
  "reduced-motion": { reducedMotion: "reduce" },
  "motion": { reducedMotion: "no-preference" },
  "print": { media: "print" },
  "screen": { media: "screen" },
} as const;

/** @param size Such as `390x844`. */
export async function resize({ page }: OwnTab, size: string): Promise<void> {
  const [width, height] = size.split("x").map(Number);
  await page.setViewportSize({ width, height });
}

/** @param value A key of `MEDIA`, `offline` or `online`. */
export async function emulate(tab: OwnTab, value: string): Promise<void> {
  const media = MEDIA[value as keyof typeof MEDIA];
  await (media ? tab.page.emulateMedia(media) : setOffline(tab, value === "offline"));
  tab.emulated.set(media ? Object.keys(media)[0] : "network", value);
}

/** Gives a function that brings a tab back to the size and the emulation that `tab` has now. */
export function keepEmulation(tab: OwnTab): (later: OwnTab) => Promise<void> {
  const size = tab.page.viewportSize()!;
  const usual = {
    colorScheme: "light",
    reducedMotion: "motion",
    media: "screen",
    network: "online",
  };
  const kept = new Map([...Object.entries(usual), ...tab.emulated]);
  return async (later) => {
    await later.page.setViewportSize(size);
    for (const [what, value] of later.emulated) {
      if (kept.get(what) !== value) await emulate(later, kept.get(what)!);
    }
  };
}

/**
 * Playwright's own switch would cut the page off from the bridge too, and from the dev server, which
 * then reloads it. So requests fail, except for those that keep the app's code and the client going.
 */
async function setOffline(tab: OwnTab, offline: boolean): Promise<void> {
  const cutOff = (route: Route) => {
    const request = route.request();
    const { hostname, pathname } = new URL(request.url());
    const isCode = /document|script|stylesheet/.test(request.resourceType()) ||
      tab.sources.has(pathname.replace(/\.map$/, "")) || /vuesonde|\.hot-update\./.test(pathname);
    return isCode && isLoopbackHost(hostname)
      ? route.continue()
      : route.abort("internetdisconnected");
  };
  await tab.page.unrouteAll();
  if (offline) await tab.page.route("**", cutOff);
  const devtools = await tab.devtools();
  await devtools.send("Network.enable");
  await devtools.send("Network.overrideNetworkState", {
    offline,
    latency: 0,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
}
