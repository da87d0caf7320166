/** What is too wide for its place, and what is left too narrow. */
import type { Box } from "./box.ts";
import { type Found, likeness, type Scene, type Suspected } from "./scene.ts";

/** Scripts that are written without spaces, and may be set in a column on purpose. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const WIDTHS = ["min-width", "width", "flex-basis"];

/** A style, and how many pixels of width it asks for. */
type Claim = [pixels: number, ...Suspected];

/** A page that scrolls sideways, named by the outermost box that sticks out. */
export function* widePage({ boxes, screen }: Scene): Generator<Found> {
  const { scrollWidth } = document.scrollingElement ?? document.documentElement;
  if (scrollWidth <= screen.width + 1 || boxes.isLocked("x")) return;
  const isRtl = boxes.page.style.direction === "rtl";
  const frame = new DOMRect(-scrollX, 0, screen.width, screen.height);
  const excess = ({ rect }: Box, width = rect.width) =>
    isRtl ? frame.left - (rect.right - width) : rect.left + width - frame.right;
  const reach = (box: Box) =>
    box.position === "fixed" ? 0 : Math.max(
      box.rect.height ? excess(box) : 0,
      box.overflow.x === "visible" ? excess(box, box.element.scrollWidth) : 0,
    );
  const path = [boxes.root];
  for (;;) {
    const [next] = path[0].children(500).filter((box) => reach(box) > 1)
      .sort((a, b) => Math.round(reach(b) - reach(a)));
    if (!next) break;
    path.unshift(next);
  }
  const box = path.findLast((each) => excess(each) > 1) ?? path[0];
  yield {
    flaw: { kind: "wide page", width: scrollWidth, screen: screen.width },
    box,
    key: "",
    suspects: () => widener(path, frame),
  };
}

/**
 * The style that does most to make a line of boxes stick out of a frame, if one does enough.
 * @param path From the innermost box outwards.
 */
export function widener(path: Box[], frame: DOMRect): Suspected[] {
  const sticksOut = ({ rect }: Box) => Math.max(rect.right - frame.right, frame.left - rect.left);
  const outermost = path.findLast((box) => sticksOut(box) > 1) ?? path[0];
  const inner = path.slice(0, path.indexOf(outermost) + 1);
  const excess = sticksOut(outermost);
  const claims: Claim[] = [];
  for (const box of inner) {
    claims.push(...widthClaims(box));
    if (box.isOutOfFlow) claims.push([box.given("left"), box, "left"]);
    claims.push([box.given("margin-left"), box, "margin-left"]);
    const row = box.parent;
    if (box.isOutOfFlow || !row || !isRow(row)) continue;
    const items = row.children();
    claims.push([row.given("column-gap") * (items.length - 1), row, "column-gap"]);
    if (row.style.display.endsWith("grid") && hasFixedTracks(row)) {
      claims.push([row.element.scrollWidth, row, "grid-template-columns"]);
    }
    claims.push(...items.filter((item) => item !== box).flatMap(widthClaims));
  }
  const [pixels = 0, ...most] = claims.sort(([a], [b]) => b - a)[0] ?? [];
  if (pixels > Math.max(excess, frame.width / 4)) return [most as Suspected];
  const row = outermost.parent;
  if (row && isRow(row) && row.style.display.endsWith("flex") && row.children(2).length > 1) {
    return [[row, "display"]];
  }
  const [first] = path;
  const isLong = Math.max(first.rect.width, first.element.scrollWidth) > frame.width / 2;
  return isLong && /^(nowrap|pre)$/.test(first.style.whiteSpace) ? [[first, "text-wrap-mode"]] : [];
}

/** The given width that a box has in fact got. */
function widthClaims(box: Box): Claim[] {
  const { width } = box.rect;
  const property = WIDTHS.find((it) => box.given(it) > width * 0.7 && box.given(it) < width + 1);
  return property ? [[box.given(property), box, property]] : [];
}

function hasFixedTracks({ element }: Box): boolean {
  return /[1-9]\d*px/.test(String(element.computedStyleMap?.().get("grid-template-columns")));
}

/** Whether a box sets its children side by side, however little room there is. */
function isRow({ style: { display, flexFlow } }: Box): boolean {
  return display.endsWith("flex")
    ? /^row.* nowrap/.test(flexFlow)
    : /grid|table-row$/.test(display);
}

/** Text in a column so narrow that its words are broken every few letters. */
export function* squeezedTexts(scene: Scene): Generator<Found> {
  for (const words of scene.words) {
    const { box, node, rect } = words;
    const text = node.data.trim();
    if (rect.height < rect.width * 1.2 || text.length < 2) continue;
    const isUnspaced = UNSPACED.test(text);
    const lines = new Set(scene.linesOf(words).map(({ top }) => Math.round(top))).size;
    const isBroken = lines > text.split(/[\s-]+/).length &&
      text.replace(/\s/g, "").length / lines <= (lines < 3 ? 1 : isUnspaced ? 1.5 : 4);
    if (!isBroken || box.style.writingMode !== "horizontal-tb" || !box.shown(rect)) continue;
    if (
      box.closest(({ style }) =>
        style.rotate !== "none" || /^matrix\((?!1, 0)/.test(style.transform)
      )
    ) {
      continue;
    }
    const suspects = narrower(box, rect.width + 4 * parseFloat(box.style.fontSize));
    if (isUnspaced && suspects.some(([by]) => by.holds(box) && !isRow(by))) continue;
    const valueOf = (at: Box | undefined, name: string) => at?.style.getPropertyValue(name);
    const breaking = ["word-break", "overflow-wrap"].filter((it) => valueOf(box, it) !== "normal");
    // What the box sets itself goes before what it inherits from a kit.
    const breaks = breaking.find((it) => valueOf(box, it) !== valueOf(box.parent, it)) ??
      breaking[0];
    yield {
      flaw: { kind: "squeezed", width: Math.round(rect.width), lines },
      box,
      text,
      key: likeness(box) + likeness(box.parent),
      suspects: () => breaks && !isUnspaced ? [...suspects, [box, breaks]] : suspects,
    };
  }
}

/** What leaves a box so little width: a rule of its own, or its neighbours in a row. */
function narrower(start: Box, narrow: number): Suspected[] {
  for (let box = start; box.parent && box.rect.width < narrow; box = box.parent) {
    const own = ["max-width", "width"].find((it) => box.given(it) && box.given(it) < narrow);
    if (own) return [[box, own]];
    const row = box.parent;
    if (row.rect.width < narrow || !isRow(row)) continue;
    if (hasFixedTracks(row)) return [[row, "grid-template-columns"]];
    // The first row of a table sets the columns of the rest.
    const head = row.element.closest("table")?.rows[0];
    const rows = head && row.style.display === "table-row" ? [row, row.boxes.of(head)] : [row];
    const claims = rows.flatMap((each) => each.children().flatMap(widthClaims));
    claims.push([row.given("column-gap"), row, "column-gap"]);
    const [pixels, ...most] = claims.sort(([a], [b]) => b - a)[0];
    return pixels > narrow ? [most] : row.style.display.endsWith("flex") ? [[row, "display"]] : [];
  }
  return [];
}
