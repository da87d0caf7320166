/** Does one step, and reports what followed. */
import type { Aftermath, Params, Result } from "../../protocol/mod.ts";
import { routerOf } from "../adapters/router.ts";
import { nextTask } from "../connection/tasks.ts";
import { noteActedOn } from "../diagnose/scope.ts";
import { selectOne } from "../dom/select.ts";
import { appReady } from "../queries/ready.ts";
import { renders } from "../queries/renders.ts";
import { timeline } from "../queries/timeline.ts";
import { endBurst } from "../record/burst.ts";
import { cursorAt, lastSeq, readCursor } from "../record/log.ts";
import { mocks } from "../record/mocks.ts";
import { settled } from "../record/settle.ts";
import type { View } from "../values/view.ts";
import { findApps } from "../vue/roots.ts";
import { check, fill, press, select } from "./gestures.ts";
import { click, hover, operatedBy } from "./pointer.ts";

const RENDER_GROUPS = 4;
/** Long enough for a loading state to render. */
const HURRIED_MS = 200;

export async function act(params: Params<"act">, view: View): Promise<Result<"act">> {
  endBurst();
  const seq = lastSeq();
  const result: Result<"act"> = { notes: [] };
  const listening = new AbortController();
  // A link or a form may take the page away, and the answer has to leave before it does.
  const unloading = new Promise<undefined>((resolve) =>
    addEventListener("beforeunload", () => resolve(undefined), listening)
  );
  const release = holdDialogs(params.action === "click" && params.value === "accept", result, view);
  const follow = async () => {
    const before = delayedRequests();
    const failure = await perform(params);
    if (failure) result.failure = view.text(failure);
    return await awaitRest(seq, params.more ? before : undefined, view);
  };
  try {
    const open = await Promise.race([unloading, follow()]);
    if (open) result.aftermath = await Promise.race([unloading, report(seq, open, view)]);
    return result;
  } finally {
    listening.abort();
    release();
  }
}

export async function aftermath(
  { since, begun = since, more }: Params<"aftermath">,
  view: View,
): Promise<Result<"aftermath">> {
  const open = await awaitRest(readCursor(begun, []), more ? 0 : undefined, view);
  return await report(readCursor(since, []), open, view);
}

function delayedRequests(): number {
  return mocks.reduce((sum, { delay, hits = 0 }) => sum + (delay ? hits : 0), 0);
}

/**
 * Waits for the page, and gives what is still open. A mock delays a request so that the next step
 * can overtake it, or see the page wait for it, so such a request is not waited for.
 * @param delayedBefore How many had been delayed before the step. Absent if no step follows.
 */
async function awaitRest(
  seq: number,
  delayedBefore: number | undefined,
  view: View,
): Promise<string[]> {
  if (delayedBefore !== undefined && mocks.some(({ delay }) => delay)) {
    const { open } = await settled(seq, view, HURRIED_MS);
    if (!open.length || delayedRequests() > delayedBefore) return open;
  }
  return (await settled(seq, view)).open;
}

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

async function report(seq: number, open: string[], view: View): Promise<Aftermath> {
  const since = cursorAt(seq);
  return {
    since,
    open,
    timeline: await timeline({ since }, view, true),
    renders: await renders({ since }, view, RENDER_GROUPS),
  };
}

/** Returns what went wrong after the page was touched. What is refused before that is thrown. */
async function perform({ action, selector, value = "" }: Params<"act">): Promise<string | void> {
  if (action === "goto") return goTo(value);
  if (action === "back") return goBack();
  const element = operatedBy(selectOne(selector!), action);
  noteActedOn(element, lastSeq());
  if (action === "check") return await check(element, value || "true");
  await ({ click, fill, press, select, hover })[action](element, value);
}

function goTo(address: string): void {
  const url = onThisOrigin(address);
  const [router] = findApps().flatMap((app) => routerOf(app) ?? []);
  if (!router || !address.startsWith("/")) return location.assign(url);
  // The timeline has what a guard throws.
  router.push(address.replace(/^\/#\//, "/")).catch(() => {});
}

function goBack(): string | void {
  const { navigation } = globalThis as { navigation?: { canGoBack: boolean } };
  if (navigation?.canGoBack === false) return "There is no earlier page of this app to go back to.";
  history.back();
}

function onThisOrigin(address: string): URL {
  const url = new URL(address, location.href);
  if (url.origin === location.origin) return url;
  throw new Error("value must be a path of this app, such as /cart.");
}

/**
 * A native dialog would stop the page, and us with it, until a person answered. So for the length
 * of a step each is answered at once, and unless the step said to accept it, the step has failed.
 */
function holdDialogs(accept: boolean, result: Result<"act">, view: View): () => void {
  const { alert, confirm, prompt } = globalThis;
  const answering =
    <T>(name: string, answer: (preset?: string) => T) => (text = "", preset = "") => {
      const dialog = `a blocking dialog, ${name}(${view.show(String(text))})`;
      if (accept) result.notes[0] = `Accepted ${dialog}.`;
      else {
        result.failure = `It opened ${dialog}, which was dismissed. ` +
          'A click with value "accept" accepts it.';
      }
      return answer(preset);
    };
  Object.assign(globalThis, {
    alert: answering("alert", () => {}),
    confirm: answering("confirm", () => accept),
    prompt: answering("prompt", (preset) => accept ? preset : null),
  });
  return () => void Object.assign(globalThis, { alert, confirm, prompt });
}
