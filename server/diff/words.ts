/** A comparison as the lines of a reply. */
import type { ComparedPage, Comparison, Difference, Unproven } from "./result.ts";

const MAX_NAMED = 3, MAX_LINE = 400;

const WHY: Record<Unproven["why"], string> = {
  "not loaded": "no compared page loaded the file. If the dev server itself reads it, restart that",
  "not run": "never ran or rendered",
  "run in part": "ran only in part",
  "matches nothing": "the rule matched no element",
  "unknown": "cannot tell whether a page used them",
};

/** The first lines: what was compared with what, and how far it has come. */
export function headLines({ changes, doing, pages, planned, differences }: Comparison): string[] {
  const base = changes.commit.slice(0, 7);
  if (!changes.files.length) {
    return [
      `No file differs from ${base}, so nothing was compared. For what is committed, pass base, such as HEAD~1.`,
    ];
  }
  const files = `${count(changes.files.length, "changed file")} (${
    some(changes.files.map(({ path }) => path))
  })`;
  const compared = pages.filter((page) => isCompared(page) && !page.landed);
  const hasSteps = pages.some(({ path }) => !path.startsWith("/"));
  const found = differences.length ? count(differences.length, "difference") : "No difference";
  return [
    `Against ${base}, with ${files}.`,
    doing && !pages.length
      ? "No page has been compared yet."
      : !compared.length && !differences.length
      ? "No page was compared."
      : `${found}${doing ? " so far," : ""} on ${
        compared.length < planned ? `${compared.length} of ` : ""
      }${hasSteps ? `${planned} steps and pages` : count(planned, "page")}` +
        (differences.length ? "." : `: ${some(compared.map(({ path }) => path))}.`),
  ].map(oneLine);
}

/** Whether any of a page was compared. */
export function isCompared({ gap }: ComparedPage): boolean {
  return !gap?.startsWith("not compared");
}

/** One difference, on one or two lines. */
export function differenceText(difference: Difference): string {
  const { kind, subject, changes, at, usedAt, rule, cause, pages, varies } = difference;
  const [path, ...others] = pages.map(({ path }) => path);
  const most = Math.max(...pages.map(({ count }) => count));
  const first = (kind === "error" || kind === "finding" ? "! " : "- ") + subject +
    (changes.length ? ` ${some(changes, "; ")}` : "") +
    (most > 1 ? ` (and ${most - 1} more like it)` : "");
  // A line that is its own cause is named once.
  const isCause = (place?: string) =>
    place && ` ${place}`.endsWith(` ${cause?.replace("caused by ", "")}`);
  const marked = (place: string) => isCause(place) ? `${place} (changed)` : place;
  const second = [
    at && marked(at) + (usedAt ? `, used at ${usedAt}` : ""),
    rule && (rule.startsWith("no ") ? rule : `rule ${marked(rule)}`),
    !isCause(at) && !isCause(rule) && cause,
    varies && others.length
      ? `on ${path}, and its like on ${some(others)}`
      : `on ${some([path, ...others])}`,
  ];
  return `${oneLine(first)}\n  ${
    second.filter((part) => !!part).map((part) => oneLine(`${part}`)).join("; ")
  }`;
}

/** What the comparison does not show, one line each. */
export function limitLines({ pages, unproven, notes }: Comparison): string[] {
  const grouped = (words: (page: ComparedPage) => string | undefined) =>
    [...Map.groupBy(pages, words)].flatMap(([text, all]) =>
      text ? [[text, some(all.map(({ path }) => path))]] : []
    );
  const held = pages.filter(({ held }) => held.length);
  const requests = [...new Set(held.flatMap(({ held }) => held))];
  const sum = (key: "noise" | "pushed") => pages.reduce((sum, page) => sum + page[key], 0);
  return [
    ...grouped(({ gap }) => gap).map(([gap, paths]) => `${paths}: ${gap}`),
    ...grouped(({ landed }) => landed).map(([to, paths]) =>
      `Not reached, since both sides went to ${to}: ${paths}.`
    ),
    held.length > 0 &&
    `Held back on ${some(held.map(({ path }) => path))}, which may then show less: ${
        some(requests)
      }. ` +
      "If that writes nothing, pass a part of its URL in allow_requests.",
    ...unproven.map(({ file, lines, why }) => `Unproven: ${file}:${spans(lines)}: ${WHY[why]}.`),
    ...notes,
    sum("pushed") > 0 &&
    `Not listed: ${count(sum("pushed"), "change")} of size or place beside these.`,
    sum("noise") > 0 && `Noise, which the base shows against itself: ${sum("noise")}, not listed.`,
  ].filter((line) => line !== false).map(oneLine);
}

/** `3-5, 9` */
function spans(lines: number[]): string {
  const all = new Set(lines);
  const starts = lines.filter((line) => !all.has(line - 1));
  const ends = lines.filter((line) => !all.has(line + 1));
  return some(
    starts.map((start, index) => start < ends[index] ? `${start}-${ends[index]}` : `${start}`),
    ", ",
    8,
  );
}

function some(names: string[], separator = ", ", most = MAX_NAMED): string {
  const rest = names.length - most;
  return rest > 1
    ? `${names.slice(0, most).join(separator)} and ${rest} more`
    : names.join(separator);
}

function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** A page must not be able to start a line. */
function oneLine(text: string): string {
  const line = text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line;
}
