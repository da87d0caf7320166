/**
 * Which findings have been told. The tab keeps that, since each `vuesonde call` is a new process,
 * and hands it to its next page, since a run is repeated in a new one.
 */
import type { Params } from "../../../protocol/mod.ts";

const STORAGE_KEY = "vuesonde:told";
const MAX_KEPT = 200;

let told: Set<string> | undefined;

export function markTold({ keys }: Params<"markTold">): string[] {
  const known = told ??= inherit();
  const before = keys.filter((key) => known.has(key));
  for (const key of keys) known.add(key);
  return before;
}

function inherit(): Set<string> {
  try {
    const keys = sessionStorage.getItem(STORAGE_KEY)?.split(" ");
    sessionStorage.removeItem(STORAGE_KEY);
    addEventListener("pagehide", () => {
      sessionStorage.setItem(STORAGE_KEY, [...told!].slice(-MAX_KEPT).join(" "));
    });
    return new Set(keys);
  } catch {
    return new Set(); // Storage is blocked, so the next page tells them once more.
  }
}
