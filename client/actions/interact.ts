import type { Params, Result } from "../../protocol/mod.ts";
import { elementLabel } from "../dom/elements.ts";
import { selectOne } from "../dom/select.ts";
import { checkUsable, click, fill, press } from "./gestures.ts";
import { endBurst } from "../record/burst.ts";
import { cursorAt, lastSeq } from "../record/log.ts";
import { settled } from "../record/settle.ts";
import type { View } from "../values/view.ts";
import { renders } from "../queries/renders.ts";
import { timeline } from "../queries/timeline.ts";

export async function interact(
  { selector, action, value }: Params<"interact">,
  view: View,
): Promise<Result<"interact">> {
  if (action !== "click" && value === undefined) {
    throw new Error(
      `${action} needs value: ${action === "fill" ? "the text" : 'a key, such as "Enter"'}.`,
    );
  }
  const element = selectOne(selector);
  checkUsable(element);
  const target = elementLabel(element);
  endBurst();
  const seq = lastSeq();
  const listening = new AbortController();
  // A link or a form may take the page away, and the answer has to leave before it does.
  const unloading = new Promise<"unloading">((resolve) =>
    addEventListener("beforeunload", () => resolve("unloading"), { signal: listening.signal })
  );
  try {
    ({ click, fill, press })[action](element, value!);
    const ending = await Promise.race([unloading, settled(seq, view).then(({ ending }) => ending)]);
    if (ending === "unloading") return { target, ending };
    const since = cursorAt(seq);
    return {
      target,
      ending,
      timeline: await timeline({ since }, view, 2200),
      renders: await renders({ since }, view, 4),
    };
  } finally {
    listening.abort();
  }
}
