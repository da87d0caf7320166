/** Tells deltas as a reviewer would: one entry for one thing, however often and wherever it shows. */
import type { Described } from "../../protocol/mod.ts";
import { isTimeOf } from "./baked.ts";
import type { Changes } from "./changes.ts";
import type { Delta, IncidentDelta } from "./deltas.ts";
import type { Finding } from "./findings.ts";
import { type Place, Places } from "./places.ts";
import type { Boxes, Difference } from "./result.ts";
import type { Seen, Side } from "./side.ts";
import type { Sign, Visit } from "./trial.ts";
import { fromTo, nameOf, subjectOf, type Told } from "./subjects.ts";
import { eventText } from "../history/events.ts";

/** One change of one thing. Several make one entry if they turn out to have one cause. */
export interface Item extends Difference, Place, Sign {
  /** Those with the same are of one binding, or are styles of one element. */
  group: string;
}

type Entry = Pick<Item, "kind" | "subject" | "mark"> & Partial<Item>;

/** How many elements of a page are described, and for how many new styles the rule is sought. */
const MAX_DESCRIBED = 300, MAX_RULES = 12;
/** On so many pages a binding's changes have causes of their own. Later ones join the first. */
const MAX_VISITS = 3;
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

/** The differences of all pages so far. */
export class Account {
  #items = new Map<string, Item>();

  /** @param baseStart When the base's dev server was starting. */
  constructor(private readonly changes: Changes, private readonly baseStart: [number, number]) {}

  /** Faults first; then what lies outside the edited files, since nobody is looking there. */
  get items(): Item[] {
    const rank = ({ kind, reach }: Item) =>
      (KINDS.indexOf(kind) < 2 ? 0 : 100) + 10 * REACHES.indexOf(reach) + KINDS.indexOf(kind);
    return [...new Set(this.#items.values())].sort((a, b) => rank(a) - rank(b));
  }

  /** The entries: items of one cause are merged if they read alike, and if they are of one group. */
  differences(causeOf: (item: Item) => Difference["cause"]): Difference[] {
    const items = this.items.map((item) => ({ ...item, cause: causeOf(item) }));
    const alike = merged(items, ({ subject, changes, cause }) => [subject, changes, cause]);
    return merged(alike, ({ group, cause, rule }) => [group, Array.isArray(cause) ? cause : rule]);
  }

  /** Adds an item, or one more page that has it. */
  add(key: string, entry: Entry, visit: Visit, boxes: Iterable<[string, Boxes]> = []): void {
    const blank = { changes: [], at: [], usedAt: [], reach: "outside" as const, group: key };
    const item = this.#items.get(key) ??
      { ...blank, ...entry, visit, pages: new Map() as Item["pages"] };
    this.#items.set(key, item);
    item.usedAt = [...new Set([...item.usedAt, ...entry.usedAt ?? []])];
    item.varies ||= entry.subject !== item.subject && visit !== item.visit;
    item.pages.set(visit.path, new Map([...item.pages.get(visit.path) ?? [], ...boxes]));
  }

  /** Adds the errors, warnings and requests of a page. */
  async addIncidents(visit: Visit, deltas: IncidentDelta[], old: Seen, fresh: Seen): Promise<void> {
    for (const { mark, before, after } of deltas) {
      const [was, is] = [old.look.incidents[before ?? -1], fresh.look.incidents[after ?? -1]];
      const { side } = is ? fresh : old;
      const incidents = [after ?? before!];
      const { places: [source] } = await side.page.read("describe", { drawn: [], incidents });
      const place = source && new Places(side, this.changes).ofLine(source.file, source.line);
      const { kind } = is ?? was;
      const subject = kind !== "request"
        ? `New ${kind}: ${is.event.kind === "console" ? is.event.message : eventText(is.event)}`
        : was && is
        ? `Request changed: ${eventText(was.event)} → ${eventText(is.event)}`
        : `Request ${is ? "added" : "no longer made"}: ${eventText((is ?? was).event)}`;
      this.add(`${mark} ${place?.at}`, { kind, subject, mark, ...place }, visit);
    }
  }

  /** Adds the findings of a page. */
  async addFindings(visit: Visit, findings: Map<string, Finding>, fresh: Side): Promise<void> {
    for (const [mark, find] of findings) {
      const { subject, rect } = await find();
      const reach = new Places(fresh, this.changes).namesEdited(subject) ? "inside" : "outside";
      const boxes: [string, Boxes][] = rect ? [[mark, { after: rect }]] : [];
      this.add(mark, { kind: "finding", subject, mark, reach }, visit, boxes);
    }
  }

  /** Adds the elements of a page. Gives how many deltas turned out to be noise, and how many are left out. */
  async addElements(visit: Visit, deltas: Delta[], old: Side, fresh: Side) {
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
    const [before, after] = [old, fresh].map((side) => new Places(side, this.changes));
    const groups = Map.groupBy(this.#items.values(), ({ group }) => group);
    let [noise, rules] = [0, 0];
    for (const delta of told.slice(restyled.length)) {
      const { name, old, fresh, mark, change } = delta;
      if (name && isTimeOf(old!.values[name] ?? "", fresh!.values[name] ?? "", this.baseStart)) {
        noise++;
        continue;
      }
      const place = await (fresh ? after.ofElement(fresh, name) : before.ofElement(old!));
      const tag = (fresh ?? old)!.label.split(/[.#]/)[0];
      const group = [delta.kind, name, place.at, place.reach, tag].join();
      const key = `${group} ${change}`;
      const earlier = groups.get(group) ?? [];
      const isFull = new Set(earlier.map(({ visit }) => visit)).size >= MAX_VISITS;
      if (isFull && !this.#items.has(key)) this.#items.set(key, earlier[0]);
      const kind = delta.kind === "size" ? "style" : "content";
      const entry = { kind, subject: subjectOf(delta), mark, group, ...place } as const;
      this.add(key, entry, visit, [boxesOf(delta)]);
    }
    for (const [index, [key, same]] of restyled.entries()) {
      const { name, from, to, fresh, mark, after: shape } = told[index];
      let entry: Entry | undefined = this.#items.get(key);
      if (!entry) {
        const { at, usedAt, reach } = await after.ofElement(fresh!);
        const rule = rules++ < MAX_RULES ? await after.ruleOf(fresh!, name!) : {};
        const own = same.filter(({ after }) => after === shape);
        const names = own.length === 4 ? familyOf(name!) : own.map((it) => it.name).join(", ");
        const [subject, changes] = [nameOf(fresh!), [`${names} ${fromTo(from!, to!)}`]];
        const group = `${subject} ${at}`;
        entry = { kind: "style", subject, changes, mark, group, at, usedAt, reach, ...rule };
      }
      this.add(key, entry, visit, same.map(boxesOf));
    }
    return { noise, untold: Math.max(0, others.length - MAX_DESCRIBED) };
  }
}

/** One item for all that have the same key. The first gives it its words. */
function merged(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...Map.groupBy(items, (item) => JSON.stringify(keyOf(item))).values()].map((same) => {
    const [first] = same;
    const all = (key: "changes" | "at" | "usedAt") => [...new Set(same.flatMap((it) => it[key]))];
    const pages: Item["pages"] = new Map();
    for (const [path, boxes] of same.flatMap(({ pages }) => [...pages])) {
      pages.set(path, new Map([...pages.get(path) ?? [], ...boxes]));
    }
    const varies = first.varies || pages.size > first.pages.size &&
        same.some(({ subject }) => subject !== first.subject);
    const lists = { changes: all("changes"), at: all("at"), usedAt: all("usedAt") };
    return { ...first, ...lists, pages, varies };
  });
}

function boxesOf({ before, after }: Delta): [string, Boxes] {
  return [`${before?.index} ${after?.index}`, { before: before?.rect, after: after?.rect }];
}

async function describe(deltas: Delta[], old: Side, fresh: Side): Promise<Told[]> {
  const [before, after] = await Promise.all(
    ([[old, "before"], [fresh, "after"]] as const).map(async ([{ page }, side]) => {
      const indexes = [...new Set(deltas.flatMap((delta) => delta[side]?.index ?? []))];
      if (!indexes.length) return new Map<number, Described>();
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

/** `padding` for `padding-top`. */
function familyOf(name: string): string {
  return name.replace(/-(top|right|bottom|left)/g, "");
}
