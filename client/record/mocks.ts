import type { MockRule } from "../../protocol/mod.ts";
import { MOCKS_KEY } from "../../protocol/steps.ts";
import { framed } from "../dom/tab.ts";
import { mocking } from "../patches/mocks.ts";
import { unrecorded } from "../patches/unrecorded.ts";

/** The mocks in effect, oldest first, each with how many requests of this page load it has met. */
export const mocks: (MockRule & { id: string; hits?: number })[] = [];

/**
 * Takes over the last page's mocks before the app can make a request. They are stored only between
 * two pages, so the app can neither see nor clear them, and a duplicated tab starts with none.
 */
export function keepMocks(): void {
  mocking.find = (method, url) => {
    const mock = mocks.findLast((each) =>
      url.includes(each.url) && (each.method ?? method) === method
    );
    if (mock) mock.hits = (mock.hits ?? 0) + 1;
    return mock;
  };
  if (framed) return;
  const inherit = () =>
    withStorage((storage) => {
      mocks.splice(0, Infinity, ...JSON.parse(storage.getItem(MOCKS_KEY) ?? "[]"));
      storage.removeItem(MOCKS_KEY);
    });
  inherit();
  addEventListener("pageshow", ({ persisted }) => persisted && inherit());
  addEventListener("pagehide", () => {
    const kept = mocks.map((mock) => ({ ...mock, hits: 0 }));
    if (kept.length) withStorage((storage) => storage.setItem(MOCKS_KEY, JSON.stringify(kept)));
  });
}

function withStorage(use: (storage: Storage) => void): void {
  try {
    unrecorded(() => use(sessionStorage));
  } catch {
    // Storage is blocked or full, so the mocks end with the page, as vue_status then shows.
  }
}
