/** A comparison as the lines of a reply. */
import { linesIn } from "./changes.ts";
import type { Cause, ComparedPage, Comparison, Difference, Unproven } from "./result.ts";

const MAX_NAMED = 3, MAX_PLACES = 5, MAX_LINE = 400;

const WHY: Record<Unproven["why"], string> = {
  "not loaded": "no compared page loaded the file",
  "not run": "never ran or rendered",
  "run in part": "ran only in part",
  "matches nothing": "the rule matched no element",
  "unknown": "cannot tell whether a page used them",
};

/** The first lines: what was compared with what, and how far it has come. */
export function headLines(result: Comparison): string[] {
  const { changes, pages, planned, differences, stale } = result;
  const doing = result.doing && !result.hasAllPages;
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
      : `${found}${doing ? " so far" : ""}${differences.length ? ". Compared" : " on"} ${
        compared.length < planned ? `${compared.length} of ` : ""
      }${hasSteps ? `${planned} steps and pages` : count(planned, "page")}` +
        (differences.length ? "." : `: ${some(compared.map(({ path }) => path))}.`),
    stale.length > 0 &&
    `This may be incomplete: no compared page loads ${some(stale)}, and a dev server may read ` +
      "such a file only as it starts. If yours has run since before that edit, restart it.",
  ].filter((line) => line !== false).map(oneLine);
}

/** Whether any of a page was compared. */
export function isCompared({ gap }: ComparedPage): boolean {
  return !gap?.startsWith("not compared");
}

/** One difference, on one or two lines. */
export function differenceText(difference: Difference): string {
  const { kind, subject, changes, at, usedAt, rule, cause, pages, varies } = difference;
  const [path, ...others] = pages.keys();
  const most = Math.max(...pages.values().map(({ size }) => size));
  const first = (kind === "error" || kind === "finding" ? "! " : "- ") + subject +
    (changes.length ? ` ${some(changes, "; ")}` : "") +
    (most > 1 ? ` (and ${most - 1} more like it)` : "");
  const places = (all: string[]) => some(all, ", ", MAX_PLACES);
  const second = [
    places(at) + (usedAt.length ? `, used at ${places(usedAt)}` : ""),
    rule && (rule.startsWith("no ") ? rule : `rule ${rule}`),
    cause && causeText(cause),
    varies && others.length
      ? `on ${path}, and its like on ${some(others)}`
      : `on ${some([path, ...others])}`,
  ];
  return `${oneLine(first)}\n  ${
    second.filter((part) => !!part).map((part) => oneLine(`${part}`)).join("; ")
  }`;
}

function causeText(cause: NonNullable<Difference["cause"]>): string {
  if ("untried" in cause) {
    const { untried } = cause;
    return untried.length
      ? `not caused by the edits that could be tried, which leaves ${some(untried)}`
      : "cannot tell which edit caused it";
  }
  const isOne = cause.length === 1 && cause[0].hunks.length < 2;
  return `caused by ${isOne ? "" : "an edit among "}${some(cause.map(editText))}`;
}

function editText({ path, status, hunks }: Cause[number]): string {
  if (status === "deleted") return `the removal of ${path}`;
  if (!hunks.length) return path;
  const [{ after: [start, end] }] = hunks;
  if (hunks.length === 1 && start === end) return `the lines removed before ${path}:${end + 1}`;
  const lines = hunks.flatMap(({ after: [start, end] }) =>
    linesIn([start, Math.max(end, start + 1)])
  );
  return `${path}:${spans([...new Set(lines)])}`;
}

/** What the comparison does not show, one line each. */
export function limitLines({ pages, differences, unproven, notes }: Comparison): string[] {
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
    pages.length > 0 && !differences.length &&
    "Not compared: other sizes of screen, print, and what is hidden until someone acts.",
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

/** A page must not be able to start a line. A long one is cut between words, so that no path is. */
function oneLine(text: string): string {
  const line = text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
  return line.length > MAX_LINE
    ? `${line.slice(0, MAX_LINE).replace(/(?<= )\S{1,200}$/, "")}…`
    : line;
}
