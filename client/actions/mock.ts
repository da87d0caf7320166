import type { MockRule, Params, Result } from "../../protocol/mod.ts";
import { options } from "../dom/options.ts";
import { loadId } from "../dom/tab.ts";
import { mocks } from "../record/mocks.ts";
import type { View } from "../facts/view.ts";
import { restore as restoreState } from "./ledger.ts";

const MAX_MOCKS = 20;

let issued = 0;

export function mock(rule: Params<"mock">, view: View): Result<"mock"> {
  if (!options.network) {
    throw new Error("The plugin has network: false, so requests are untouched. Nothing is mocked.");
  }
  const same = mocks.findIndex(({ url, method }) => url === rule.url && method === rule.method);
  if (same >= 0) mocks.splice(same, 1);
  if (mocks.length >= MAX_MOCKS) {
    throw new Error(`${MAX_MOCKS} mocks are in effect. Take some back with vue_restore.`);
  }
  const id = `${loadId}m${++issued}`;
  mocks.push({ ...rule, id });
  return { id, text: wordsFor(rule, view) };
}

/** A line for each mock in effect. */
export function mockNotes(view: View): string[] {
  return mocks.map((each) =>
    `mocked (change ${each.id}, met ${each.hits ?? 0} times since the page loaded): ${
      wordsFor(each, view)
    }`
  );
}

/** Takes back a mock or a change of state, or all of both. */
export async function restore(
  { change }: Params<"restore">,
  view: View,
): Promise<Result<"restore">> {
  const ended = mocks.filter(({ id }) => id === (change ?? id));
  for (const each of ended) mocks.splice(mocks.indexOf(each), 1);
  const state = change && ended.length
    ? { restored: [], writes: [], more: 0, note: undefined }
    : await restoreState({ change }, view);
  const notes = ended.map(({ url }) =>
    `${view.show(url)} is no longer mocked. What the app got from the mock stays until a reload.`
  );
  return {
    ...state,
    restored: [...state.restored, ...ended.map(({ id }) => id)],
    note: [state.note, ...notes].filter(Boolean).join("\n") || undefined,
  };
}

function wordsFor({ url, method, status, body, delay, fail }: MockRule, view: View): string {
  const answer = fail
    ? "fail"
    : status === undefined && body === undefined
    ? "are sent"
    : `get ${status ?? 200}${body ? ` with ${body.length} characters` : ""}`;
  const late = delay ? ` after ${delay} ms` : "";
  return `${method ? `${method} ` : ""}requests with ${view.show(url)} in the URL ${answer}${late}`;
}
