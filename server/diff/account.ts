/** Tells deltas as a reviewer would: one entry for one thing, however often and wherever it shows. */
import type { Described, Look } from "../../protocol/mod.ts";
import { isTimeOf } from "./baked.ts";
import { type Causes, surest } from "./places.ts";
import type { Delta, IncidentDelta } from "./deltas.ts";
import type { Difference } from "./result.ts";
import type { Side } from "./side.ts";

/** A side, and its last look. */
export interface Seen {
  side: Side;
  look: Look;
}

type Entry = Omit<Difference, "pages" | "changes">;

/** A delta, with its element on each side that has it. */
interface Told extends Delta {
  old?: Described;
  fresh?: Described;
}

/** How many elements of a page are described, and for how many new entries a cause is sought. */
const MAX_DESCRIBED = 300, MAX_TRACED = 12;
const MAX_BOXES = 50, MAX_USERS = 3, EXCERPT = 60;
const KINDS: Difference["kind"][] = [
  "error",
  "finding",
  "address",
  "warning",
  "content",
  "request",
  "style",
];
const REACHES: Difference["reach"][] = ["outside", "used outside", "inside"];
/** What `vue_explain` can follow. */
const TRACEABLE = /^(?!page title|drawing|content)/;

/** The differences of all pages so far. */
export class Account {
  #entries = new Map<string, Difference>();

  /** @param baseStart When the base's dev server was starting. */
  constructor(
    private readonly causesOf: (side: Side) => Causes,
    private readonly baseStart: [number, number],
  ) {}

  /** Faults first; then what lies outside the edited files, since nobody is looking there. */
  get differences(): Difference[] {
    const rank = ({ kind, reach }: Difference) =>
      (KINDS.indexOf(kind) < 2 ? 0 : 100) + 10 * REACHES.indexOf(reach) + KINDS.indexOf(kind);
    return [...new Set(this.#entries.values())].sort((a, b) => rank(a) - rank(b));
  }

  /** Adds a difference that has no element, or one more page that has it. */
  add(key: string, entry: Entry, path: string, deltas: Delta[] = []): Difference {
    const difference = this.#entries.get(key) ?? { ...entry, changes: [], pages: [] };
    this.#entries.set(key, difference);
    if (entry.subject !== difference.subject && path !== difference.pages[0]?.path) {
      difference.varies = true;
    }
    const { usedAt } = difference;
    if (
      usedAt && entry.usedAt && !usedAt.split(", ").includes(entry.usedAt) && !usedAt.endsWith("…")
    ) {
      difference.usedAt += usedAt.split(", ").length < MAX_USERS ? `, ${entry.usedAt}` : ", …";
    }
    let page = difference.pages.find((each) => each.path === path);
    if (!page) difference.pages.push(page = { path, count: 0, before: [], after: [] });
    for (const side of ["before", "after"] as const) {
      const rects = new Set([
        ...page[side],
        ...deltas.flatMap((it) => it[side] ? [it[side].rect] : []),
      ]);
      page.count = Math.max(page.count, rects.size, 1);
      page[side] = [...rects].slice(0, MAX_BOXES);
    }
    return difference;
  }

  /** Adds the errors, warnings and requests of a page. */
  async addIncidents(path: string, deltas: IncidentDelta[], old: Seen, fresh: Seen): Promise<void> {
    for (const { site, before, after } of deltas) {
      const [was, is] = [old.look.incidents[before ?? -1], fresh.look.incidents[after ?? -1]];
      const { side } = is ? fresh : old;
      const { places: [place] } = await side.page.read("describe", {
        drawn: [],
        incidents: [after ?? before!],
      });
      const causes = this.causesOf(side);
      const at = place ? causes.location(place.file, place.line) : undefined;
      const { kind } = is ?? was;
      const subject = kind !== "request"
        ? `New ${kind}: ${is.text}`
        : was && is
        ? `Request changed: ${was.text} → ${is.text}`
        : `Request ${is ? "added" : "no longer made"}: ${(is ?? was).text}`;
      const cause = place ? causes.at(place.file, place.line)?.text : undefined;
      const reach = causes.isEdited(at) ? "inside" : "outside";
      this.add(`${site} ${at}`, { kind, subject, at, cause, reach }, path);
    }
  }

  /** Adds the elements of a page. Gives how many deltas turned out to be noise, and how many are left out. */
  async addElements(path: string, deltas: Delta[], old: Side, fresh: Side) {
    const { styles = [], others = [] } = Object.groupBy(
      deltas,
      ({ kind }) => kind === "style" ? "styles" : "others",
    );
    // One rule may restyle thousands of elements, so the first of them stands for the rest.
    const restyled = [...Map.groupBy(styles, (it) => `${familyOf(it.name!)} ${it.from} ${it.to}`)]
      .slice(0, MAX_DESCRIBED);
    const told = await describe(
      [...restyled.map(([, [first]]) => first), ...others.slice(0, MAX_DESCRIBED)],
      old,
      fresh,
    );
    const causes = { old: this.causesOf(old), fresh: this.causesOf(fresh) };
    let [noise, traced] = [0, 0];
    for (const delta of told.slice(restyled.length)) {
      const { kind, name, old, fresh } = delta;
      if (name && isTimeOf(old!.values[name] ?? "", fresh!.values[name] ?? "", this.baseStart)) {
        noise++;
        continue;
      }
      const place = await (fresh ? causes.fresh.placeOf(fresh, name) : causes.old.placeOf(old!));
      const key = [kind, name, place.at, place.reach, (fresh ?? old)!.label.split(/[.#]/)[0]]
        .join();
      const what = name ?? (kind === "came" || kind === "went" ? "visibility" : undefined);
      const traces = what && TRACEABLE.test(what) && !this.#entries.has(key) &&
        traced++ < MAX_TRACED;
      const cause = traces ? await causeOf(delta, what, causes) : undefined;
      const entry = {
        kind: kind === "size" ? "style" : "content",
        subject: subjectOf(delta),
        ...place,
        cause,
      } as const;
      this.add(key, entry, path, [delta]);
    }
    traced = 0;
    for (const [index, [change, group]] of restyled.entries()) {
      const delta = told[index];
      const { name, from, to, old, fresh } = delta;
      let difference = this.#entries.get(change);
      if (!difference) {
        const place = await causes.fresh.placeOf(fresh!);
        const [now, then] = traced++ < MAX_TRACED
          ? await Promise.all([
            causes.fresh.behindStyle(fresh!, name!),
            causes.old.behindStyle(old!, name!),
          ])
          : [];
        const inSheet = surest([now?.cause, then?.cause])?.text;
        // With the rules as they were, it is the element that has changed.
        const what = now?.rule?.startsWith("inline") ? "style" : "class";
        const cause = inSheet ?? (now && await causeOf(delta, what, causes));
        const entry = {
          kind: "style",
          subject: nameOf(fresh!),
          ...place,
          rule: now?.rule,
          cause,
        } as const;
        difference = this.add(
          `style ${inSheet ?? `${place.at} ${place.reach} ${cause ?? now?.rule}`}`,
          entry,
          path,
        );
        const own = group.filter(({ after }) => after === delta.after);
        const names = own.length === 4 ? familyOf(name!) : own.map((it) => it.name).join(", ");
        const who = difference.subject === entry.subject ? "" : `${fresh!.label} `;
        difference.changes.push(`${who}${names} ${fromTo(from!, to!)}`);
        this.#entries.set(change, difference);
      }
      this.add(change, { ...difference, usedAt: undefined }, path, group);
    }
    return { noise, untold: Math.max(0, others.length - MAX_DESCRIBED) };
  }
}

async function describe(deltas: Delta[], old: Side, fresh: Side): Promise<Told[]> {
  const [before, after] = await Promise.all(
    ([[old, "before"], [fresh, "after"]] as const).map(async ([{ page }, side]) => {
      const indexes = [...new Set(deltas.flatMap((delta) => delta[side]?.index ?? []))];
      const { drawn } = await page.read("describe", { drawn: indexes, incidents: [] });
      return new Map(indexes.map((index, n) => [index, drawn[n]]));
    }),
  );
  return deltas.map((delta) => ({
    ...delta,
    old: before.get(delta.before?.index ?? -1),
    fresh: after.get(delta.after?.index ?? -1),
  }));
}

/** A line that was only removed is on the base's trail alone. */
async function causeOf(delta: Told, what: string, causes: Record<"old" | "fresh", Causes>) {
  const now = delta.fresh && await causes.fresh.behind(delta.fresh, what);
  const then = now?.doubt !== 0 && delta.old && await causes.old.behind(delta.old, what);
  return surest([now, then])?.text;
}

function subjectOf({ kind, name = "", old, fresh, before, after }: Told): string {
  switch (kind) {
    case "came":
      return `Added: ${nameOf(fresh!)}`;
    case "went":
      return `Gone: ${nameOf(old!)}`;
    case "order":
      return `Moved among its siblings: ${nameOf(fresh!)}`;
    case "size":
      return `${nameOf(fresh!)} size ${before!.rect.slice(2).join("x")} → ${
        after!.rect.slice(2).join("x")
      }`;
  }
  if (name === "drawing") return `${nameOf(fresh!)} is drawn otherwise`;
  const [from, to] = [old!, fresh!].map(({ values }) => values[name] ?? "(none)");
  const who = name === "page title" ? "" : `${name === "text" ? fresh!.label : nameOf(fresh!)} `;
  if (!/^(disabled|checked)$/.test(name)) return `${who}${name} ${fromTo(from, to)}`;
  return `${who}is ${name in fresh!.values ? "now" : "no longer"} ${name}`;
}

function nameOf({ label, text }: Described): string {
  return text && label !== "body" ? `${label} ${text}` : label;
}

/** Two values, each cut to the part where they begin to differ. */
function fromTo(from: string, to: string): string {
  if (from === to) return "differs, in a part that is masked or too long to show";
  const same = from.split("").findIndex((char, index) => char !== to[index]);
  const start = Math.max(from.length, to.length) > EXCERPT
    ? Math.max(0, (same < 0 ? from.length : same) - 20)
    : 0;
  const part = (text: string) =>
    (start ? "…" : "") + text.slice(start, start + EXCERPT) +
    (text.length > start + EXCERPT ? "…" : "");
  return `${part(from)} → ${part(to)}`;
}

/** `padding` for `padding-top`. */
function familyOf(name: string): string {
  return name.replace(/-(top|right|bottom|left)/g, "");
}
