/**
 * Runs at the end of Vite's own client, and keeps the list of what this page has run. The plugin
 * ends each of the app's modules with a statement that hands in the stamp of its content.
 */
import type { Run } from "../../protocol/mod.ts";
import { announce, onAnnounced, type Rerun, watchLeaving } from "./events.ts";

interface HotContext {
  on(event: string, listener: () => void): void;
  accept(listener: (module?: { _rerender_only?: boolean }) => void): void;
}

/**
 * `updated` has the addresses of those imports that have had a hot update. Only a module with
 * exports gives its `url`, and only a Vue component its `hot`.
 */
type Stamped = [id: string, stamp: string, updated: string[], url?: string, hot?: HotContext];

declare function createHotContext(id: string): HotContext;
/** The plugin declares this around the script: the address of the client. */
declare const VUESONDE_CLIENT_URL: string;

/** Vite puts a reload off for a moment, in case more follow. */
const RELOAD_DELAY_MS = 200;
const FAILURE = /^\[(?:vite|hmr)\] Failed to reload \/?(.+?)(?:\?.*)?\. This/;

const fetchDirect = fetch;
const runs: Record<string, Run> = {};
const reruns = new Map<string, Rerun>();
/** The stamp of each module's last run, which Vue may not have put into effect. */
const latest = new Map<string, string>();
const updatedImports = new Map<string, string[]>();
/** The address of each of a module's runs but the first. */
const addresses = new Map<string, string[]>();
const changed = new Set<string>();
const failed = new Set<string>();
let updateAt = 0;
let failedAt: number | undefined;
let applying = 0;
let reloadingUntil = 0;
let logError = console.error;

function ran([id, stamp, updated, url, hot]: Stamped): void {
  latest.set(id, stamp);
  updatedImports.set(id, updated);
  if (!runs[id]) runs[id] = { stamp, since: 0, at: updateAt };
  else {
    if (!hot) replace(id);
    noteRerun(id, url);
  }
  // A component's new code counts only once Vue is given it, which may be for its template alone.
  hot?.accept((module) => {
    if (!module) return;
    if (!module._rerender_only) return replace(id);
    if ((runs[id].template ?? runs[id]).stamp !== latest.get(id)) changed.add(id);
    runs[id].template = { stamp: latest.get(id)!, at: updateAt };
  });
}

function noteRerun(id: string, url?: string): void {
  const earlier = addresses.get(id) ?? [];
  if (url) addresses.set(id, [...earlier, url]);
  reruns.set(id, {
    isPartOf: (it) => it.modules.includes(id),
    accepted: (it) => it.accepted?.[id],
    copies() {
      const imported = [...updatedImports.values()].flat();
      return earlier.filter((address) =>
        imported.some((it) => new URL(it, address).href === address)
      )
        .map((address) => import(address));
    },
    exports: () => url && import(url),
    code: async () => url ? (await fetchDirect(url)).text() : "",
  });
}

function replace(id: string): void {
  const stamp = latest.get(id)!;
  const before = runs[id];
  if (stamp !== (before.template ?? before).stamp) changed.add(id);
  runs[id] = {
    stamp,
    since: stamp === before.stamp ? before.since : updateAt,
    at: updateAt,
    again: true,
  };
}

/** Vite ends an update in the same way whether or not it loaded, and only logs a failure. */
function noteError(...args: unknown[]): void {
  const path = FAILURE.exec(args.filter((arg) => typeof arg === "string").join(" "))?.[1];
  if (path) {
    failed.add(path);
    failedAt = updateAt;
  }
  if (args[1] instanceof Error && args[0] === "[vite]") announce("vuesonde:error", args[1]);
  else if (args[0] instanceof Error) announce("vuesonde:error", args[0]);
  logError(...args);
}

function beginUpdate(): void {
  announce("vuesonde:updating", null);
  updateAt = performance.now();
  if (applying++) return;
  logError = console.error;
  console.error = noteError;
}

function endUpdate(): void {
  if (!applying || --applying) return;
  if (console.error === noteError) console.error = logError;
  const ids = [...failed.size ? failed : changed];
  const files = [...new Set(ids.map((id) => id.replace(/\?.*/, "")))];
  announce("vuesonde:updated", { files, failed: failed.size > 0 });
  changed.clear();
  failed.clear();
}

function expectReload(withinMs: number): void {
  reloadingUntil = performance.now() + withinMs;
  announce("vuesonde:updating", null);
}

function start(): void {
  const globals = globalThis as Record<symbol, unknown>;
  const key = Symbol.for("vuesonde:ran");
  // A classic script may have run before this one.
  (globals[key] as Stamped[] | undefined)?.forEach(ran);
  globals[key] = { push: ran };
  if (!(Symbol.for("vuesonde") in globals)) import(VUESONDE_CLIENT_URL).catch(() => {});

  const hot = createHotContext("/__vuesonde");
  hot.on("vite:beforeUpdate", beginUpdate);
  hot.on("vite:afterUpdate", endUpdate);
  // Vite never ends an update whose `accept` callback throws.
  addEventListener("unhandledrejection", endUpdate);
  hot.on("vite:beforeFullReload", () => expectReload(RELOAD_DELAY_MS));
  hot.on("vite:ws:disconnect", () => expectReload(Infinity));
  const isLeaving = watchLeaving();
  onAnnounced("vuesonde:account", (accounts) => {
    const busy = applying > 0 || performance.now() < reloadingUntil || isLeaving();
    const sheets = document.querySelectorAll<HTMLLinkElement>("link[rel~=stylesheet]");
    const links = [...sheets].map(({ href }) => href);
    accounts.push({ code: { busy, failedAt, runs, links }, reruns: [...reruns.values()] });
  });
}

// Workers load Vite's client too.
if (globalThis.document) start();
