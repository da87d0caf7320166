/** What differs in an element, in words. */
import type { Described } from "../../protocol/mod.ts";
import type { Delta } from "./deltas.ts";

/** A delta, with its element on each side that has it. */
export interface Told extends Delta {
  old?: Described;
  fresh?: Described;
}

const EXCERPT = 60;

/** What differs in one element, other than a style. */
export function subjectOf({ kind, name = "", old, fresh, before, after }: Told): string {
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

/** An element by its tag, its classes and its text. */
export function nameOf({ label, text }: Described): string {
  return text && label !== "body" ? `${label} ${text}` : label;
}

/** Two values, each cut to the part where they begin to differ. */
export function fromTo(from: string, to: string): string {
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
