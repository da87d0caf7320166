import type { Rule } from "../rule.ts";

/** A read that did not wait for the change before it. */
export const overtakenChange: Rule = ({ overtaken }) =>
  overtaken.map((from) => ({
    from,
    seen:
      `${from.subject} was answered while a change to it was still on its way, and was not sent again`,
    evidence: [from.change],
    fix: "await the change before loading or navigating; look for a promise that is not returned",
  }));
