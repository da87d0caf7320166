/** Names the places that writes wrote to. */
import { formatPath } from "../../../protocol/paths.ts";
import { spelt } from "../../adapters/mod.ts";
import { searchState } from "../explain/names.ts";
import { WHOLE } from "../../patches/writes.ts";
import { identities, type Identity, type Site } from "../../record/identity.ts";
import type { Entry } from "../../record/log.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { causesOf } from "./causes.ts";

/** Looks for these sites in the state as it is now. */
export async function findSites(sites: Iterable<Site>): Promise<void> {
  const wanted = new Set<Identity>();
  for (let site of sites as Iterable<Site | undefined>) {
    for (; site && !wanted.has(site.identity); site = site.identity.formerly) {
      wanted.add(site.identity);
    }
  }
  if (!wanted.size) return;
  await searchState((raw, path) => {
    const identity = identities.get(raw);
    if (identity && wanted.delete(identity)) identity.path = path();
    return !wanted.size;
  });
}

/** The path of a site, if its holder has been found in the state, or what it replaced has. */
export function pathOfSite({ identity, key }: Site, hops = 8): unknown[] | undefined {
  const { path, formerly } = identity;
  const above = path ?? (formerly && hops ? pathOfSite(formerly, hops - 1) : undefined);
  return above && (key === WHOLE ? above : spelt([...above, key]));
}

/** A site as replies write it. It is not yet masked. */
export function nameOfSite(site: Site): string {
  const keys = pathOfSite(site);
  if (keys) return formatPath(keys);
  if (site.identity.ref) return "(unnamed ref)";
  return `(unnamed)${site.key === WHOLE ? "" : formatPath(["_", site.key]).slice(1)}`;
}

/** Looks for the sites of some entries and of their nearest causes. */
export function findSitesOf(entries: Entry[]): Promise<void> {
  const all = entries.flatMap((entry) => [entry, ...causesOf(entry, 4)]);
  return findSites(
    all.flatMap((it) => (it as WriteEntry).site ?? (it as WatchEntry).trigger ?? []),
  );
}
