/** Waits for the app of a page that has just loaded, and says why when none comes. */
import { setTimeout as sleep } from "node:timers/promises";
import { quoted } from "../browser/errors.ts";
import type { OwnTab } from "../browser/tab.ts";
import type { Page } from "../mcp/page.ts";

/** A dev server that has just started may take this long to serve an app's modules. */
export const COMPILING_MS = 25_000;

/** Whether more of the app's code is on its way. */
export function isLoading(page: Page, own?: OwnTab): boolean {
  return page.isLoading || Boolean(own?.isLoadingCode);
}

/** Resolves with whether an app has mounted. */
export async function awaitApp(page: Page, own?: OwnTab): Promise<boolean> {
  const until = page.startingUntil = Date.now() + COMPILING_MS;
  // The page itself gives up 2 s after its load event, which lazy modules may outlast.
  for (let tries = 0; (tries < 6 || isLoading(page, own)) && Date.now() < until; tries++) {
    if (await page.read("mounted", {})) return true;
    await sleep(500, undefined, { signal: page.signal });
  }
  return false;
}

/** Why a page has no app. It has `failed` if none can come until something is mended. */
export async function whyNoApp(
  page: Page,
  own?: OwnTab,
): Promise<{ reason: string; failed?: boolean }> {
  const [path, status] = own?.refusedSource ?? [];
  const { error } = (await page.read("edit", { files: path ? [path.slice(1)] : undefined })).save ??
    {};
  if (error) {
    const place = error.file ? `  ${page.files.location(error.file, error.line)}` : "";
    return { reason: `The app does not compile: ${error.message}${place}`, failed: true };
  }
  if (isLoading(page, own)) return { reason: "The page is still loading." };
  const refused = path ? ` The dev server answered ${quoted(path)} with ${status}.` : "";
  return { reason: `No Vue app has mounted.${refused}` };
}
