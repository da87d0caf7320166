/** What a run that is saved as a test needs to know of the page. */
import type { Params, Result } from "../../protocol/mod.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { elementOfHandle } from "../dom/handles.ts";
import { unrecorded } from "../patches/unrecorded.ts";
import { inputs } from "../record/inputs.ts";
import { mocks } from "../record/mocks.ts";
import { isSecretField } from "../values/fields.ts";
import type { View } from "../facts/view.ts";

export function setting(): Result<"setting"> {
  return {
    mocks,
    isUsed: [...inputs.entries].some(({ minor }) => !minor),
    hasStorage: unrecorded(() => localStorage.length + sessionStorage.length > 0),
  };
}

export function masked({ text, selector }: Params<"masked">, view: View): Result<"masked"> {
  const isSecret = text && selector && isSecretField(elementOfHandle(selector));
  return isSecret ? `${MASK}>` : view.text(text, Infinity);
}
