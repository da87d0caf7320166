/** Reads a path as a template does, so that Vue tracks it, but calls no function. */
import type { Fact } from "../../../protocol/mod.ts";
import type { Key } from "../../../protocol/paths.ts";
import { readName } from "../../adapters/component.ts";
import { peekMember, readRef } from "../../guard/peek.ts";
import type { Read } from "../../replay/reads.ts";
import { isData, isMap, isPlain, machineryName } from "../../values/shape.ts";
import { isObject, isReactive, isRef, toRaw } from "../../vue/reactivity.ts";
import type { Instance } from "../../vue/types.ts";
import type { Question } from "./question.ts";

/** The reads along a path, and what it leads to. */
export interface PathRead {
  reads: Read[];
  result: unknown;
}

/** What a value holds under a key. Nothing is looked for in a missing holder, a text or machinery. */
export function stepInto(holder: unknown, key: unknown): unknown {
  if (isRef(holder)) return key === "value" ? readRef(holder) : undefined;
  // One character at a time, a masked text could be spelled out.
  if (typeof holder === "string") return key === "length" ? holder.length : undefined;
  if (!isObject(holder) || machineryName(toRaw(holder))) return undefined;
  return isMap(holder) && key !== "size" ? holder.get(key) : peekMember(holder, key as string);
}

/** Reads the paths that the server has named for a fact, from the names of a component. */
export function wantedReads(
  question: Question,
  { id }: Fact,
  owner: Instance,
): (PathRead & { wanted: string; isCertain?: boolean })[] {
  const paths = question.request.paths?.[id]?.filter(({ inRow }) => !inRow) ?? [];
  return paths.map(({ code: wanted, keys: [name, ...keys], isCertain }) => ({
    wanted,
    isCertain,
    ...readPath(question, owner, () => readName(owner, String(name)), keys),
  }));
}

/** Reads a path. The key of a plain object at its end counts as read, though nothing may report it. */
export function readPath(
  question: Question,
  owner: Instance,
  start: () => unknown,
  keys: Key[],
): PathRead {
  let end: Read | undefined;
  const step = (holder: unknown, key: Key) => {
    const value = stepInto(holder, key);
    // Nothing was looked for in machinery, so nothing is known of that key.
    if (isObject(holder) && machineryName(toRaw(holder))) end = undefined;
    else if (isPlain(holder) || (isData(holder) && !isRef(holder) && !isMap(holder))) {
      end = isReactive(holder)
        ? undefined
        : { target: holder as object, key, value, isPlain: true };
    }
    return value;
  };
  const { seen } = question.run(() => keys.reduce(step, start()), question.bindingsOf(owner));
  // Vue tracks any read of `attrs` under a key of its own.
  const reads = seen.reads.filter(({ key }) => key !== "" && key !== "$attrs");
  const last = reads.at(-1);
  const isReported = !end || (last?.key === end.key && last?.value === end.value);
  return { reads: isReported ? reads : [...reads, end!], result: seen.result };
}
