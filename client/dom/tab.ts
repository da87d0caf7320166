import { TAB_KEY } from "../../protocol/steps.ts";

const LOADS = 10 * 20 * 20;

/** Whether this page is inside an iframe. */
export const framed: boolean = globalThis.self !== globalThis.top;

/**
 * A tab hands its name to its next page through sessionStorage. The note exists only between two
 * pages, because a duplicated tab copies the storage and must not copy the name.
 */
function inherit(): [id: string, load: number] | undefined {
  try {
    const [, id, load] =
      /^(\w+) (\d+)$/.exec(framed ? "" : sessionStorage.getItem(TAB_KEY) ?? "") ??
        [];
    if (!id) return;
    sessionStorage.removeItem(TAB_KEY);
    return [id, (Number(load) + 1) % LOADS];
  } catch {
    // Storage is blocked, so a reload will look like a new tab.
  }
}

const [random, randomLoad] = crypto.getRandomValues(new Uint32Array(2));
const [id, count] = inherit() ?? [`t${(random % 36 ** 4).toString(36)}`, randomLoad % LOADS];
const letter = (n: number) => "bcdfghjkmnpqrstvwxyz"[Math.floor(n) % 20];

/** Names this tab, across reloads. */
export const tabId: string = id;

/**
 * Names this page load. It starts with a digit, so no id can be taken for a component's name; and
 * it counts up, so no id from an earlier load can be valid again.
 */
export const loadId: string = `${count % 10}${letter(count / 10)}${letter(count / 200)}`;

/** The number behind {@link loadId}. */
export const loadCount: number = count;

/** Keeps the tab's name for the page that follows this one. */
export function keepTabName(): void {
  if (framed) return;
  addEventListener("pageshow", ({ persisted }) => persisted && inherit());
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(TAB_KEY, `${id} ${count}`);
    } catch {
      // As in `inherit`.
    }
  });
}
