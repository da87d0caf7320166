/** Names the places that writes wrote to. */
import { formatPath } from "../../../protocol/paths.ts";
import { spelt } from "../../adapters/mod.ts";
import { searchState } from "../explain/names.ts";
import { WHOLE } from "../../patches/writes.ts";
import { identities, type Identity, type Property } from "../../record/identity.ts";
import type { Entry } from "../../record/log.ts";
import type { WatchEntry } from "../../record/watchers.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { causesOf } from "./causes.ts";

/** Looks for these properties in the state as it is now. */
export async function findProperties(properties: Iterable<Property>): Promise<void> {
  const wanted = new Set<Identity>();
  for (let property of properties as Iterable<Property | undefined>) {
    for (; property && !wanted.has(property.identity); property = property.identity.formerly) {
      wanted.add(property.identity);
    }
  }
  if (!wanted.size) return;
  await searchState((raw, path) => {
    const identity = identities.get(raw);
    if (identity && wanted.delete(identity)) identity.path = path();
    return !wanted.size;
  });
}

/** The path of a property, if its holder has been found in the state, or what it replaced has. */
export function pathOfProperty({ identity, key }: Property, hops = 8): unknown[] | undefined {
  const { path, formerly } = identity;
  const above = path ?? (formerly && hops ? pathOfProperty(formerly, hops - 1) : undefined);
  return above && (key === WHOLE ? above : spelt([...above, key]));
}

/** A property as replies write it. It is not yet masked. */
export function nameOfProperty(property: Property): string {
  const keys = pathOfProperty(property);
  if (keys) return formatPath(keys);
  if (property.identity.ref) return "(unnamed ref)";
  return `(unnamed)${property.key === WHOLE ? "" : formatPath(["_", property.key]).slice(1)}`;
}

/** Looks for the properties of some entries and of their nearest causes. */
export function findPropertiesOf(entries: Entry[]): Promise<void> {
  const all = entries.flatMap((entry) => [entry, ...causesOf(entry, 4)]);
  return findProperties(
    all.flatMap((it) => (it as WriteEntry).property ?? (it as WatchEntry).trigger ?? []),
  );
}
