/** A call's arguments as the usage database may keep them. */
import { MASK, scrub } from "../../protocol/secrets/text.ts";
import type { Masking } from "../masking/mod.ts";

/** What is put into the page. It may be a password, which only the page can tell. */
const ENTERED = ["value", "args", "body"];

/** Masks every text. What was put into the page is kept only if the masked `reply` shows it too. */
export function storedArguments(
  args: Record<string, unknown>,
  reply: string,
  masking: Masking,
): Record<string, unknown> {
  return JSON.parse(JSON.stringify(args, (key, value: unknown) => {
    // Steps that were refused are as they were sent, which may be JSON text.
    const isEntered = ENTERED.includes(key) || (key === "steps" && typeof value === "string");
    if (value !== undefined && isEntered && !(typeof value === "string" && reply.includes(value))) {
      return `${MASK}>`;
    }
    return typeof value === "string" ? scrub(masking.mask(value)) : value;
  }));
}
