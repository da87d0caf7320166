/** The adapters, asked together. One that throws steps aside, and `vue_status` says so. */
import { findApps } from "../vue/roots.ts";
import type { App } from "../vue/types.ts";
import type { Origin, Root, StateAdapter } from "./adapter.ts";
import { piniaAdapter } from "./pinia.ts";
import { routerAdapter } from "./router.ts";

export type { Origin, Root } from "./adapter.ts";

/** In order of precedence: an object that two libraries hold is named by the first. */
const ADAPTERS: StateAdapter[] = [piniaAdapter, routerAdapter];

/** The last error of each adapter that has thrown, by its name. */
export const adapterFaults: Map<string, unknown> = new Map();

function attempt<T>(adapter: StateAdapter, ask: () => T): T | undefined {
  try {
    return ask();
  } catch (error) {
    adapterFaults.set(adapter.name, error);
  }
}

/** The state of every library in the page, best name first. */
export function allRoots(apps: App[] = findApps()): Root[] {
  const nameOf = uniqueNames();
  return ADAPTERS.flatMap((adapter) =>
    apps.flatMap((app) => attempt(adapter, () => [...adapter.roots(app)]) ?? [])
  ).map((root) => ({ ...root, name: nameOf(root) }));
}

/** What a raw object or a ref, and a key of it, are to the library that holds them. */
export function originOf(
  target: object,
  key: unknown,
  apps: App[] = findApps(),
): Origin | undefined {
  for (const adapter of ADAPTERS) {
    for (const app of apps) {
      const origin = attempt(adapter, () => adapter.origin?.(target, key, app));
      if (origin) return origin;
    }
  }
}

/** Makes a function that tells apart the holders of one name: `auth`, then `auth@2`. */
function uniqueNames(): (named: { name: string; holder: object }) => string {
  const holders = new Map<string, object[]>();
  return ({ name, holder }) => {
    const twins = holders.get(name) ?? [];
    if (!twins.includes(holder)) holders.set(name, [...twins, holder]);
    const index = holders.get(name)!.indexOf(holder);
    return index ? `${name}@${index + 1}` : name;
  };
}
