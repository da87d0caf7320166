import type { Rule } from "../rule.ts";

/** A request that failed, after which the page said nothing. */
export const hiddenFailure: Rule = ({ failures }) =>
  failures.map((from) => ({
    from,
    seen: `${from.subject} failed, and the page does not show it`,
    evidence: [`${from.outcome}; no state that could tell the user was written after it`],
    fix: "check response.ok or catch the error, and put it on screen",
  }));
