/**
 * Runs first in each bundle of webpack or Rspack, and keeps the list of the builds that this page
 * has applied. It also loads the client into HTML that a backend wrote.
 */
import type { AppliedBuild, Intake } from "../../protocol/mod.ts";
import { announce, onAnnounced, type Rerun, watchLeaving } from "./events.ts";

interface Module {
  exports: unknown;
  children?: string[];
  parents?: string[];
}
type Modules = Record<string, Module | undefined>;

declare const __webpack_hash__: string;
declare const __webpack_require__: { c: Modules; m: Record<string, unknown> };

interface HotMeta {
  /** Absent when hot updates are turned off. */
  webpackHot?: { addStatusHandler(listener: (status: string) => void): void };
}

const MAX_BUILDS = 30;
/** Extracted CSS is swapped a moment after its update, by a new `<link>`. */
const SHEETS_MS = 3000;
/** Components and their blocks, style sheets and lazy stand-ins, whose loaders accept their updates. */
const LOADER_ACCEPTS =
  /\.(vue|css|s[ac]ss|less|styl(us)?|p(ost)?css)(\?|$)|\?vue&type=|lazy-compilation/;

const builds: AppliedBuild[] = [{ hash: __webpack_hash__, at: 0 }];
const reruns = new Map<string, Rerun>();
/** The files whose extracted CSS an update has changed, with the clock's time of that update. */
const extracted = new Map<string, number>();
/** For each module that has run again, the exports that each run of an importer took from it. */
const taken = new Map<string, WeakMap<Module, unknown>>();
let status = "idle";
let updateAt = 0;
/** The clock's time at which the last update was asked for. Its sheets may come before it is applied. */
let checkedAt = 0;
let failedAt: number | undefined;
let before: Modules | undefined;

function filesOf(ids: string[]): string[] {
  return [...new Set(ids.map((id) => id.split("!").pop()!.replace(/^\.\/|\?.*/g, "")))];
}

/** The files of a module, and of those below it that have run again too. */
function filesBelow(id: string): string[] {
  const ids = new Set([id]);
  for (const each of ids) {
    for (const child of __webpack_require__.c[each]?.children ?? []) {
      if (reruns.has(child)) ids.add(child);
    }
  }
  return filesOf([...ids]);
}

/** What a module's importers hold of it. One that is not yet known has taken its latest exports. */
function exportsTaken(id: string, modules: Modules): unknown[] {
  const known = taken.get(id) ?? new WeakMap<Module, unknown>();
  taken.set(id, known);
  const { parents = [], exports } = modules[id] ?? {};
  return parents.flatMap((parent) => modules[parent] ?? []).map((importer) => {
    if (!known.has(importer)) known.set(importer, exports);
    return known.get(importer);
  });
}

function follow(next: string): void {
  status = next;
  if (next === "check") {
    checkedAt = Date.now();
    announce("vuesonde:updating", null);
  }
  if (next === "dispose" && !before) {
    before = { ...__webpack_require__.c };
    updateAt = performance.now();
  }
  if (next === "fail") failedAt = updateAt;
  if (next !== "idle") return;

  const modules = __webpack_require__.c;
  const old = before ?? {};
  const ids = Object.keys(old).filter((id) => modules[id] !== old[id]);
  before = undefined;
  if (builds.at(-1)!.hash !== __webpack_hash__) {
    builds.push({ hash: __webpack_hash__, at: updateAt, skipped: !ids.length });
    if (builds.length > MAX_BUILDS) builds.shift();
  }
  for (const id of ids) {
    const isPartOf = (intake: Intake) => filesBelow(id).some((it) => intake.modules.includes(it));
    if (/\bcssReload\b/.test(String(__webpack_require__.m[id]))) {
      extracted.set(filesOf([id])[0], checkedAt);
    }
    exportsTaken(id, old);
    const at = updateAt;
    const importers = LOADER_ACCEPTS.test(id) ? [] : old[id]!.parents ?? [];
    const leftOut = importers.map((it) => [it, old[it]] as const);
    reruns.set(id, {
      isPartOf,
      accepted({ from }) {
        const [importer] = leftOut.find(([it, run]) => run && modules[it] === run) ?? [];
        if (!importer || at < from) return;
        return { file: filesOf([id])[0], importer: filesOf([importer])[0] };
      },
      // A block is imported only by its own component.
      copies: () => id.includes("?vue&type=") ? [] : exportsTaken(id, modules),
      exports: () => modules[id]?.exports,
      code: () => String(__webpack_require__.m[id]),
    });
  }
  // Lazy compilation replaces a stand-in, which is no file, by a hot update too.
  announce("vuesonde:updated", { files: filesOf(ids).filter((file) => /\.\w+$/.test(file)) });
}

function sheetLinks(): HTMLLinkElement[] {
  return [...document.querySelectorAll<HTMLLinkElement>("link[rel=stylesheet][href]")];
}

/** When each loaded sheet was swapped in. A swap puts the time into its link's address. */
function swaps(): { path: string; at: number }[] {
  return sheetLinks().filter(({ sheet }) => sheet).map(({ href }) => {
    const [path, query] = href.split("?");
    return { path, at: Number(query) || performance.timeOrigin };
  });
}

/** When two swaps cross, the older sheet stays behind the newer, and wins. This is its time. */
function shadowedSince(): number | undefined {
  return swaps().find(({ path, at }, index, all) =>
    all.slice(0, index).some((earlier) => earlier.path === path && earlier.at > at)
  )?.at;
}

/** The files whose new CSS no sheet has brought. A swap that falls due while another loads is dropped. */
function filesWithOldSheets(): string[] {
  const swappedAt = shadowedSince() ?? Math.max(0, ...swaps().map(({ at }) => at));
  return [...extracted].flatMap(([file, at]) => at > swappedAt ? file : []);
}

function isLoadingSheets(): boolean {
  return updateAt > 0 && performance.now() < updateAt + SHEETS_MS &&
    (filesWithOldSheets().length > 0 ||
      sheetLinks().some(({ sheet, disabled }) => !sheet && !disabled));
}

function start(): void {
  if (!(Symbol.for("vuesonde") in globalThis)) {
    const { src, nonce } = (document.currentScript ?? {}) as Partial<HTMLScriptElement>;
    const url = new URL("/__vuesonde/client.js", src || location.href);
    const attributes = { src: url, nonce, crossOrigin: "anonymous" };
    document.head.append(Object.assign(document.createElement("script"), attributes));
  }
  (import.meta as HotMeta).webpackHot?.addStatusHandler(follow);
  const isLeaving = watchLeaving();
  onAnnounced("vuesonde:account", (accounts) => {
    const busy = !/^(idle|fail|abort)$/.test(status) || isLeaving() || isLoadingSheets();
    const files = filesOf(Object.keys(__webpack_require__.c));
    const code = {
      busy,
      failedAt,
      builds,
      files,
      oldSheets: filesWithOldSheets(),
      shadowedSince: shadowedSince(),
    };
    accounts.push({ code, reruns: [...reruns.values()] });
  });
}

// A worker's bundle has this entry too.
if (globalThis.document) start();
