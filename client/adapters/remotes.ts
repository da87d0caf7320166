/** The remotes of Module Federation, as a question lists them. No recorder needs these. */
import type { Remote } from "../../protocol/mod.ts";
import { containers, failures, globals, loadedModules } from "./federation.ts";

/** The remote that serves an address. */
export function remoteAt(url: string): string | undefined {
  const folder = (address: string) => new URL(".", new URL(address, location.href)).href;
  return remotes().find(({ entry }) =>
    entry && url.startsWith(folder(entry)) && !location.href.startsWith(folder(entry))
  )?.name;
}

/** Every remote that a container names, and any that a failed load names. */
export function remotes(): Remote[] {
  const all = new Map<string, Remote>();
  const named = (name: string, entry?: string) =>
    all.get(name) ?? all.set(name, { name, entry, loaded: [], failed: [] }).get(name)!;
  for (const { options } of containers()) options.remotes.forEach((it) => named(it.name, it.entry));
  for (const { name, expose } of loadedModules()) named(name).loaded.push(expose);
  failures.forEach(({ remote, reason }, id) => named(remote ?? id).failed.push({ id, reason }));
  all.delete(containers()[0]?.name);
  return [...all.values()];
}

/** How many copies of a shared package have been loaded. */
export function sharedCopies(name: string): number {
  const scopes = Object.values(globals.__FEDERATION__?.__SHARE__ ?? {}).flatMap(Object.values);
  const versions = scopes.flatMap((scope) => Object.values<{ lib?(): unknown }>(scope[name] ?? {}));
  return new Set(versions.flatMap(({ lib }) => lib ?? [])).size;
}
