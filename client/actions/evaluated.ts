/** Shows what the code of an `evaluate` step gave. The browser has run it: the client runs no text. */
import type { Params, Result } from "../../protocol/mod.ts";
import { exposed } from "../connection/exposed.ts";
import { delay } from "../dom/tasks.ts";
import { elementOfHandle } from "../dom/handles.ts";
import type { View } from "../facts/view.ts";

const SHOWN = { budget: 1200, depth: 5 };
const WAIT_MS = 8000;

export async function evaluated(
  { code, selector }: Params<"evaluated">,
  view: View,
): Promise<Result<"evaluated">> {
  const value = exposed.evaluated;
  exposed.evaluated = undefined;
  // A bare value has no name to tell that it is a secret, but the code that read it may.
  const keys = code.match(/[\w$-]+(?=\W*$)/) ?? [];
  const isWritten = typeof value === "function" && code.includes(String(value));
  try {
    const result = await Promise.race([
      isWritten ? value(selector && elementOfHandle(selector)) : value,
      delay(WAIT_MS).then(() => Promise.reject(`nothing, and had no result after ${WAIT_MS} ms`)),
    ]);
    return { shown: view.show(plain(result), { ...SHOWN, keys }) };
  } catch (error) {
    return { shown: view.show(error, SHOWN), threw: true };
  }
}

/** The browser's own objects keep their fields behind getters, which a view does not call. */
function plain(value: unknown): unknown {
  if (value instanceof DOMRectReadOnly) return value.toJSON();
  if (value instanceof Location) return value.href;
  if (value instanceof Storage) return { ...value };
  const isList = [NodeList, HTMLCollection, DOMTokenList].some((kind) => value instanceof kind);
  return isList ? [...value as Iterable<unknown>] : value;
}
