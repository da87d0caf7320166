/** Our own browser's picture of a tab. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Area, Framing } from "../../protocol/mod.ts";
import { plainMessage } from "../browser/errors.ts";
import type { OwnTab } from "../browser/tab.ts";

const CAPTURE_MS = 15_000;

/** A PNG of what `framing` shows, in base64. */
export async function capture(tab: OwnTab, framing: Framing, signal: AbortSignal): Promise<string> {
  const done = new AbortController();
  try {
    const isViewport = holds(framing.viewport, framing.shown) &&
      holds(framing.shown, framing.viewport);
    return await Promise.race([
      isViewport ? ofViewport(tab) : ofArea(tab, framing),
      sleep(CAPTURE_MS, undefined, { signal: AbortSignal.any([signal, done.signal]) })
        .then(() => Promise.reject(`none came in ${CAPTURE_MS / 1000} s`)),
    ]);
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(
      `The browser took no picture (${plainMessage(error)}). Call again, or call vue_open.`,
    );
  } finally {
    done.abort();
  }
}

/** Whether one area lies within another. */
export function holds(outer: Area, { x, y, width, height }: Area): boolean {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width &&
    y + height <= outer.y + outer.height;
}

/** The page has been measured already, which Playwright would do again. */
async function ofViewport(tab: OwnTab): Promise<string> {
  const devtools = await tab.devtools();
  return (await devtools.send("Page.captureScreenshot", { optimizeForSpeed: true })).data;
}

async function ofArea({ page }: OwnTab, { shown, viewport, left }: Framing): Promise<string> {
  const fullPage = !holds(viewport, shown);
  const png = await page.screenshot({
    fullPage,
    clip: fullPage
      ? { ...shown, x: shown.x - left }
      : { ...shown, x: shown.x - viewport.x, y: shown.y - viewport.y },
    // To hide it, Playwright would write to the style of each field.
    caret: "initial",
    scale: "css",
  });
  return png.toString("base64");
}
