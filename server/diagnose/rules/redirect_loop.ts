import type { Rule } from "../rule.ts";

/** A navigation that is turned back to the same guard again and again. */
export const redirectLoop: Rule = ({ loops }) =>
  loops.filter(({ redirects }) => redirects).map((from) => ({
    from,
    seen: `The navigation to ${from.subject} never arrives: it is redirected in a loop`,
    evidence: from.steps,
    fix: "let the guard pass the address that it redirects to",
  }));
