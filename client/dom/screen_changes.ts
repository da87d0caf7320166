/** Words the difference between two screens, in time that is linear in their size. */
import { MASK } from "../../protocol/secrets/text.ts";
import type { Mask } from "../values/mask.ts";
import { MAX_ELEMENTS, type Screen, type Shown } from "./screen.ts";

const MAX_LINES = 8;
const MAX_VALUE = 60;

/** An element, with where it stands. */
interface Item {
  order: number;
  label: string;
  values: Shown[2];
  /** Equal for two elements exactly when they look the same. */
  key: string;
  parent?: Item;
  children: Item[];
}

interface Change {
  order: number;
  /** Changes of one kind are folded into one line. */
  kind: string;
  /** It is of a class or a style, which a kit changes for many reasons. */
  isStyling?: boolean;
  text(): string;
}

/** What differs, in the order of the page, with like changes folded. */
export function screenChanges(before: Screen, after: Screen, view: Mask): string[] {
  const [olds, news] = [byPath(before), byPath(after)];
  const changes: Change[] = [];
  const [removed, added] = [new Set<Item>(), new Set<Item>()];
  for (const path of new Set([...olds.keys(), ...news.keys()])) {
    const [left, right] = unmatched(olds.get(path) ?? [], news.get(path) ?? []);
    for (const [old, fresh] of pairUp(left, right)) {
      if (old && fresh) changes.push(...differences(old, fresh, view));
      else if (old) removed.add(old);
      else added.add(fresh!);
    }
  }
  // The end of a screen that was cut has moved, and has neither come nor gone.
  const isCut = before.cut || after.cut;
  for (const [verb, items] of [["removed", removed], ["added", added]] as const) {
    for (const item of items) {
      if (items.has(item.parent!) || (isCut && item.order > MAX_ELEMENTS * 0.9)) continue;
      const kind = `${verb} ${item.label}`;
      const text = () => `${kind} ${textIn(item) ? quoted(textIn(item), view) : ""}`.trim();
      changes.push({ order: item.order, kind, text });
    }
  }

  const kinds = [
    ...Map.groupBy(changes.sort((a, b) => a.order - b.order), (it) => it.kind).values(),
  ];
  const kept = kinds.toSorted(([a], [b]) => Number(a.isStyling ?? 0) - Number(b.isStyling ?? 0))
    .slice(0, MAX_LINES);
  const lines = kinds.filter((kind) => kept.includes(kind)).map(([first, ...rest]) =>
    view.text(first.text(), 240) + (rest.length ? ` (and ${rest.length} more like it)` : "")
  );
  if (kinds.length > MAX_LINES) lines.push(`… ${kinds.length - MAX_LINES} more: see vue_page`);
  if (isCut) lines.push(`Only the first ${MAX_ELEMENTS} elements were compared.`);
  return lines;
}

/** The elements by the tags that lead to them. Only those with the same tags are compared. */
function byPath({ elements }: Screen): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  const open: [path: string, item: Item][] = [];
  elements.forEach(([depth, tag, all], order) => {
    // An id with a digit is as a rule generated, and differs with each mount.
    const { id = "", ...rest } = all;
    const values = /^\D+$/.test(id) ? all : rest;
    const name = values.id
      ? `#${id}`
      : values.class
      ? `.${values.class.trim().split(/\s+/)[0]}`
      : "";
    const [above = "", parent] = open[depth - 1] ?? [];
    const key = JSON.stringify(Object.entries(values).sort());
    const item = { order, label: (tag + name).slice(0, 40), values, key, parent, children: [] };
    const path = `${above} ${tag}`;
    parent?.children.push(item);
    open[depth] = [path, item];
    if (groups.has(path)) groups.get(path)!.push(item);
    else groups.set(path, [item]);
  });
  return groups;
}

/** What is left of two lists without the elements that both have. A new order is a change too. */
function unmatched(olds: Item[], news: Item[]): [Item[], Item[]] {
  let start = 0;
  let end = 0;
  const shorter = Math.min(olds.length, news.length);
  while (start < shorter && olds[start].key === news[start].key) start++;
  while (end < shorter - start && olds.at(-1 - end)!.key === news.at(-1 - end)!.key) end++;
  const [left, right] = [olds, news].map((items) => items.slice(start, items.length - end));
  return left.length === right.length
    ? [left, right]
    : [without(left, right), without(right, left)];
}

function without(items: Item[], others: Item[]): Item[] {
  const spare = Map.groupBy(others, ({ key }) => key);
  return items.filter(({ key }) => !spare.get(key)?.pop());
}

/** Lists of one length are paired in order. Otherwise only elements with the same label are. */
function pairUp(olds: Item[], news: Item[]): [Item?, Item?][] {
  if (olds.length === news.length) return olds.map((old, index) => [old, news[index]]);
  const waiting = Map.groupBy(news.toReversed(), ({ label }) => label);
  const pairs = olds.map((old): [Item?, Item?] => [old, waiting.get(old.label)?.pop()]);
  return [...pairs, ...[...waiting.values()].flat().map((it): [Item?, Item?] => [undefined, it])];
}

function differences(old: Item, fresh: Item, view: Mask): Change[] {
  const names = new Set([...Object.keys(old.values), ...Object.keys(fresh.values)]);
  // A screen that has come through a reload is masked, so there a secret cannot be compared.
  const differs = (name: string) =>
    spelling(old, name) !== spelling(fresh, name) && !old.values[name]?.includes(MASK);
  return [...names].filter(differs).map((name) => {
    const kind = `${fresh.label} ${name || "text"}`;
    const text = () => {
      const keys = [name === "value" ? fresh.values.name ?? name : name];
      const [from, to] = trimmed(name, old.values[name], fresh.values[name], view, keys);
      return `${kind}: ${from} -> ${to}`;
    };
    return { order: fresh.order, kind, text, isStyling: name === "class" || name === "style" };
  });
}

/** A library numbers its instances, as in `el-table_2_column_9`, anew with each mount. */
function spelling({ values }: Item, name: string): string | undefined {
  return /^(class|name)$/.test(name)
    ? values[name]?.replace(/(?<=_|-id-|-\d+-)\d+/g, "")
    : values[name];
}

/** Two values, each cut to the part in which it differs from the other. */
function trimmed(
  name: string,
  a: string | undefined,
  b: string | undefined,
  view: Mask,
  keys: string[],
): string[] {
  // Masking comes first, since a part of a secret would not be recognised.
  let texts = [a, b].map((text) =>
    text && (view.hides(text, keys) ? `${MASK}>` : view.text(text, 2000))
  );
  const [left = "", right = ""] = texts;
  if (name === "class" && Math.max(left.length, right.length) > MAX_VALUE) {
    const only = (own: string, other: string) =>
      ["…", ...own.split(/\s+/).filter((word) => !other.split(/\s+/).includes(word))].join(" ");
    texts = [only(left, right), only(right, left)];
  } else {
    let same = 0;
    while (same < left.length && left[same] === right[same]) same++;
    if (same > MAX_VALUE / 2) texts = texts.map((text) => `…${text!.slice(same - 15)}`);
  }
  return texts.map((text) => text === undefined ? "none" : quoted(text, view));
}

function quoted(text: string, view: Mask): string {
  return JSON.stringify(view.text(text, MAX_VALUE));
}

/** The start of the text in an element. */
function textIn({ values, children }: Item): string {
  let text = values[""] ?? "";
  for (const child of children) {
    if (text.length > MAX_VALUE) break;
    text = `${text} ${textIn(child)}`.trim();
  }
  return text;
}
