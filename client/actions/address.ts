/** Where the page is, and the steps that take it elsewhere in its app. */
import type { Params, Result } from "../../protocol/mod.ts";
import { routerOf } from "../vue/router.ts";
import { nextTask } from "../dom/tasks.ts";
import { appReady } from "../queries/ready.ts";
import { cursorAt, lastSeq } from "../record/log.ts";
import type { View } from "../facts/view.ts";
import { findApps } from "../vue/roots.ts";

export async function mounted(): Promise<Result<"mounted">> {
  return await appReady().then(() => true, () => false);
}

export function position(_: Params<"position">, view: View): Result<"position"> {
  const { pathname, search, hash } = location;
  return { address: view.text(pathname + search + hash, 4000), cursor: cursorAt(lastSeq()) };
}

export function load({ address }: Params<"load">): Result<"load"> {
  // Assigning a location that differs only in its hash would load nothing.
  history.replaceState(null, "", onThisOrigin(address));
  nextTask().then(() => location.reload());
  return null;
}

export function go({ address }: Params<"go">): Result<"go"> {
  if (address === undefined) goBack();
  else goTo(address);
  return null;
}

/** Says where the page is, unless that is the path that it was sent to. */
export function noteIfElsewhere(address: string, view: View): string | undefined {
  const { origin, pathname, search, hash } = location;
  const [path] = address.replace(origin, "").replace(/^\/#\//, "/").split(/[?#]/);
  const isThere = [pathname, hash.split("?")[0]].some((each) => each.endsWith(encodeURI(path)));
  return isThere ? undefined : `The page is at ${view.text(pathname + search + hash, 200)}.`;
}

function goTo(address: string): void {
  const url = onThisOrigin(address);
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  if (!router || !address.startsWith("/")) return location.assign(url);
  // The timeline has what a guard throws.
  router.push(address.replace(/^\/#\//, "/")).catch(() => {});
}

function goBack(): void {
  const { navigation } = globalThis as { navigation?: { canGoBack: boolean } };
  if (navigation?.canGoBack !== false) return history.back();
  throw new Error("There is no earlier page of this app to go back to.");
}

function onThisOrigin(address: string): URL {
  const url = new URL(address, location.href);
  if (url.origin === location.origin) return url;
  throw new Error("value must be a path of this app, such as /cart.");
}
