/** The remotes of Module Federation, as a question lists them. No recorder needs these. */
import type { Remote } from "../../protocol/mod.ts";
import { codeOf, origins } from "../vue/origin.ts";
import { isObject, isReactive, isRef } from "../vue/reactivity.ts";
import { type Container, containers, failures, globals } from "../vue/federation.ts";

const opened = new Set<string>();

function loadedModules(): { container: Container; name: string; expose: string }[] {
  return containers().flatMap((container) =>
    Object.values(container.remoteHandler?.idToRemoteMap ?? {}).map((it) => ({ container, ...it }))
  );
}

/** Visits the exports of each remote module that the app has loaded since the last call. */
async function visitExposed(
  visit: (exports: unknown, remote: string) => void,
): Promise<void> {
  for (const { container, name, expose } of loadedModules()) {
    if (opened.has(name + expose) || name === containers()[0].name) continue;
    try {
      // The module is in its bundler's cache by now, so this fetches and runs nothing.
      visit(await (await container.moduleCache.get(name)!.lib!.get(expose))(), name);
    } catch {
      // The app has had this error already.
    }
    opened.add(name + expose);
  }
}

/** Notes the components that remotes expose, by themselves or in a table such as a route list. */
export function learnRemotes(): Promise<void> {
  return visitExposed(function visit(value, remote, depth = 0): void {
    if (typeof value === "function") origins.set(value, remote);
    if (!isObject(value) || isReactive(value) || isRef(value) || depth > 4) return;
    if (!value.setup && !value.render) {
      for (const each of Object.values(value).slice(0, 50)) visit(each, remote, depth + 1);
    } else for (const key of [value, ...codeOf(value)]) origins.set(key, remote);
  });
}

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
