/** Tells when Pinia has kept a store whose code a hot update replaced. */
import type { KeptStore } from "../../protocol/mod.ts";
import { isObject } from "../vue/reactivity.ts";
import { definitions, printsOf } from "./pinia_updates.ts";

/** A call of `defineStore`, with as much of the id as is written out, and whether that is all. */
const DEFINES = /\bdefineStore\)?\(\s*(?:\{\s*id:\s*)?(?:["'`]([^"'`$]*)(["'`]\s*,)?)?/g;

/** A module of the app. */
interface Module {
  exports: unknown;
  code(): string | Promise<string>;
}

/**
 * The first store of a module that does not have all of the module's new code.
 * @param since When the update began that brought the new code.
 */
export async function keptStoreIn(module: Module, since: number): Promise<KeptStore | undefined> {
  for (const id of definitions.size ? await storeIdsOf(module) : []) {
    const definition = definitions.get(id);
    const store = definition?.store.deref();
    if (!definition || !store) continue;
    if (definition.at < since) return { id };
    const now = printsOf(store);
    const keys = [...definition.latest].filter(([key, print]) =>
      definition.first.has(key) && print !== definition.first.get(key) && print !== now.get(key)
    ).map(([key]) => key);
    if (keys.length) return { id, keys };
  }
}

/** Whether a value is what `defineStore` returns. */
export function isStoreDefinition(value: unknown): value is { $id: string } {
  return typeof value === "function" && "$id" in value;
}

/** The stores that a module exports, and those that its calls of `defineStore` may have made. */
async function storeIdsOf({ exports, code }: Module): Promise<string[]> {
  const exported = Object.values(isObject(exports) ? exports : {})
    .filter(isStoreDefinition).map(({ $id }) => $id);
  const calls = [...(await code()).matchAll(DEFINES)];
  if (calls.length <= exported.length) return exported;
  const made = [...definitions.keys()].filter((id) =>
    calls.some(([, start = "", isWhole]) => isWhole ? id === start : id.startsWith(start))
  );
  return [...exported, ...made];
}
