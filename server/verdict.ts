/** What the page made of a saved file: the point where the editor half meets the runtime half. */
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "./log.ts";
import { choose, Page } from "./page.ts";
import type { Place, Result, Save, Symptom } from "./protocol.ts";
import { PageFiles } from "./source/files.ts";
import type { ToolContext } from "./tool.ts";

const VERDICT_TIMEOUT_MS = 8000;
const POLL_MS = 25;
/** A file watcher drops a write that follows another at once, so no verdict comes sooner. */
const MIN_AGE_MS = 100;
/** How long a write waits for a tab that has just left, and may only be reloading. */
const RETURN_MS = 500;
/** How long a save that is being made at the same time as the question may take to appear. */
const IMMINENT_MS = 700;
const MAX_TABS = 4;
const MAX_LISTED = 5;
const MAX_REMEMBERED = 200;

/** A warning or an error, with its `file:line`. */
export interface Finding {
  message: string;
  location?: string;
  /** It occurred before the save too, so the edit may not be its cause. */
  also_before?: true;
}

/** The page's outcome of one save. */
export interface Verdict {
  outcome: "updated" | "reloaded" | "compile_error" | "runtime_error" | "not_loaded" | "timeout";
  error?: Finding;
  /** How many more errors there were. */
  more_errors?: number;
  new_warnings?: Finding[];
  gone_warnings?: string[];
  note?: string;
}

/** Why a save is still on its way when time is up. */
const STUCK: Partial<Record<Save["stage"], string>> = {
  unheard: "The dev server has not noticed the save: check its file watcher.",
  building: "The dev server is still building. Call vue_check_edit.",
  sent: "It is built, but the page has not applied it. Call vue_check_edit, or reload the tab.",
};

/** The time of the save that was judged last. */
let reported = 0;

const NO_PLUGIN = "Only a page with the vuesonde plugin can tell what became of a save. " +
  "This one has the script tag: see docs/plugins.md.";

/**
 * The verdict on a file that we have just written, or nothing when no tab of this project is open.
 * Never rejects: the write has happened, whatever becomes of the question.
 */
export async function verdictOnWrite(
  path: string,
  context: ToolContext,
): Promise<Verdict & { tab?: string } | undefined> {
  const { bridge: { roster }, config, workspace } = context;
  const ours = () => choose(roster.tabs, { changes: false }, context);
  const until = Date.now() + RETURN_MS;
  while (ours().length && ours().every((tab) => tab.awayUntil) && Date.now() < until) {
    await delay(POLL_MS);
  }
  // In a monorepo, the app that holds the file is asked first.
  const isOutside = (root?: string) =>
    Number(!root || new PageFiles(config, workspace, root).spell(path).startsWith("../"));
  const tabs = ours().filter((tab) => !tab.awayUntil)
    .sort((a, b) => isOutside(a.root) - isOutside(b.root)).slice(0, MAX_TABS);
  const limited = withDeadline(context);
  let unused: Verdict | undefined;
  for (const { id } of tabs) {
    const { verdict } = await awaitVerdict(id, path, limited);
    if (verdict.outcome !== "not_loaded") return { ...verdict, ...tabs.length > 1 && { tab: id } };
    unused ??= verdict;
  }
  return unused;
}

/** The verdict on a file's latest save, whoever made it; without a path, on the latest of all. */
export async function verdictOnSave(
  page: Page,
  path: string | undefined,
  context: ToolContext,
): Promise<{ verdict: Verdict; save?: Save }> {
  const limited = withDeadline(context);
  const file = path && page.files.spell(path);
  const until = Date.now() + IMMINENT_MS;
  // An answer that is no news may only mean that the question has overtaken the save.
  let first: Save | undefined;
  for (; Date.now() < until; await delay(4 * POLL_MS)) {
    const { plugin, save } = await page.read("edit", { file });
    if (!plugin) throw new Error(NO_PLUGIN);
    first ??= save;
    if (!save || save.at !== first?.at || (save.at !== reported && save.stage !== "loaded")) break;
  }
  return await awaitVerdict(page.tab.id, path, limited);
}

/** The same context, with a signal that also aborts when a verdict is overdue. */
function withDeadline(context: ToolContext): ToolContext {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(VERDICT_TIMEOUT_MS)]);
  return { ...context, signal };
}

/**
 * Follows a file's latest save until the page has dealt with it, or the context's signal aborts.
 * It keeps asking instead of listening, so a reload or a restart on the way loses nothing.
 */
async function awaitVerdict(
  tab: string,
  path: string | undefined,
  context: ToolContext,
): Promise<{ verdict: Verdict; save?: Save }> {
  let save: Save | undefined;
  let note = "";
  for (let settle = false; !context.signal.aborted;) {
    try {
      const page = await Page.open({ tab, changes: false }, context);
      note = "The tab does not answer: it is frozen, paused or showing a dialog.";
      const file = path ? page.files.spell(path) : save?.file;
      const answer: Result<"edit"> = await page.read("edit", { file, settle });
      if (!answer.plugin) return { verdict: { outcome: "timeout", note: NO_PLUGIN } };
      const ready = answer.save && !STUCK[answer.save.stage] ? answer.save : undefined;
      save = answer.save ?? save;
      const ran = ready && ["applied", "loaded", "failed"].includes(ready.stage);
      if (ready && (settle || !ran) && (ready.stage === "unused" || ready.ageMs >= MIN_AGE_MS)) {
        reported = ready.at;
        return { verdict: judge(ready, answer, tab, page.files), save };
      }
      settle = Boolean(ran);
      note = answer.save ? STUCK[answer.save.stage] ?? note : "The dev server does not answer.";
    } catch (error) {
      if (!context.signal.aborted) note = messageOf(error).split("\n")[0];
      else if (save && !settle) note = STUCK[save.stage] ?? note;
    }
    await delay(POLL_MS);
  }
  return { verdict: { outcome: "timeout", note }, save };
}

function judge(
  { stage, error, at }: Save,
  { symptoms = [], mounted, stuck }: Result<"edit">,
  tab: string,
  files: PageFiles,
): Verdict {
  const finding = (message: string, place?: Partial<Place>): Finding => ({
    message,
    location: place?.file && files.location(place.file, place.line),
  });
  if (error) return { outcome: "compile_error", error: finding(error.message, error) };
  if (stage === "unused") {
    return { outcome: "not_loaded", note: "Nothing that the dev server has built imports it." };
  }
  if (stage === "skipped") {
    return { outcome: "not_loaded", note: "This tab has not loaded it. Go to where it is used." };
  }

  const news = symptoms.filter((each) => each.kind === "warning" && isNews(each, tab, at));
  const fresh = news.filter(({ after }) => after).map(({ text, place }) => finding(text, place));
  const gone = news.filter(({ after }) => !after).map(({ text }) => text);
  const remarks = {
    ...fresh.length && { new_warnings: listed(fresh, (message) => ({ message })) },
    ...gone.length && { gone_warnings: listed(gone, String) },
    note: stuck
      ? `${stuck} threw before this save and has not rendered since. Vue cannot always recover ` +
        "from that, even when the code is right: reload the tab to be sure."
      : mounted
      ? undefined
      : "No Vue app is mounted in the page.",
  };
  const [first, ...others] = symptoms.filter(({ kind, after }) => kind === "error" && after)
    .sort((a, b) => Number(a.before) - Number(b.before));
  if (first) {
    const error = { ...finding(first.text, first.place), also_before: first.before || undefined };
    return {
      outcome: "runtime_error",
      error,
      more_errors: others.length || undefined,
      ...remarks,
    };
  }
  if (stage === "failed") {
    const message = "A module failed to load, so the page still runs the old code. Reload the tab.";
    return { outcome: "runtime_error", error: { message }, ...remarks };
  }
  return { outcome: stage === "loaded" ? "reloaded" : "updated", ...remarks };
}

function listed<T>(items: T[], rest: (text: string) => T): T[] {
  const more = items.length - MAX_LISTED;
  if (more <= 0) return items;
  return [...items.slice(0, MAX_LISTED), rest(`… ${more} more: see vue_timeline`)];
}

/** The save at which each warning last came or went. The page's log only knows that it occurred. */
const turns = new Map<string, { at: number; present: boolean }>();

/** Whether a warning came, or went, with this save. */
function isNews({ text, before, after }: Symptom, tab: string, at: number): boolean {
  const key = `${tab} ${text}`;
  const last = turns.get(key);
  if (after === (last?.present ?? before)) return last?.at === at;
  turns.set(key, { at, present: after });
  if (turns.size > MAX_REMEMBERED) turns.delete(turns.keys().next().value!);
  return true;
}
