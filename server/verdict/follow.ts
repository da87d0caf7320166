/** What the page made of a saved file: the point where the editor half meets the runtime half. */
import { setTimeout as delay } from "node:timers/promises";
import type { KnownTab } from "../bridge/mod.ts";
import { judge, type Verdict } from "./judge.ts";
import { bytes } from "../mcp/budget.ts";
import { messageOf } from "../log.ts";
import { choose, Page } from "../mcp/page.ts";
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
const MAX_TABS = 4;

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

/** A verdict, the save that it is on, and the tab that gave it. */
export interface Judgement {
  verdict: Verdict;
  save?: Save;
  tab: KnownTab;
  /** The component that an earlier error has left beyond the reach of a hot update. */
  stuck?: string;
}

/** The outcomes, from the one that matters most in a write of several files. */
const WORST_FIRST = [
  "compile_error",
  "runtime_error",
  "timeout",
  "reloaded",
  "updated",
  "not_loaded",
];

/** One verdict on several files that we have just written: the worst of theirs. */
export async function verdictOnWrites(
  paths: string[],
  context: ToolContext,
): Promise<Verdict & { tab?: string } | undefined> {
  const verdicts = await Promise.all(paths.map((path) => verdictOnWrite(path, context)));
  return verdicts.filter((verdict) => verdict !== undefined)
    .sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome))[0];
}

/**
 * The verdict on a file that we have just written, or nothing when no tab of this project is open.
 * Never rejects: the write has happened, whatever becomes of the question.
 */
export async function verdictOnWrite(
  path: string,
  context: ToolContext,
): Promise<Verdict & { tab?: string } | undefined> {
  const until = Date.now() + RETURN_MS;
  const areAway = (tabs: KnownTab[]) => tabs.length && tabs.every((tab) => tab.awayUntil);
  while (areAway(ourTabs(context)) && Date.now() < until) await delay(POLL_MS);
  const tabs = ourTabs(context).filter((tab) => !tab.awayUntil);
  if (!tabs.length) return;
  const first = await askInTurn(tabs, path, withDeadline(context));
  const { verdict, tab } = first.stuck ? await afterReload(first, path, context) : first;
  const brief = bytes(JSON.stringify(verdict)) <= MAX_VERDICT_BYTES
    ? verdict
    : { outcome: verdict.outcome, note: "The details are long: call vue_check_edit." };
  return { ...brief, tab: tabs.length > 1 ? tab.id : undefined };
}

/** A page that an earlier error has broken can judge no edit, and has nothing left to lose. */
async function afterReload(
  broken: Judgement,
  path: string,
  context: ToolContext,
): Promise<Judgement> {
  const { tab, stuck } = broken;
  try {
    await (await Page.open({ tab: tab.id, changes: true }, context)).reload();
  } catch {
    return broken;
  }
  const judgement = await awaitVerdict(tab, path, withDeadline(context));
  judgement.verdict.note ??=
    `The tab was reloaded, because an earlier error had left ${stuck} broken.`;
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
  return await askInTurn(tabs, path ?? latest?.path, limited);
}

function ourTabs(context: ToolContext): KnownTab[] {
  return choose(context.bridge.roster.tabs, { changes: false }, context).slice(0, MAX_TABS);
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
    const { save } = await page.read("edit", { file: path && page.files.spell(path) });
    return save ? [{ ...save, path: page.files.resolve(save.file) }] : [];
  }));
  return answers.flatMap((answer) => answer.status === "fulfilled" ? answer.value : [])
    .sort((a, b) => a.ageMs - b.ageMs)[0];
}

/** The verdict of the first tab that has loaded the file. The app that holds it is asked first. */
async function askInTurn(
  tabs: KnownTab[],
  path: string | undefined,
  context: ToolContext,
): Promise<Judgement> {
  const { config, workspace } = context;
  const rank = ({ root }: KnownTab) =>
    !root ? 2 : Number(new PageFiles(config, workspace, root).spell(path ?? "").startsWith("../"));
  let unused: Judgement | undefined;
  for (const tab of tabs.toSorted((a, b) => rank(a) - rank(b))) {
    if (unused && !tab.root) break; // A page without a plugin has nothing to add.
    const judgement = await awaitVerdict(tab, path, context);
    if (judgement.verdict.outcome !== "not_loaded") return judgement;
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
  path: string | undefined,
  context: ToolContext,
): Promise<Judgement> {
  let save: Save | undefined;
  let note = "";
  for (let settle = false; !context.signal.aborted;) {
    try {
      const page = await Page.open({ tab: tab.id, changes: false }, context);
      note = "The tab does not answer: it is frozen, paused or showing a dialog.";
      const file = path ? page.files.spell(path) : save?.file;
      const answer: Result<"edit"> = await page.read("edit", { file, settle });
      if (!answer.plugin) return { verdict: { outcome: "timeout", note: NO_PLUGIN }, tab };
      const ready = answer.save && !STUCK[answer.save.stage] ? answer.save : undefined;
      save = answer.save ?? save;
      const ran = ready && ["applied", "loaded", "failed"].includes(ready.stage);
      if (ready && (settle || !ran) && (ready.stage === "unused" || ready.ageMs >= MIN_AGE_MS)) {
        reported = ready.at;
        const verdict = judge(ready, answer, tab.id, page.files);
        return { verdict, save, tab: page.tab, stuck: answer.stuck };
      }
      settle = Boolean(ran);
      note = answer.save ? STUCK[answer.save.stage] ?? note : "The dev server does not answer.";
    } catch (error) {
      if (!context.signal.aborted) note = messageOf(error).split("\n")[0];
      else if (save && !settle) note = STUCK[save.stage] ?? note;
    }
    await delay(POLL_MS);
  }
  return { verdict: { outcome: "timeout", note }, save, tab };
}
