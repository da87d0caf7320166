/** Input by script, for a tab of a person's own browser. */
import type { Params, Result } from "../../protocol/mod.ts";
import { elementOfHandle } from "../dom/handles.ts";
import { choose, fill, press } from "./gestures.ts";
import { click, hover } from "./pointer.ts";
import { unlessUnloading } from "./step.ts";

export async function input(params: Params<"input">): Promise<Result<"input">> {
  await unlessUnloading(Promise.resolve(perform(params)));
  return null;
}

function perform({ action, selector, value = "" }: Params<"input">): void {
  const element = selector ? elementOfHandle(selector) : document.activeElement ?? document.body;
  const gesture = { click, hover, fill, press, choose }[action as string];
  if (!gesture) throw new Error(`A script cannot ${action} as a person would. Call vue_open.`);
  gesture(element, value);
}
