/** What a run is made of, and the checks that need no page. */
import { z } from "zod";
import { GESTURES } from "../../protocol/steps.ts";

/** The longest `wait`. A whole run has 50 s. */
const MAX_WAIT_MS = 30_000;

/** One step of `vue_run`. */
export const STEP = z.object({
  action: z.enum([...GESTURES, "goto", "reload", "back", "wait", "expect"]),
  selector: z.string().optional(),
  value: z.string().optional(),
  what: z.string().optional(),
});

/** One step of `vue_run`. */
export type Step = z.output<typeof STEP>;

/** A run as it is kept, to be done again. */
export interface KeptRun {
  /** Where it began, from the path on. */
  address: string;
  steps: Step[];
}

const VALUES: Partial<Record<Step["action"], string>> = {
  goto: "a path, such as /cart",
  fill: "the text",
  press: 'a key, such as "Enter"',
  select: "an option's text or value",
  expect: "what the element should have",
};

/** What is wrong with a step, if anything. */
export function faultOf({ action, selector, value }: Step): string | undefined {
  if (action === "wait") {
    const valid = selector || (/^\d+$/.test(value ?? "") && Number(value) <= MAX_WAIT_MS);
    return valid ? undefined : `wait needs selector, or value: up to ${MAX_WAIT_MS} ms.`;
  }
  if (!selector && !/^(goto|reload|back|press)$/.test(action)) return `${action} needs selector.`;
  if (value === undefined && VALUES[action]) return `${action} needs value: ${VALUES[action]}.`;
  if (action === "check" && !/^(true|false)$/.test(value ?? "true")) {
    return 'check takes the value "true" or "false".';
  }
}
