/** What differs between two looks: the causes, and apart from them all that they pushed aside. */
import type { Incident, Look } from "../../protocol/mod.ts";
import { holderOf, match, type Matching, type Shape, within } from "./match.ts";

/** One thing that differs in one element. */
export interface Delta {
  kind: "value" | "style" | "came" | "went" | "order" | "size";
  /** The value's or the property's. */
  name?: string;
  before?: Shape;
  after?: Shape;
  /** A style's two values. */
  from?: string;
  to?: string;
  /** Where it is in the old look. A delta of another comparison with that look may have the same. */
  site: string;
  /** What it changes from and to. The same change of another element has the same. */
  change: string;
  /** Its site and its change. */
  mark: string;
  /** It may only follow from another. */
  follows?: boolean;
}

type Bare = Omit<Delta, "change" | "mark">;

/** Something that has happened on one side only, or otherwise. The numbers index `incidents`. */
export interface IncidentDelta {
  mark: string;
  before?: number;
  after?: number;
}

const INHERITED =
  /^(color|font-|line-height|letter-spacing|text-(align|transform|wrap)|white-space|list-style|visibility|cursor|pointer-events|fill|stroke)/;
/** What a script sets from its measurements. */
const GEOMETRY = /(width|height)$|^(top|right|bottom|left|transform|margin-|flex-basis|z-index)/;
const STATE = /(disabled|checked|selected|pressed|invalid|current|readonly)$/;
const PIXELS = /^-?[\d.]+px$/;

/** The differences between the elements of two looks. */
export function deltasOf(old: Look, fresh: Look): Delta[] {
  const matching = match(old, fresh);
  const { before, after, twins, reordered } = matching;
  const deltas: Bare[] = [];
  const among = (holder: Shape) => `${holder.index} children`;
  for (const shape of before) {
    if (!isLoss(shape, twins)) continue;
    deltas.push({ kind: "went", before: shape, site: among(holderOf(shape, twins)) });
  }
  /** Those whose looks follow from their state, or that of one around them. */
  const switched = new Set<Shape>();
  const resized = new Set<Shape>();
  for (const shape of after) {
    const twin = twins.get(shape);
    const site = () => among(twins.get(holderOf(shape, twins))!);
    if (!twin) {
      if (isLoss(shape, twins)) deltas.push({ kind: "came", after: shape, site: site() });
      continue;
    }
    const both = { before: twin, after: shape };
    if (reordered.has(shape)) deltas.push({ kind: "order", ...both, site: site() });
    for (const name of Object.keys({ ...twin.values, ...shape.values })) {
      if (twin.values[name] === shape.values[name]) continue;
      if (STATE.test(name)) switched.add(shape);
      deltas.push({ kind: "value", name, ...both, site: `${twin.index} ${name}` });
    }
    if (switched.has(shape.above!)) switched.add(shape);
    for (const delta of restyled(old, fresh, twin, shape)) {
      deltas.push({ ...delta, follows: delta.follows || switched.has(shape) });
    }
    if ([2, 3].some((side) => Math.abs(twin.rect[side] - shape.rect[side]) > 1)) resized.add(shape);
  }
  for (const shape of resized) {
    if (shape.tag.startsWith("::") || shape.children.some((child) => resized.has(child))) continue;
    const before = twins.get(shape)!;
    deltas.push({ kind: "size", before, after: shape, site: "sizes", follows: true });
  }
  return deltas.map((delta) => {
    const change = changeOf(delta);
    return { ...delta, change, mark: `${delta.site} ${change}` };
  });
}

function changeOf({ kind, name = "", from, to, before, after }: Bare): string {
  const what = kind === "style"
    ? [from, to]
    : kind === "value"
    ? [before!.values[name], after!.values[name]]
    : kind === "size"
    ? [before!.content, after!.rect.slice(2)]
    : [(before ?? after)!.content];
  return [kind, name, ...what].join(" ");
}

/** Whether an element is the top of what only its own look has, and is more than a wrapper. */
function isLoss(shape: Shape, twins: Matching["twins"]): boolean {
  if (twins.has(shape) || !twins.has(shape.above!)) return false;
  const all = within(shape);
  const own = all.filter((each) => !twins.has(each));
  if (own.some(({ values }) => Object.keys(values).length)) return true;
  return own.length === all.length && all.some(({ rect }) => rect[2] > 0 && rect[3] > 0);
}

function restyled(old: Look, fresh: Look, before: Shape, after: Shape): Bare[] {
  const [a, b] = [old.styles[before.style], fresh.styles[after.style]];
  const { properties } = fresh;
  const both = (name: string, x = before, y = after) => {
    const index = properties.indexOf(name);
    return [old.styles[x.style][index], fresh.styles[y.style][index]];
  };
  return properties.flatMap((name, index): Bare[] => {
    const [from, to] = [a[index], b[index]];
    if (from === to) return [];
    const isAs = ([x, y]: string[]) => x === from && y === to;
    const above = after.above && before.above && both(name, before.above, after.above);
    if (INHERITED.test(name) && above && isAs(above)) return [];
    if (name !== "color" && isAs(both("color"))) return [];
    // The colour of a border that is not drawn, or is drawn on one side only, tells nothing more.
    const isBorderColour = /^border-.*-color$/.test(name);
    if (isBorderColour && both(name.replace("color", "width")).includes("0px")) return [];
    // A length in em follows the size of the font.
    const font = name === "font-size" ? above : both("font-size");
    if (font && font[0] !== font[1] && Math.abs(ratio([from, to]) - ratio(font)) < 0.002) return [];
    const follows = GEOMETRY.test(name) &&
      [before, after].some(({ measured }) => measured?.includes(name));
    const site = `${before.index} ${name}`;
    return [{ kind: "style", name, before, after, from, to, site, follows }];
  });
}

function ratio(lengths: string[]): number {
  const [from, to] = lengths.map((length) => PIXELS.test(length) ? parseFloat(length) : NaN);
  return to / from;
}

/**
 * The deltas that the old code does not show against itself.
 * @param noise The deltas between the same old look and another run of the old code.
 */
export function withoutNoise(deltas: Delta[], noise: Delta[]): Delta[] {
  const sites = new Set(noise.map(({ site }) => site));
  const unsteady = new Set(
    noise.flatMap(({ kind, before }) => kind === "went" ? within(before!) : [])
      .map(({ index }) => index),
  );
  return deltas.filter(({ site, follows }) =>
    !sites.has(site) && !unsteady.has(parseInt(site)) && !(follows && noise.length)
  );
}

/** The errors and warnings that are new, and the requests that came, went or changed. */
export function incidentDeltasOf(old: Look, fresh: Look): IncidentDelta[] {
  const lacking = (own: Incident[], others: Incident[]) =>
    own.flatMap(({ id, detail }, index) =>
      others.some((other) => other.id === id && other.detail === detail) ? [] : [{ id, index }]
    );
  const gone = lacking(old.incidents, fresh.incidents)
    .filter(({ index }) => old.incidents[index].kind === "request");
  const deltas = new Map<number, IncidentDelta>();
  for (
    const [side, list] of [["before", gone], [
      "after",
      lacking(fresh.incidents, old.incidents),
    ]] as const
  ) {
    for (const { id, index } of list) {
      deltas.set(id, { [side]: index, ...deltas.get(id), mark: `incident ${id}` });
    }
  }
  return [...deltas.values()];
}
