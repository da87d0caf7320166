/** A comparison as one HTML file, which has no script and loads nothing. */
import type { Rect } from "../../protocol/mod.ts";
import type { ToolContext } from "../mcp/tool.ts";
import { REPORT_TAG } from "./changes.ts";
import type { ComparedPage, Comparison, Difference, PagePicture } from "./result.ts";
import { differenceText, headLines, limitLines } from "./words.ts";

/** By this start a file is known to be an earlier report, which may be replaced. */
const START = `<!doctype html>\n${REPORT_TAG}`;
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const MAX_MARKS = 50;
/** Two numbers this near, in pixels of the page, would cover each other. */
const NEAR = { x: 40, y: 24 };

const STYLE = `
:root { color-scheme: light dark; --fault: #d1242f; --mark: #8250df; --line: #8884 }
body { margin: 0 auto; padding: 1rem 1.5rem 4rem; max-width: 120rem; font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin-bottom: 0 }
h2 { font-size: 1.15rem; margin-top: 2.5rem; border-top: 1px solid var(--line); padding-top: 1rem }
ol { list-style: none; padding: 0 }
ol li { position: relative; margin: .4rem 0; padding-left: 2.2rem }
ol li b { position: absolute; left: 0; top: .15rem }
small { display: block; opacity: .75; font-family: ui-monospace, monospace }
b { min-width: 1.1em; padding: 0 .25em; border-radius: 3px; background: var(--mark); color: #fff; font-size: 12px; text-align: center; white-space: nowrap }
.fault { --mark: var(--fault) }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; align-items: start }
figure { margin: 0 }
figcaption { font-weight: 600; margin-bottom: .3rem }
figure div { position: relative; width: fit-content; outline: 1px solid var(--line) }
img { display: block; max-width: 100% }
figure a { position: absolute; min-width: 4px; min-height: 4px; outline: 1px solid var(--mark) }
figure a.fault { outline-width: 2px }
figure a b { position: absolute; right: 100%; top: -1px; z-index: 1; line-height: 1.1 }`;

/** Throws unless a report may be written at `path`. Gives what it would replace. */
export async function checkReportPath(path: string, { workspace }: ToolContext) {
  if (!/\.html?$/i.test(path)) throw new Error("The report needs a name that ends in .html.");
  workspace.resolve(path, "write");
  const earlier = workspace.exists(path) ? await workspace.readBytes(path) : undefined;
  if (!earlier || new TextDecoder().decode(earlier.subarray(0, START.length)) === START) {
    return earlier;
  }
  throw new Error(`${path} exists, and is no earlier report. Choose another name.`);
}

/** Writes the report, and gives the line that says so. */
export async function writeReport(
  path: string,
  result: Comparison,
  context: ToolContext,
): Promise<string> {
  const { workspace, masking } = context;
  const bytes = new TextEncoder().encode(
    html(result, (text) => escaped(masking?.mask(text) ?? text)),
  );
  const earlier = await checkReportPath(path, context);
  if (earlier) await workspace.replace(path, earlier, () => [bytes]);
  else await workspace.create(path, { bytes });
  return `The report is in ${workspace.shorten(workspace.resolve(path, "read"))}.`;
}

/** @param text Every text that is not our own markup passes through this. */
function html(result: Comparison, text: (text: string) => string): string {
  const { differences, pages, changes } = result;
  const list = (lines: string[]) =>
    `<ul>${lines.map((line) => `<li>${text(line)}`).join("\n")}</ul>`;
  const classOf = (difference: Difference) => isFault(difference) ? "fault" : "";
  const entry = (difference: Difference, id: string, link?: string) => {
    const [first, second] = differenceText(difference).slice(2).split("\n");
    const number = differences.indexOf(difference) + 1;
    const words = link ? `<a href="#${link}">${text(first)}</a>` : text(first);
    return `<li id="${id}" class="${
      classOf(difference)
    }" data-number="${number}"><b>${number}</b>` +
      `${words}<small>${text(second)}</small>`;
  };
  const idOf = (difference: Difference, path: string) =>
    `p${pages.findIndex((page) => page.path === path)}d${differences.indexOf(difference) + 1}`;

  const section = ({ path, pictures }: ComparedPage) => {
    const own = differences.filter(({ pages }) => pages.has(path));
    const figure = (side: "before" | "after", caption: string) => {
      const { data, mimeType, width } = pictures![side];
      // A number is shown once, and beside any other that has the same corner.
      const corners: Rect[] = [];
      const marks = own.flatMap((difference) => {
        const boxes = [...difference.pages.get(path)!.values()].flatMap((it) =>
          it[side] ? [it[side]] : []
        )
          .filter((box) => placeOf(box, pictures![side])).slice(0, MAX_MARKS);
        const number = differences.indexOf(difference) + 1;
        const shift = corners.filter((other) => boxes.length && isNear(other, boxes[0])).length;
        corners.push(...boxes.slice(0, 1));
        return boxes.map((box, index) =>
          `<a href="#${idOf(difference, path)}" class="${classOf(difference)}" ` +
          `data-number="${number}" style="${placeOf(box, pictures![side])}" ` +
          `title="${text(difference.subject)}">` +
          `${index ? "" : `<b style="margin-right: ${shift * 1.8}em">${number}</b>`}</a>`
        );
      });
      return `<figure><figcaption>${caption}</figcaption><div><img alt="${text(path)}, ${side}" ` +
        `width="${Number(width)}" src="${escaped(`data:${mimeType};base64,${data}`)}">` +
        `${marks.join("\n")}</div></figure>`;
    };
    const sides = pictures
      ? `<div class="sides">${figure("before", `Before: ${changes.commit.slice(0, 7)}`)}` +
        `${figure("after", "After: the working tree")}</div>`
      : "<p>No picture could be taken of it.";
    const entries = own.map((difference) => entry(difference, idOf(difference, path)));
    return own.length
      ? `<section><h2>${text(path)}</h2><ol>${entries.join("\n")}</ol>${sides}</section>`
      : "";
  };

  // Pointing at an entry leaves only its own marks.
  const pointing = differences.map((_, index) => {
    const own = `[data-number="${index + 1}"]`;
    return `section:has(li${own}:hover) figure a:not(${own}) { display: none }`;
  });
  const limits = limitLines(result);
  const summary = differences.map((it, index) =>
    entry(it, `d${index + 1}`, idOf(it, [...it.pages.keys()][0]))
  );
  return `${START}
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${POLICY}">
<meta name="viewport" content="width=device-width">
<title>vuesonde diff</title>
<style>${STYLE}\n${pointing.join("\n")}</style>
<h1>What differs in the running app</h1>
<p>${text(headLines(result).join(" "))}
<ol>${summary.join("\n")}</ol>
${limits.length ? `<h2>What this does not show</h2>${list(limits)}` : ""}
${pages.map(section).filter(Boolean).join("\n")}
<h2>Pages that were visited</h2>
<p>${text(pages.map(({ path }) => path).join(", ") || "None.")}
`;
}

/** Whether a difference is wrong whatever was intended. */
export function isFault({ kind }: Difference): boolean {
  return kind === "error" || kind === "finding";
}

/** The style that lays a box over a picture, unless it lies outside. */
function placeOf([fromLeft, fromTop, w, h]: Rect, picture: PagePicture): string | undefined {
  const { width, height } = picture;
  const [x, y] = [fromLeft - picture.x, fromTop - picture.y];
  const sides = [x / width, y / height, 1 - (x + w) / width, 1 - (y + h) / height];
  if (!sides.every((side) => side < 1)) return undefined;
  const [left, top, right, bottom] = sides.map((side) =>
    `${(100 * Math.max(0, side)).toFixed(2)}%`
  );
  return `inset: ${top} ${right} ${bottom} ${left}`;
}

function isNear([x, y]: Rect, [otherX, otherY]: Rect): boolean {
  return Math.abs(x - otherX) < NEAR.x && Math.abs(y - otherY) < NEAR.y;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
