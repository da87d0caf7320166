/** Finds a text that is missing from the page in a row of the state, and the computeds that leave that row out. */
import type { Fact } from "../../../protocol/mod.ts";
import { tryPeek } from "../../guard/peek.ts";
import type { Read } from "../../replay/reads.ts";
import { eachMember, isPlain } from "../../values/shape.ts";
import { isComputed, isObject, toRaw } from "../../vue/reactivity.ts";
import { WHOLE } from "./bindings.ts";
import { dependenciesOf } from "./recorded_reads.ts";
import type { Trace } from "./trace.ts";
import { walkState } from "../../values/walk.ts";

const MAX_FIELDS = 2, MAX_FILTERS = 2, DEPTH = 6;

/** Links the root to each field that holds a text, and that to the lists which were made without it. */
export function explainDroppedRow(tracer: Trace, root: Fact, texts: string[]): void {
  const { graph, names, host } = tracer.question;
  const wanted = texts.map((text) => text.trim().toLowerCase());
  const isText = (value: unknown) =>
    typeof value === "string" && wanted.includes(value.trim().toLowerCase());
  const fields: [Read, lists: object[]][] = [];
  const computeds: object[] = [];
  for (const [target, name] of names.all()) {
    if (isComputed(target)) computeds.push(target);
    if (fields.length === MAX_FIELDS || !(isPlain(target) || Array.isArray(target))) continue;
    eachMember(target, (value, key) => {
      if (!isText(value) || graph.view.hides(value, [...name().keys, key])) return;
      const lists = name().objects!.filter(Array.isArray);
      if (lists.length && name().kind !== "message") fields.push([{ target, key, value }, lists]);
    });
  }

  for (const [read, lists] of fields.slice(0, MAX_FIELDS)) {
    const field = tracer.facts.factOf(read, { instance: host, reads: [] }, false);
    graph.link(root, field, { kind: "cameFrom", basis: "observed" });
    const rows = new Set(lists.flat().filter(isObject).map(toRaw));
    const filters = computeds.filter(isComputed).filter((computed) => {
      const value = toRaw(tryPeek(computed));
      if (!Array.isArray(value) || holds(value, isText)) return false;
      // Vue records no read of a plain list, but the rows that were kept show where they are from.
      return value.some((row) => rows.has(toRaw(row))) ||
        dependenciesOf(computed).reads.some(({ target, value }) =>
          lists.includes(target) || lists.includes(toRaw(value) as object)
        );
    });
    for (const computed of filters.slice(0, MAX_FILTERS)) {
      const filter = tracer.facts.computeds.factOf(computed, WHOLE, host);
      graph.link(field, filter, { kind: "readBy", basis: "observed" });
    }
  }
}

function holds(list: unknown[], isText: (value: unknown) => boolean): boolean {
  let isFound = false;
  for (const { raw } of walkState([[0, list]], DEPTH)) {
    if (isPlain(raw) || Array.isArray(raw)) eachMember(raw, (value) => isFound ||= isText(value));
  }
  return isFound;
}
