/** The param of the page's address that a value was taken from. */
import { routerOf } from "../../vue/router.ts";
import { navigations } from "../../record/routes.ts";
import type { WriteEntry } from "../../record/writes.ts";
import { causeOf } from "../timeline/causes.ts";
import { findApps } from "../../vue/roots.ts";
import { isAkin, isTelling } from "./source.ts";

/** The name of the one param that had this value before it was written. */
export function paramOf(value: unknown, name: string, write?: WriteEntry): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return;
  // What was typed or picked may well be copied into the address afterwards.
  if (write && (write.byAgent || /^(input|listener)$/.test(causeOf(write)?.kind ?? ""))) return;
  const equal = paramsAt(write).filter(([, text]) => text !== "" && text === String(value));
  const named = equal.filter(([param]) => isAkin(param, name));
  const [found, other] = named.length || !write || !isTelling(value) ? named : equal;
  return other ? undefined : found?.[0];
}

/** The params as they were at a write, or with none, when the present view was entered. */
function paramsAt(write?: WriteEntry): [name: string, value: unknown][] {
  const arrivals = [...navigations.entries].filter(({ how }) => !how);
  const pathOf = (address = "") => address.split(/[?#]/)[0];
  const path = pathOf(arrivals.at(-1)?.to);
  const arrival = write
    ? arrivals.findLast(({ start }) => start < write.start) ??
      arrivals.find(({ from }) => from === "(start)")
    : arrivals.findLast(({ from, to }) => pathOf(to) === path && pathOf(from) !== path);
  const [loaded] = performance.getEntriesByType("navigation");
  const { searchParams } = new URL(arrival?.to ?? loaded?.name ?? "", location.href);
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  const ofRoute = arrival && pathOf(arrival.to) === path ? router?.currentRoute.value.params : {};
  return [...searchParams, ...Object.entries(ofRoute ?? {})];
}
