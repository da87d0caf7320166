/** From what the page has seen to findings, each with its line. Parsers are loaded by the first. */
import type { Workspace } from "../../editor/mod.ts";
import type { Component, Params, Result, Sighted } from "../../protocol/mod.ts";
import { winningRule } from "../css/mod.ts";
import { refusalNote } from "../explain/refusals.ts";
import { where } from "../history/lines.ts";
import type { Page } from "../mcp/page.ts";
import type { ToolContext } from "../mcp/tool.ts";
import type { PageFiles } from "../source/files.ts";
import type { Finding } from "./rule.ts";

/** What to diagnose. */
export type Question = Omit<Params<"sightings">, "replay"> & { replay?: boolean };

/** Each finding is one text of several lines, which starts with `! `. */
export type Diagnosis = Omit<Result<"sightings">, "sighted" | "refusal"> & { findings: string[] };

const KEEP_FROM_RENDERING: Question["only"] = [
  "stale",
  "unusedSlots",
  "unresolved",
  "unmatchedRoutes",
  "loops",
  "failures",
  "transitions",
  "problems",
];

/**
 * What looks wrong, worst first.
 * @param trail The answer that the findings go with. A copy that it does not name has no part in it.
 */
export async function diagnose(
  question: Question,
  page: Page,
  { config, workspace }: ToolContext,
  trail?: string,
): Promise<Diagnosis> {
  const { sighted, refusal, ...rest } = await page.read("sightings", {
    ...question,
    replay: question.replay !== false && !config.readOnly,
  });
  if (refusal) rest.notes.push(refusalNote(refusal, "a stale screen was not looked for"));
  if (trail) sighted.copies = sighted.copies.filter(({ subject }) => trail.includes(subject));
  const anything = Object.values(sighted).some((list) => list.length);
  return { ...rest, findings: anything ? await judge(sighted, page, workspace) : [] };
}

/** The findings on another tool's path. That tool's answer does not depend on them. */
export async function findingsOn(
  question: Question,
  page: Page,
  context: ToolContext,
  trail?: string,
): Promise<string[]> {
  return await diagnose(question, page, context, trail).then(({ findings }) => findings, () => []);
}

/**
 * The findings that a run's steps touched, and that have not been told before. Never rejects.
 * Uncaught errors are left out, since the run tells those itself.
 * @param since The cursor at the start of the first step.
 * @param failed Lets renders be run on the side, and repeats the first line of what was told before.
 * @param about What the step that failed was about, as `vue_explain` takes it.
 */
export async function findingsOfRun(
  { since, failed = false, about }: RunQuestion,
  page: Page,
  context: ToolContext,
): Promise<string[]> {
  const found = new Set([
    ...about ? await findingsOn(questionAbout(about), page, context) : [],
    ...since ? await findingsOn({ since, acted: true, replay: failed }, page, context) : [],
  ]);
  return [...found].filter((finding) => !finding.startsWith("! Uncaught"));
}

/** What a run asks of the diagnosis. */
export interface RunQuestion {
  since?: string;
  failed?: boolean;
  about?: { selector?: string; uid?: string; missing?: string };
}

/** What can bear on a question of `vue_explain`. What is missing has no path, only likely causes. */
export function questionAbout(
  { selector, uid, missing }: Question & { missing?: string },
): Question {
  return missing ? { only: KEEP_FROM_RENDERING } : { selector, uid, explained: true };
}

async function judge(sighted: Sighted, page: Page, workspace: Workspace): Promise<string[]> {
  const [{ RULES }, { Lines }, { Sources }] = await Promise.all([
    import("./rules/mod.ts"),
    import("./lines.ts"),
    import("../source/sources.ts"),
  ]);
  for (const obstacle of sighted.obstacles.slice(0, 5)) {
    const { selector, property } = obstacle.style ?? {};
    obstacle.rule = selector &&
      await winningRule(page, workspace, selector, property!).catch(() => undefined);
  }
  const sources = new Sources(page.files, workspace, () => page.read("loadedFiles", {}));
  const components = Object.values(sighted).flat().flatMap((sighting) => {
    const { component, parent, provider } = sighting as unknown as Record<
      string,
      Component | undefined
    >;
    return [component, parent, provider];
  });
  const files = new Set(components.flatMap((component) => component?.file ?? []));
  const parsed = await Promise.all(
    [...files].map(async (file) => [file, await sources.open(file)] as const),
  );
  const lines = new Lines(new Map(parsed));
  return RULES.flatMap((rule) => rule(sighted, lines)).map((finding) =>
    wordsOf(finding, page.files)
  );
}

function wordsOf({ from, seen, at, evidence = [], fix }: Finding, files: PageFiles): string {
  const { count = 1, place, component } = from;
  const file = component?.file ? { file: component.file } : undefined;
  const best = [at, place].find((each) => each?.line) ?? at ?? place ?? file;
  return [
    `! ${seen}${count > 1 ? ` (×${count})` : ""}${where(best, files)}`,
    ...evidence.flatMap((each) =>
      !each
        ? []
        : typeof each === "string"
        ? `  ${each}`
        : `  ${each.text}${where(each.place, files)}`
    ),
    `  Usual fix: ${fix}.`,
  ].join("\n");
}
