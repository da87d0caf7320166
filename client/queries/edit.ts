/** What the page made of an edit. The plugin compares what the page runs with what is on the disk. */
import type { Intake, KeptStore, Params, Result, Save, SaveQuestion } from "../../protocol/mod.ts";
import { keptStoreIn } from "../adapters/pinia_kept.ts";
import { type Account, announce } from "../bundlers/events.ts";
import { askPlugin, plugin } from "../connection/endpoint.ts";
import { screenChanges } from "../dom/screen_changes.ts";
import { lastSeq } from "../record/log.ts";
import { problemsSince } from "../record/problems.ts";
import { beforeUpdate, screensAround } from "../record/screens.ts";
import { settled } from "../actions/settle.ts";
import { remounts, updateStarts } from "../record/updates.ts";
import type { View } from "../facts/view.ts";
import { findRoots } from "../vue/roots.ts";
import { acceptedIn, type Loaded, oldCodeOf } from "./old_code.ts";
import { appReady } from "./ready.ts";
import { symptomsOf } from "./symptoms.ts";

/** An app that has thrown this lately is not waited for: it may never mount. */
const THREW_MS = 2000;
/** An update follows its save within this time. */
const UPDATE_MS = 3000;

export async function edit(
  { files, settle, remind }: Params<"edit">,
  view: View,
): Promise<Result<"edit">> {
  if (!plugin) return { plugin: false };
  const mounted = settle ? await restingApp() : undefined;
  const accounts: Account[] = [];
  announce("vuesonde:account", accounts);
  const pageAgeMs = performance.now();
  // The modules of a page that is still loading have yet to run.
  const isLoading = !(performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming)
    ?.domContentLoadedEventStart && document.readyState !== "complete";
  const code = accounts.map(({ code }) => ({ ...code, busy: code.busy || isLoading }));
  const question: SaveQuestion = {
    files,
    remind,
    pageAgeMs,
    path: location.pathname,
    mounted,
    code,
  };
  const save = await askPlugin<Save>("save", question).catch(() => undefined);
  if (save && isLoading && !code.length) save.stage = "sent";
  if (save?.error) save.error.message = view.text(save.error.message, 300);
  if (!save || !settle) return { plugin: true, save };

  // No update has come, and the reload that follows our own write is to be compared with this.
  if (remind && save.stage === "stale" && !save.error) beforeUpdate();
  const savedAt = pageAgeMs - save.ageMs;
  const { intake } = save;
  const fresh = savedAt < 0;
  // What came before the save's own update was caused by the updates before it.
  const from = intake?.from ? Math.max(savedAt, intake.from) : savedAt;
  const to = Math.max(from, intake?.to ?? 0);
  const next = intake && updateStarts.find((at) => at > Math.max(to, 0));
  // A save that restores what the page already has brings no new content, but may bring an update.
  const isRestored = !fresh && intake && intake.to < savedAt;
  const screens = intake && screensAround(savedAt, isRestored ? to + UPDATE_MS : Math.max(to, 0));
  const isHot = intake && intake.to > 0;
  const modules = isHot ? await modulesOf(accounts, intake) : [];
  const result: Result<"edit"> = {
    plugin: true,
    mounted,
    fresh,
    save: { ...save, intake: intake && { ...intake, modules: [], accepted: undefined } },
    changed: screens && screenChanges(...screens, view),
    remounted: intake && !fresh ? remountedWithin(from, next) : undefined,
    keptStore: intake && await keptStore(modules, intake),
    oldCode: isHot ? oldCodeOf(save.file, intake, next ?? Infinity, modules) : undefined,
    accepted: intake && acceptedIn(modules, intake),
  };
  return { ...result, ...await symptomsOf(save.file, { from, to, next }, view) };
}

/** Waits until the app has mounted and is at rest. Says whether there is one. */
async function restingApp(): Promise<boolean> {
  const threw = problemsSince(0)
    .some(({ kind, time }) => kind === "error" && time > performance.now() - THREW_MS);
  const mounted = threw ? findRoots().length > 0 : await appReady().then(() => true, () => false);
  await settled(lastSeq());
  return mounted;
}

/** The modules that have run again for a save. */
async function modulesOf(accounts: Account[], intake: Intake): Promise<Loaded[]> {
  const reruns = accounts.flatMap(({ reruns }) => reruns).filter((it) => it.isPartOf(intake));
  const read = async (exports: unknown) => ({ ...await exports as object });
  // A module in a circle of imports may have exports that cannot be read yet.
  const loaded = await Promise.allSettled(
    reruns.map(async (it) => ({
      ...it,
      exports: await read(it.exports()),
      copies: await Promise.all(it.copies().map(read)),
    })),
  );
  return loaded.flatMap((it) => it.status === "fulfilled" ? it.value : []);
}

async function keptStore(modules: Loaded[], { from }: Intake): Promise<KeptStore | undefined> {
  for (const module of modules) {
    const kept = await keptStoreIn(module, from).catch(() => undefined);
    if (kept) return kept;
  }
}

function remountedWithin(from: number, until = Infinity): string[] {
  const within = remounts.filter(({ time }) => time >= from && time < until);
  return [...new Set(within.map(({ name }) => name))];
}
