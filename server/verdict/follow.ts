/** What the page made of a saved file: the point where the editor half meets the runtime half. */
import { setTimeout as delay } from "node:timers/promises";
import type { KnownTab } from "../bridge/mod.ts";
import { judge, reloadReason, type Verdict } from "./judge.ts";
import { bytes } from "../mcp/budget.ts";
import { messageOf } from "../log.ts";
import { choose, isDisputed, Page } from "../mcp/page.ts";
import type { Result, Save } from "../../protocol/mod.ts";
import { PageFiles } from "../source/files.ts";
import type { ToolContext } from "../mcp/tool.ts";

const VERDICT_TIMEOUT_MS = 8000;
/** What a write's reply has left beside its diff. JSON that is cut is no longer JSON. */
const MAX_VERDICT_BYTES = 6000;
const POLL_MS = 25;
/** A file watcher drops a write that follows another at once, so no verdict comes sooner. */
const MIN_AGE_MS = 100;
/** How long a write waits for a tab that has just left, and may only be reloading. */
const RETURN_MS = 500;
/** How long a save that is being made at the same time as the question may take to appear. */
const IMMINENT_MS = 700;
/** A watcher that has not reported a save by then has missed it. */
const UNNOTICED_MS = 3000;
/** A tab answers a question that waits for nothing well within this time. */
const SILENT_MS = 2000;
const MAX_TABS = 4;

/** Why a save is still on its way when time is up. */
const STUCK: Partial<Record<Save["stage"], string>> = {
  unnoticed: "The dev server has not noticed the save, so the page still runs the old code. " +
    "Save the file again, or check the file watcher.",
  building: "The dev server is still building. Call vue_check_edit.",
  sent: "It is built, but the page has not applied it. Call vue_check_edit, or reload the tab.",
};

const STILL_AT_WORK = "The page has not come to rest. Call vue_check_edit.";
const SILENT =
  "The tab does not answer: it is frozen, paused or showing a dialog, or it or the dev " +
  "server is very busy. Call vue_check_edit.";

/** The time of the save that was judged last. */
let reported = 0;

const NO_PLUGIN = "Only a page with the vuesonde plugin can tell what became of a save. " +
  "This one has the script tag: see docs/plugins.md.";

/** A verdict, the save that it is on, and the tab that gave it. */
export interface Judgement {
  verdict: Verdict;
  save?: Save;
  tab: KnownTab;
  /** Why only a reload can show what the saved code does. */
  reloadReason?: string;
  /** The tab has stopped answering, so no further question should wait for it. */
  isSilent?: boolean;
}

/** A write's verdict. It names its `tab` among several, and its `file` if that one went wrong among several. */
export type WriteVerdict = Verdict & { tab?: string; file?: string };

/** What a verdict is asked about. Without paths, the file that was saved last. */
interface Subject {
  paths: string[];
  /** We wrote the files, so we may also mend what keeps them from the page. */
  isOurs?: boolean;
  /** The page before this one had loaded them, so an app that has yet to start is waited for. */
  wereLoaded?: boolean;
}

/**
 * One verdict on files that we have just written, or nothing when no tab of this project is open.
 * Never rejects: the write has happened, whatever becomes of the question.
 */
export async function verdictOnWrites(
  paths: string[],
  context: ToolContext,
): Promise<WriteVerdict | undefined> {
  const until = Date.now() + RETURN_MS;
  const areAway = (tabs: KnownTab[]) => tabs.length && tabs.every((tab) => tab.awayUntil);
  while (areAway(ourTabs(context)) && Date.now() < until) await delay(POLL_MS);
  const tabs = ourTabs(context).filter((tab) => !tab.awayUntil);
  if (!tabs.length || !paths.length) return;

  const subject = { paths, isOurs: true };
  const first = await askInTurn(tabs, subject, withDeadline(context));
  const isHalfWay = paths.length > 1 && first.verdict.outcome === "runtime_error" &&
    first.save?.stage === "applied";
  const reason = first.reloadReason ??
    (isHalfWay ? "it threw while it had only some of the files" : undefined);
  const { verdict, save, tab } = reason
    ? await afterReload(first, reason, subject, context)
    : first;
  const brief = bytes(JSON.stringify(verdict)) <= MAX_VERDICT_BYTES
    ? verdict
    : { outcome: verdict.outcome, note: "The details are long: call vue_check_edit." };
  const isOfOneFile = paths.length > 1 && save && !save.intake && save.stage !== "unused";
  return {
    ...brief,
    file: isOfOneFile ? filesOf(tab, context).location(save.file) : undefined,
    tab: tabs.length > 1 ? tab.id : undefined,
  };
}

/** Reloads the tab, and judges the save again. */
async function afterReload(
  first: Judgement,
  reason: string,
  subject: Subject,
  context: ToolContext,
): Promise<Judgement> {
  try {
    await (await Page.open({ tab: first.tab.id, changes: true }, context)).reload();
  } catch {
    return first;
  }
  const wereLoaded = first.save?.stage !== "skipped";
  const judgement = await awaitVerdict(
    first.tab,
    { ...subject, wereLoaded },
    withDeadline(context),
  );
  const { verdict } = judgement;
  verdict.note = `The tab was reloaded, because ${reason}. ${verdict.note ?? ""}`.trim();
  return judgement;
}

/** The verdict on a file's latest save, whoever made it; without a path, on the latest of all. */
export async function verdictOnSave(
  tab: string | undefined,
  path: string | undefined,
  context: ToolContext,
): Promise<Judgement> {
  const first = await Page.open({ tab, changes: false }, context);
  const others = ourTabs(context).filter(({ id, awayUntil }) => id !== first.tab.id && !awayUntil);
  const tabs = [first.tab, ...tab ? [] : others].slice(0, MAX_TABS);
  const limited = withDeadline(context);
  const until = Date.now() + IMMINENT_MS;
  let latest = await latestSave(tabs, path, limited);
  // An answer that is no news may only mean that the question has overtaken the save.
  const stale = latest && (latest.at === reported || latest.stage === "loaded") && latest.at;
  while (latest?.at === stale && Date.now() < until) {
    await delay(4 * POLL_MS);
    latest = await latestSave(tabs, path, limited);
  }
  const newest = path ?? latest?.path;
  return await askInTurn(tabs, { paths: newest ? [newest] : [] }, limited);
}

function ourTabs(context: ToolContext): KnownTab[] {
  return choose(context.bridge.roster.tabs, { changes: false }, context)
    .filter((tab) => !isDisputed(tab, context)).slice(0, MAX_TABS);
}

/** The latest save that any of the tabs' dev servers knows of. One tab speaks for each. */
async function latestSave(
  tabs: KnownTab[],
  path: string | undefined,
  context: ToolContext,
): Promise<Save & { path?: string } | undefined> {
  const speakers = tabs.filter((tab) => tab === tabs.find(({ root }) => root === tab.root));
  const answers = await Promise.allSettled(speakers.map(async ({ id }) => {
    const page = await Page.open({ tab: id, changes: false }, context);
    const { save } = await page.read("edit", { files: path ? [page.files.spell(path)] : [] });
    return save ? [{ ...save, path: page.files.resolve(save.file) }] : [];
  }));
  return answers.flatMap((answer) => answer.status === "fulfilled" ? answer.value : [])
    .sort((a, b) => a.ageMs - b.ageMs)[0];
}

function filesOf({ root }: KnownTab, { config, workspace }: ToolContext): PageFiles {
  return new PageFiles(config, workspace, root);
}

/** The verdict of the first tab that has loaded a file. The app that holds it is asked first. */
async function askInTurn(
  tabs: KnownTab[],
  subject: Subject,
  context: ToolContext,
): Promise<Judgement> {
  const [path = ""] = subject.paths;
  const rank = (tab: KnownTab) =>
    !tab.root ? 2 : Number(filesOf(tab, context).spell(path).startsWith("../"));
  let unused: Judgement | undefined;
  for (const tab of tabs.toSorted((a, b) => rank(a) - rank(b))) {
    if (unused && !tab.root) break; // A page without a plugin has nothing to add.
    const judgement = await awaitVerdict(tab, subject, context);
    const { outcome, stale } = judgement.verdict;
    if (outcome !== "not_loaded" || stale) return judgement;
    unused ??= judgement;
  }
  return unused!;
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
  tab: KnownTab,
  { paths, isOurs, wereLoaded }: Subject,
  context: ToolContext,
): Promise<Judgement> {
  let save: Save | undefined;
  let note = "";
  let isSilent = false;
  for (let settle = false; !context.signal.aborted;) {
    const askedAt = Date.now();
    try {
      const page = await Page.open({ tab: tab.id, changes: false }, context);
      const files = paths.length
        ? paths.map((path) => page.files.spell(path))
        : save && [save.file];
      const answer: Result<"edit"> = await page.read("edit", { files, settle, remind: isOurs });
      if (!answer.plugin) return { verdict: { outcome: "timeout", note: NO_PLUGIN }, tab };
      save = answer.save ?? save;
      if (save?.cannotTell) {
        return { verdict: { outcome: "timeout", note: save.cannotTell }, save, tab };
      }
      note = answer.save
        ? STUCK[answer.save.stage] ?? STILL_AT_WORK
        : "The dev server does not answer.";
      if (answer.save?.stage === "unnoticed" && answer.save.ageMs > UNNOTICED_MS) break;
      const ended = answer.save && !STUCK[answer.save.stage] ? answer.save : undefined;
      // Any end but a compile error may still change while the page loads or renders.
      const isStarting = wereLoaded && answer.mounted === false && ended?.stage === "skipped" &&
        !ended.error && !answer.symptoms?.some(({ kind, after }) => kind === "error" && after);
      const isFinal = ended && !isStarting && (settle || ended.stage === "broken");
      if (isFinal && (ended.stage === "unused" || ended.ageMs >= MIN_AGE_MS)) {
        reported = ended.at;
        const verdict = judge(ended, answer, tab.id, page.files);
        return {
          verdict,
          save,
          tab: page.tab,
          reloadReason: reloadReason(ended, answer, page.files),
        };
      }
      settle = Boolean(ended);
    } catch (error) {
      if (!context.signal.aborted) note = messageOf(error).split("\n")[0];
      else isSilent = !settle && (!save || Date.now() - askedAt > SILENT_MS);
    }
    await delay(POLL_MS);
  }
  const verdict: Verdict = { outcome: "timeout", note: isSilent || !note ? SILENT : note };
  return { verdict, save, tab, isSilent: isSilent || !note };
}
