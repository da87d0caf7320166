import type { Rule } from "../rule.ts";

/** An address that no route of its own matches. */
export const unmatchedRoute: Rule = ({ unmatchedRoutes }) =>
  unmatchedRoutes.map((from) => ({
    from,
    seen: from.catchAll
      ? `Only the catch-all ${from.catchAll} matched ${from.subject}`
      : `No route matches ${from.subject}`,
    evidence: [from.advice],
    fix:
      "correct the link, add the route before navigating, or give each its own name; vue_route lists them",
  }));
