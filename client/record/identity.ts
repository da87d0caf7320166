import { searchState } from "../evidence/names.ts";
import { isRef } from "../vue/reactivity.ts";
import { WHOLE } from "../patches/writes.ts";

/** Stands for a raw object or a ref in a log, without keeping it alive. It is named when asked. */
export interface Identity {
  ref: boolean;
  /** Its path in the state, when it was last found there. */
  path?: unknown[];
  /** Where it stood before a write replaced it. */
  formerly?: Site;
}

/** What a write wrote to. */
export interface Site {
  identity: Identity;
  key: unknown;
}

const identities = new WeakMap<object, Identity>();

export function identityOf(raw: object): Identity {
  let identity = identities.get(raw);
  if (!identity) identities.set(raw, identity = { ref: isRef(raw) });
  return identity;
}

/** The site of a write. An object that serves as a Map's key is not kept. */
export function siteOf(target: object, key: unknown): Site {
  const kept = typeof key === "object" || typeof key === "function"
    ? "(object)"
    : Array.isArray(target) && typeof key === "string" && key !== "length"
    ? Number(key)
    : key;
  return { identity: identityOf(target), key: kept };
}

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
  return above && (key === WHOLE ? above : [...above, key]);
}

/** What to call a site that has no path. */
export function unnamed({ identity, key }: Site): string {
  return identity.ref ? "(unnamed ref)" : `(unnamed)${key === WHOLE ? "" : `.${String(key)}`}`;
}
